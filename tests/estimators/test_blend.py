import numpy as np
import pytest

import kde_core as kc
from kde_core.estimators.blend.mixtures import grow
from kde_core.estimators.blend.piecewise.jumps import find_edge, find_steps
from kde_core.estimators.blend.piecewise.shrinkage import resample
from tests.shapes import MARRON_WAND, TUNING, bell

SHAPES = {**MARRON_WAND, **TUNING}


@pytest.mark.parametrize(
    ("name", "at_most"),
    [
        ("normal", 0.5),
        ("kurtotic", 0.6),
        ("claw", 1.0),
        ("uniform", 0.3),
        ("lognormal", 0.6),
        ("fast response", 0.5),
        ("laplace", 1.1),
    ],
)
def test_error_against_the_fixed_bandwidth(name, at_most):
    shape, errors = SHAPES[name], []
    for seed in range(5):
        curves = [
            kc.density(shape.sample(1000, seed), bandwidth=method, bounds=None) for method in ("blend", "shimazaki")
        ]
        errors.append([shape.error(curve.x, curve.y) for curve in curves])
    blend, fixed = np.mean(errors, axis=0)
    assert blend < at_most * fixed


def test_keeps_edges_and_steps_sharp_and_says_so():
    shape = TUNING["square rate"]
    curve = kc.density(shape.sample(10_000, 0), bandwidth="blend", bounds=None)
    at = (np.arange(0, 3.5, 0.5)[:, None] + [-0.02, 0.02]).ravel()
    assert np.allclose(curve.evaluate(at), shape.pdf(at), atol=0.06)
    assert any("hard edges at both ends and 5 abrupt steps" in note for note in curve.notes)


@pytest.mark.parametrize("name", ["normal", "bimodal", "student 3", "flat top"])
def test_draws_no_jump_in_smooth_data(name):
    for seed in range(4):
        assert kc.density(SHAPES[name].sample(800, seed), bandwidth="blend").selection.notes == ()


def test_finds_the_hard_edge_and_not_the_tail():
    values = np.sort(TUNING["exponential"].sample(1000, 0))
    assert -0.005 < find_edge(values, -1).position < values[0]
    assert find_edge(values, 1) is None


def test_locates_a_step_with_its_uncertainty():
    (step,) = find_steps(np.sort(np.r_[TUNING["uniform"].sample(200, 0), 1 + TUNING["uniform"].sample(1000, 1)]), 0)
    assert step.position == pytest.approx(1, abs=0.01)
    assert step.x[0] < 1 < step.x[-1]
    assert (step.passed[0], step.passed[-1]) == (0, 1)


def test_mixtures_recover_noiseless_components():
    edges = np.linspace(-8, 8, 161)
    at = (edges[1:] + edges[:-1]) / 2
    truth = 700 * bell(at, -1, 1) + 300 * bell(at, 2, 0.3)
    one, two, *_ = grow(edges, truth * 0.1, 12, closed=False)
    assert two.likelihood > one.likelihood + 100
    assert np.allclose(two.evaluate(at), truth, atol=0.01 * truth.max())


def test_resampling_is_exact_for_cubics():
    nodes, at = np.arange(10.0), np.linspace(1, 8, 50)
    assert np.allclose(resample(nodes, np.array([nodes**3 - 4 * nodes**2]), at), at**3 - 4 * at**2)


def test_the_fitting_script_brings_a_spoilt_constant_back():
    from tests.training import fit_pieces

    cases = fit_pieces.draw(
        {name: fit_pieces.SHAPES[name] for name in ("sine rate", "laplace", "triangle")}, [1000], 1, seed=1
    )
    spoilt = {"GATE_INTERCEPT": -5.0}
    fitted = fit_pieces.fit(cases, spoilt, rounds=1, ratio=1.8)
    assert -25 < fitted["GATE_INTERCEPT"] < -7
    assert fit_pieces.log_error(cases, fitted) < fit_pieces.log_error(cases, spoilt) - 0.2
    assert fit_pieces.constants.GATE_INTERCEPT == -14.7


@pytest.mark.parametrize("size", [10, 15, 30])
def test_no_peak_lies_beyond_the_data(size):
    for seed in range(8):
        x = np.random.default_rng(seed).uniform(-1.3, 1.3, size)
        assert all(x.min() <= peak.position <= x.max() for peak in kc.density(x, bandwidth="blend").peaks(None))


def test_two_levels_on_the_bounds():
    curve = kc.density([0] * 242 + [1] * 258, bounds=(0, 1), bandwidth="blend")
    assert curve.cdf(0.5) == pytest.approx(0.484, abs=0.03)
