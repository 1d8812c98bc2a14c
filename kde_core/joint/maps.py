"""Two axes in one unit, as on a map: knowing them and their unit, and a spread of their points that turns with them."""

from collections.abc import Sequence

import numpy as np

from kde_core.arrays import Floats, median, subset
from kde_core.axis.planes import IN_DEGREES
from kde_core.joint.points import BULK_ROWS, centre_and_scale
from kde_core.units import is_same_unit, split_unit
from kde_core.vocabulary import is_called, mentions, words_of

COMPARABLE = 5.0
"""Spreads further apart than this factor belie a single hint that two axes share a unit."""
_GRID_METRES = 10_000  # UTM and the national grids count from so far away that they have five to seven digits.
_SPELLED = {"m": "m", "metre": "m", "meter": "m", "km": "km", "kilometre": "km", "kilometer": "km"}
_NOT_DEGREES = ("ms", "s", "mm", "cm", *_SPELLED)  # A “lat” in these is a latency, or a lateral distance.
_FAR = 8.0  # Times the median squared distance: 0.4% of normal points lie further out.


def shared_unit(names: Sequence[str]) -> str:
    """The unit that both names state, or "". A degree of longitude is not as long as one of latitude.

    >>> shared_unit(["x (m)", "y (m)"]), shared_unit(["length_mm", "mass_g"]), shared_unit(["lon (°)", "lat (°)"])
    ('m', '', '')
    """
    (stem, one), (other_stem, other) = map(split_unit, names)
    return one if is_same_unit(one, other) and not mentions(f"{stem} {other_stem}", "latitude") else ""


def is_map(columns: Floats, names: Sequence[str]) -> bool:
    """Whether (d, n) columns are two in one unit: their names state it, or are those of coordinates.

    >>> points = np.array([[0.0, 1, 2], [0, 2, 1]])
    >>> [is_map(points, names) for names in (["UTM_E", "UTM_N"], ["x (s)", "y (m)"], ["age", "mass"])]
    [True, False, False]
    """
    if len(names) != 2:
        return False
    coordinates = _are_coordinates(names)
    if coordinates == bool(shared_unit(names)):
        return coordinates
    spreads = centre_and_scale(columns)[1]
    return bool(spreads.max() <= COMPARABLE * spreads.min())


def are_measurements(names: Sequence[str]) -> bool:
    """Whether the names are of two quantities in one unit, such as a length and a depth, and not of a place."""
    return bool(shared_unit(names)) and not _are_coordinates(names)


def stated_coordinates(names: Sequence[str]) -> str | None:
    """The ``coordinates`` of ``joint_density`` that the names of two columns state.

    >>> [stated_coordinates(names) for names in (["lat", "long"], ["x (km)", "y (km)"], ["x", "y"])]
    ['lat-lon', 'km', None]
    """
    if _are_coordinates(names):
        return _SPELLED.get(shared_unit(names).lower().removesuffix("s"))
    order = order_of_degrees(names)
    longitude, latitude = (names[column] for column in IN_DEGREES[order])
    is_named = mentions(longitude, "longitude") and mentions(latitude, "latitude")
    has_other_unit = any(split_unit(name)[1] in _NOT_DEGREES or mentions(name, "radians") for name in names)
    return order if is_named and not has_other_unit else None


def order_of_degrees(names: Sequence[str]) -> str:
    """Of two columns in degrees, the longitude is the first unless their names say otherwise."""
    signs = [mentions(name, "latitude") - mentions(name, "longitude") for name in names]
    return "lat-lon" if signs[0] > signs[1] else "lon-lat"


def may_be_metres(columns: Floats, names: Sequence[str]) -> bool:
    """Whether (2, n) columns are coordinates with no unit, and as large as those of a map's grid.

    >>> may_be_metres(np.array([[699_889.0, 700_046], [3_161_559, 3_161_541]]), ["X", "Y"])
    True
    """
    is_bare = _are_coordinates(names) and not shared_unit(names)
    return is_bare and bool(np.abs(columns).min(axis=1).max() >= _GRID_METRES)


def _are_coordinates(names: Sequence[str]) -> bool:
    """Whether the names differ only in that one says x or east, and the other y or north."""
    (stem, one), (other_stem, other) = map(split_unit, names)
    own = set(words_of(stem)) ^ set(words_of(other_stem))
    is_pair = len(own) == 2 and all(any(is_called(word, side) for word in own) for side in ("across", "up"))
    return is_pair and is_same_unit(one, other)


def bulk_covariance(columns: Floats) -> Floats:
    """The covariance of (2, n) columns without far outliers. Unlike quartiles along the axes, it turns with them."""
    rows = columns[:, subset(columns.shape[1], BULK_ROWS)]
    covariance, near = np.cov(rows), rows
    for _ in range(6):
        offsets = rows - near.mean(axis=1, keepdims=True)
        squares = (offsets * (np.linalg.pinv(covariance) @ offsets)).sum(axis=0)
        near = rows[:, squares <= _FAR * median(squares)]
        narrowest, widest = np.linalg.eigvalsh(trimmed := np.cov(near))
        if narrowest <= 1e-12 * widest:
            break
        covariance = trimmed
    return np.asarray(covariance)
