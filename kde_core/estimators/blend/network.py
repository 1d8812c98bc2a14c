"""The network that weighs the candidates: a one-dimensional U-Net (Ronneberger, Fischer and Brox 2015).

Its functions take NumPy's arrays when it runs, and JAX's when it is trained. Axes are (samples, nodes, channels).
"""

from collections.abc import Mapping
from typing import Any

Array = Any
Weights = Mapping[str, Array]

CHANNELS = (32, 40, 56, 64, 80, 80)  # At each level, which has half the nodes of the one before. Chosen for speed.
_MOST_CORRECTION = 6.0  # In the logarithm of the density; it keeps the exponential finite.


def blend(weights: Weights, evidence: Array, heights: Array, lengths: Array) -> tuple[Array, Array]:
    """The density of unit area, and how far below and above its root the 95% band reaches, in units of the noise.

    The density is a weighted mean of the candidates' ``heights`` at each node, times a correction.
    """
    xp = evidence.__array_namespace__()
    outputs = _u_net(weights, evidence)
    scores, correction, reaches = outputs[..., :-3], outputs[..., -3], outputs[..., -2:]
    odds = xp.exp(scores - scores.max(axis=-1, keepdims=True))
    density = (odds * heights).sum(axis=-1) / odds.sum(axis=-1) * xp.exp(_limited(correction))
    return density / (density * lengths).sum(axis=-1, keepdims=True), 2 * xp.exp(_limited(reaches))


def _u_net(weights: Weights, evidence: Array) -> Array:
    """Halve the nodes level by level, let all share what the coarsest level sees, and double them again."""
    state = _linear(weights, "enter", evidence)
    passed = []
    for level in range(len(CHANNELS) - 1):
        state = _convolved(weights, f"down{level}", state)
        passed.append(state)
        pairs = state.reshape(state.shape[0], state.shape[1] // 2, -1)
        state = _linear(weights, f"halve{level}", _activated(pairs))
    state = _convolved(weights, "bottom", state)
    state = state + _linear(weights, "share", _activated(state).mean(axis=1, keepdims=True))
    state = _convolved(weights, "shared", state)
    for level in reversed(range(len(CHANNELS) - 1)):
        state = passed[level] + _doubled(_linear(weights, f"double{level}", _activated(state)))
        state = _convolved(weights, f"up{level}", state)
    return _linear(weights, "leave", _activated(state))


def _linear(weights: Weights, name: str, state: Array) -> Array:
    rows = state.reshape(-1, state.shape[-1]) @ weights[name] + weights[f"{name}_bias"]
    return rows.reshape(*state.shape[:-1], -1)


def _convolved(weights: Weights, name: str, state: Array) -> Array:
    """The state plus a layer that sees each node and its two neighbours."""
    xp, active = state.__array_namespace__(), _activated(state)
    before, after = _neighbours(active)
    return state + _linear(weights, name, xp.concat([before, active, after], axis=-1))


def _doubled(state: Array) -> Array:
    """Twice the nodes, by linear interpolation."""
    xp = state.__array_namespace__()
    halves = [0.75 * state + 0.25 * beside for beside in _neighbours(state)]
    return xp.concat(halves, axis=-1).reshape(state.shape[0], -1, state.shape[-1])


def _neighbours(state: Array) -> tuple[Array, Array]:
    """The state at the node before and at the node after. An outermost node is its own neighbour."""
    xp = state.__array_namespace__()
    return xp.concat([state[:, :1], state[:, :-1]], axis=1), xp.concat([state[:, 1:], state[:, -1:]], axis=1)


def _activated(state: Array) -> Array:
    """A smooth ramp that needs no exponential: the hard swish of Howard and others (2019), on a shorter bend."""
    return state * (0.5 + 0.25 * state).clip(0, 1)


def _limited(logarithms: Array) -> Array:
    return logarithms / (1 + (logarithms / _MOST_CORRECTION) ** 2) ** 0.5
