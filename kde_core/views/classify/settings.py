"""The options of the Classify view."""

from functools import partial

from kde_core.estimators.multivariate import CLASS_METHODS
from kde_core.report.option import option
from kde_core.report.settings import NUMBERS, ColumnName, FilterSettings, group_option, never, role_option, seed_option
from kde_core.views.looks import LookSettings
from kde_core.views.ranges import RangeSettings

_METHODS = tuple((name, method.label) for name, method in CLASS_METHODS.items())
_PRIORS = (("observed", "As observed"), ("equal", "Equal"), ("typed", "Typed"))
_axis = partial(role_option, section="common", shown=None)


class ClassifySettings(FilterSettings, RangeSettings, LookSettings):
    """The Classify view."""

    label: ColumnName = group_option(
        "Class", "The column that names each row's class. Rows where it is empty get a prediction.", guessed=True
    )
    column: list[str] | None = role_option(
        "Features", "The columns from which the class is predicted.", "choices", keyword="columns"
    )
    unknown: bool | None = option(
        "Predict “unknown”",
        "Whether a label such as “unknown” marks rows to predict, and is no class.",
        "flag",
        section="other roles",
        shown=never,
    )
    x: ColumnName = _axis("Map: horizontal", "The feature on the horizontal axis of the decision map.")
    y: ColumnName = _axis("Map: vertical", "The feature on the vertical axis of the decision map.")
    method: str = option("Bandwidth", "How the kernels are chosen.", "choice", "tuned", choices=_METHODS)
    priors: str = option(
        "Priors",
        "How likely each class is before the features are seen.",
        "choice",
        "observed",
        "common",
        choices=_PRIORS,
        clears=("prior_values",),
    )
    prior_values: str | None = option(
        "Typed priors",
        "One number for each class, in the table's order or as name=number, separated by semicolons or spaces.",
        "text",
        section="common",
        blank="such as 0.2 0.3 0.5",
        private=True,
        harmless=NUMBERS,
        shown=lambda table, settings: settings.priors == "typed" or settings.prior_values,
    )
    fraction: float = option(
        "Held-out share",
        "The share of each class that is kept from training to measure the accuracy.",
        "number",
        0.3,
        low=0.01,
        high=0.9,
    )
    seed: int = seed_option("The seed of the split into training and held-out rows.")
