"""The inputs on which the library, the command line and the page are all timed."""

import numpy as np

SIZES = (10**2, 10**4, 10**6)
SHAPES = {
    "normal": lambda random, size: random.normal(size=size),
    "rounded": lambda random, size: np.round(random.normal(size=size), 1),
    "heavy-tailed": lambda random, size: random.standard_cauchy(size),
    "bursty": lambda random, size: random.uniform(0, size, size // 10).repeat(10) + random.normal(0, 0.05, size),
}


def lines(*columns):
    cells = (column if isinstance(column, list) else [f"{value:.6f}" for value in column] for column in columns)
    return "\n".join(map("\t".join, zip(*cells, strict=True)))
