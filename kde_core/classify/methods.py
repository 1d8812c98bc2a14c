"""The methods that choose a classifier's kernels."""

from kde_core.estimators.methods import Method
from kde_core.joint.methods import RULES

TUNED = Method(
    "tuned",
    "Tuned by cross-validation",
    "The kernels that best predict the classes of rows that are left out.",
    "was chosen from a grid by the five-fold cross-validated Brier score",
    cost=None,
)
CLASS_METHODS = {TUNED.name: TUNED, **RULES}
