"""Works that a methods paragraph cites."""

from typing import NamedTuple

from kde_core.version import __version__

SOFTWARE = f"kde_core {__version__}"


class Reference(NamedTuple):
    """A work as a sentence cites it, and as the list of references gives it."""

    cited: str
    entry: str


def with_references(paragraph: str, *works: Reference) -> str:
    """A paragraph, followed by the entries of those of the works that it cites."""
    return "\n\n".join([paragraph, *(work.entry for work in works if work.cited in paragraph)])


KERNEL_2010 = Reference(
    "Shimazaki and Shinomoto, 2010",
    "Shimazaki H, Shinomoto S (2010). Kernel bandwidth optimization in spike rate estimation. "
    "Journal of Computational Neuroscience 29:171-182.",
)
SHEATHER_JONES_1991 = Reference(
    "Sheather and Jones, 1991",
    "Sheather SJ, Jones MC (1991). A reliable data-based bandwidth selection method for kernel density estimation. "
    "Journal of the Royal Statistical Society B 53:683-690.",
)
BOTEV_2010 = Reference(
    "Botev, Grotowski and Kroese, 2010",
    "Botev ZI, Grotowski JF, Kroese DP (2010). Kernel density estimation via diffusion. "
    "Annals of Statistics 38:2916-2957.",
)
SILVERMAN_1986 = Reference(
    "Silverman, 1986",
    "Silverman BW (1986). Density Estimation for Statistics and Data Analysis. Chapman and Hall, London.",
)
SCOTT_1992 = Reference("Scott, 1992", "Scott DW (1992). Multivariate Density Estimation. Wiley, New York.")
BOWMAN_1984 = Reference(
    "Bowman, 1984",
    "Bowman AW (1984). An alternative method of cross-validation for the smoothing of density estimates. "
    "Biometrika 71:353-360.",
)
HISTOGRAM_2007 = Reference(
    "Shimazaki and Shinomoto, 2007",
    "Shimazaki H, Shinomoto S (2007). A method for selecting the bin size of a time histogram. "
    "Neural Computation 19:1503-1527.",
)
BENJAMINI_HOCHBERG_1995 = Reference(
    "Benjamini and Hochberg, 1995",
    "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. Journal of the Royal Statistical Society B 57:289-300.",
)
LIU_XIE_2020 = Reference(
    "Liu and Xie, 2020",
    "Liu Y, Xie J (2020). Cauchy combination test: a powerful test with analytic p-value calculation under arbitrary "
    "dependency structures. Journal of the American Statistical Association 115:393-402.",
)
RAINER_1998 = Reference(
    "Rainer, Asaad and Miller, 1998",
    "Rainer G, Asaad WF, Miller EK (1998). Selective representation of relevant information by neurons in the primate "
    "prefrontal cortex. Nature 393:577-579.",
)
MAZUREK_2014 = Reference(
    "Mazurek, Kager and Van Hooser, 2014",
    "Mazurek M, Kager M, Van Hooser SD (2014). Robust quantification of orientation selectivity and direction "
    "selectivity. Frontiers in Neural Circuits 8:92.",
)
SKAGGS_1993 = Reference(
    "Skaggs and others, 1993",
    "Skaggs WE, McNaughton BL, Gothard KM, Markus EJ (1993). An information-theoretic approach to deciphering the "
    "hippocampal code. Advances in Neural Information Processing Systems 5:1030-1037.",
)
