"""Plain, slow sums that the fast code is checked against, and awkward data to check it on."""

import numpy as np

R = np.random.default_rng


def log_density(points, covariance, at, weights=None):
    weights = np.ones(len(points)) if weights is None else np.asarray(weights, float)
    precision = np.linalg.inv(covariance)
    logs = [np.log(weights) - np.sum((points - place) @ precision * (points - place), axis=1) / 2 for place in at]
    return np.logaddexp.reduce(logs, axis=1) - np.log(weights.sum()) - np.linalg.slogdet(2 * np.pi * covariance)[1] / 2


def cost(points, covariance, weights=None):
    """The integral of the estimate squared, less twice its mean at the points with each one left out."""
    weights = np.ones(len(points)) if weights is None else weights
    one, other = np.triu_indices(len(points), 1)
    offsets = points[one] - points[other]
    squared = np.sum(offsets @ np.linalg.inv(covariance) * offsets, axis=1)
    pairs = 2 * weights[one] * weights[other]
    integral = (weights @ weights + pairs @ np.exp(-squared / 4)) / np.sqrt(np.linalg.det(4 * np.pi * covariance))
    left_out = pairs @ np.exp(-squared / 2) / np.sqrt(np.linalg.det(2 * np.pi * covariance))
    return (integral - 2 * left_out) / weights.sum() ** 2


def distance_to_minimum(points, covariance, directions, weights=None):
    """The longest Newton step along the given changes of the kernel's root, as a share of the width."""
    root, steps = np.linalg.cholesky(covariance), []
    for direction in directions:
        roots = [root @ (np.eye(len(root)) + size * direction) for size in (-0.02, 0, 0.02)]
        low, middle, high = (cost(points, moved @ moved.T, weights) for moved in roots)
        assert low + high > 2 * middle
        steps.append(abs(0.01 * (low - high) / (low + high - 2 * middle)))
    return max(steps)


def kinds(result):
    return {note.kind for note in result.notes}


def shapes(count, seed=1):
    rng = R(seed)
    normal, angle = rng.normal(size=(count, 2)), rng.uniform(0, 2 * np.pi, count)
    return {
        "normal": normal,
        "outlier": np.r_[normal, [[1e12, -1e12]]],
        "cauchy": rng.standard_cauchy((count, 2)),
        "lognormal": np.exp(2 * normal),
        "correlated": normal @ [[1, 0.99], [0, 0.1]],
        "ring": np.c_[np.cos(angle), np.sin(angle)] + 0.02 * normal,
        "clusters": np.repeat(rng.uniform(0, 1000, (count // 10, 2)), 10, axis=0) + 0.02 * normal,
        "two far apart": normal + 1e4 * (np.arange(count) % 2)[:, None],
    }
