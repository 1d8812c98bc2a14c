"""Times that were counted in frames and then written with too few decimals, such as thirtieths as 0.03, 0.07 and 0.1.

They fall unevenly on the written steps, in a pattern that repeats in every trial and would pass for a rhythm.
"""

import math
from typing import NamedTuple

import numpy as np

from kde_core.arrays import Floats, distinct_values
from kde_core.numerics.grids import fast_length, sum_by
from kde_core.numerics.sample import run_starts

_LONGEST_FRAME = 100  # In written steps: 10 frames a second, with three decimals.
_FEWEST_FRAMES = 8  # From the first event to the last. Fewer clusters may be a precise response.
_MOST_STEPS = 2**15  # With more, a written step is under 2% of a bin of the test.
_PROBE = 2048  # The events that show the written step.
_PADDING = 4  # Frequencies for each independent one, so that a parabola finds a line's centre.
_LINE = 3.0  # The power of a line, in units of chance, beyond the log of the number of frequencies: a risk of 0.05.
_FUNDAMENTAL = 0.6  # The lowest line with this share of the greatest amplitude is the frames' own.
_REACH = 1.25  # In written steps, from a frame. The difference of two rounded times is off by up to 1.
_FAST_RATES = 0.4, 0.48, 0.5994, 0.6, 0.9, 1.2  # In frames a step: those of cameras, from 40 a second, with 2 decimals.
_STRAYS = 0.01  # The share of events that may lie further from any frame.
_SMOOTHER = 5.0  # The chi-square that frames must explain, for their rate and phase.
_ON_BORDER = 0.08  # In written steps: half the sixth by which the frames of 120 a second differ, with two decimals.


class _Frames(NamedTuple):
    """Frame j lies at (j + phase) / rate written steps. Each step holds ``shared`` frames, from frame ``first`` on."""

    rate: float
    phase: float
    first: Floats
    shared: Floats


def on_frames(times: Floats, step: float, rng: "np.random.Generator") -> tuple[Floats, float]:
    """Rounded times put back on their frames, and the length of a frame; or as they are, if they show no frames.

    >>> written = (np.arange(900) % 45 / 30).round(2)
    >>> times, step = on_frames(written, 0.01, np.random.default_rng(0))
    >>> round(1 / step, 1), times[1:4].round(3).tolist()
    (30.0, [0.033, 0.067, 0.1])
    """
    written, origin = _written_step(times), float(times.min())
    if not written or np.ptp(times) > _MOST_STEPS * written:
        return times, step
    places = np.rint((times - origin) / written).astype(np.intp)
    counts = sum_by(places, None, int(places.max()) + 1)
    if counts.size < _FEWEST_FRAMES or not (line := _lowest_line(counts)):
        return times, step
    # Slow frames leave steps empty. Fast ones look like any rhythm, so only the usual rates are tried.
    rates = [line, *_FAST_RATES] if line < min(_FAST_RATES) else _FAST_RATES
    if not (candidates := [frames for rate in rates if (frames := _frames_at(counts, rate))]):
        return times, step
    frames = min(candidates, key=lambda own: _roughness(counts, own.first, own.shared))
    plain = _roughness(counts, np.arange(counts.size, dtype=np.float64), np.ones(counts.size))
    if _roughness(counts, frames.first, frames.shared) > plain - _SMOOTHER:
        return times, step
    frame = frames.first[places] + np.floor(frames.shared[places] * rng.random(times.size))
    return origin + written * (frame + frames.phase) / frames.rate, written / frames.rate


def _written_step(times: Floats) -> float:
    """The longest step of which all gaps between the times are multiples; 0 if there is none."""
    values = distinct_values(times[:: times.size // _PROBE + 1])
    gaps = np.diff(values)
    gaps = gaps[gaps > 1e-6 * (values[-1] - values[0])]
    for parts in range(1, _LONGEST_FRAME + 1 if gaps.size else 0):
        multiples = gaps * (parts / gaps.min())
        if np.abs(multiples - np.rint(multiples)).max() < 1e-3:
            return float(gaps.sum() / np.rint(multiples).sum())
    return 0.0


def _lowest_line(counts: Floats) -> float:
    """The frequency, in cycles a step, of the lowest strong line in the spectrum of the counts; 0 if there is none."""
    length = fast_length(_PADDING * counts.size)
    lowest = math.ceil(length * max(1 / _LONGEST_FRAME, _FEWEST_FRAMES / counts.size) * 0.95)
    heights = np.abs(np.fft.rfft(counts[1:-1] - counts.mean(), length))[lowest:]
    if heights.size < 3 or heights.max() ** 2 < counts.sum() * (math.log(counts.size / 2) + _LINE):
        return 0.0
    left, middle, right = heights[:-2], heights[1:-1], heights[2:]
    (peaks,) = ((middle > left) & (middle >= right) & (middle > _FUNDAMENTAL * heights.max())).nonzero()
    if not peaks.size:
        return 0.0
    at = peaks[0]
    offset = (left[at] - right[at]) / (left[at] - 2 * middle[at] + right[at]) / 2
    return float((lowest + 1 + at + offset) / length)


def _frames_at(counts: Floats, rate: float) -> _Frames | None:
    """Frames at this rate in the phase of the counts, unless the counts show no such line or lie between them."""
    steps = np.arange(counts.size)
    wave = (counts - counts.mean()) @ np.exp(2j * np.pi * rate * steps)
    if abs(wave) ** 2 < _LINE * counts.sum():
        return None
    phase = float(np.angle(wave)) / (2 * np.pi)
    # From one frame a step on, the line comes from the steps that hold a frame more, and those lie between frames.
    phase += 0.5 * (rate > 1)
    position = rate * steps - phase
    nearest = np.rint(position)
    if counts @ (np.abs(position - nearest) > _REACH * rate) > _STRAYS * counts.sum():
        return None
    if rate < 1:
        return _Frames(rate, phase, nearest, np.ones(counts.size))
    # A frame on the border of two steps, such as 0.025, may be written as either, so the two share their frames.
    borders = np.append(position, position[-1] + rate) - rate / 2
    is_clear = np.abs(borders - np.rint(borders)) > _ON_BORDER * rate
    is_clear[[0, -1]] = True
    firsts, group = np.ceil(borders[is_clear]), is_clear.cumsum()[:-1] - 1
    return _Frames(rate, phase, firsts[group], np.diff(firsts)[group])


def _roughness(counts: Floats, first: Floats, frames: Floats) -> float:
    """Pearson's chi-square between neighbours that share no frame, less what chance gives if their rates are even."""
    starts = run_starts(np.diff(first) > 0)
    # The window's edges may cut the first and the last.
    held, exposure = np.add.reduceat(counts, starts)[1:-1], frames[starts][1:-1]
    both, share = held[1:] + held[:-1], exposure[1:] / (exposure[1:] + exposure[:-1])
    squares = (held[1:] - both * share) ** 2 / (np.maximum(both, 1) * share * (1 - share))
    return float(squares.sum() - np.count_nonzero(both))
