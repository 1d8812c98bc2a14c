"""Local widths for a stiffness, and their cost: Algorithm 2 of Shimazaki and Shinomoto (2010)."""

import numpy as np

from kde_core.arrays import Floats
from kde_core.bandwidth.selection import Selection
from kde_core.estimators.adaptive.balloon import Balloon
from kde_core.estimators.adaptive.windows import WINDOWS, Window, accumulate
from kde_core.estimators.multiscale.cells import CellMoments
from kde_core.estimators.multiscale.frame import FINEST, Frame
from kde_core.estimators.multiscale.ladder import LadderLevel, build_levels, interpolate, locate
from kde_core.numerics.sample import Sample

_OPTIMISM = 1.25  # Chosen by trial on the densities of `bench accuracy`. More gives a steadier width; see `cost`.
# The rest are set by judgement, not fitted. The first four trade time against how many widths are compared.
_STIFFNESSES = 2 ** (np.arange(-7, 1) / 2)
_MANY_NODES = 50_000  # From here on only every second stiffness is tried.
_WIDTHS_AT_ONCE = 1 << 15
_RUNGS_AHEAD = 4  # A window compares widths up to about four times its scale.
# A lower ceiling puts less false mass into gaps, but leaves sparse tails rougher.
_GROUPS = 16  # Of equal weight, into which the data are cut,
_SMALLEST_GROUP = 8  # each of at least so many values.
_GROUP_SPANS = 16  # No width exceeds so many spans of a group,
_CEILING_SLOPE = 0.25  # plus this share of the distance to it.


