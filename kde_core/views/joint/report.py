"""The report of the 2-D view."""

from dataclasses import replace
from typing import Any

import numpy as np

from kde_core.arrays import Indices
from kde_core.axis import DataAxis
from kde_core.errors import InputError
from kde_core.estimators.multivariate import JOINT_METHODS
from kde_core.figure import Axis, Panel
from kde_core.groups import check_group_count, each_group, failure_notes, split_rows
from kde_core.joint.bandwidth import typed_covariance
from kde_core.joint.density import PROBABILITIES, RANGES, JointDensity, joint_density
from kde_core.notes import Note, left_out
from kde_core.reading.select.rows import RowQuery, Rows
from kde_core.reading.table import Table
from kde_core.report.cache import Cache
from kde_core.report.model import Download, Fact, Report, Slider
from kde_core.views.colors import group_colors
from kde_core.views.joint import sheets as joint_sheets
from kde_core.views.joint.figures import TOGETHER, Contours, cost_figure, framing, main_figure, thinned
from kde_core.views.joint.methods import methods, script
from kde_core.views.joint.settings import JointSettings
from kde_core.views.joint.units import has_lengths, units_of
from kde_core.views.looks import looks_of
from kde_core.wording import count_of, listing, number

MOST_GROUPS = 50


def build(table: Table, settings: JointSettings, cache: Cache) -> Report:
    """Contours, marginals and the cost surface of two columns."""
    source = [settings.keywords(RowQuery._fields), settings.x, settings.y]
    rows = cache.get("joint rows", source, lambda: _rows(table, settings))
    typed = {axis: width for axis, width in enumerate((settings.bandwidth, settings.y_bandwidth)) if width}
    keywords: dict[str, Any] = {"bandwidth": settings.method}
    if settings.method == "shimazaki":
        keywords["shape"] = settings.shape
    if len(typed) == 2:
        keywords = {"bandwidth": list(typed.values())}
    titles = {column.name: column.title for column in table.suited("joint").columns}
    names = [titles.get(name, name) for name in rows.names]
    given = [source, settings.axis_units, settings.asinh, has_lengths(settings)]
    units = cache.get("joint units", given, lambda: units_of(rows, names, settings))
    keywords |= units.keywords
    chosen, notes = cache.get(
        "joint", [source, keywords], lambda: _fitted(rows, keywords), stage="Choosing the bandwidth"
    )
    reference = next(iter(chosen.values())) if settings.proportional else None
    joints = {name: _resized(joint, typed, reference or joint) for name, joint in chosen.items()}
    (group, first), grouped = next(iter(joints.items())), len(joints) > 1
    usual = RANGES if units.metres else TOGETHER if grouped else PROBABILITIES
    percents = sorted(set(settings.contours)) if settings.contours else [100 * share for share in usual]
    shares = [percent / 100 for percent in percents]
    if len(shares) > 12:
        raise InputError(f"Contours takes at most 12 percentages, not {len(shares)}.")
    contours = {name: joint.contours(shares) for name, joint in joints.items()}
    colors, frame = group_colors(table.suited("joint"), joints, rows.label, cache), framing(table, settings)
    looks = looks_of({name: colors[name] for name in joints}, settings)
    drawn_joints, drawn_contours = looks.arranged(joints), looks.arranged(contours)
    parts = {"points": not settings.hide_points, "marginals": not settings.hide_marginals}
    main = looks.painted(main_figure(drawn_joints, drawn_contours, looks.arranged(colors), frame, **parts))
    panel = main.panels[main.main]
    axes = [axis.data or DataAxis() for axis in (panel.x, panel.y)]
    cost = cost_figure(chosen[group], first, looks.labels[group])

    count, across = sum(joint.n for joint in joints.values()), first.bandwidth[0]
    method = "typed" if typed else JOINT_METHODS[settings.method].label
    widths = _widths_text(first, axes)
    facts = [Fact("Groups", str(len(joints)))] if grouped else [Fact("Bandwidth", widths, "bandwidth")]
    facts += [Fact("Kernel correlation", number(first.tilt, 3))] if first.tilt and not grouped else []
    facts += joint_sheets.range_facts(contours, units)
    facts += Fact("N", f"{count:,}"), Fact("Method", method[0].upper() + method[1:], "minor")
    cofactors = [f"{cofactor:g}" for cofactor in first.plane.cofactors or ()]
    facts += [Fact("Cofactors", listing(cofactors), "minor")] if cofactors else []
    optimal = None if len(typed) == 2 else float(chosen[group].bandwidth[0])
    centre = optimal or float(across)
    notes = [*rows.notes, *notes, *_view_notes(panel, joints, contours, shares), *units.notes]
    shown = thinned(0 if settings.hide_points else count)
    drawn = sorted({contour.probability for found in contours.values() for contour in found})
    # North is up, whichever column comes first, and the pickers that were left open say so.
    is_turned = first.plane.coordinates == "lat-lon" and not (settings.x or settings.y)
    return Report(
        f"Joint density of {count_of(count, 'row')}"
        + (f" in {len(joints)} groups, bandwidths: {method}." if grouped else f": bandwidth {widths} ({method})."),
        tuple(facts),
        (*notes, *looks.notes),
        (main, cost) if cost else (main,),
        looks.explained(methods(chosen, joints, notes, drawn, shown)),
        groups=looks.groups if group else (),
        code=lambda: script(rows, list(joints), keywords, typed, shares, reference),
        results=lambda: joint_sheets.results(joints, contours),
        tables=(
            joint_sheets.areas(drawn_contours, names, units),
            *([joint_sheets.widths(drawn_joints, axes)] if grouped else []),
        ),
        sheets={
            "grid": Download(
                "Density on a grid", lambda: joint_sheets.grids(drawn_joints, _typed_ranges(panel, settings))
            ),
            "contours": Download("Contours", lambda: joint_sheets.outlines(drawn_contours, first)),
            **({"cost": Download("Cost", lambda: joint_sheets.costs(looks.arranged(chosen)))} if cost else {}),
        },
        slider=Slider(float(across), optimal, centre / 10, centre * 10, first.plane.width_unit),
        automatic={
            "x": rows.names[is_turned],
            "y": rows.names[not is_turned],
            "group": rows.options["label"] or False,
            "contours": percents,
            "asinh": listing(cofactors) or None,
            **({"axis_units": "degrees"} if first.plane.projection else {}),
        },
        choices=rows.choices,
    )


