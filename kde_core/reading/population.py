"""`kc.population`, which also takes a table of spikes."""

from functools import wraps
from typing import Any

from kde_core.reading.formats.frames import is_table
from kde_core.recordings import population as analysis


@wraps(analysis.population, assigned=("__doc__",))
def population(units: Any, **keywords: Any) -> analysis.Population:
    if is_table(units):
        from kde_core.reading.read import read_recording

        units = read_recording(units)
    return analysis.population(units, **keywords)