def fit_adaptive(sample: Sample, pilot: float, window: str, stiffness: float | None) -> tuple[Balloon, Selection]:
    """Estimate the density of a sample whose best fixed bandwidth is ``pilot``."""
    frame = Frame.around(sample, pilot)
    cells = CellMoments.of(sample, frame)
    costs = LocalCosts(build_levels(cells), WINDOWS[window])
    nodes = costs.finest.nodes
    tried = _STIFFNESSES if len(nodes) < _MANY_NODES else _STIFFNESSES[1::2]
    if stiffness is not None:
        tried = np.union1d(tried, [float(stiffness)])

    cost, kept = np.full(len(tried), np.inf), nodes
    batch = max(_WIDTHS_AT_ONCE // len(nodes), 1)
    for start in range(0, len(tried), batch):
        part = slice(start, start + batch)
        widths = costs.widths(tried[part])
        cost[part] = costs.cost(widths, tried[part]) / frame.step
        chosen = int(cost.argmin() if stiffness is None else np.searchsorted(tried, stiffness))
        if start <= chosen < part.stop:
            kept = widths[chosen - start]

    estimate = Balloon.of(cells, nodes, kept, sample)
    return estimate, Selection(
        "adaptive",
        cells.median(estimate.x, estimate.bandwidth),
        stiffness=float(tried[chosen]),
        stiffnesses=tried,
        stiffness_cost=cost,
        notes=frame.notes(pilot),
    )


class LocalCosts:
    """The ladder's fixed estimates, and the best rung within each window around each node (Eq. 15)."""

    def __init__(self, levels: list[LadderLevel], window: Window) -> None:
        self.levels = levels
        self.window = window
        self.finest = levels[0]
        self.top = 2 * len(levels)
        tables, gains = [], []
        for level in levels:
            density, own = level.moments(0), level.own_terms()
            cost = density * (density * level.lengths - 2 * level.mass) + 2 * own * level.squares
            # Rungs are compared on one lattice, where the error of binning cancels.
            gains += [(level.nodes, row) for row in accumulate(cost[1:] - cost[:-1])]
            tables += [(level.nodes, density[rung], own[rung]) for rung in range(3 if level is levels[-1] else 2)]
        joined = np.concatenate(tables, axis=1)
        self._nodes, self._tables = joined[0], joined[1:]
        size = float(len(self.finest.nodes))
        ranks = [np.searchsorted(self.finest.nodes, level.nodes) for level in levels]
        self._keys = np.concatenate([rung * size + ranks[min(rung, self.top - 1) // 2] for rung in range(len(tables))])
        self._best = self._best_rungs(gains)
        self._ceiling = _ceiling(self.finest)

    def widths(self, stiffnesses: Floats) -> Floats:
        """Shape (stiffnesses, nodes): the width at each of the finest nodes (Eq. 16 and 17)."""
        scales = FINEST * np.exp2(self._window_rungs(stiffnesses) / 2)
        chosen = np.maximum(stiffnesses[:, None] * scales, FINEST)
        widths = self.window.regress(self.finest.nodes, self.finest.lengths, chosen, scales)
        return np.clip(widths, FINEST, np.minimum(self._ceiling, FINEST * 2 ** (self.top / 2)))

    def cost(self, widths: Floats, stiffnesses: Floats) -> Floats:
        """The L2 cost of the normalised estimate under each row of widths (Eq. 18), plus its optimism.

        The widths were fitted to the data that score them, which flatters small windows: alone, Eq. 18
        nearly always picks a stiffness of 1. Each window gains about one standard deviation of its cost
        differences, and these add up to a multiple of the cost's self term times the root of the stiffness.
        """
        rungs = 2 * np.log2(widths / FINEST)
        lower = np.minimum(np.floor(rungs), self.top - 1)
        below, above = self._look_up(lower), self._look_up(lower + 1)
        density, own = below + (rungs - lower) * (above - below)
        level = self.finest
        area = (density * level.lengths).sum(axis=1)
        self_term = (own * level.squares).sum(axis=1)
        left_out = (density * level.mass).sum(axis=1) - self_term
        cost = (density**2 * level.lengths).sum(axis=1) / area**2 - 2 * left_out / area
        return np.asarray(cost + _OPTIMISM * np.sqrt(stiffnesses) * self_term)

    def _look_up(self, rungs: Floats) -> Floats:
        """The density and a point's own term at each of the finest nodes, for the rungs given there."""
        at = self.finest.nodes
        index = np.searchsorted(self._keys, rungs * len(at) + np.maximum(np.arange(len(at)), 0.5)) - 1
        left = self._nodes[index]
        fraction = (at - left) / (self._nodes[index + 1] - left)
        return interpolate(self._tables, index, fraction)

    def _best_rungs(self, gains: list[tuple[Floats, Floats]]) -> list[Floats]:
        """For the window of each rung's scale, the rung of lowest smoothed cost at its level's nodes."""
        best = []
        nodes = self.finest.nodes
        table = np.zeros((len(nodes), 1))
        for index, level in enumerate(self.levels):
            table = table.take(np.searchsorted(nodes, level.nodes), axis=0)
            nodes = level.nodes
            columns = [table[:, -1]]
            for gain in gains[table.shape[1] - 1 : 2 * index + _RUNGS_AHEAD]:
                columns.append(columns[-1] + np.interp(nodes, *gain))
            table = np.column_stack([table, *columns[1:]])
            for rung in (2 * index, 2 * index + 1):
                best.append(self.window.sums(nodes, table, FINEST * 2 ** (rung / 2)).argmin(axis=1).astype(float))
        return best

    def _window_rungs(self, stiffnesses: Floats) -> Floats:
        """The rung of the largest window whose best width is at least the stiffness times its scale."""
        needed = 2 * np.log2(stiffnesses)[:, None]
        nodes = self.levels[-1].nodes
        # Row 0 is the largest surplus of the best rung over the window's so far; the rest count windows.
        state = np.zeros((1 + len(needed), len(nodes)))
        state[0] = -self.top
        for index, level in reversed(list(enumerate(self.levels))):
            state = interpolate(state, *locate(nodes, level.nodes))
            nodes = level.nodes
            for rung in (2 * index + 1, 2 * index):
                state[0] = np.maximum(state[0], self._best[rung] - rung)
                state[1:] += np.minimum(np.maximum(state[0] - needed + 1, 0), 1)
        return np.maximum(state[1:] - 1, 0)


def _ceiling(level: LadderLevel) -> Floats:
    """Widths that keep each dense group of data out of reach of kernels far away from it.

    Without it, wide kernels in a long gap see the distant bulk and give the gap a mass that grows with
    the logarithm of its length.
    """
    groups = int(np.clip(1 / level.squares.sum() / _SMALLEST_GROUP, 1, _GROUPS))
    cumulative = np.cumsum(level.mass)
    ends = level.nodes[np.searchsorted(cumulative, np.linspace(1e-9, 1 - 1e-9, groups + 1) * cumulative[-1])]
    spans = _GROUP_SPANS * np.maximum(np.diff(ends), FINEST)
    ceiling = np.full(len(level.nodes), np.inf)
    distances = _CEILING_SLOPE * level.nodes
    for start, span in zip((_CEILING_SLOPE * ends).tolist(), spans.tolist(), strict=False):
        np.minimum(ceiling, span + np.abs(distances - start), out=ceiling)
    return ceiling
