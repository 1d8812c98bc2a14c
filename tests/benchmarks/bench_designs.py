"""Findings in studies with a design, beside a mixed model, the t-test on means and the Mann-Whitney test."""

import warnings

import numpy as np

import kde_core as kc
from tests.benchmarks.harness import IN_WASM, Row, best_times
from tests.evidence import designs
from tests.evidence.designs import compared, subject_means

TITLE = "Subjects, series, ties and rounding"
WASM = True
RUNS, MIXED_RUNS, TAIL_RUNS = 2000, 200, 10_000  # A share near 5% is then known to within a point.
SEED = 2027  # The tests use seeds under 100.


def studies(make, runs=RUNS):
    rng = np.random.default_rng(SEED)
    return [make(rng) for _ in range(runs)]


def ours(study):
    """A study that is refused finds nothing."""
    try:
        return compared(study).p_value
    except kc.InputError:
        return 1.0


def mann_whitney(study):
    from scipy import stats

    return stats.mannwhitneyu(*study[0].values()).pvalue


def t_test_on_means(study):
    """It is paired on the subjects that are in both groups, if there are any."""
    from scipy import stats

    first, second = subject_means(study)
    if both := sorted(first.keys() & second.keys()):
        return stats.ttest_rel([first[label] for label in both], [second[label] for label in both]).pvalue
    return stats.ttest_ind([*first.values()], [*second.values()]).pvalue


def mixed_model(study):
    """A random intercept for each subject, and Wald's test of the group, as statsmodels gives them by default."""
    from statsmodels.regression.mixed_linear_model import MixedLM

    groups, keywords = study
    values, labels = (np.concatenate([*each.values()]) for each in (groups, keywords["subjects"]))
    design = np.column_stack((np.ones(values.size), np.arange(values.size) < groups["a"].size))
    try:
        return MixedLM(values, design, labels).fit().pvalues[1]
    except np.linalg.LinAlgError:
        return 1.0


def found(test, cases):
    """The percentage of the studies in which a test finds a difference."""
    with warnings.catch_warnings(record=True):
        return 100 * np.mean([test(study) < 0.05 for study in cases])


def other_peers(cases):
    return f"mixed model {found(mixed_model, cases[:MIXED_RUNS]):.0f}%, Mann-Whitney {found(mann_whitney, cases):.0f}%"


def subjects():
    yield "For subjects, the peer is the t-test on their means. Elsewhere it is Mann and Whitney's test."
    for name, make in designs.ALIKE_SUBJECTS.items():
        cases = studies(make)
        shares = found(ours, cases), found(t_test_on_means, cases)
        yield Row(f"False findings: {name}", *shares, at_most=7, unit="%", note=other_peers(cases))
    for kind, target, makers in (("shift", 0.85, designs.SHIFTED_SUBJECTS), ("spread", None, designs.SPREAD_SUBJECTS)):
        for name, make in makers.items():
            cases = studies(make)
            own, peer = found(ours, cases), found(t_test_on_means, cases)
            yield Row(f"Power, {kind}: {name}", own, peer, own / peer, target, unit="%", note=other_peers(cases))


def other_false_findings():
    for most, makers in ((8, designs.ALIKE_SERIES), (9, designs.COPIED), (7, designs.ROUNDED | designs.OTHERS)):
        for name, make in makers.items():
            cases = studies(make)
            yield Row(f"False findings: {name}", found(ours, cases), found(mann_whitney, cases), at_most=most, unit="%")


def ties():
    rng = np.random.default_rng(SEED)
    for name, make in designs.TIED.items():
        tied = [(dict(zip("ab", groups, strict=True)), {}) for groups in studies(make)]
        untied = [({key: designs.untied(rng, values) for key, values in groups.items()}, {}) for groups, _ in tied]
        own, without = found(ours, tied), found(ours, untied)
        note = f"the peer is our test without the ties; Mann-Whitney {found(mann_whitney, tied):.0f}%"
        yield Row(f"Power with ties: {name}", own, without, own / without, at_least=0.9, unit="%", note=note)
    small = studies(designs.two(lambda r: r.normal(50, 8, r.integers(8, 31)).round()), TAIL_RUNS)
    share = 100 * np.mean([ours(study) < 0.001 for study in small])
    yield Row("p < 0.001 among 8 to 30 whole numbers", share, at_most=0.2, unit="%")
    ages = studies(lambda r: designs.heaped(r, r.normal(45, 14, 1000)))
    share = 100 * np.mean([len(kc.density(values).peaks()) > 1 for values in ages])
    yield Row("False peaks: ages heaped on tens and fives", share, at_most=7, unit="%")


def effects():
    for name, make in designs.SHIFTS.items():
        low, high = np.transpose([compared(study).pairs[0].shift_interval for study in studies(make)])
        yield Row(f"Shift held: {name}", 100 * np.mean((low <= 1) & (high >= 1)), at_least=93, at_most=98, unit="%")
    for trials, raised in ((20, 10), (60, 8), (60, 30)):
        rng, starts = np.random.default_rng(SEED), []
        for _ in range(RUNS):
            rows = {name: designs.stepped_trials(rng, trials, 5, rate) for name, rate in (("a", 5), ("b", raised))}
            starts += [start for start, _ in kc.rates(rows, window=(-0.5, 1), bandwidth=0.1).compare().intervals[:1]]
        early, note = 100 * np.mean(np.array(starts) < 0.1), f"a stretch in {len(starts) / RUNS:.0%}"
        yield Row(
            f"Stretch starts early: 5 against {raised} Hz, {trials} trials", early, at_most=5, unit="%", note=note
        )


def speed():
    rng = np.random.default_rng(SEED)
    for size in (1000, 100_000):
        half = size // 2
        cases = {
            "10 subjects": designs.nested(rng, 5, 5, half // 5, shift=1),
            "pairs": designs.paired(rng, half, 1, shift=1),
            "a series": designs.two(lambda r, half=half: designs.chain(r, half, 0.7), serial=True)(rng),
            "weighted": designs.weighted(rng, half, shift=1),
            "under limits": designs.limited(rng, half, ([-1], [-0.5, 0]), shift=1),
            "ratios": ({"a": designs.ratios(rng, half, 0.5), "b": designs.ratios(rng, half, 0.6)}, {}),
        }
        for name, (groups, keywords) in cases.items():
            (time,) = best_times(kc.densities(groups, **keywords).compare, budget=0.3)
            yield Row(f"Time: {size:,} values, {name}", time, at_most=0.1 if size == 1000 else None)
    if not IN_WASM:
        study = designs.nested(rng, 5, 5, 100, shift=1)
        with warnings.catch_warnings(record=True):
            own, peer = best_times(lambda: ours(study), lambda: mixed_model(study))
        yield Row("Time: curves and test of 10 subjects, beside the mixed model", own, peer, peer / own, at_least=2)


def run():
    yield from speed()
    if not IN_WASM:
        yield from subjects()
        yield from other_false_findings()
        yield from ties()
        yield from effects()
        yield f"Shares are of {RUNS:,} studies at level 0.05, and those of the mixed model of {MIXED_RUNS}."
