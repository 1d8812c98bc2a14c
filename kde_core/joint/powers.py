"""Sums of powers of 2 along rows: the inner loop of every kernel sum."""

import math
import sys

import numpy as np

from kde_core.arrays import Floats

LOWEST = -1000.0  # The exponents must lie between this and its negative.
SCRATCH = 3  # Spare arrays of the block's size that ``power_sums`` needs.
_BITS = 11
_SHIFT = 52 - _BITS
_ROUNDER = 1.5 * 2.0**_SHIFT  # Adding it rounds to a multiple of 2^-_BITS, which then stands in the lowest bits.
_STEPS = np.arange(2**_BITS, dtype=np.int64)
_TABLE = np.exp2(_STEPS / 2**_BITS).view(np.int64) - (_STEPS << _SHIFT)
_LOG = math.log(2)


def power_sums(block: Floats, scratch: Floats) -> Floats:
    """The sum of 2^x along each row, to 1e-12 of itself. The block and the flat ``scratch`` are overwritten.

    On most processors NumPy takes double-precision powers one at a time. A table and a short series are nearly twice
    as quick there, since all their steps use vector instructions; WebAssembly gains nothing from them.

    >>> power_sums(np.array([[0.0, 3.0, -1.0]]), np.empty(9)).round(9)
    array([9.5])
    """
    if sys.platform == "emscripten":
        return np.asarray(np.einsum("ij->i", np.exp2(block, out=block)))
    rounded, spare, entries = scratch[: SCRATCH * block.size].reshape(SCRATCH, *block.shape)
    np.add(block, _ROUNDER, out=rounded)
    block -= np.subtract(rounded, _ROUNDER, out=spare)
    # 2^rounded: its fraction picks a table entry, and its whole part is shifted into that entry's exponent.
    bits = rounded.view(np.int64)
    _TABLE.take(np.bitwise_and(bits, 2**_BITS - 1, out=spare.view(np.int64)), out=entries.view(np.int64), mode="wrap")
    bits <<= _SHIFT
    bits += entries.view(np.int64)
    # 2^rest = 1 + rest log 2 + (rest log 2)^2 / 2, with the last factor taken out.
    block *= np.add(block, 2 / _LOG, out=spare)
    block += 2 / _LOG**2
    return np.asarray(np.vecdot(block, rounded) * (_LOG**2 / 2))
