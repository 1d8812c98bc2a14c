"""The figures that ``kc.plot`` draws for the results of a recording."""

from kde_core.figure import Figure
from kde_core.recordings.population import Population
from kde_core.recordings.population.conditions import ConditionTuning
from kde_core.recordings.tuning.curve import TuningCurve
from kde_core.recordings.tuning.survey import Tunings
from kde_core.views.population.responses.conditions import condition_figures
from kde_core.views.population.responses.heat_map import population_figure, rows_in_order
from kde_core.views.population.tuning.figures import tuning_figure, tunings_figure


def result_figure(result: object) -> Figure | None:
    """The figure of a population, of one unit's conditions, or of the tuning of one unit or all."""
    if isinstance(result, Population):
        return population_figure(result, rows_in_order(result, "latency"), z_scores=True)
    if isinstance(result, ConditionTuning):
        return condition_figures(result)[0]
    if isinstance(result, Tunings):
        return tunings_figure(result)
    return tuning_figure(result) if isinstance(result, TuningCurve) else None
