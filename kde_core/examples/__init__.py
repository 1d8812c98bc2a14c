"""Built-in examples, as the text that a user could have pasted. CREDITS.md gives their sources."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kde_core.arrays import Floats
from kde_core.examples import simulated


@dataclass(frozen=True)
class Example:
    """Data with the view and options that show them well. ``source`` is a file in this package, or makes the text.

    Data too large to be written into the page have no text: ``make_files`` makes them when they are asked for.
    """

    name: str
    title: str
    view: str
    options: Mapping[str, Any]
    credit: str
    source: str | Callable[[], str] = str
    make_files: Callable[[], dict[str, str]] = dict

    @cached_property
    def files(self) -> tuple[tuple[str, bytes], ...]:
        """Names with contents, as ``read_table`` takes them."""
        return tuple((name, text.encode()) for name, text in self.make_files().items())

    @cached_property
    def text(self) -> str:
        """The data, with a header."""
        return self.source() if callable(self.source) else Path(__file__).with_name(self.source).read_text("utf-8")


_FAITHFUL = ("272 eruptions of Old Faithful, from W. Härdle; see Azzalini and Bowman (1990).", "faithful.tsv")
_PENGUINS = ("Palmer penguins, measured by K. Gorman and the Palmer Station LTER (CC0).", "penguins.csv")
_IRIS = ("Iris flowers, measured by E. Anderson and published by R. A. Fisher (1936).", "iris.csv")

EXAMPLES = {
    example.name: example
    for example in (
        Example("faithful", "Old Faithful eruptions", "density", {"column": ["eruption (min)"]}, *_FAITHFUL),
        Example(
            "mixture",
            "Two normals and an exponential (simulated)",
            "density",
            {"method": "adaptive"},
            "Simulated: 1,000 draws from a known density, which is drawn with the estimate.",
            simulated.mixture_text,
        ),
        Example(
            "penguins",
            "Penguin body mass by species",
            "density",
            {"column": ["body mass (g)"], "group": "species"},
            *_PENGUINS,
        ),
        Example(
            "mice",
            "Cell sizes in twelve mice (simulated)",
            "density",
            {"column": ["soma diameter (µm)"], "group": "genotype", "subject": "mouse"},
            "Simulated: 20 cells from each of six wild-type and six knockout mice, which also differ among themselves.",
            simulated.mice_text,
        ),
        Example(
            "wind",
            "Wind directions (simulated)",
            "density",
            {},
            "Simulated: 300 directions, most from the north and the others from the south-west.",
            simulated.wind_text,
        ),
        Example(
            "lead",
            "Lead in water, with a detection limit (simulated)",
            "density",
            {"log": True},
            "Simulated: 200 lognormal concentrations, of which those under 0.5 µg/L are known only as <0.5.",
            simulated.lead_text,
        ),
        Example(
            "ages",
            "Mineral ages in six samples (simulated)",
            "density",
            {"log": True, "arrange": "stack", "peaks": True},
            "Simulated: six samples that draw on four sources of different ages.",
            simulated.ages_text,
        ),
        Example(
            "spikes",
            "Spikes in two conditions (simulated)",
            "rate",
            {"window": [-0.5, 1.0], "band": True},
            "Simulated: Poisson spikes in 25 trials of each condition, with a stimulus at time 0.",
            simulated.spikes_text,
        ),
        Example(
            "population",
            "A recording of 80 units (simulated)",
            "population",
            {},
            "Simulated: 80 units in 80 trials of two conditions, with a running speed. Three in five units respond. "
            "The data are three CSV files: unit and time; onset and condition; time and speed.",
            make_files=simulated.recording_files,
        ),
        Example("faithful-2d", "Old Faithful: eruption and waiting time", "joint", {}, *_FAITHFUL),
        Example("iris", "Iris species", "classify", {}, *_IRIS),
        Example("penguins-classes", "Penguin species", "classify", {"label": "species"}, *_PENGUINS),
    )
}


def truth_of(values: Floats) -> Callable[[Floats], Floats] | None:
    """The true density, if these are the very values of the simulated mixture."""
    same = len(values) == simulated.MIXTURE_SIZE and np.allclose(values, simulated.mixture_sample(), rtol=0, atol=1e-9)
    return simulated.mixture_density if same else None
