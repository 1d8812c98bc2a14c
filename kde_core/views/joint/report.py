"""The report of the 2-D view."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kde_core.errors import InputError
from kde_core.joint.bandwidth import typed_covariance
from kde_core.joint.density import PROBABILITIES, JointDensity, joint_density
from kde_core.notes import Note
from kde_core.reading import Rows, Table
from kde_core.report.cache import Cache
from kde_core.report.model import Download, Fact, Report, Slider
from kde_core.report.option import Options
from kde_core.views.joint import sheets as joint_sheets
from kde_core.views.joint.figures import TOGETHER, Contours, cost_figure, main_figure, shared_axes
from kde_core.views.joint.methods import methods, script
from kde_core.views.joint.options import METHODS
from kde_core.wording import count_of, listing, number

MOST_GROUPS = 50


@dataclass
class _Fits:
    """The density of each group, under the name "" if there are no groups, and the notes on all of them."""

    joints: dict[str, JointDensity] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def build(table: Table, options: Options, cache: Cache) -> Report:
    """Contours, marginals and the cost surface of two columns."""
    source = [options[name] for name in ("column", "x", "y", "group", "weights")]
    rows = cache.get("joint rows", source, lambda: _rows(table, options))
    typed = {axis: options[name] for axis, name in enumerate(("bandwidth", "y_bandwidth")) if options[name]}
    settings = {"bandwidth": options["method"]}
    if options["method"] == "shimazaki":
        settings["shape"] = options["shape"]
    if len(typed) == 2:
        settings = {"bandwidth": list(typed.values())}
    fits = cache.get("joint", [source, settings], lambda: _fitted(rows, settings), stage="Choosing the bandwidth")
    joints = {name: _resized(joint, typed) for name, joint in fits.joints.items()}
    (group, first), grouped = next(iter(joints.items())), len(joints) > 1
    percents = options["contours"] or [100 * share for share in (TOGETHER if grouped else PROBABILITIES)]
    shares = [percent / 100 for percent in sorted(set(percents))]
    if len(shares) > 12:
        raise InputError(f"Contours takes at most 12 percentages, not {len(shares)}.")
    contours = {name: joint.contours(shares) for name, joint in joints.items()}
    main = main_figure(joints, contours, points=not options["hide_points"], marginals=not options["hide_marginals"])
    cost = cost_figure(fits.joints[group], first, group)

    count, (across, up) = sum(joint.n for joint in joints.values()), first.bandwidth
    method = "typed" if typed else dict(METHODS)[options["method"]]
    widths = f"{number(across)} \N{MULTIPLICATION SIGN} {number(up)}"
    facts = [Fact("Groups", str(len(joints)))] if grouped else [Fact("Bandwidth", widths)]
    facts += [Fact("Kernel correlation", f"{first.tilt:.2f}")] if first.tilt and not grouped else []
    facts += Fact("N", f"{count:,}"), Fact("Method", method[0].upper() + method[1:])
    optimal = None if len(typed) == 2 else float(fits.joints[group].bandwidth[0])
    centre = optimal or float(across)
    return Report(
        "joint",
        options,
        f"Joint density of {count_of(count, 'row')}"
        + (f" in {len(joints)} groups, bandwidths: {method}." if grouped else f": bandwidth {widths} ({method})."),
        tuple(facts),
        (*rows.notes, *fits.notes, *_view_notes(joints, contours, shares)),
        (main, cost) if cost else (main,),
        methods(joints, options, shares, weighted=rows.weights is not None),
        code=lambda: script(rows, list(joints), settings, typed, shares),
        results=lambda: joint_sheets.results(joints, contours),
        tables=(joint_sheets.widths(joints),) if grouped else (),
        sheets={
            "grid": Download("Density on a grid", lambda: joint_sheets.grids(joints)),
            "contours": Download("Contours", lambda: joint_sheets.outlines(contours, first.names)),
            **({"cost": Download("Cost", lambda: joint_sheets.costs(fits.joints))} if cost else {}),
        },
        slider=Slider(float(across), optimal, centre / 10, centre * 10),
        automatic={"x": rows.names[0], "y": rows.names[1], "group": rows.label or False, "contours": percents},
    )


def _rows(table: Table, options: Options) -> Rows:
    if options["column"] and len(options["column"]) != 2:
        raise InputError(f"The 2-D view takes two columns, not {len(options['column'])}.")
    rows = table.rows(columns=options["column"], label=options["group"], weights=options["weights"], count=2)
    x, y = options["x"], options["y"]
    if not x and not y:
        return rows
    x = x or (rows.names[0] if rows.names[0] != y else rows.names[1])
    y = y or (rows.names[1] if rows.names[1] != x else rows.names[0])
    if x == y:
        raise InputError(f"Both axes show {x}; choose another column for one of them.")
    group = rows.label if rows.label not in ("", x, y) else False
    return table.rows(columns=[x, y], label=group or options["group"] or False, weights=options["weights"], count=2)


def _fitted(rows: Rows, settings: dict[str, Any]) -> _Fits:
    if rows.labels is None:
        joint = joint_density(rows.points, weights=rows.weights, names=rows.names, **settings)
        return _Fits({"": joint}, list(joint.notes))
    names = [name for name in dict.fromkeys(rows.labels.tolist()) if name]
    if len(names) > MOST_GROUPS:
        raise InputError(f"{rows.label} makes {len(names):,} groups, over the limit of {MOST_GROUPS}; choose another.")
    fits = _Fits()
    if blank := np.count_nonzero(rows.labels == ""):
        fits.notes.append(f"Left out {count_of(blank, 'row')} with no {rows.label}.")
    for name in names:
        own = rows.labels == name
        weights = None if rows.weights is None else rows.weights[own]
        try:
            joint = fits.joints[name] = joint_density(rows.points[own], weights=weights, names=rows.names, **settings)
        except InputError as error:
            fits.notes.append(f"{name} is not drawn. {error}")
            continue
        for note in joint.notes:
            fits.notes.append(Note(f"{name}: {note}", **(vars(note) if isinstance(note, Note) else {})))
    if not fits.joints:
        raise InputError(f"No group of {rows.label} can be drawn; turn the grouping off. {fits.notes[-1]}")
    return fits


def _resized(joint: JointDensity, typed: dict[int, float]) -> JointDensity:
    """The density with its kernel scaled to the width typed for one axis, if just one was."""
    if len(typed) != 1:
        return joint
    ((axis, width),) = typed.items()
    covariance = typed_covariance(joint.covariance * (width / joint.bandwidth[axis]) ** 2, joint.names)
    return replace(joint, covariance=covariance, method="typed", surface=None)


def _view_notes(joints: dict[str, JointDensity], contours: Contours, shares: list[float]) -> list[str]:
    x, y = shared_axes(list(joints.values()))
    points = [joint.points for joint in joints.values()]
    outside = sum(
        np.count_nonzero(((part < [x.low, y.low]) | (part > [x.high, y.high])).any(axis=1)) for part in points
    )
    notes = []
    if outside:
        notes.append(f"The view shows the bulk, without {count_of(outside, 'far row')}; all count in the density.")
    if missing := [f"{100 * share:g}%" for share in shares[min(map(len, contours.values())) :]]:
        notes.append(f"The view holds too little of the probability for the {listing(missing)} contour.")
    if any(joint.blurred() for joint in joints.values()):
        notes.append("The kernel is too narrow to draw at this scale, so the contours are those of a wider one.")
    return notes