def _rows(table: Table, settings: JointSettings) -> Rows:
    if settings.column and len(settings.column) != 2:
        raise InputError(f"The 2-D view takes two columns, not {len(settings.column)}.")
    keywords = settings.keywords(RowQuery._fields)
    rows = table.rows(**keywords, count=2)
    x, y = settings.x, settings.y
    if not x and not y:
        return rows
    x = x or (rows.names[0] if rows.names[0] != y else rows.names[1])
    y = y or (rows.names[1] if rows.names[1] != x else rows.names[0])
    if x == y:
        raise InputError(f"Both axes show {x}; choose another column for one of them.")
    group = rows.label if rows.label not in ("", x, y) else False
    keywords |= {"columns": [x, y], "label": settings.group or group}
    return table.rows(**keywords, count=2)


def _fitted(rows: Rows, keywords: dict[str, Any]) -> tuple[dict[str, JointDensity], list[Note]]:
    """The density of each group, under the name "" if there are no groups, and the notes on all of them."""

    def fit(name: str, own: Indices | slice) -> JointDensity:
        weights = None if rows.weights is None else rows.weights[own]
        return joint_density(rows.points[own], weights=weights, names=rows.names, **keywords)

    if rows.labels is None:
        joint = fit("", slice(None))
        return {"": joint}, list(joint.notes)
    labels = rows.labels.tolist()
    places = {name: place for place, name in enumerate(filter(None, dict.fromkeys(labels)))}
    check_group_count(len(places), MOST_GROUPS)
    members = split_rows((list(places), np.array([places.get(label, -1) for label in labels], np.intp)))
    joints, failures = each_group({name: own for (name,), own in members.items()}, fit)
    if not joints:
        raise InputError(f"No complete row has a {rows.label}; turn the grouping off.")
    notes = [note.about(name) for name, joint in joints.items() for note in joint.notes]
    if blank := labels.count(""):
        lost = f"{count_of(blank, 'row')} with no {rows.label}"
        notes.insert(0, left_out("left-out", lost))
    for name, note in zip(failures, failure_notes(failures), strict=True):
        paper = f"The group {name} ({count_of(labels.count(name), 'row')}) allowed no estimate and was left out."
        notes.append(Note(note.kind, note, weight=note.weight, paper=paper))
    return joints, notes


def _resized(joint: JointDensity, typed: dict[int, float], reference: JointDensity) -> JointDensity:
    """If just one axis has a typed width, the density with its kernel scaled as gives ``reference`` that width."""
    if len(typed) != 1:
        return joint
    ((axis, width),) = typed.items()
    covariance = typed_covariance(joint.covariance * (width / reference.bandwidth[axis]) ** 2, joint.names)
    return replace(joint, covariance=covariance, method="typed", surface=None)


def _widths_text(joint: JointDensity, axes: list[DataAxis]) -> str:
    """Both widths, with their common unit unless one is written as a time."""
    texts = [axis.length_text(width) for axis, width in zip(axes, joint.bandwidth.tolist(), strict=True)]
    unit = "" if any(axis.counts_seconds for axis in axes) else joint.plane.width_unit
    return f"{texts[0]} \N{MULTIPLICATION SIGN} {texts[1]} {unit}".strip()


def _typed_ranges(panel: Panel, settings: JointSettings) -> dict[int, Axis]:
    """The panel's axes 0 and 1, if their range was typed."""
    sides = ((panel.x, settings.zoom), (panel.y, settings.y_zoom))
    return {side: axis for side, (axis, typed) in enumerate(sides) if typed}


def _view_notes(panel: Panel, joints: dict[str, JointDensity], contours: Contours, shares: list[float]) -> list[Note]:
    x, y = panel.x, panel.y
    points = [joint.plane.drawn(joint.points) for joint in joints.values()]
    outside = sum(
        np.count_nonzero(((part < [x.low, y.low]) | (part > [x.high, y.high])).any(axis=1)) for part in points
    )
    notes = []
    if outside:
        far = count_of(outside, "far row")
        text = f"The view shows the bulk, without {far}; all count in the density."
        notes.append(Note("axis", text, paper=f"The figure omits {far}, which still entered the density."))
    if missing := [f"{100 * share:g}%" for share in sorted(shares)[min(map(len, contours.values())) :]]:
        notes.append(Note("axis", f"The points are too scattered for a grid to hold the {listing(missing)} contour."))
    if any(joint.blurred() for joint in joints.values()):
        text = "The kernel is too narrow to draw at this scale, so the contours are those of a wider one, with no area."
        notes.append(Note("axis", text, paper="Contours were drawn with a wider kernel, which the grid could resolve."))
    return notes
