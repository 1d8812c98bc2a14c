"""Algorithm 2 of Shimazaki and Shinomoto (2010) as printed: dense matrices, true windows, unbinned data."""

import numpy as np


def gauss(distance, width):
    return np.exp(-0.5 * (distance / width) ** 2) / (width * np.sqrt(2 * np.pi))


WINDOWS = {
    "boxcar": lambda distance, scale: (np.abs(distance) <= np.sqrt(3) * scale) / (np.sqrt(12) * scale),
    "gauss": gauss,
    "laplace": lambda distance, scale: np.exp(-np.sqrt(2) * np.abs(distance) / scale) / (np.sqrt(2) * scale),
    "cauchy": lambda distance, scale: scale / (np.pi * (scale**2 + distance**2)),
}


def local_widths(values, grid, ladder, window, stiffness):
    """The width at each point of an even grid."""
    rho, step, count = WINDOWS[window], grid[1] - grid[0], len(values)
    to_grid, to_values = grid[:, None] - grid, grid[:, None] - values
    squared = np.array([gauss(to_values, width).mean(axis=1) ** 2 for width in ladder])
    others = np.array([gauss(values[:, None] - values, width).sum(axis=1) - gauss(0, width) for width in ladder])

    chosen_scale = np.full(len(grid), ladder[0])
    for scale in ladder:
        cost = rho(to_grid, scale) @ squared.T * step - 2 * rho(to_values, scale) @ others.T / count**2  # Eq. 15
        chosen_scale[ladder[cost.argmin(axis=1)] >= stiffness * scale * (1 - 1e-9)] = scale
    weights = rho(to_grid, chosen_scale)
    return np.maximum(weights @ (stiffness * chosen_scale) / weights.sum(axis=1), ladder[0])  # Eq. 17


def estimate(values, grid, widths):
    """Eq. 12 with unit area, and its cost by Eq. 18."""
    heights = gauss(grid[:, None] - values, widths[:, None]).mean(axis=1)
    area = np.trapezoid(heights, grid)
    own = np.interp(values, grid, widths)
    left_out = gauss(values[:, None] - values, own[:, None]).mean(axis=1) - gauss(0, own) / len(values)
    return heights / area, np.trapezoid((heights / area) ** 2, grid) - 2 * left_out.mean() / area
