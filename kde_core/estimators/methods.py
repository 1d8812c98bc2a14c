"""The methods by name."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias

from kde_core.bandwidth import plugin
from kde_core.bandwidth.likelihood import Holdout, leave_one_out
from kde_core.bandwidth.selection import Selection
from kde_core.bandwidth.shimazaki import across_trials, least_squares, shimazaki
from kde_core.checks import as_choice, as_positive
from kde_core.errors import InputError
from kde_core.estimators.estimate import Estimate
from kde_core.estimators.fixed import fixed_estimate
from kde_core.numerics.kernels import Kernel, kernel_named
from kde_core.observations.prepare import Observations
from kde_core.observations.trials import TrialIndex
from kde_core.wording import count_of

if TYPE_CHECKING:
    from kde_core.estimators.adaptive import Adaptive

METHODS = (
    "shimazaki",
    "adaptive",
    "blend",
    "trials",
    "lscv",
    "likelihood",
    "holdout",
    "sheather-jones",
    "isj",
    "silverman",
    "scott",
)
LOCAL = ("adaptive", "blend")
_ANY_KERNEL = ("typed", "shimazaki", "trials", "lscv")
_GAUSS_ONLY = (*LOCAL, "likelihood", "holdout")
Bandwidth: TypeAlias = "float | str | Holdout | Adaptive"

_GAUSS_RULES = {
    "likelihood": leave_one_out,
    "sheather-jones": plugin.sheather_jones,
    "isj": plugin.improved_sheather_jones,
    "silverman": plugin.silverman,
    "scott": plugin.scott,
}
_FEW = 10


def conflict(*, method: str, kernel: str, rate: bool = False, bounded: bool = False) -> str | None:
    """Why a combination is refused, with what to use instead; None if it is allowed.

    ``method`` is one of ``METHODS``, or "typed" for a number.
    """
    causal = kernel_named(kernel).causal
    if method == "trials" and not rate:
        return 'The "trials" selector needs events in trials. Use it for a rate, and "shimazaki" for a density.'
    if method in _GAUSS_ONLY and kernel != "gaussian":
        return f'The "{method}" method needs the gaussian kernel. For other kernels use "shimazaki".'
    if causal and method not in _ANY_KERNEL:
        return f'The "{method}" rule assumes a symmetric kernel. For a causal one use "shimazaki".'
    if causal and bounded and not rate:
        return f"The {kernel} kernel is causal, so it cannot reflect at bounds. Use a symmetric kernel or no bounds."
    return None


def method_of(bandwidth: Any, kernel: str, *, rate: bool, bounded: bool) -> tuple[str, Kernel]:
    """The name of the method ("typed" for a number) and the kernel, if they are known and go together."""
    if isinstance(bandwidth, str):
        method = as_choice(bandwidth, METHODS, "bandwidth selector")
    elif isinstance(bandwidth, Holdout):
        method = "holdout"
    elif hasattr(bandwidth, "stiffness") and hasattr(bandwidth, "fit"):
        method = "adaptive"
    else:
        method = "typed"
        as_positive(bandwidth, "bandwidth")
    if reason := conflict(method=method, kernel=kernel, rate=rate, bounded=bounded):
        raise InputError(reason)
    return method, kernel_named(kernel)


def require_spread(data: Observations, width_name: str = "bandwidth") -> None:
    """Refuse data from which no width can be chosen."""
    if data.drawn.coarse.values.size < 2:
        value = float(data.values[0])
        cause = (
            f"There is only one value, {value:g}" if data.n == 1 else f"The {data.n:,} values are all equal ({value:g})"
        )
        raise InputError(f"{cause}, so no {width_name} can be chosen. Give more varied data, or type a {width_name}.")


def cost_scale(data: Observations, trials: TrialIndex | None) -> float:
    """The factor from the squared error of a density to that of the rate; 1 for a density."""
    return (data.n / trials.count) ** 2 if trials else 1.0


def _few_notes(data: Observations, trials: TrialIndex | None) -> list[str]:
    amount = count_of(data.n, "event" if trials else "value")
    return [f"With only {amount}, any bandwidth is a rough guess."] if data.n < _FEW else []


def select(data: Observations, method: str, bandwidth: Any, kernel: Kernel, trials: TrialIndex | None) -> Selection:
    """A fixed bandwidth; for a local method, its pilot."""
    if trials is None or data.n > 1 or method not in ("shimazaki", "trials", "lscv", *LOCAL):
        require_spread(data)
    if method == "trials" and trials:
        selection = across_trials(data, kernel, trials.of_event, trials.count)
    elif method == "lscv":
        selection = least_squares(data, kernel)
    elif method == "holdout":
        selection = (bandwidth if isinstance(bandwidth, Holdout) else Holdout()).select(data)
    elif method in _GAUSS_RULES:
        selection = _GAUSS_RULES[method](data)
        selection = replace(
            selection, value=max(selection.value, data.selecting.coarse.floor) * kernel.gauss_equivalent
        )
    else:
        selection = shimazaki(data, kernel)
    notes = list(selection.notes)
    if selection.value < data.step:
        notes.append(
            f"The data are rounded to a step of {data.step:.4g}, wider than the bandwidth; finer detail cannot be seen."
        )
    scale = 1.0 if method in ("likelihood", "holdout") else cost_scale(data, trials)
    return replace(selection, cost=selection.cost * scale, notes=(*notes, *_few_notes(data, trials)))


def fit(
    data: Observations, bandwidth: Any, kernel_name: str, trials: TrialIndex | None
) -> tuple[Estimate, Selection | None]:
    """The estimate, and how its bandwidth was chosen unless it was typed."""
    bounded = any(map(math.isfinite, data.bounds))
    method, kernel = method_of(bandwidth, kernel_name, rate=trials is not None, bounded=bounded)
    if method == "typed":
        return fixed_estimate(data.for_width(float(bandwidth)), kernel, float(bandwidth)), None
    selection = select(data, method, bandwidth, kernel, trials)
    if method not in LOCAL:
        return fixed_estimate(data.for_width(selection.value), kernel, selection.value), selection
    estimate, local = _local_method(method, bandwidth).fit(data.distinct(selection.value / 32), selection.value)
    scale, notes = cost_scale(data, trials), (*local.notes, *_few_notes(data, trials))
    return estimate, replace(local, cost=local.cost * scale, stiffness_cost=local.stiffness_cost * scale, notes=notes)


def _local_method(method: str, bandwidth: Any) -> Any:
    if method == "blend":
        from kde_core.estimators.blend import Blend

        return Blend()
    from kde_core.estimators.adaptive import Adaptive

    return bandwidth if isinstance(bandwidth, Adaptive) else Adaptive()
