"""The Density, Rate and histogram views."""

from kde_core.report.view import View
from kde_core.views.curves.figures.cost import selection_figure
from kde_core.views.curves.report import density_report, histogram_report, rate_report
from kde_core.views.curves.settings import DensitySettings, HistogramSettings, RateSettings

DENSITY_VIEW = View(
    "density",
    "Estimate the density of a column of values, or of each of several groups.",
    DensitySettings,
    density_report,
    (
        "values.txt",
        "penguins.csv --column mass --group species --plot mass.pdf",
        "durations.txt --bounds 0 none --bandwidth adaptive --band --csv",
        "ages.xlsx --log --arrange stack --peaks --plot ages.svg --size 90 180",
        "before.txt after.txt --difference --json",
    ),
    tab="Density",
    example="faithful",
    figure=selection_figure,
    aliases={"bounds": "--window"},
)
RATE_VIEW = View(
    "rate",
    "Estimate a firing rate from event times in trials.",
    RateSettings,
    rate_report,
    (
        "trials.txt --window -0.5 1 --plot rate.svg",
        "spikes.csv --column time --trial trial --group condition --unit ms --band --difference",
        "recording.txt --onsets 10 20 30 --window -0.5 1 --kernel alpha",
        "spikes.npy --unit samples --sampling-rate 30000 --period 60000 --json",
    ),
    tab="Rate",
    example="spikes",
)
HISTOGRAM_VIEW = View(
    "histogram",
    "Make a histogram, or a PSTH of trials, at the optimal bin width.",
    HistogramSettings,
    histogram_report,
    ("values.txt --csv", "trials.txt --window 0 2 --plot psth.pdf"),
)
