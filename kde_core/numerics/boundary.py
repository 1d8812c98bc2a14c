"""Where a variable ends, and what becomes of a kernel's mass there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kde_core.arrays import Floats, Indices

FLAT = 2.0
"""A kernel this many times as wide as the range between two limits gives a flat line."""


@dataclass(frozen=True)
class Boundary:
    """Limits at which estimates reflect, infinite on an open side.

    ``periodic`` limits are one place on a circle, so what passes one comes back in at the other.

    >>> [Boundary(0, 1, periodic=turns).fold(np.array([-0.25, 1.25, 2.5])).tolist() for turns in (False, True)]
    [[0.25, 0.75, 0.5], [0.75, 0.25, 0.5]]
    """

    low: float = -math.inf
    high: float = math.inf
    periodic: bool = False

    @property
    def length(self) -> float:
        """From one limit to the other; infinite if a side is open."""
        return self.high - self.low

    @property
    def ends(self) -> list[float]:
        """The limits that are finite."""
        return [end for end in (self.low, self.high) if math.isfinite(end)]

    @property
    def pair(self) -> tuple[float | None, float | None]:
        """The limits as users give them, with None on an open side."""
        low, high = (end if math.isfinite(end) else None for end in (self.low, self.high))
        return low, high

    def turned(self, values: Floats, cut: float) -> Floats:
        """Places on the circle, within the turn that begins at ``cut``."""
        with np.errstate(invalid="ignore"):
            return values - self.length * np.floor((values - cut) / self.length)

    def contains(self, values: Floats) -> NDArray[np.bool_]:
        """Which values lie inside the limits, or on them."""
        return (values >= self.low) & (values <= self.high)

    def clip(self, values: Floats) -> Floats:
        """Values moved onto the limit that they pass."""
        return np.minimum(np.maximum(values, self.low), self.high) if self.ends else values

    def depths(self, values: Floats) -> Floats:
        """How far each value lies from the nearer limit: half as far as from its own image."""
        if self.periodic:
            return np.full(values.shape, self.length / 2)
        return np.minimum(values - self.low, self.high - values)

    def fold(self, values: Floats) -> Floats:
        """Values reflected, or turned, back inside the limits."""
        low, high = self.low, self.high
        if (inside := self.contains(values)).all():
            return values
        if self.periodic:
            return self.clip(np.where(inside, values, self.turned(values, low)))
        if math.isfinite(self.length):
            values = np.where(inside, values, low + (values - low) % (2 * self.length))
        if math.isfinite(low):
            values = np.where(values < low, low + (low - values), values)
        if math.isfinite(high):
            values = np.where(values > high, high - (values - high), values)
        return self.clip(values)

    def images(self, values: Floats, reach: float) -> list[Floats]:
        """Each set of mirror images, and of images of images, that may lie within ``reach`` of the limits."""
        return [*self._images_past(self.low, -1, values, reach), *self._images_past(self.high, 1, values, reach)]

    def with_images(self, values: Floats, reach: float) -> tuple[Indices, Floats]:
        """Ascending values among their images within ``reach``, still ascending, and the index that each comes from."""
        parts = [(np.arange(values.size), values)]
        for end, outward in ((self.low, -1), (self.high, 1)):
            for turn, images in enumerate(self._images_past(end, outward, values, reach)):
                near = (np.abs(images - end) <= reach).nonzero()[0][:: 1 if turn % 2 or self.periodic else -1]
                parts.insert(0 if outward < 0 else len(parts), (near, images[near]))
        return np.concatenate([index for index, _ in parts]), np.concatenate([images for _, images in parts])

    def padded(self, nodes: Floats, mass: Floats, pad: int) -> Floats:
        """The mass on even nodes, with ``pad`` more at each end: its images where a limit is a node, and else zeros."""
        assert not self.periodic, "Widths that vary are fitted on an opened circle."
        below, above = nodes[0] == self.low, nodes[-1] == self.high
        mass = mass.copy()
        mass[0] *= 1 + below
        mass[-1] *= 1 + above
        if below and above:
            return np.pad(mass, pad, "reflect")
        before = mass[pad:0:-1] if below else np.zeros(pad)
        after = mass[-2 : -pad - 2 : -1] if above else np.zeros(pad)
        return np.concatenate([before, mass, after])

    def _images_past(self, mirror: float, outward: int, values: Floats, reach: float) -> Iterator[Floats]:
        if self.periodic:
            yield from (values + outward * turn * self.length for turn in range(1, 2 + int(reach / self.length)))
        elif math.isfinite(mirror):
            for _ in range(1 + 2 * math.ceil(reach / self.length / 2) if reach >= self.length else 1):
                values = mirror + (mirror - values)
                yield values
                mirror += outward * self.length


OPEN = Boundary()
