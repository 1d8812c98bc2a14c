"""The methods: every way to get from prepared data to an estimate, with all that is said about each."""

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Literal

from kde_core.bandwidth import plugin
from kde_core.bandwidth.clumps import judge_clumps, past_clumps, points_past_clumps
from kde_core.bandwidth.likelihood import Holdout, leave_one_out
from kde_core.bandwidth.selection import Selection
from kde_core.bandwidth.shimazaki import across_replicates, automatic, least_squares, shimazaki
from kde_core.checks import as_choice, as_positive
from kde_core.errors import InputError
from kde_core.estimators.adaptive import Adaptive
from kde_core.estimators.estimate import Estimate
from kde_core.estimators.fixed import fixed_estimate
from kde_core.estimators.wrapped import around_circle
from kde_core.notes import Note
from kde_core.numerics.kernels import GAUSSIAN, Kernel, kernel_named
from kde_core.numerics.sample import Sample
from kde_core.observations.dataset import Dataset
from kde_core.observations.prepare import Observations
from kde_core.references import (
    BOTEV_2010,
    BOWMAN_1984,
    KERNEL_2010,
    SCOTT_1992,
    SHEATHER_JONES_1991,
    SILVERMAN_1986,
    Reference,
)
from kde_core.wording import count_of

Bandwidth = float | str | Holdout | Adaptive
_FEW = 10  # Fewer values get a note; set by judgement.


@dataclass(frozen=True)
class Method:
    """One way to estimate.

    Attributes:
        name: In calls, options, links and JSON; ``label`` is its name for people, and ``hint`` explains it to them.
        sentence: Completes "The bandwidth ..." in a paper, which then cites ``references``.
        choose: Gives one width for one column, which is the pilot if there is a ``vary``.
        vary: Gives an estimate whose width varies, from the data, their points on a line, and the pilot.
        factor: For a rule in several dimensions, the kernel's spread over the data's, from the rows and the columns.
        kernels: The kernels that it works with.
        cost: What ``choose`` minimises, if anything.
        estimator: Completes "was estimated with ...", if that is not a kernel.
        adjective: Describes its bandwidth in a headline.
        needs: What the data must come in: the trials of a rate, or the subjects or blocks of a density.
        shares: Whether it gives each level's share, and no curve.
        width: A bandwidth set by hand, which needs no choosing.
    """

    name: str
    label: str
    hint: str
    sentence: str
    choose: Callable[[Observations, Kernel], Selection] = shimazaki
    _: KW_ONLY
    vary: Callable[[Observations, Sample, float], tuple[Estimate, Selection]] | None = None
    factor: Callable[[float, int], float] | None = None
    kernels: Literal["any", "symmetric", "gaussian"] = "any"
    cost: Literal["squared error", "likelihood", None] = "squared error"
    references: tuple[Reference, ...] = ()
    estimator: str = ""
    adjective: str = "chosen"
    needs: Literal["trials", "replicates", None] = None
    shares: bool = False
    width: float | None = None

    def conflict(self, kernel: Kernel, *, rate: bool, bounded: bool) -> str | None:
        """Why the method cannot be used so, with what to use instead; None if it can."""
        if self.needs == "trials" and not rate:
            return (
                f'The "{self.name}" selector needs events in trials. Use it for a rate, and "shimazaki" for a density.'
            )
        if self.shares and rate:
            return 'Events in trials have a rate, and no shares of levels. Use "auto".'
        if self.kernels == "gaussian" and kernel is not GAUSSIAN:
            return f'The "{self.name}" method needs the gaussian kernel. For other kernels use "shimazaki".'
        if kernel.causal and self.kernels != "any":
            return f'The "{self.name}" rule assumes a symmetric kernel. For a causal one use "shimazaki".'
        if kernel.causal and bounded and not rate:
            cause = f"The {kernel.name} kernel is causal, so it cannot reflect at bounds or wrap around a period."
            return f"{cause} Use a symmetric kernel or no bounds."
        return None

    def gives_shares(self, groups: Iterable[Dataset]) -> bool:
        """Whether these groups are shown as shares, and not as curves. By default they are if each is a scale."""
        return self.shares or (self.name == "auto" and all(dataset.levels for dataset in groups))

    def select(self, data: Observations, kernel: Kernel) -> Selection:
        """The fixed bandwidth, or the pilot of one that varies."""
        if data.trials is None or data.n > 1 or self.cost != "squared error":
            data.require_spread("bandwidth")
        selection, step = past_clumps(self.choose, data, kernel), data.ties.step
        if not selection.value:
            raise InputError("The values cannot be told apart on this axis. Rescale them, or type a bandwidth.")
        notes = list(selection.notes)
        if selection.value < step and not data.levels:
            text = (
                f"The data are rounded to a step of {step:.4g}, wider than the bandwidth; finer detail cannot be seen."
            )
            notes.append(Note("rounding", text))
        return self._finished(selection, data, notes)

    def fit(
        self, data: Observations, kernel: Kernel, selection: Selection | None = None
    ) -> tuple[Estimate, Selection | None]:
        """The estimate of unit area, and how its bandwidth was chosen unless it was set by hand.

        A ``selection`` that is given takes the place of the method's own.
        """
        if self.width:
            return fixed_estimate(data.for_width(self.width), kernel, self.width), None
        selection = selection or self.select(data, kernel)
        if self.vary is None:
            return fixed_estimate(data.for_width(selection.value), kernel, selection.value), selection
        vary: Callable[[Sample, float], tuple[Estimate, Selection]] = partial(self.vary, data)
        if data.boundary.periodic:
            vary = partial(around_circle, vary)
        estimate, local = vary(local_points(data, selection.value), selection.value)
        return estimate, self._finished(local, data, [*judge_clumps(data).notes, *local.notes])

    def _finished(self, selection: Selection, data: Observations, notes: list[Note]) -> Selection:
        """A selection with its costs on the scale of the curve."""
        if data.n < _FEW:
            amount = count_of(data.n, "event" if data.trials else "value")
            notes.append(Note("few", f"With only {amount}, any bandwidth is a rough guess."))
        scale = data.cost_scale if self.cost == "squared error" else 1.0
        return replace(
            selection, cost=selection.cost * scale, stiffness_cost=selection.stiffness_cost * scale, notes=tuple(notes)
        )


