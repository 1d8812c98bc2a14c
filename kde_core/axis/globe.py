"""Longitude and latitude on a plane that keeps areas: Lambert's azimuthal projection of the WGS 84 ellipsoid.

The ellipsoid is first mapped to the sphere of the same surface, by the authalic latitude. That sphere is then turned
so that the centre faces the plane. Neither the date line nor a pole is a special place.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.checks import as_floats
from kde_core.errors import InputError

_EQUATOR_KM, _FLATTENING = 6378.137, 1 / 298.257223563  # The two numbers that define WGS 84.
_ECCENTRICITY = math.sqrt(_FLATTENING * (2 - _FLATTENING))
_ROUNDS = 5  # Of the way back from the authalic latitude. Each cuts the error to under a hundredth.


def _zone(sine: Any) -> Any:
    """The area from the equator to the latitude with this sine, over pi times the equator's squared radius."""
    scaled = _ECCENTRICITY * sine
    return (1 - _ECCENTRICITY**2) * (sine / (1 - scaled**2) + np.arctanh(scaled) / _ECCENTRICITY)


_HEMISPHERE = float(_zone(1.0))
RADIUS_KM = _EQUATOR_KM * math.sqrt(_HEMISPHERE / 2)
"""That of the sphere with the ellipsoid's surface."""


@dataclass(frozen=True)
class Projection:
    """Degrees to kilometres east and north of a centre, and back.

    >>> Projection(180, 60).to_plane(np.array([[-179.0, 60], [180, 61]])).round().tolist()
    [[56.0, 0.0], [0.0, 111.0]]
    """

    longitude: float
    latitude: float

    @classmethod
    def around(cls, degrees: Floats) -> "Projection":
        """The projection whose centre is the mean direction of (n, 2) longitudes and latitudes, to 0.01 degrees."""
        mean = _directions(degrees).mean(axis=0)
        longitude, latitude = _degrees(mean[None])[0].round(2) + 0.0
        return cls(float(longitude), float(latitude))

    @classmethod
    def at(cls, centre: Any) -> "Projection":
        """The projection with a centre that was given, checked."""
        degrees = as_floats(centre, "the centre")
        if degrees.shape != (2,) or not are_degrees(degrees[None]):
            raise InputError(f"The centre is a longitude and a latitude in degrees, not {centre!r}.")
        return cls(*degrees.tolist())

    @property
    def place(self) -> tuple[str, str]:
        """The centre's longitude and latitude, as they are written."""
        east = (self.longitude + 180) % 360 - 180
        return f"{abs(east):g}°{'EW'[east < 0]}", f"{abs(self.latitude):g}°{'NS'[self.latitude < 0]}"

    @property
    def _frame(self) -> Floats:
        """As rows, the directions east, north and up at the centre."""
        up = _directions(np.array([[self.longitude, self.latitude]]))[0]
        east = np.array([-math.sin(math.radians(self.longitude)), math.cos(math.radians(self.longitude)), 0])
        return np.array([east, np.cross(up, east), up])

    def to_plane(self, degrees: Floats) -> Floats:
        """Where (n, 2) longitudes and latitudes lie. The distance from the centre is the chord to them."""
        east, north, up = self._frame @ _directions(degrees).T
        chord = RADIUS_KM * np.sqrt(east**2 + north**2 + (1 - up) ** 2)
        bearing = np.arctan2(east, north)
        return np.column_stack([chord * np.sin(bearing), chord * np.cos(bearing)])

    def to_degrees(self, kilometres: Floats) -> Floats:
        """The way back. Longitudes stay within 180 degrees of the centre, so an outline crosses the date line whole."""
        east, north = kilometres.T / RADIUS_KM
        squared = np.minimum(east**2 + north**2, 4)  # All beyond the rim of the map is the antipode.
        shrinking = np.sqrt(1 - squared / 4)
        degrees = _degrees(np.column_stack([east * shrinking, north * shrinking, 1 - squared / 2]) @ self._frame)
        degrees[:, 0] = self.longitude + (degrees[:, 0] - self.longitude + 180) % 360 - 180
        return degrees


def are_degrees(degrees: Floats) -> bool:
    """Whether (n, 2) numbers can be longitudes, counted either way round, and latitudes."""
    return bool((np.abs(degrees) <= [360, 90]).all())


def _directions(degrees: Floats) -> Floats:
    """Unit vectors on the sphere of equal area, as (n, 3)."""
    longitude, latitude = np.radians(degrees).T
    sine = np.clip(_zone(np.sin(latitude)) / _HEMISPHERE, -1, 1)
    cosine = np.sqrt(1 - sine**2)
    return np.column_stack([cosine * np.cos(longitude), cosine * np.sin(longitude), sine])


def _degrees(directions: Floats) -> Floats:
    """The longitudes and latitudes of (n, 3) vectors of any length."""
    x, y, z = directions.T
    sine = authalic = np.sin(np.arctan2(z, np.hypot(x, y)))
    for _ in range(_ROUNDS):
        sine = np.clip(sine + authalic - _zone(sine) / _HEMISPHERE, -1, 1)
    return np.column_stack([np.degrees(np.arctan2(y, x)), np.degrees(np.arcsin(sine))])
