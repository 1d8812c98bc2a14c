"""The options of the 2-D view."""

from kde_core.report.option import Option
from kde_core.report.options import label_columns, numeric_columns

METHODS = (("shimazaki", "Shimazaki-Shinomoto"), ("scott", "Scott's rule"), ("silverman", "Silverman's rule"))
SHAPES = (
    ("per-axis", "A width for each axis"),
    ("scaled", "One width on standardised axes"),
    ("round", "One width in the data's unit"),
    ("full", "Full matrix (may tilt)"),
)


OPTIONS = (
    Option(
        "column",
        "Columns",
        "The two columns, horizontal first.",
        "choices",
        section="data",
        choices=numeric_columns,
        private=True,
        shown=lambda table, options: False,
    ),
    *(
        Option(name, label, text, "choice", section="data", choices=numeric_columns, private=True)
        for name, label, text in (
            ("x", "Horizontal", "The column on the horizontal axis."),
            ("y", "Vertical", "The column on the vertical axis."),
        )
    ),
    Option(
        "group",
        "Group by",
        "A column that splits the rows into groups, each with its own density.",
        "choice",
        section="data",
        choices=label_columns,
        private=True,
        shown=lambda table, options: len(table.columns) > 2,
    ),
    Option(
        "method",
        "Method",
        "How the bandwidth is chosen.",
        "choice",
        default="shimazaki",
        section="common",
        choices=METHODS,
        clears=("bandwidth", "y_bandwidth"),
    ),
    Option(
        "shape",
        "Kernel shape",
        "The kernels among which the Shimazaki-Shinomoto cost chooses.",
        "choice",
        default="per-axis",
        section="common",
        choices=SHAPES,
        shown=lambda table, options: options["method"] == "shimazaki",
        clears=("bandwidth", "y_bandwidth"),
    ),
    Option(
        "bandwidth",
        "Bandwidth",
        "The kernel's standard deviation along the horizontal axis. The kernel keeps its chosen proportions.",
        "number",
        section="common",
        positive=True,
    ),
    Option(
        "y_bandwidth",
        "Vertical bandwidth",
        "The kernel's standard deviation along the vertical axis. With both widths typed, the kernel is upright.",
        "number",
        positive=True,
    ),
    Option(
        "contours",
        "Contours (%)",
        "The probabilities that the contours enclose, in percent.",
        "numbers",
        section="common",
        low=1,
        high=99.9,
    ),
    Option(
        "weights",
        "Weights",
        "A column of importance weights.",
        "choice",
        choices=numeric_columns,
        blank="none",
        private=True,
        shown=lambda table, options: len(table.columns) > 2,
    ),
    Option("hide_points", "Hide the points", "Draw the contours alone.", "flag", default=False),
    Option("hide_marginals", "Hide the marginals", "Leave out each column's own density.", "flag", default=False),
)
