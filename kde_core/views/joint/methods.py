"""How a joint density was made: in words for a paper, and as code."""

from collections.abc import Iterable
from typing import Any

from kde_core.estimators.methods import TYPED
from kde_core.estimators.multivariate import JOINT_METHODS
from kde_core.joint.bandwidth import STRONG
from kde_core.joint.density import JointDensity
from kde_core.notes import Note, on_paper
from kde_core.reading.select.rows import Rows
from kde_core.references import SOFTWARE
from kde_core.report.code import Code, call
from kde_core.wording import listing, number

SHAPE_WORDS = {
    "per-axis": "one width for each axis",
    "scaled": "one width on standardised axes",
    "round": "one width for both axes",
    "full": "a full bandwidth matrix",
    "sphered": "a multiple of the data's robust covariance",
}


def methods(
    chosen: dict[str, JointDensity],
    joints: dict[str, JointDensity],
    notes: Iterable[Note],
    shares: list[float],
    shown: str,
) -> str:
    """The paragraph for a paper, from the densities with the kernels that were ``chosen``, and those then used."""
    name, first = next(iter(joints.items()))
    method = JOINT_METHODS.get(chosen[name].method, TYPED)
    unit = first.plane.width_unit and f" {first.plane.width_unit}"
    widths = "; ".join(
        f"{f'{name}: ' if name else ''}{number(joint.bandwidth[0])} and {number(joint.bandwidth[1])}{unit}"
        + (f", correlation {number(joint.tilt, 3)}" if joint.tilt else "")
        + f", n = {joint.n:,}"
        for name, joint in joints.items()
    )
    sentences = [
        f"The joint density of {first.names[0]} and {first.names[1]} was estimated with a Gaussian kernel"
        f"{'' if first.weights is None else ' and importance weights'}"
        f"{', separately for each group' if name else ''}, using {SOFTWARE}.",
        *_plane(first),
        f"The bandwidth {method.sentence}.",
        *_searches(chosen),
        *on_paper(notes),
        *(["The kernel was then resized by hand, keeping its proportions."] if first.method != method.name else []),
        f"The kernel's standard deviations along the two axes were {widths}.",
    ]
    if shares:
        percents = listing([f"{100 * share:g}%" for share in shares], 12)
        sentences.append(f"Contours bound the smallest regions that hold {percents} of the estimated probability.")
        sentences.append("Their areas are those of the outlines traced on a grid, less any holes.")
    return "\n\n".join([" ".join(sentences) + shown, *(work.entry for work in method.references)])


def _plane(joint: JointDensity) -> list[str]:
    """How the columns were transformed, if they were."""
    plane = joint.plane
    if plane.projection:
        longitude, latitude = plane.projection.place
        return [
            "Longitude and latitude were taken to be on the WGS 84 ellipsoid, and were projected to kilometres east "
            f"and north by Lambert's azimuthal equal-area projection of its authalic sphere, centred on {latitude}, "
            f"{longitude}."
        ]
    return [f"The estimate was made on {listing(plane.analysed(joint.names))}."] if plane.axes else []


def _searches(joints: dict[str, JointDensity]) -> list[str]:
    """Each way in which the search departed from the paper, after the groups that it concerns unless that is all."""
    groups: dict[str, list[str]] = {}
    for name, joint in joints.items():
        for sentence in _search(joint):
            groups.setdefault(sentence, []).append(name)
    return [text if len(names) == len(joints) else f"{listing(names, 50)}: {text}" for text, names in groups.items()]


def _search(joint: JointDensity) -> list[str]:
    if joint.method != "shimazaki":
        return []
    if joint.search is None:
        return ["The cost was taken over one column, allowing for any rounding, repeats and point masses in it."]
    shape, adapted, steps = joint.search
    rule = (
        "descending to a local minimum"
        if shape in ("full", "sphered")
        else "taking the widest minimum within one standard error of the lowest"
    )
    why = f"The kernel's shape was chosen from the data, whose correlation was beyond {STRONG}."
    if joint.same_unit:
        why = (
            "Since both axes had one unit, the kernel's shape was chosen from the data, among those that turn with "
            "them: round, their own, or free."
        )
    return [
        "That paper treats one dimension; its cost was extended here to two.",
        *([why] if adapted else []),
        f"The search was for {SHAPE_WORDS[shape]}, {rule}.",
        *(
            f"Tied values of {name} were taken as rounded to {number(step)}: the cost spread their offsets over that "
            "step, and the search kept the width at half of it or more."
            for name, step in zip(joint.plane.analysed(joint.names), steps, strict=True)
            if step
        ),
    ]


def script(
    rows: Rows,
    groups: list[str],
    keywords: dict[str, Any],
    typed: dict[int, float],
    shares: list[float],
    reference: JointDensity | None,
) -> str:
    """Code that leaves ``joint``, or ``joints`` by group. A ``reference`` is the group whose width was typed."""
    part = "" if rows.labels is None else "[rows.labels == name]"
    data = f"rows.points{part}, names=rows.names" + ("" if rows.weights is None else f", weights=rows.weights{part}")
    body = [f"joint = {call('kc.joint_density', data, **keywords)}"]
    if len(typed) == 1:
        ((axis, width),) = typed.items()
        chosen = float(reference.bandwidth[axis]) if reference else f"joint.bandwidth[{axis}]"
        plane = {name: value for name, value in keywords.items() if name not in ("bandwidth", "shape")}
        body += [
            f"covariance = joint.covariance * ({width!r} / {chosen}) ** 2",
            f"joint = {call('kc.joint_density', data, bandwidth=Code('covariance'), **plane)}",
        ]
    body.append(f"print(joint, joint.levels({shares!r}))")
    if keywords.get("coordinates"):
        body.append(f"print(joint.contours({shares!r}))  # With their areas in hectares.")
    if rows.labels is not None:
        body = ["joints = {}", f"for name in {groups!a}:", *(f"    {line}" for line in [*body, "joints[name] = joint"])]
    return "\n".join([f"rows = {call('table.rows', **rows.options)}", *body]) + "\n"
