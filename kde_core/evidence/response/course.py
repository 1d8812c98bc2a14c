"""The course of a response: its baseline, and the stretches above and below that."""

import math
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from kde_core.evidence.response.endings import ends_early
from kde_core.evidence.response.latency import RampSearch, first_changes
from kde_core.evidence.response.locking import Locking, calibrated, locking
from kde_core.evidence.response.poisson import deviance
from kde_core.evidence.response.raster import BinnedTrials
from kde_core.evidence.response.segments import BURST, Segmenter, Span
from kde_core.evidence.response.trend import find_trend

_UNSTEADY = 0.005  # The risk of cutting a stretch out of a steady baseline.
_BURST_SHARE = 0.75  # The weight of the test that counts each burst once, and so has less noise.
_LEAST_BEFORE = 0.02  # The share of the window before the onset that makes a baseline.
_JUST_BEFORE = 1 / 3  # Of the time before the onset.
_LEANING = 1.64  # The normal deviate that chance passes one time in twenty.


class Change(NamedTuple):
    """A time in which the rate is above the baseline (sign 1) or below it (-1), and its mean rate."""

    start: float
    end: float
    sign: int
    rate: float


@dataclass(frozen=True)
class Course:
    """What the trials show, in the data's unit.

    Attributes:
        has_before: Whether the baseline comes from before the onset; ``steady``, whether it is constant there.
        stretches: In order; none without a response.
        start_interval: The limits of the time at which the first one starts; ``timed``, whether they are narrow.
        distinct: Whether the stretches differ each on its own. If none does, the strongest is given.
        ragged: Whether the trials seem to end at different times, so that each counts up to its last event.
    """

    p_value: float
    baseline: float
    has_before: bool
    steady: bool = True
    stretches: tuple[Change, ...] = ()
    start_interval: tuple[float, float] | None = None
    timed: bool = False
    distinct: bool = True
    ragged: bool = False

    def latencies(self, onset: float) -> tuple[float | None, tuple[float, float] | None]:
        """The time from the onset to the response if that is narrowly known, and its limits if there is a response."""
        if self.start_interval is None:
            return None, None
        low, high, latency = (max(time - onset, 0.0) for time in (*self.start_interval, self.stretches[0].start))
        return latency if self.timed else None, (low, high)


class Baseline(NamedTuple):
    """What a change is measured against: the trials with any trend, and the time that is at the baseline."""

    segmenter: Segmenter
    calm: Span


def course(binned: BinnedTrials, level: float) -> Course:
    """Test for a response, and if there is one, say when."""
    return course_and_baseline(binned, level)[0]


def course_and_baseline(binned: BinnedTrials, level: float, *, ragged: bool = False) -> tuple[Course, Baseline]:
    """The same, with what it takes to look for changes in some of the trials."""
    onset, size, risk = binned.before, binned.size, 1 - level
    p_value, noise = _test(binned)
    segmenter, has_before = Segmenter(binned, noise), onset >= _LEAST_BEFORE * size
    calm = (0, onset if has_before else size)
    earlier = _parts_before(segmenter) if has_before else [calm]
    found = Course(p_value, segmenter.rate([calm]) / binned.cell, has_before, ragged=ragged)
    if p_value > risk and not earlier[1:]:
        return found, Baseline(segmenter, calm)
    parts = segmenter.split((onset, size), risk)
    # 1. Trials that are over do not show a fall.
    if not ragged and p_value <= risk and ends_early(segmenter, _covering(segmenter, parts, has_before)):
        return course_and_baseline(binned.until_last_events(), level, ragged=True)
    # 2. A change that began before the onset is no response, so it goes into the baseline.
    first = _last_turn(segmenter, earlier)
    if has_before and (trend := find_trend(segmenter, first, parts, evident=len(earlier) > 1)):
        p_value = max(p_value, _test(binned.rescaled(trend.continued, first))[0])
        found = replace(found, p_value=p_value, baseline=float(trend.rates[-1]) / binned.cell, steady=False)
        segmenter, calm = Segmenter(binned, noise, trend.rates / trend.rates[-1]), trend.calm
        parts = segmenter.split((onset, size), risk)
    return found if p_value > risk else _described(found, segmenter, calm, parts, level), Baseline(segmenter, calm)


def _test(binned: BinnedTrials) -> tuple[float, Locking]:
    """The p-value of the test of all events, joined with that of bursts if there are any; and the former's details."""
    counts, bursts = binned.counts()
    test = locking(counts[:, binned.before :], counts[:, : binned.before])
    first = max(binned.before, binned.settled)
    if bursts is None or 2 * first > binned.before + binned.size:
        return calibrated(test.odds), test
    once = locking(bursts[:, first:], bursts[:, binned.settled : binned.before])
    return calibrated((1 - _BURST_SHARE) * test.odds + _BURST_SHARE * once.odds), test


def _parts_before(segmenter: Segmenter) -> list[Span]:
    """The segments before the onset. There are several only if the test of shifted trials agrees."""
    span = (0, segmenter.binned.before)
    parts = segmenter.split(span, _UNSTEADY)
    if len(parts) == 1:
        return parts
    counts = segmenter.binned.counts()[0][:, : span[1]]
    return parts if calibrated(locking(counts, counts[:, :0]).odds) <= _UNSTEADY else [span]


