"""The limits on input, and the refusals past them."""

from kde_core.errors import InputError

MAX_VALUES = 20_000_000
MAX_BYTES = 400_000_000
MAX_COLUMNS = 10_000
MAX_GROUPS = 1_000
MAX_TRIALS = 1_000_000
MAX_SPIKES = 200_000_000
MAX_UNITS = 50_000


def check_cells(count: float) -> None:
    """Refuse a table of more than `MAX_VALUES` cells."""
    if count > MAX_VALUES:
        raise InputError(
            f"The data have more than {MAX_VALUES:,} cells, empty ones included, which is the limit. "
            "Keep only the rows and columns that you need."
        )


def check_bytes(count: int, what: str = "The input is") -> None:
    """Refuse more than `MAX_BYTES` bytes."""
    if count > MAX_BYTES:
        raise InputError(
            f"{what} larger than {MAX_BYTES // 10**6} MB, which is the limit. Save only the data that you need."
        )


def check_trials(count: int) -> None:
    if count > MAX_TRIALS:
        raise InputError(f"There are more than {MAX_TRIALS:,} trials, which is the limit. Check the layout.")


def check_units(count: int) -> None:
    """Refuse more than `MAX_UNITS` units."""
    if count > MAX_UNITS:
        raise InputError(f"There are more than {MAX_UNITS:,} units, which is the limit. Check the column of units.")
