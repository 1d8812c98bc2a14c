"""What the network is given: plain estimates to choose among, and at each node the evidence for them."""

import math
from dataclasses import dataclass

import numpy as np

from kde_core.arrays import Floats
from kde_core.estimators.blend.mesh import NODES, Mesh
from kde_core.estimators.blend.mixtures import FEWEST_FOR_MIXTURES, average_mixtures
from kde_core.estimators.blend.ranks import Ranks
from kde_core.numerics.sample import Sample

# These are set by judgement. The network is trained with them in place, so a change needs training again.
_WIDTHS = 2.0 ** np.arange(7)  # Of the kernel estimates, in the mesh's spacings.
_EDGED = slice(2, None)  # The widths that are also tried with hard edges at the first and the last value.
_STAND_IN = 5  # The width whose estimate stands in for the mixtures where values are too few for them.
_FAINT = 0.02  # Values under a kernel that are added before a logarithm is taken.
_NEAR_BOUND = 12.0  # Nodes over which the mark of a bound fades.
_LEAST_TERM = 1e-9  # Of a kernel. Its fourth power is still a normal float32, and others are slow.


@dataclass(frozen=True, eq=False)
class Candidates:
    """Estimates of one sample on its mesh, with the evidence. Neither has a unit, and both mirror with the data.

    Attributes:
        heights: Shape (nodes, estimates): kernel estimates, the same with hard edges, and the mixtures.
        evidence: Shape (nodes, signs): numbers of about the size of 1.
        noise: At each node the standard error of the root of a middling kernel estimate.
    """

    mesh: Mesh
    heights: Floats
    evidence: Floats
    noise: Floats

    @classmethod
    def of(cls, sample: Sample, mesh: Mesh, pilot: float, *, events: bool, crowding: float) -> "Candidates":
        """The candidates for values, or for ``events`` in time. The sample's size already allows for ``crowding``."""
        size, shares = sample.size, mesh.shares(sample)
        inside = _inside(mesh)
        mixture, parameters = _mixture(sample, pilot, mesh)
        masses = np.column_stack([shares, mixture * mesh.lengths, mesh.lengths, inside * mesh.lengths])
        sums, mixture_sums, lengths, inner_lengths = _kernel_sums(mesh, masses)
        kernels = sums / lengths
        edged = (inside * sums / inner_lengths)[_EDGED]
        if not parameters:
            mixture, mixture_sums = kernels[_STAND_IN], sums

        # A height times this is a count of values under the kernel, and the root of a count has a known noise.
        exposure = size * _WIDTHS[:, None] * mesh.spacing
        roots = np.sqrt(kernels)
        logs = np.log(kernels + _FAINT / exposure)
        below = shares.cumsum() - shares / 2
        from_bound = np.exp(-np.arange(NODES) / _NEAR_BOUND)
        local = [
            np.arcsinh(np.sqrt(size * shares) - np.sqrt(size * kernels[2] * mesh.lengths)),
            *np.arcsinh(8 * np.sqrt(exposure[:-1]) * (roots[:-1] - roots[1:])),
            *np.arcsinh(2 * (logs[:-1] - logs[1:])),
            *(logs + np.log(exposure))[1::2] / 3,
            *np.arcsinh(4 * np.sqrt(exposure) * (roots - np.sqrt(mixture_sums / lengths)))[1:6],
            *np.arcsinh(2 * (np.log(mixture + _FAINT / exposure) - logs))[2:5:2],
            np.arcsinh(np.log(mesh.spacing / np.exp(shares @ np.log(mesh.spacing)))),
            np.log(mesh.lengths / mesh.spacing),
            inside,
            np.log1p(size * np.minimum(below, 1 - below).clip(0)) / 3,
            mesh.closed[0] * from_bound + mesh.closed[1] * from_bound[::-1],
            np.log1p(sample.floor / mesh.span / mesh.spacing),
        ]
        overall = [math.log(size / 200) / 2, all(mesh.closed), events, math.log(crowding), math.log1p(parameters) - 2]
        evidence = np.column_stack([*local, np.tile(overall, (NODES, 1))])
        return cls(mesh, np.column_stack([*kernels, *edged, mixture]), evidence, 1 / np.sqrt(16 * exposure[4]))


def _inside(mesh: Mesh) -> Floats:
    """How far each node lies between the first and the last value, from 0 to 1."""
    depths = np.minimum(mesh.nodes, 1 - mesh.nodes)
    return np.asarray(np.clip(1 + depths / mesh.lengths / 2, 0, 1))


def _mixture(sample: Sample, pilot: float, mesh: Mesh) -> tuple[Floats, float]:
    """The averaged mixtures at the nodes, and their mean number of parameters; zeros if there are none."""
    if sample.size >= FEWEST_FOR_MIXTURES:
        mixtures = average_mixtures(Ranks.of(sample, pilot))
        slack = 1e-9 * mesh.span
        fitted = (mesh.x >= mixtures.low - slack) & (mesh.x <= mixtures.high + slack)
        heights = fitted * mixtures.evaluate(mesh.x.clip(mixtures.low, mixtures.high))
        if area := heights @ mesh.lengths:
            return heights / area, mixtures.parameters
    return np.zeros(NODES), 0.0


def _kernel_sums(mesh: Mesh, masses: Floats) -> Floats:
    """Shape (columns of masses, widths, nodes): the sums under Gauss kernels of height 1.

    A kernel of half the width is the fourth power of the one before, so one exponential serves all.
    """
    distances = (mesh.nodes[:, None] - mesh.nodes) / (_WIDTHS[-1] * mesh.spacing)
    terms = np.exp(-0.5 * np.minimum(distances**2, 100).astype(np.float32))
    rows = masses.T.astype(np.float32)
    rows[rows < _LEAST_TERM**2] = 0
    sums = []
    for _ in _WIDTHS:
        np.maximum(terms, _LEAST_TERM, out=terms)
        sums.append(rows @ terms)
        terms *= terms
        terms *= terms
    return np.stack(sums[::-1], axis=1).astype(np.float64)