def _last_turn(segmenter: Segmenter, parts: list[Span]) -> int:
    """The bin from which the segments only rise, or only fall."""
    rises = np.diff([segmenter.rate([part]) for part in parts]) > 0
    turns = np.flatnonzero(rises[1:] != rises[:-1])
    return parts[turns[-1] + 1][0] if turns.size else 0


def _covering(segmenter: Segmenter, parts: list[Span], has_before: bool) -> list[Span]:
    """The baseline and the segments after the onset, which are at least two."""
    onset = parts[0][0]
    parts = parts if parts[1:] else _around(segmenter.strongest(parts[0])[0], parts[0])
    return [(0, onset), *parts] if has_before else [(0, parts[0][1]), *parts[1:]]


def _described(found: Course, segmenter: Segmenter, calm: Span, parts: list[Span], level: float) -> Course:
    """A significant course with its stretches and its start. ``calm`` is the time that gave the baseline."""
    binned, baseline, risk = segmenter.binned, [calm], 1 - level
    after = binned.before, binned.size
    if not found.has_before:
        parts = parts if parts[1:] else _around(segmenter.strongest(after)[0], after)
        ends = list(dict.fromkeys((parts[0], parts[-1])))
        baseline = _alike(segmenter, [min(ends, key=lambda end: segmenter.rate([end]))], ends, risk)
        found = replace(found, baseline=segmenter.rate(baseline) / binned.cell)
    same = _alike(segmenter, baseline, parts, risk)
    if not (distinct := len(same) < len(parts)):
        strongest = segmenter.strongest(after, baseline)[0]
        parts = _around(strongest, after)
        same = [part for part in parts if part != strongest]
    rest = found.baseline * binned.cell
    signs = [0 if part in same else 1 if segmenter.rate([part]) > rest else -1 for part in parts]
    stretches = _timed(segmenter, parts, signs, rest)
    horizon = next(end for (_, end), sign in zip(parts, signs, strict=True) if sign)
    horizons, first_sign = np.array([float(horizon)]), stretches[0].sign
    search = RampSearch(
        segmenter.cells, calm[0], binned.before, horizons, np.array([first_sign]), segmenter.dispersion(BURST)
    )
    start = first_changes(search, level)
    doubtful = start.low[0] <= binned.before and (not found.steady or _leans(segmenter, first_sign))
    if doubtful:  # This change may have begun before the onset, and the response only with the next.
        start = start._replace(high=horizons)
    timed = not doubtful and bool(start.are_narrow(*after)[0])
    time, low, high = (float(each[0]) for each in start.widened(binned.before, binned.step))
    if timed:
        stretches[0] = stretches[0]._replace(start=min(time, stretches[0].end))
        low = min(low, stretches[0].start)

    def in_unit(time: float) -> float:
        return float(binned.start + time * binned.cell)

    shown = tuple(Change(in_unit(own.start), in_unit(own.end), own.sign, own.rate / binned.cell) for own in stretches)
    return replace(found, stretches=shown, start_interval=(in_unit(low), in_unit(high)), timed=timed, distinct=distinct)


def _leans(segmenter: Segmenter, sign: int) -> bool:
    """Whether the last part of the time before the onset already differs from the rest in this direction."""
    onset = segmenter.binned.before
    counts, exposure = segmenter.cells(np.array([0, (1 - _JUST_BEFORE) * onset, onset]))
    ratio = deviance(counts[0], exposure[0], counts[1], exposure[1]) / segmenter.dispersion(_JUST_BEFORE * onset)
    return bool(ratio > _LEANING**2 and sign * (counts[1] * exposure[0] - counts[0] * exposure[1]) > 0)


def _around(stretch: Span, span: Span) -> list[Span]:
    return [(a, b) for a, b in ((span[0], stretch[0]), stretch, (stretch[1], span[1])) if a < b]


def _alike(segmenter: Segmenter, reference: list[Span], parts: list[Span], risk: float) -> list[Span]:
    """The segments whose rate cannot be told from that of the reference."""
    starts, ends = np.array(parts).T
    scores = segmenter.evidence(starts, ends, reference, parts[-1][1] - parts[0][0])
    return [part for part, score in zip(parts, scores, strict=True) if score <= -math.log(risk)]


def _timed(segmenter: Segmenter, parts: list[Span], signs: list[int], rest: float) -> list[Change]:
    """The runs of segments on one side of the baseline, with their edges placed by the event times."""
    runs = [(sign, [part for part, _ in run]) for sign, run in groupby(zip(parts, signs, strict=True), lambda p: p[1])]
    low, rate = float(parts[0][0]), rest
    edges: list[float] = []
    for sign, run in runs:
        first, last = ((segmenter.rate([part]) if sign else rest) for part in (run[0], run[-1]))
        edges.append(segmenter.change(low, run[0][1], rate, first) if sign or edges else low)
        low, rate = max(edges[-1], run[-1][0]), last
    edges.append(parts[-1][1])
    return [
        Change(edges[place], edges[place + 1], sign, segmenter.rate(run))
        for place, (sign, run) in enumerate(runs)
        if sign
    ]