def local_points(data: Observations, pilot: float) -> Sample:
    """The points from which an estimate of varying width is made. A flat pilot must not hide their detail."""
    return points_past_clumps(data, min(pilot, data.boundary.length / 8) / 32)


TYPED = Method("typed", "Typed", "", "was set by hand", adjective="typed")


def by_hand(width: float) -> Method:
    """The method of a bandwidth that is given."""
    return replace(TYPED, width=as_positive(width, "bandwidth"))


def _adaptive(settings: Adaptive) -> Method:
    def vary(data: Observations, points: Sample, pilot: float) -> tuple[Estimate, Selection]:
        if data.replicated and not data.trials:
            # Detail is judged by its noise, which is that of fewer independent values.
            points = replace(points, squares=points.squares * data.crowding)
        return settings.fit(points, pilot)

    return Method(
        "adaptive",
        "Locally adaptive",
        "A bandwidth that narrows where the curve changes quickly and widens where it does not.",
        f"was varied along the axis by the locally adaptive method ({KERNEL_2010.cited}), with widths and windows "
        "taken from a geometric ladder and limited across gaps in the data, and the estimate rescaled to its area",
        vary=vary,
        kernels="gaussian",
        references=(KERNEL_2010,),
        adjective="median adaptive",
    )


def _holdout(settings: Holdout) -> Method:
    return Method(
        "holdout",
        "Holdout likelihood",
        "The bandwidth under which a held-out part of the data is most likely.",
        "was chosen by maximising the log-likelihood of held-out data "
        f"({100 * settings.fraction:g}% of the data, drawn with seed {settings.rng})",
        lambda data, kernel: settings.select(data),
        kernels="gaussian",
        cost="likelihood",
    )


def _blend(data: Observations, points: Sample, pilot: float) -> tuple[Estimate, Selection]:
    from kde_core.estimators.blend.fit import fit_blend

    return fit_blend(data, points, pilot)


def _rule(
    name: str, label: str, hint: str, sentence: str, rule: Callable[[Observations], Selection], work: Reference
) -> Method:
    """A rule that was derived for the Gauss kernel, rescaled to equal smoothing for the others."""

    def choose(data: Observations, kernel: Kernel) -> Selection:
        selection = rule(data)
        return replace(selection, value=max(selection.value, data.selecting.coarse.floor) * kernel.gauss_equivalent)

    return Method(
        name, label, hint, f"{sentence} ({work.cited})", choose, kernels="symmetric", cost=None, references=(work,)
    )


_LEAST_ERROR = f"was chosen by minimising an estimate of the mean integrated squared error ({KERNEL_2010.cited})"
_OF_THUMB = "A rule of thumb for one bell-shaped peak; it blurs finer structure."


