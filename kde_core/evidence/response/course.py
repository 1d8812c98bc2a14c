"""The course of a response: its baseline, and the stretches above and below that."""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from kde_core.evidence.response.locking import calibrated, locking
from kde_core.evidence.response.raster import BinnedTrials
from kde_core.evidence.response.segments import Segmenter, Span

_UNSTEADY = 0.005  # The risk of cutting a stretch out of a steady baseline.
_BURST_SHARE = 0.75  # The weight of the test that counts each burst once, and so has less noise.
_FLANK = 0.25  # The share of the steady part that is left out beside a change, whose tail may reach into it.
_LEAST_BEFORE = 0.02  # The share of the window before the onset that makes a baseline.


@dataclass(frozen=True)
class Course:
    """What the trials show, in the data's unit.

    Attributes:
        stretches: (start, end, 1 if above the baseline and -1 if below), in order; none without a response.
        has_before: Whether the baseline comes from before the onset; ``steady``, whether from all of that time.
        distinct: Whether the stretches differ each on its own. If none does, the strongest is given.
    """

    p_value: float
    baseline: float
    stretches: tuple[tuple[float, float, int], ...]
    has_before: bool
    steady: bool
    distinct: bool


def course(binned: BinnedTrials, level: float) -> Course:
    """Test for a response, and if there is one, say when."""
    onset, size = binned.before, binned.totals.size
    test = locking(binned.counts[:, onset:], binned.counts[:, :onset])
    segmenter, has_before = Segmenter(binned, test), onset >= _LEAST_BEFORE * size
    baseline, risk = [(0, onset if has_before else size)], 1 - level
    odds = _with_bursts(binned, test.odds, (0, onset))
    # A change before the onset is no response. Left in the baseline, it would make all that follows look like one.
    parts = segmenter.split((0, onset), _UNSTEADY) if has_before else baseline
    earlier = binned.counts[:, :onset]
    if not (steady := len(parts) == 1 or calibrated(locking(earlier, earlier[:, :0]).odds) > _UNSTEADY):
        start, end = max(parts, key=lambda part: part[1] - part[0])
        margin = int(_FLANK * (end - start))
        baseline = [(start + margin * (start > 0), end - margin * (end < onset))]
        calm = locking(binned.counts[:, onset:], binned.counts[:, slice(*baseline[0])])
        odds = min(odds, _with_bursts(binned, calm.odds, baseline[0]))
    p_value = calibrated(odds)
    if p_value > risk:
        return Course(p_value, segmenter.rate(baseline) / binned.cell, (), has_before, steady, True)
    parts = segmenter.split((onset, size), risk)
    if not has_before:
        parts = parts if parts[1:] else _around(segmenter.strongest(parts[0])[0], parts[0])
        ends = list(dict.fromkeys((parts[0], parts[-1])))
        baseline = _alike(segmenter, [min(ends, key=lambda end: segmenter.rate([end]))], ends, risk)
    same = _alike(segmenter, baseline, parts, risk)
    if not (distinct := len(same) < len(parts)):
        strongest = segmenter.strongest((onset, size), baseline)[0]
        parts = _around(strongest, (onset, size))
        same = [part for part in parts if part != strongest]
    rest = segmenter.rate(baseline)
    signs = [0 if part in same else 1 if segmenter.rate([part]) > rest else -1 for part in parts]
    found = tuple(
        (binned.start + start * binned.cell, binned.start + end * binned.cell, sign)
        for start, end, sign in _timed(segmenter, parts, signs, rest)
    )
    return Course(p_value, rest / binned.cell, found, has_before, steady, distinct)


def _with_bursts(binned: BinnedTrials, odds: float, before: Span) -> float:
    """The odds of the test of all events, joined with those of the test of bursts, if there are any."""
    first = max(binned.before, binned.settled)
    if binned.bursts is None or 2 * first > binned.before + binned.totals.size:
        return odds
    once = locking(binned.bursts[:, first:], binned.bursts[:, max(before[0], binned.settled) : before[1]])
    return (1 - _BURST_SHARE) * odds + _BURST_SHARE * once.odds


def _around(stretch: Span, span: Span) -> list[Span]:
    return [(a, b) for a, b in ((span[0], stretch[0]), stretch, (stretch[1], span[1])) if a < b]


def _alike(segmenter: Segmenter, reference: list[Span], parts: list[Span], risk: float) -> list[Span]:
    """The segments whose rate cannot be told from that of the reference."""
    starts, ends = np.array(parts).T
    scores = segmenter.evidence(starts, ends, reference, parts[-1][1] - parts[0][0])
    return [part for part, score in zip(parts, scores, strict=True) if score <= -math.log(risk)]


def _timed(segmenter: Segmenter, parts: list[Span], signs: list[int], rest: float) -> list[tuple[float, float, int]]:
    """The runs of segments on one side of the baseline, with their edges placed by the event times."""
    runs = [(sign, [part for part, _ in run]) for sign, run in groupby(zip(parts, signs, strict=True), lambda p: p[1])]
    low, rate = float(parts[0][0]), rest
    edges: list[float] = []
    for sign, run in runs:
        first, last = ((segmenter.rate([part]) if sign else rest) for part in (run[0], run[-1]))
        edges.append(segmenter.change(low, run[0][1], rate, first) if sign or edges else low)
        low, rate = max(edges[-1], run[-1][0]), last
    edges.append(parts[-1][1])
    return [(edges[place], edges[place + 1], sign) for place, (sign, _) in enumerate(runs) if sign]
