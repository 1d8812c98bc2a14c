"""How a joint density was made: in words for a paper, and as code."""

from typing import Any

from kde_core.joint.density import JointDensity
from kde_core.reading.select.rows import Rows
from kde_core.references import KERNEL_2010, SOFTWARE
from kde_core.report.code import call
from kde_core.views.joint.settings import JointSettings
from kde_core.wording import listing, number

SHAPE_WORDS = {
    "per-axis": "with one width for each axis",
    "scaled": "with one width on standardised axes",
    "round": "with one width for both axes",
    "full": "with a full bandwidth matrix",
}


def methods(joints: dict[str, JointDensity], settings: JointSettings, shares: list[float], *, weighted: bool) -> str:
    """The paragraph for a paper."""
    first = next(iter(joints.values()))
    widths = "; ".join(
        f"{f'{name}: ' if name else ''}{number(joint.bandwidth[0])} and {number(joint.bandwidth[1])}"
        + (f", correlation {joint.tilt:.2f}" if joint.tilt else "")
        + f", n = {joint.n:,}"
        for name, joint in joints.items()
    )
    how = {
        "typed": "The bandwidth was set by hand.",
        "shimazaki": f"The kernel, {SHAPE_WORDS[settings.shape]}, minimised the estimated mean integrated squared "
        "error (Shimazaki and Shinomoto 2010).",
    }.get(first.method, f"The kernel's covariance was the data's, scaled by {first.method.capitalize()}'s rule.")
    return (
        f"The joint density of {first.names[0]} and {first.names[1]} was estimated with a Gaussian kernel"
        f"{' and importance weights' if weighted else ''}{', separately for each group' if len(joints) > 1 else ''}, "
        f"using {SOFTWARE}. {how} Its standard deviations along the two axes were {widths}. Contours bound the "
        f"smallest regions that hold "
        f"{listing([f'{100 * share:g}%' for share in shares], 12)} of the estimated probability."
    ) + (f"\n\n{KERNEL_2010.entry}" if first.method == "shimazaki" else "")


def script(
    rows: Rows, groups: list[str], keywords: dict[str, Any], typed: dict[int, float], shares: list[float]
) -> str:
    """Code that leaves ``joint``, or ``joints`` by group."""
    part = "" if rows.labels is None else "[rows.labels == name]"
    data = f"rows.points{part}, names=rows.names" + ("" if rows.weights is None else f", weights=rows.weights{part}")
    body = [f"joint = {call('kc.joint_density', data, **keywords)}"]
    if len(typed) == 1:
        ((axis, width),) = typed.items()
        body += [
            f"covariance = joint.covariance * ({width!r} / joint.bandwidth[{axis}]) ** 2",
            f"joint = kc.joint_density({data}, bandwidth=covariance)",
        ]
    body.append(f"print(joint, joint.levels({shares!r}))")
    if rows.labels is not None:
        body = ["joints = {}", f"for name in {groups!a}:", *(f"    {line}" for line in [*body, "joints[name] = joint"])]
    return "\n".join([f"rows = {call('table.rows', **rows.options)}", *body]) + "\n"
