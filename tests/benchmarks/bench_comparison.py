"""False findings, power and speed of ``Groups.compare``, and how often its interval holds the true overlap."""

import warnings

import numpy as np

import kde_core as kc
from kde_core.evidence.comparison.omnibus import trial_p_value
from tests.benchmarks.harness import IN_WASM, Row, best_times
from tests.evidence.cases import ALIKE, DIFFERENT, OVERLAPPING, as_densities, as_rates, trials

TITLE = "Comparing groups"
WASM = True
NULL_SAMPLES, SAMPLES = 1000, 300


def false_findings():
    for name, make in ALIKE.items():
        rng = np.random.default_rng(1)
        results = [make(rng).compare() for _ in range(NULL_SAMPLES)]
        note = f"a stretch in {np.mean([bool(result.intervals) for result in results]):.1%}"
        share = 100 * np.mean([result.p_value < 0.05 for result in results])
        yield Row(f"False findings: {name}", share, at_most=6, unit="%", note=note)


def peers():
    from scipy import stats

    shuffled = stats.PermutationMethod(n_resamples=99, rng=0)
    return {
        "Kolmogorov-Smirnov": stats.ks_2samp,
        "Anderson-Darling": lambda x, y: stats.anderson_ksamp([x, y]),
        "Cramér-von Mises": stats.cramervonmises_2samp,
        "Epps-Singleton": stats.epps_singleton_2samp,
        "Baumgartner-Weiss-Schindler": lambda x, y: stats.bws_test(x, y, method=shuffled),
        "Mann-Whitney": stats.mannwhitneyu,
        "t-test": stats.ttest_ind,
    }


def power():
    tests, rows = peers(), []
    for name, make in DIFFERENT.items():
        rng = np.random.default_rng(2)
        samples = [make(rng) for _ in range(SAMPLES)]
        ours = [as_densities(*pair, bandwidth=0.4, bounds=None).compare().p_value for pair in samples]
        with warnings.catch_warnings(action="ignore"):
            theirs = [[test(*pair).pvalue for pair in samples] for test in tests.values()]
        rows.append(row := 100 * np.mean(np.array([ours, *theirs]) <= 0.05, axis=1))
        yield Row(f"Power: {name}", row[0], row[1:].max(), unit="%", note=list(tests)[row[1:].argmax()])
    ours, *theirs = np.mean(rows, axis=0)
    for name, mean in zip(tests, theirs, strict=True):
        target = 2 if name == "Kolmogorov-Smirnov" else 1
        yield Row(f"Mean power against {name}", ours, mean, ours / mean, at_least=target, unit="%")


def overlaps():
    for name, (make, truth) in OVERLAPPING.items():
        rng = np.random.default_rng(3)
        low, high = np.transpose([make(rng).compare().overlap_interval for _ in range(SAMPLES)])
        share, note = 100 * np.mean((low <= truth) & (truth <= high)), f"{np.mean(high - low):.2f} wide"
        yield Row(f"Overlap held: {name}", share, at_least=93, unit="%", note=note)


def speed():
    rng = np.random.default_rng(4)
    cases = {
        "1,000 values": (as_densities(rng.normal(size=500), rng.normal(0.5, 1, 500)), 0.1),
        "100,000 values": (as_densities(*rng.normal([[0], [0.5]], 1, (2, 50_000))), None),
        "2,000,000 values": (as_densities(*rng.normal([[0], [0.5]], 1, (2, 10**6))), None),
        "200 trials, 10,000 events": (as_rates(trials(rng, 100, 45), trials(rng, 100, 45, peak=10)), 0.1),
        "25 groups of 100": (kc.densities({str(k): rng.normal(k / 8, 1, 100) for k in range(25)}), None),
    }
    for name, (groups, target) in cases.items():
        yield Row(f"Time: {name}", best_times(groups.compare, budget=0.5)[0], at_most=target)
    many = {str(k): rng.gamma(4 + k, size=6250) for k in range(16)}
    whole, curves = best_times(lambda: kc.densities(many).compare(), lambda: kc.densities(many), budget=1)
    yield Row("Time: curves and comparison of 16 groups of 6,250", whole, curves, whole / curves, note="curves alone")
    unit = rng.random(10_000), rng.integers(0, 200, 10_000).astype(np.intp), np.arange(200) % 2
    yield Row("Time: the p-value alone of such trials", best_times(lambda: trial_p_value(*unit), budget=0.5)[0])


def run():
    yield from speed()
    if not IN_WASM:
        yield from false_findings()
        yield from power()
        yield from overlaps()
        yield f"False findings are of {NULL_SAMPLES:,} samples at level 0.95, power and overlap of {SAMPLES}."
