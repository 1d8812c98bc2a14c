"""Periodic data: wrapped sums, and results that only turn when the data do."""

import numpy as np
import pytest

import kde_core as kc

R = np.random.default_rng


def wind(seed=0, size=300):
    rng = R(seed)
    return np.degrees(np.where(rng.random(size) < 0.7, rng.vonmises(0, 8, size), rng.vonmises(2.4, 12, size))) % 360


def wrapped_sum(values, width, at):
    offsets = np.asarray(at)[:, None, None] - values[:, None] + 360 * np.arange(-12, 13)
    return np.exp(-0.5 * (offsets / width) ** 2).sum(axis=(1, 2)) / (values.size * width * np.sqrt(2 * np.pi))


def apart(first, second):
    return np.abs((np.asarray(first) - second + 180) % 360 - 180)


def fourier_cost(values, widths):
    """The paper's cost as a sum over harmonics."""
    harmonics, size = np.arange(1, 3000), values.size
    power = np.abs(np.exp(1j * np.radians(values)[:, None] * harmonics).sum(axis=0)) ** 2
    damping = np.exp(-0.5 * (np.radians(widths)[:, None] * harmonics) ** 2)
    return damping**2 @ power - 2 * damping @ (power - size)


@pytest.mark.parametrize("width", [0.5, 12, 150])
def test_the_curve_is_the_wrapped_sum(width):
    curve, at = kc.density(wind(), period=360, bandwidth=width), np.linspace(-400, 400, 81)
    expected = wrapped_sum(wind(), width, at)
    assert curve.evaluate(at) == pytest.approx(expected, abs=2e-3 * curve.y.max())
    assert (curve.x[0], curve.x[-1], curve.period) == (0, 360, 360)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(1, abs=1e-3) and curve.y[0] == pytest.approx(
        curve.y[-1], abs=1e-4
    )


@pytest.mark.parametrize(
    "values",
    [
        wind(),
        wind(1, 40),
        np.degrees(R(2).vonmises(0, 0.7, 400)),
        np.append(R(3).normal(0, 0.15, 300), R(3).uniform(0, 360, 200)),
    ],
)
def test_the_bandwidth_minimises_the_wrapped_cost(values):
    widths = np.geomspace(0.03, 200, 1500)
    best = widths[fourier_cost(values, widths).argmin()]
    assert kc.density(values, period=360).width == pytest.approx(best, rel=0.01)


@pytest.mark.parametrize("bandwidth", ["auto", "adaptive", "blend", "likelihood", "silverman", "sheather-jones"])
@pytest.mark.parametrize("step", [0, 10])
def test_turning_the_data_turns_the_result(bandwidth, step):
    values, at = np.rint(wind() / step) * step if step else wind(), np.arange(0.0, 360, 7)
    first = kc.density(values, period=360, bandwidth=bandwidth)
    for turn in (100, 180, -730):
        other = kc.density(values + turn, period=360, bandwidth=bandwidth)
        assert other.width == pytest.approx(first.width, rel=0.01)
        assert other.evaluate(at + turn) == pytest.approx(first.evaluate(at), abs=0.01 * first.y.max())
        assert apart(other.circular_mean, first.circular_mean + turn) < 1e-6
        assert other.peaks().p_value == pytest.approx(first.peaks().p_value, rel=1e-3)
        bands = [np.interp((at + by) % 360, c.x, c.band().high) for c, by in ((first, 0), (other, turn))]
        assert bands[1] == pytest.approx(bands[0], abs=0.02 * first.y.max())


@pytest.mark.parametrize("kernel", ["gaussian", "epanechnikov", "boxcar"])
def test_a_north_wind_is_one_peak(kernel):
    curve = kc.density(np.degrees(R(4).vonmises(0, 6, 400)) % 360, period=360, kernel=kernel)
    (peak,) = curve.peaks()
    assert apart(peak.position, 0) < 12 and peak.share == pytest.approx(1, abs=1e-3)
    assert peak.interval[0] > 300 and peak.interval[1] < 60
    assert curve.share(270, 90) == pytest.approx(1 - curve.share(90, 270)) == pytest.approx(1, abs=0.01)
    assert curve.resultant_length == pytest.approx(0.912, abs=0.02)  # I1(6) / I0(6)


def test_peaks_on_a_circle_are_seldom_false_and_two_are_found():
    rng = R(5)
    for concentration in (0, 0.3, 3):
        samples = (rng.vonmises(1, concentration, 300) for _ in range(50))
        assert sum(len(kc.density(x, period=2 * np.pi, bandwidth=0.15).peaks()) > 1 for x in samples) <= 5
    assert (
        apart(sorted((peak.position + 90) % 360 for peak in kc.density(wind(), period=360).peaks()), [90, 228]).max()
        < 15
    )


def test_rounded_directions_keep_their_peak_at_the_seam():
    curve = kc.density(np.rint(np.degrees(R(6).vonmises(0, 8, 2000)) / 10) * 10 % 360, period=360)
    assert curve.point_masses == () and len(curve.peaks(None)) == 1
    calm = kc.density(np.append(R(6).integers(0, 361, 900), np.full(150, 360)), period=360)
    assert [mass.value for mass in calm.point_masses] == [0]


