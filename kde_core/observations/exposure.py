"""Trials that were recorded for only a stretch of the window. A trial counts only while it was recorded."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_floats
from kde_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Exposure:
    """Each trial's stretch, cut to the window."""

    starts: Floats
    ends: Floats

    @staticmethod
    def of(recorded: Any, trials: int, window: tuple[float, float]) -> "Exposure":
        """From a pair (start, end) for each trial."""
        stretches = as_floats(recorded, "the recorded stretches")
        if stretches.shape != (trials, 2) or not (stretches[:, 0] <= stretches[:, 1]).all():
            raise InputError(f"Give recorded as one ascending pair (start, end) for each of the {trials:,} trials.")
        exposure = Exposure(*stretches.clip(*window).T)
        if not exposure._used.any():
            raise InputError("No trial was recorded within the window. Choose a window that the recording covers.")
        edges = np.unique(np.concatenate((exposure.starts[exposure._used], exposure.ends[exposure._used])))
        if (gaps := np.flatnonzero(exposure.trials_at((edges[1:] + edges[:-1]) / 2) == 0)).size:
            start, end = edges[gaps[0] : gaps[0] + 2]
            raise InputError(f"No trial was recorded from {start:g} to {end:g}. Choose a window on one side of that.")
        return exposure

    @property
    def _used(self) -> Any:
        return self.ends > self.starts

    @property
    def window(self) -> tuple[float, float]:
        """From the first moment that any trial was recorded to the last."""
        return float(self.starts[self._used].min()), float(self.ends[self._used].max())

    @property
    def partial(self) -> int:
        """The number of trials that do not cover that window."""
        start, end = self.window
        return int(np.count_nonzero((self.starts > start) | (self.ends < end)))

    def trials_at(self, times: Floats) -> Floats:
        """The number of trials being recorded at each time."""
        begun = np.sort(self.starts[self._used]).searchsorted(times, "right")
        return (begun - np.sort(self.ends[self._used]).searchsorted(times)).astype(np.float64)