def _across(name: str, items: str, quirks: str, needs: Literal["trials", "replicates"]) -> Method:
    """The paper's cost with whole trials, subjects or blocks left out in turn."""
    return Method(
        name,
        f"Across {name}",
        f"Compares {items} of different {name} only, so that {quirks} do not narrow the bandwidth.",
        f"{_LEAST_ERROR}, modified to use only pairs of {items} from different {name}",
        across_replicates,
        references=(KERNEL_2010,),
        needs=needs,
    )


METHODS = {
    method.name: method
    for method in (
        Method(
            "auto",
            "Automatic",
            "The bandwidth with the least estimated error, found in the way that suits the data.",
            _LEAST_ERROR,
            automatic,
            adjective="optimal",
        ),
        Method(
            "shimazaki",
            "Shimazaki-Shinomoto",
            "The one bandwidth with the least estimated squared error.",
            _LEAST_ERROR,
            references=(KERNEL_2010,),
            adjective="optimal",
        ),
        _adaptive(Adaptive()),
        Method(
            "blend",
            "Blend",
            "Blend weighs estimates of many widths and mixtures of normal curves, each where the data support it. It "
            "is the most accurate, and seldom shows a bump that is not there.",
            f"to which its local fits amount was varied along the axis, from a pilot that {_LEAST_ERROR}",
            automatic,
            vary=_blend,
            kernels="gaussian",
            adjective="median blended",
            references=(KERNEL_2010,),
            estimator="the blend estimator, which is not a kernel sum but weighs local estimates of many widths and "
            "mixtures of normal curves by rules that were fitted to simulated data,",
        ),
        Method(
            "shares",
            "Shares of levels",
            "Each distinct value's share of the data, with no smoothing: for ratings, doses and small counts.",
            "",
            shares=True,
        ),
        _across("trials", "events", "bursts", needs="trials"),
        _across("subjects", "values", "the ways of one subject", needs="replicates"),
        _across("blocks", "values", "slow swings of a series", needs="replicates"),
        _holdout(Holdout()),
        Method(
            "likelihood",
            "Leave-one-out likelihood",
            "The bandwidth under which each value is most likely, given the others.",
            "was chosen by maximising the leave-one-out log-likelihood",
            lambda data, kernel: leave_one_out(data),
            kernels="gaussian",
            cost="likelihood",
        ),
        Method(
            "lscv",
            "Least-squares cross-validation",
            "Classical cross-validation of the squared error; nearly the same as Shimazaki-Shinomoto.",
            f"was chosen by least-squares cross-validation ({BOWMAN_1984.cited})",
            least_squares,
            references=(BOWMAN_1984,),
        ),
        _rule(
            "sheather-jones",
            "Sheather-Jones",
            "A plug-in rule that estimates the density's curvature from the data.",
            "was chosen by the Sheather-Jones plug-in method",
            plugin.sheather_jones,
            SHEATHER_JONES_1991,
        ),
        _rule(
            "isj",
            "Improved Sheather-Jones",
            "A plug-in rule that does not start from a normal shape.",
            "was chosen by the improved Sheather-Jones method",
            plugin.improved_sheather_jones,
            BOTEV_2010,
        ),
        _rule(
            "silverman",
            "Silverman's rule",
            _OF_THUMB,
            "was set by the rule of thumb 0.9 min(sd, IQR/1.34) N^(-1/5)",
            plugin.silverman,
            SILVERMAN_1986,
        ),
        _rule(
            "scott",
            "Scott's rule",
            _OF_THUMB,
            "was set by the rule of thumb 1.06 sd N^(-1/5)",
            plugin.scott,
            SCOTT_1992,
        ),
    )
}


def method_for(bandwidth: Bandwidth) -> Method:
    """The method that a ``bandwidth`` argument stands for."""
    if isinstance(bandwidth, str):
        return METHODS[as_choice(bandwidth, METHODS, "bandwidth selector")]
    if isinstance(bandwidth, Holdout):
        return _holdout(bandwidth)
    return _adaptive(bandwidth) if isinstance(bandwidth, Adaptive) else by_hand(bandwidth)


def smoother(bandwidth: Bandwidth, kernel: str, *, rate: bool, bounded: bool) -> tuple[Method, Kernel]:
    """The method and the kernel of these arguments, if they go together."""
    method, chosen = method_for(bandwidth), kernel_named(kernel)
    if reason := method.conflict(chosen, rate=rate, bounded=bounded):
        raise InputError(reason)
    return method, chosen
