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
