"""The network's weights. They have a package to themselves so that the page can fetch them on first use."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE = Path(__file__).with_name("weights.npz")


@cache
def trained_weights() -> dict[str, NDArray[np.float32]]:
    """The weights that ``python -m tests.training.train_blend`` made."""
    with np.load(FILE) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}
