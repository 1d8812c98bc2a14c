"""The way from prepared data to the blend: by the network if its nodes hold their detail, and else in pieces."""

from dataclasses import replace

import numpy as np

from kde_core.bandwidth.selection import Selection
from kde_core.estimators.blend.candidates import Candidates
from kde_core.estimators.blend.mesh import Mesh
from kde_core.estimators.blend.trained import Trained
from kde_core.estimators.estimate import Estimate
from kde_core.numerics.sample import Sample
from kde_core.observations.prepare import Observations

# Where the pieces become the more accurate, on fresh draws of the training's generator.
MOST_VALUES = 5000
_FEWEST_SPACINGS = 1.0  # Of the mesh, in the pilot.
# These are set by judgement.
_TAIL = 0.03  # The share of the data at each end that does not count towards the span of their middle.
_FENCE = 12.0  # A value is far if it lies so many of those spans beyond the middle.
_MOST_FAR = 20  # More far values may have a shape of their own, which the pieces show.


def fit_blend(data: Observations, points: Sample, pilot: float) -> tuple[Estimate, Selection]:
    """Estimate the density of the data's points, whose best fixed bandwidth is ``pilot``.

    >>> import kde_core as kc
    >>> curve = kc.density(np.random.default_rng(0).uniform(size=2000), bandwidth="blend")
    >>> curve.evaluate([-0.01, 0.1, 0.5, 0.9]).round(1)
    array([0., 1., 1., 1.])
    """
    sample, crowding = independent(data, points)
    if sample.size <= MOST_VALUES:
        bulk = bulk_of(sample)
        near = sample.select(bulk)
        if sample.values.size - near.values.size <= _MOST_FAR and (mesh := _mesh_that_resolves(near, pilot)):
            candidates = Candidates.of(near, mesh, pilot, events=data.trials is not None, crowding=crowding)
            estimate = Trained.of(candidates, sample, bulk, pilot)
            return estimate, Selection("blend", estimate.cells.median(estimate.x, estimate.bandwidth))
    from kde_core.estimators.blend.piecewise.average import fit_pieces

    return fit_pieces(sample, pilot)


def independent(data: Observations, points: Sample) -> tuple[Sample, float]:
    """The points with the noise of as many independent ones as they are worth, and the factor on their variance."""
    crowding = data.crowding if data.replicated else 1.0
    return replace(points, squares=points.squares * crowding), crowding


def bulk_of(sample: Sample) -> slice:
    """The points that are not far from the rest. Far ones would take most of the nodes."""
    tail = min(max(_TAIL, 1.5 / sample.size), 0.25)
    low, high = sample.quantiles(np.array([tail, 1 - tail]))
    reach = _FENCE * (high - low) or np.inf
    return slice(int(sample.values.searchsorted(low - reach)), int(sample.values.searchsorted(high + reach, "right")))


def _mesh_that_resolves(sample: Sample, pilot: float) -> Mesh | None:
    """The sample's mesh, unless the data have detail that is finer than its nodes, as a long recording has."""
    if sample.values[0] == sample.values[-1]:
        return None
    mesh = Mesh.around(sample)
    typical = np.exp(mesh.shares(sample) @ np.log(mesh.spacing * mesh.span))
    return mesh if pilot >= _FEWEST_SPACINGS * typical and (np.diff(mesh.x) > 0).all() else None
