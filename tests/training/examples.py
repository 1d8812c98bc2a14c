"""What the network learns from: the candidates of simulated data, each beside its truth."""

import numpy as np

from kde_core.errors import InputError
from kde_core.estimators.blend.candidates import Candidates
from kde_core.estimators.blend.fit import bulk_of, independent
from kde_core.estimators.blend.mesh import Mesh
from kde_core.estimators.methods import METHODS, local_points
from kde_core.numerics.kernels import GAUSSIAN
from tests.training.draws import draw


def example(rng):
    """One draw, as arrays over its nodes. Heights are stored as multiples of an even share, which suits float16."""
    truth, dataset = draw(rng)
    data = dataset.observations
    if data is None or data.ties.point_masses:
        raise InputError("There is no smooth curve to learn.")
    pilot = METHODS["blend"].select(data, GAUSSIAN).value
    sample, crowding = independent(data, local_points(data, pilot))
    sample = sample.select(bulk_of(sample))
    if sample.values[0] == sample.values[-1]:
        raise InputError("There is no spread to learn from.")
    mesh = Mesh.around(sample)
    candidates = Candidates.of(sample, mesh, pilot, events=data.trials is not None, crowding=crowding)
    below = truth.cdf(np.concatenate([mesh.x[:1], (mesh.x[1:] + mesh.x[:-1]) / 2, mesh.x[-1:]]))
    return {
        "evidence": candidates.evidence.astype(np.float16),
        "masses": (candidates.heights * mesh.lengths[:, None] * mesh.nodes.size).astype(np.float16),
        "lengths": mesh.lengths.astype(np.float32),
        "noise": candidates.noise.astype(np.float32),
        "truth": (np.diff(below) / mesh.lengths).astype(np.float32),
        "events": np.float32(data.trials is not None),
        "size": np.float32(sample.size),
    }


def examples(count, seed):
    """So many examples, as one array for each of their parts."""
    rng, table, filled = np.random.default_rng(seed), {}, 0
    while filled < count:
        try:
            parts = example(rng)
        except InputError:
            continue
        for name, part in parts.items():
            if name not in table:
                table[name] = np.empty((count, *part.shape), part.dtype)
            table[name][filled] = part
        filled += 1
    return table
