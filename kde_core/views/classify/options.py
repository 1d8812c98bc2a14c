"""The options of the Classify view."""

from dataclasses import replace

from kde_core.report.option import Option
from kde_core.report.options import SEED, label_columns, numeric_columns

METHODS = (("tuned", "Tuned by cross-validation"), ("scott", "Scott's rule"), ("silverman", "Silverman's rule"))

OPTIONS = (
    Option(
        "label",
        "Class",
        "The column that names each row's class. Rows where it is empty get a prediction.",
        "choice",
        section="data",
        choices=label_columns,
        private=True,
    ),
    Option(
        "column",
        "Features",
        "The columns from which the class is predicted.",
        "choices",
        section="data",
        choices=numeric_columns,
        private=True,
    ),
    *(
        Option(
            name,
            f"Map: {direction}",
            f"The feature on the {direction} axis of the decision map.",
            "choice",
            section="common",
            choices=numeric_columns,
            private=True,
        )
        for name, direction in (("x", "horizontal"), ("y", "vertical"))
    ),
    Option("method", "Bandwidth", "How the kernels are chosen.", "choice", "tuned", "common", METHODS),
    Option(
        "priors",
        "Priors",
        "How likely each class is before the features are seen.",
        "choice",
        default="observed",
        section="common",
        choices=(("observed", "As observed"), ("equal", "Equal"), ("typed", "Typed")),
        clears=("prior_values",),
    ),
    Option(
        "prior_values",
        "Typed priors",
        "One number for each class, in the table's order or as name=number, separated by semicolons or spaces.",
        "text",
        section="common",
        blank="such as 0.2 0.3 0.5",
        private=True,
        shown=lambda table, options: options["priors"] == "typed" or bool(options["prior_values"]),
    ),
    Option(
        "fraction",
        "Held-out share",
        "The share of each class that is kept from training to measure the accuracy.",
        "number",
        default=0.3,
        low=0.01,
        high=0.9,
    ),
    replace(SEED, help="The seed of the split into training and held-out rows."),
)
