"""Finding the cost's minimum in two and more dimensions.

In the plane the data are binned for the current kernel, the minimum is sought among kernels of about that size, and
if it lies at the edge of those the data are binned again there. So neither the range nor an outlier limits the
resolution. With more columns the cost is summed over a list of pairs.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, subset
from kde_core.joint.cost import TERMS, CostSurface, PlaneCost, SearchRows

Family = Callable[[Floats], Floats]  # From parameters, on a log scale, to a kernel's variances or covariance.
Cost = Callable[[Floats], tuple[float, Floats]]  # From those to the cost and its gradient with respect to them.

# These are set by judgement, and trade time against how closely the minimum is found.
LADDER = np.linspace(np.log(0.3), np.log(3.0), 29)  # Log widths scanned, relative to the current kernel.
TRUSTED = (np.log(0.7), np.log(1.7))  # The part of the ladder in which a minimum needs no new binning.
MOST_MOVES = 30  # Times that the data are binned anew.
MOST_ROWS = 1000  # Whose pairs are listed, with more than two columns.
MOST_CELLS = 5e6  # Of that list of squared offsets.
NUDGE = 1e-6  # The step in a parameter from which a slope is taken.
LONGEST_STEP = 0.4  # Of a descent, in log width.

# On 30 to 300 normal rows, chance gives a kernel beyond these limits a lead of under 3 standard errors.
THINNEST = 0.4  # Of the reference kernel's width.
MOST_ELONGATED = 3.5
PROVEN = 4.0  # The lead, in standard errors, at which the limits are gone. They start to give way 1 below.


class BestKernel(NamedTuple):
    """The covariance of least cost among the kernels of one shape, and in the plane the cost around it."""

    covariance: Floats
    surface: CostSurface | None
    shape: str


def upright_search(rows: SearchRows, start: Floats, shape: str) -> BestKernel:
    """The best diagonal covariance from the widths ``start``. Unless "per-axis", it is a multiple of them."""
    floor, linked = rows.steps / 2, shape != "per-axis"

    def widths(parameters: Floats) -> Floats:
        return np.maximum(start * np.exp(parameters), floor)

    def family(parameters: Floats) -> Floats:
        return np.diag(widths(parameters) ** 2)

    lowest = np.log(np.maximum(floor / start, 1e-14))
    lowest = lowest.min(keepdims=True) if linked else lowest
    centre = np.maximum(lowest, 0.0)
    visited: list[Floats] = []
    for _ in range(MOST_MOVES):
        cost = PlaneCost(rows, family(centre))
        ladder = np.maximum(centre + LADDER[:, None], lowest)
        x, y = widths(ladder).T
        scan = cost.scan(x, y)
        minima = [ladder[index, np.arange(len(centre))] for index in _minima(np.diag(scan) if linked else scan)]
        # Narrow minima are often noise: take the widest that is within a standard error of the lowest.
        least = cost(family(minima[0]))[0]
        best = next(
            rival
            for rival in sorted(minima, key=lambda rival: -rival.sum())
            if rival is minima[0]
            or cost(family(rival))[0] - least <= cost.standard_error(family(rival), family(minima[0]))
        )
        best = descend(cost, family, best, ladder[0], ladder[-1])
        visited.append(centre)
        if any(_trusted(best - earlier) for earlier in visited):
            break
        centre = best
    (x, across), (y, up) = np.unique(x, return_index=True), np.unique(y, return_index=True)
    return BestKernel(family(best), CostSurface(x, y, scan[np.ix_(across, up)]), shape)


def tilted_search(rows: SearchRows, start: Floats, shape: str) -> BestKernel:
    """The best "full" covariance downhill of ``start``, or its best "sphered" multiple; at least half a step wide."""
    floor, linked = np.diag(rows.steps**2 / 4), shape == "sphered"
    root = np.linalg.cholesky(start)

    def moved(parameters: Floats) -> Floats:
        if linked:
            return np.asarray(root * np.exp(parameters[0]))
        across, up = np.exp(parameters[:2])
        return np.asarray(root @ [[across, 0.0], [parameters[2] * across, up]])

    def family(parameters: Floats) -> Floats:
        factor = moved(parameters)
        return floor + factor @ factor.T

    kernel, box = floor + start, np.array([0.9] if linked else [0.9, 0.9, 0.7])
    for _ in range(MOST_MOVES):
        cost = PlaneCost(rows, kernel)
        best = descend(cost, family, 0 * box, -box, box)
        change = np.linalg.solve(np.linalg.cholesky(kernel), np.linalg.cholesky(family(best)))
        kernel, root = family(best), moved(best)
        settled = np.abs(change - np.eye(2)).max() < (0.35 if (np.abs(best) < box).all() else 0.01)
        if settled or kernel[0, 1] ** 2 > (1 - 1e-13) * kernel[0, 0] * kernel[1, 1]:
            break
    x, y = np.diag(np.linalg.cholesky(kernel))[:, None] * np.exp(LADDER)
    return BestKernel(kernel, CostSurface(x, y, PlaneCost(rows, kernel).scan(x, y)), shape)


def lead(rows: SearchRows, kernel: Floats, rival: Floats) -> float:
    """By how many standard errors a kernel's cost is below a rival's."""
    logs, frame = _relative(kernel, rival)
    fine = PlaneCost(rows, (frame * np.exp(2 * np.minimum(logs, 0))) @ frame.T)
    gain = PlaneCost(rows, rival)(rival)[0] - fine(kernel)[0]
    return gain / max(fine.standard_error(kernel, rival), 1e-300)


def blunted(rows: SearchRows, kernel: Floats, reference: Floats) -> Floats | None:
    """The kernel held within limits of the reference's shape; None if it is within them, or clearly fits better.

    A few rows that line up by chance make the cost lowest for a needle.
    """
    floor = rows.steps**2 / 4
    reference = reference + np.diag(floor)
    logs, frame = _relative(kernel, reference)
    half = np.log(MOST_ELONGATED) / 2
    held = np.maximum(np.clip(logs, logs.mean() - half, logs.mean() + half), np.log(THINNEST))
    if np.allclose(held, logs) or (doubt := PROVEN - lead(rows, kernel, reference)) <= 0:
        return None
    kernel = (frame * np.exp(2 * (logs + min(doubt, 1) * (held - logs)))) @ frame.T
    return np.asarray(kernel + np.diag(np.maximum(floor - np.diag(kernel), 0)))


def _relative(kernel: Floats, reference: Floats) -> tuple[Floats, Floats]:
    """The log widths of a kernel in units of a reference, and as columns the directions along which they lie."""
    root = np.linalg.cholesky(reference)
    inverse = np.linalg.inv(root)
    variances, axes = np.linalg.eigh(inverse @ kernel @ inverse.T)
    return np.log(np.maximum(variances, 1e-14)) / 2, root @ axes


def _trusted(change: Floats) -> bool:
    return bool(change.min() >= TRUSTED[0] and change.max() <= TRUSTED[1])


def _minima(cost: Floats) -> np.ndarray:
    """Indices of the local minima of a line or a surface, edges included, lowest first."""
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(cost, 1, mode="edge"), (3,) * cost.ndim)
    lowest = cost <= windows.min(axis=tuple(range(-cost.ndim, 0)))
    return np.argwhere(lowest)[np.unique(cost[lowest], return_index=True)[1]]


def rows_searched(dimensions: int) -> int:
    """How many rows the search uses at most."""
    return max(100, min(MOST_ROWS, int(np.sqrt(2 * MOST_CELLS / dimensions))))


def space_search(rows: SearchRows, start: Floats, *, linked: bool) -> Floats:
    """The best widths of a product kernel, from the widths ``start``; if ``linked``, among multiples of them.

    Large samples are searched on a subset of m rows, and the widths scaled by (m / n)^(1 / (d + 4)).
    """
    columns, weights, steps = rows
    dimensions, count = columns.shape
    kept = subset(count, rows_searched(dimensions))
    shrink = (len(kept) / count) ** (1 / (dimensions + 4))
    unit = start / shrink
    weights = weights[kept] / weights[kept].sum()
    one, other = np.triu_indices(len(kept), 1)
    offsets = np.array([(axis[one] - axis[other]) ** 2 for axis in columns[:, kept] / unit[:, None]])
    products = 2 * weights[one] * weights[other]
    blur, floor = (steps / unit) ** 2 / 6, (steps / unit) ** 2 / 4
    base = np.maximum(floor, 1.0)

    def cost(variances: Floats, *, slope: bool = True) -> tuple[float, Floats]:
        value = (weights @ weights) * np.prod(variances / base) ** -0.5
        gradient = -value / 2 / variances
        for spread, sign in TERMS:
            widened = spread * variances + blur
            terms = np.exp(np.maximum((-0.5 / widened) @ offsets, -700.0)) * products
            height = sign * np.prod(widened / (2 * base)) ** -0.5
            total = terms.sum()
            value += height * total
            if slope:
                gradient += height * spread / 2 * (offsets @ terms / widened - total) / widened
        return float(value), gradient

    def family(parameters: Floats) -> Floats:
        return np.asarray(np.maximum(np.exp(2 * parameters), floor))

    def along(size: float) -> float:
        return cost(family(np.array([size])), slope=False)[0]

    # Walk downhill from a generous width to the widest minimum; in many dimensions narrower ones rest on single pairs.
    stride, limit = min(0.3, 3 / dimensions), min(30.0, 300 / dimensions)
    size, value = 0.5, along(0.5)
    for step in (stride, -stride):
        while abs(size + step) < limit and (ahead := along(size + step)) < value:
            size, value = size + step, ahead
    if linked:
        low, best = np.array([size - stride]), np.array([size])
    else:
        low = np.maximum(np.log(np.maximum(floor, 1e-300)) / 2, size - limit / 2)
        best = np.maximum(low, size)
    best = descend(cost, family, best, low, best + limit / 2)
    return np.maximum(np.sqrt(family(best)) * start, steps / 2)


def descend(cost: Cost, family: Family, start: Floats, low: Floats, high: Floats) -> Floats:
    """The parameters at the local minimum downhill of ``start``, inside a box; by projected BFGS.

    >>> bowl = lambda v: (float(((v - 2) ** 2).sum()), 2 * (v - 2))
    >>> descend(bowl, np.exp, np.zeros(1), np.array([-5.0]), np.array([5.0])).round(3)
    array([0.693])
    """
    identity = np.eye(len(start))

    def measure(at: Floats) -> tuple[float, Floats]:
        kernel = family(at)
        value, gradient = cost(kernel)
        return value, np.array([(gradient * (family(at + NUDGE * unit) - kernel)).sum() / NUDGE for unit in identity])

    at = np.clip(start, low, high)
    value, slope = measure(at)
    inverse = None
    for _ in range(60):
        free = ~(((at <= low) & (slope > 0)) | ((at >= high) & (slope < 0)))
        if not (slope * free).any():
            break
        step = -(slope * free) / np.abs(slope * free).max() * 0.1 if inverse is None else -inverse @ (slope * free)
        step = step * free * min(1.0, LONGEST_STEP / np.abs(step).max())
        while np.abs(step).max() > 1e-4:
            ahead = np.clip(at + step, low, high)
            new_value, new_slope = measure(ahead)
            if new_value < value:
                break
            step /= 3
        else:
            break
        moved, change = ahead - at, (new_slope - slope) * free
        at, value, slope = ahead, new_value, new_slope
        curvature = moved @ change
        if curvature > 0:
            inverse = identity * curvature / (change @ change) if inverse is None else inverse
            mix = identity - np.outer(moved, change) / curvature
            inverse = mix @ inverse @ mix.T + np.outer(moved, moved) / curvature
        elif inverse is not None:
            inverse = 3 * inverse
    return at