def test_many_values_and_weights():
    values = wind(7, 200_000)
    curve, at = kc.density(values, period=360), [0, 5, 140, 355]
    assert curve.evaluate(at) == pytest.approx(wrapped_sum(values[:20_000], curve.width, at), rel=0.1)
    doubled = (
        kc.density([350, 10, 10], period=360, bandwidth=9),
        kc.density([350, 10], weights=[1, 2], period=360, bandwidth=9),
    )
    assert doubled[0].evaluate(at) == pytest.approx(doubled[1].evaluate(at), abs=1e-5)


@pytest.mark.parametrize("step", [1e-9, 10])
def test_bins_divide_the_turn(step):
    bins = kc.histogram(np.rint(wind() / step) * step, period=360)
    assert np.diff(bins.edges) == pytest.approx(bins.width) and bins.edges[-1] - bins.edges[0] == pytest.approx(360)
    assert bins.counts.sum() == 300


@pytest.mark.parametrize("bandwidth", ["auto", "adaptive"])
def test_bands_cover_at_the_seam(bandwidth):
    rng, truth = R(8), np.exp(3) / (2 * np.pi * np.i0(3))
    curves = [kc.density(rng.vonmises(0, 3, 300), period=2 * np.pi, bandwidth=bandwidth) for _ in range(40)]
    assert sum(band.low[0] <= truth <= band.high[0] for band in (curve.band() for curve in curves)) >= 34
    band = curves[0].band(method="bootstrap", resamples=100)
    assert band.low[0] < curves[0].y[0] < band.high[0]


def test_comparisons_turn_too():
    rng = R(9)
    groups = {"north": np.degrees(rng.vonmises(0, 4, 150)), "east": np.degrees(rng.vonmises(1.2, 4, 150))}
    first, other = (
        kc.densities({name: x + turn for name, x in groups.items()}, period=360).compare() for turn in (0, 200)
    )
    assert other.p_value == pytest.approx(first.p_value) and first.p_value < 1e-6
    assert other.overlap == pytest.approx(first.overlap, abs=0.005)
    assert np.sort((np.ravel(first.intervals) + 200) % 360) == pytest.approx(np.sort(np.ravel(other.intervals)))
    assert [start > end for start, end in first.intervals] == [name == "north" for name in first.pairs[0].higher]


def test_bounds_say_where_the_turn_begins_and_months_are_a_scale():
    curve = kc.density(wind(), period=360, bounds=(-180, 180))
    assert (curve.x[0], curve.x[-1]) == (-180, 180) and abs(
        max(curve.peaks(), key=lambda peak: peak.height).position
    ) < 15
    months = kc.density(np.arange(1, 13), counts=[90, 60, 30, 20, 10, 10, 8, 12, 20, 30, 50, 95], period=12)
    assert isinstance(months, kc.Scale) and len(months.peaks()) == 1


@pytest.mark.parametrize(
    "keywords",
    [
        {"period": 0},
        {"period": -1},
        {"period": "day"},
        {"period": np.inf},
        {"period": 9, "log": True},
        {"period": 9, "bounds": (0, 5)},
        {"period": 9, "kernel": "alpha"},
    ],
)
def test_bad_periods_are_refused(keywords):
    for make in (lambda: kc.density([1, 2, 4], **keywords), lambda: kc.densities({"a": [1, 2, 4]}, **keywords)):
        with pytest.raises(kc.InputError, match=r"[Pp]eriod"):
            make()


def test_a_circle_has_no_quantiles_and_a_line_no_circular_mean():
    with pytest.raises(kc.InputError, match="no quantiles"):
        kc.density(wind(), period=360).quantile(0.5)
    night = R(0).normal(0, 15, 200)
    assert apart(kc.density(night, period=360).quantile([0.1, 0.9]), kc.density(night).quantile([0.1, 0.9])).max() < 0.1
    with pytest.raises(kc.InputError, match="period"):
        _ = kc.density(wind()).circular_mean
    assert np.mean(apart(kc.density(wind(), period=360).sample(2000, 0), 0) < 70) == pytest.approx(
        np.mean(apart(wind(), 0) < 70), abs=0.03
    )


def test_published_data(shared_data):
    (directions,) = kc.read_table(shared_data / "wind_col_de_la_roa.csv").samples().values.values()
    assert apart(max(kc.density(directions, period=360).peaks(), key=lambda peak: peak.height).position, 5) < 6
    zone, species, time = (column.values for column in kc.read_table(shared_data / "kerinci.csv").columns)
    groups = {name: time[(zone == 2) & (species == name)] for name in ("tiger", "macaque")}
    assert kc.densities(groups, period=1).compare().overlap == pytest.approx(0.42, abs=0.04)


def test_a_scale_of_directions_has_one_maximum_at_north():
    rose = kc.density(45 * np.arange(8), counts=[90, 40, 10, 5, 5, 8, 20, 60], period=360)
    assert [peak.position for peak in rose.peaks(None)] == [peak.position for peak in rose.peaks()] == [0]
