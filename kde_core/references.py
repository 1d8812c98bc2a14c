"""Works that a methods paragraph cites."""

from typing import NamedTuple

from kde_core.version import __version__

SOFTWARE = f"kde_core {__version__}"


class Reference(NamedTuple):
    """A work as a sentence cites it, and as the list of references gives it."""

    cited: str
    entry: str


KERNEL_2010 = Reference(
    "Shimazaki and Shinomoto, 2010",
    "Shimazaki H, Shinomoto S (2010). Kernel bandwidth optimization in spike rate estimation. "
    "Journal of Computational Neuroscience 29:171-182.",
)
HISTOGRAM_2007 = Reference(
    "Shimazaki and Shinomoto, 2007",
    "Shimazaki H, Shinomoto S (2007). A method for selecting the bin size of a time histogram. "
    "Neural Computation 19:1503-1527.",
)
