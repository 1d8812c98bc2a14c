"""Densities of one variable."""

from typing import Any

from kde_core.bandwidth.selection import Selection
from kde_core.checks import Bounds, as_bounds
from kde_core.curves.curve import Curve
from kde_core.errors import InputError
from kde_core.estimators.methods import LOCAL, Bandwidth, fit, method_of, select
from kde_core.observations.dataset import Dataset
from kde_core.observations.prepare import observe


def density(
    x: Any,
    *,
    bandwidth: Bandwidth = "shimazaki",
    kernel: str = "gaussian",
    bounds: Bounds | None = None,
    weights: Any = None,
    counts: Any = None,
    log: bool = False,
) -> Curve:
    """Estimate a density, by default at the minimum of Eq. 25 of Shimazaki and Shinomoto (2010).

    Args:
        x: N values, as a list, an array or a pandas column. NaN is left out and counted in a note.
        bandwidth: The kernel's standard deviation in the data's unit, a selector's name, or a configured selector.
        kernel: A name in ``kde_core.kernels.KERNELS``.
        bounds: (low, high) limits of the variable, None on an open side. The estimate reflects at them.
        weights: N importance weights.
        counts: N whole numbers: how often each value was observed.
        log: Estimate on log10 x. The curve is then a density per decade, and bandwidths are in decades.

    >>> curve = density([0, 1, 3])
    >>> round(curve.selection.value, 2), round(float(curve.evaluate(1)), 3)
    (2.92, 0.124)
    """
    data = observe(x, bounds=bounds, weights=weights, counts=counts, log=log)
    return Curve.of(Dataset(data, as_bounds(bounds)), bandwidth, kernel)


def select_bandwidth(
    x: Any,
    method: Bandwidth = "shimazaki",
    *,
    kernel: str = "gaussian",
    bounds: Bounds | None = None,
    weights: Any = None,
    counts: Any = None,
    log: bool = False,
) -> Selection:
    """Choose the bandwidth that ``density`` would use with the same arguments, without making the curve.

    >>> round(select_bandwidth([0, 1]).value, 2)
    1.93
    """
    data = observe(x, bounds=bounds, weights=weights, counts=counts, log=log)
    name, chosen_kernel = method_of(method, kernel, rate=False, bounded=as_bounds(bounds) != as_bounds(None))
    if name == "typed":
        raise InputError(f"{method!r} is already a bandwidth. Name a selector, or pass the number to density.")
    selection = fit(data, method, kernel, None)[1] if name in LOCAL else select(data, name, method, chosen_kernel, None)
    assert selection is not None
    return selection.with_notes(data.notes)
