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


def slider_cases(random, size=10**4):
    """The name of a case, its view, its options and its text."""
    for name, shape in SHAPES.items():
        text = lines(shape(random, size))
        yield name, "density", {}, text
        yield f"{name}, with a band", "density", {"band": True}, text
    names = [f"group {row % 16}" for row in range(size)]
    text = "x\tname\n" + lines(random.gamma(1 + np.arange(size) % 16), names)
    yield "16 groups", "density", {}, text
    yield "16 groups, with bands", "density", {"band": True}, text
    text = "\n".join(" ".join(map(str, np.sort(random.beta(2, 5, 20)))) for _ in range(size // 20))
    yield "500 trials", "rate", {}, text
    yield "500 trials, with a band", "rate", {"band": True}, text
    yield "2-D", "joint", {}, lines(*random.normal(size=(2, size)))
    yield "2-D, heavy-tailed", "joint", {}, lines(*random.standard_cauchy((2, size)))
    yield (
        "2-D, 16 groups",
        "joint",
        {},
        "x\ty\tname\n" + lines(*random.normal(np.arange(size) % 16, 2, (2, size)), names),
    )
