"""Every public function with every kind of object gives what it gives for plain arrays, or an InputError."""

from datetime import datetime, timedelta, timezone
from importlib import import_module

import numpy as np
import pytest

import kde_core as kc
from tests.fuzzing import share_accepted

pytestmark = pytest.mark.native
RNG = np.random.default_rng(0)
GAP = 7  # The place of the missing value.
VALUES = np.where(np.arange(60) == GAP, np.nan, RNG.gamma(4, 1, 60))
OTHER, WEIGHTS = RNG.normal(0, 1, 60) + np.arange(60) % 2, RNG.uniform(1, 2, 60)
LABELS = np.array(["a", "b"] * 30)
SPIKES = np.where(np.arange(600) == GAP, np.nan, np.sort(RNG.uniform(0, 62, 600)))
ONSETS = np.where(np.arange(60) == GAP, np.nan, np.arange(1.0, 61))
CLOCK = np.arange(0, 62, 0.05)
PLACE = np.where(np.arange(CLOCK.size) == GAP, np.nan, np.sin(CLOCK))


def masked(values):
    return np.ma.array(np.nan_to_num(values, nan=1e6), mask=values != values)


def with_none(values):
    return [None if value != value else value for value in values.tolist()]


VECTORS = {
    "pandas": lambda values: import_module("pandas").Series(values),
    "pandas, nullable": lambda values: import_module("pandas").Series(values).convert_dtypes(),
    "pandas, objects": lambda values: import_module("pandas").Series(values).convert_dtypes().astype(object),
    "pandas, index": lambda values: import_module("pandas").Index(values),
    "Polars": lambda values: import_module("polars").Series(with_none(values)),
    "Arrow": lambda values: import_module("pyarrow").chunked_array([with_none(values)]),
    "xarray": lambda values: import_module("xarray").DataArray(values),
    "masked": masked,
    "list": with_none,
}
FRAMES = {
    "pandas": lambda columns: import_module("pandas").DataFrame(columns).convert_dtypes(),
    "Polars": lambda columns: import_module("polars").DataFrame({k: with_none(v) for k, v in columns.items()}),
    "Arrow": lambda columns: import_module("pyarrow").table({k: with_none(v) for k, v in columns.items()}),
    "xarray": lambda columns: import_module("xarray").Dataset({k: ("row", v) for k, v in columns.items()}),
}
TIMES = {
    "Neo": lambda times: import_module("neo").Event(1000 * times, units="ms"),
    "pynapple": lambda times: pytest.importorskip("pynapple").Ts(times),
    "xarray": lambda times: import_module("xarray").DataArray(1000 * times, attrs={"units": "ms"}),
    "pandas": lambda times: import_module("pandas").to_timedelta(times, unit="s").to_series(),
    "Polars": lambda times: import_module("polars").Series((1e9 * times).astype("m8[ns]")),
}


def counts(result):
    return result.by_condition["evoked_rate"]


OF_VECTORS = {
    "density": lambda made: kc.density(made(VALUES), weights=made(WEIGHTS)).y,
    "subjects": lambda made: kc.density(made(VALUES), subjects=made(np.arange(60) // 6)).y,
    "limits": lambda made: kc.density(made(VALUES), censored=made(WEIGHTS < 1.1)).y,
    "evaluate": lambda made: kc.density(OTHER).evaluate(made(VALUES)),
    "select_bandwidth": lambda made: kc.select_bandwidth(made(VALUES)).value,
    "histogram": lambda made: kc.histogram(made(VALUES)).counts,
    "densities": lambda made: kc.densities({"a": made(VALUES), "b": made(OTHER)}).difference().y,
    "joint_density": lambda made: kc.joint_density(made(VALUES), weights=made(WEIGHTS)).evaluate(made(OTHER)),
    "classifier": lambda made: kc.classifier(made(VALUES), made(LABELS)).predict_proba(made(OTHER)),
    "held_out": lambda made: kc.held_out(made(VALUES), made(LABELS)).accuracy,
    "conditions": lambda made: counts(
        kc.population([SPIKES], onsets=made(ONSETS), window=(0, 1), conditions=made(LABELS))
    ),
    "tuning": lambda made: kc.tuning(made(SPIKES), made(CLOCK), made(PLACE)).rate,
}
OF_TIMES = {
    "rate": lambda made, spikes, onsets: kc.rate(made(spikes), window=(0, 62)).y,
    "trials": lambda made, spikes, onsets: kc.rate([made(spikes[::2]), made(spikes[1::2])], window=(0, 62)).y,
    "rates": lambda made, spikes, onsets: kc.rates({"a": [made(spikes)]}, window=(0, 62))["a"].y,
    "psth": lambda made, spikes, onsets: kc.psth([made(spikes)], window=(0, 62)).counts,
    "cut_trials": lambda made, spikes, onsets: kc.cut_trials(made(spikes), onsets=made(ONSETS[8:]), window=(0, 1))[0],
    "population": lambda made, spikes, onsets: counts(
        kc.population([made(spikes)], onsets=made(onsets), window=(0, 1))
    ),
    "tunings": lambda made, spikes, onsets: kc.tunings([made(spikes)], made(CLOCK), PLACE).rates,
    "read_recording": lambda made, spikes, onsets: kc.read_recording({"a": made(spikes)}).units["a"],
}


@pytest.mark.parametrize("kind", VECTORS)
@pytest.mark.parametrize("name", [*OF_VECTORS, *OF_TIMES])
def test_a_vector_with_a_missing_value(name, kind):
    call = OF_VECTORS.get(name) or (lambda made: OF_TIMES[name](made, SPIKES, ONSETS))
    np.testing.assert_allclose(call(VECTORS[kind]), call(np.array))


@pytest.mark.parametrize("kind", TIMES)
@pytest.mark.parametrize("name", OF_TIMES)
def test_times_with_a_unit(name, kind):
    times = SPIKES[8:], ONSETS[8:]
    np.testing.assert_allclose(OF_TIMES[name](TIMES[kind], *times), OF_TIMES[name](np.array, *times), rtol=1e-4)


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame(kind):
    made, points = FRAMES[kind], np.column_stack([VALUES, OTHER])
    frame, swapped = made({"x": VALUES, "y": OTHER}), made({"y": OTHER[8:], "x": VALUES[8:]})
    joint = kc.joint_density(frame, same_unit=False)
    assert joint.names == ("x", "y")
    assert joint.evaluate(swapped) == pytest.approx(kc.joint_density(points).evaluate(points[8:]))
    expected = kc.classifier(points, LABELS).predict_proba(points[8:])
    assert kc.classifier(frame, LABELS).predict_proba(swapped) == pytest.approx(expected)
    assert kc.densities(frame)["x"].y == pytest.approx(kc.densities({"x": VALUES, "y": OTHER})["x"].y)
    assert kc.density(made({"x": VALUES})).y == pytest.approx(kc.density(VALUES).y)
    samples = kc.read_table(made({"side": LABELS, "mass": VALUES})).samples().values
    assert samples["a"].tolist() == VALUES[::2].tolist() and samples["b"].size == 29
    units = np.array(["a", "b"] * 296)
    result = kc.population(made({"unit": units, "time (s)": SPIKES[8:]}), onsets=ONSETS, window=(0, 1))
    assert result.spikes_of("b").tolist() == SPIKES[9::2].tolist()
    grid = kc.population([SPIKES], onsets=ONSETS, window=(0, 1), conditions=made({"p": LABELS, "q": WEIGHTS > 1.5}))
    assert len(grid.conditions) == 4
    trials = made({"trial": np.repeat([1, 2], 296), "time (s)": np.r_[SPIKES[8::2], SPIKES[9::2]]})
    assert kc.rate(trials, window=(0, 62)).y == pytest.approx(kc.rate([SPIKES[8::2], SPIKES[9::2]], window=(0, 62)).y)


def test_an_index_pairs_values_with_their_weights_and_labels_or_is_refused():
    pd = import_module("pandas")
    frame = pd.DataFrame({"x": OTHER, "w": WEIGHTS, "label": LABELS})
    ordered = frame.sort_values("x")
    assert kc.density(ordered.x, weights=frame.w).y == pytest.approx(kc.density(OTHER, weights=WEIGHTS).y)
    assert kc.classifier(ordered[["x"]], frame.label).predict_proba([0]) == pytest.approx(
        kc.classifier(np.sort(OTHER), LABELS[OTHER.argsort()]).predict_proba([0])
    )
    repeated = frame.set_axis(np.arange(60) % 30)
    assert kc.density(repeated.x, weights=repeated.w).y == pytest.approx(kc.density(OTHER, weights=WEIGHTS).y)
    for values, weights in ((repeated.x.sort_values(), repeated.w), (frame.x, frame.w.set_axis(range(100, 160)))):
        with pytest.raises(kc.InputError, match="different indexes"):
            kc.density(values, weights=weights)


def test_a_time_zone_keeps_the_hour_of_the_day():
    pd, pl, pa = map(import_module, ("pandas", "polars", "pyarrow"))
    start = datetime(2024, 1, 31, 23, tzinfo=timezone(timedelta(hours=9)))
    moments = [start + timedelta(days=day, minutes=10 * lag) for day, lag in enumerate(OTHER - 0.5)]
    zoned = pd.Series(moments, name="seen").dt.tz_convert("Asia/Tokyo")
    for given in (moments, zoned, pd.Index(zoned), pl.from_pandas(zoned), pa.array(zoned)):
        curve = kc.density(given, period=1)
        assert 24 * (curve.x[curve.y.argmax()] % 1) == pytest.approx(23, abs=0.2)
    for source in (zoned.to_frame(), zoned.to_csv(index=False)):
        assert 24 * np.median(kc.read_table(source)["seen"] % 1) == pytest.approx(23, abs=0.2)


def test_units_are_kept_and_not_mixed():
    xr, pq = map(import_module, ("xarray", "quantities"))
    mass = xr.DataArray(OTHER, name="mass", attrs={"units": "kg"})
    assert (kc.density(mass).axis.unit, kc.density(OTHER * pq.mV).axis.unit) == ("kg", "mV")
    with pytest.raises(kc.InputError, match="different units"):
        kc.densities({"a": mass, "b": mass.assign_attrs(units="g")})
    with pytest.raises(kc.InputError, match="unit of time"):
        kc.rate(mass, window=(-5, 5))


def test_the_trials_and_signals_of_pynapple():
    nap = pytest.importorskip("pynapple")
    trials = [SPIKES[8::2], SPIKES[9::2]]
    group = nap.TsGroup(dict(enumerate(map(nap.Ts, trials))), time_support=nap.IntervalSet(0, 62))
    assert kc.rate(group, window=(0, 62)).y == pytest.approx(kc.rate(trials, window=(0, 62)).y, rel=1e-4)
    assert kc.density(group[0]).width == pytest.approx(kc.density(trials[0]).width, rel=1e-4)
    assert kc.density(nap.Tsd(np.arange(60.0), OTHER)).width == kc.density(OTHER).width


def test_a_client_of_dask_is_an_executor():
    options = {"onsets": ONSETS, "window": (-0.2, 0.8)}
    with import_module("distributed").Client(processes=False, dashboard_address=None, n_workers=1) as client:
        shared = kc.population([SPIKES] * 30, executor=client, **options)
    np.testing.assert_equal(dict(shared.table), dict(kc.population([SPIKES] * 30, **options).table))


def strangers():
    pd, pl, xr = map(import_module, ("pandas", "polars", "xarray"))
    frame = pd.DataFrame({"a": ["x", "y"], "b": [1, 2]})
    plain = [object(), None, 3.5, "words", {1: 2}, {3.0, 4.0}, len, np.float64(2), np.array(2.0), np.zeros((2, 2, 2))]
    lazy = pl.DataFrame({"a": [1]}).lazy()
    return [*plain, [[1, 2], "a"], frame, frame.groupby("a"), lazy, pl.col("a"), xr.DataArray(1), xr.Dataset(), pd.NA]


@pytest.mark.parametrize("name", [*OF_VECTORS, *OF_TIMES])
def test_anything_else_gives_a_result_or_an_input_error(name):
    call, refused = OF_VECTORS.get(name) or (lambda made: OF_TIMES[name](made, SPIKES, ONSETS)), 0
    for stranger in strangers():
        for turn in range(3):  # It takes the place of each argument in turn.
            places = iter(range(9))
            try:
                call(lambda values: stranger if next(places) == turn else values)  # noqa: B023
            except kc.InputError:
                refused += 1
            except Exception as error:
                error.add_note(f"Argument {turn} was {stranger!r}.")
                raise
    assert refused >= 8


@pytest.mark.parametrize(
    "call",
    [
        kc.densities,
        kc.read_table,
        kc.read_recording,
        kc.plot,
        lambda given: kc.rates(given, window=(0, 1)),
        lambda given: kc.population(given, onsets=ONSETS, window=(0, 1)),
        lambda given: kc.population([SPIKES], onsets=ONSETS, window=(0, 1), executor=given),
        lambda given: kc.tunings(given, CLOCK, PLACE),
        lambda given: kc.occupancy(given),
    ],
)
def test_nor_does_a_stranger_in_place_of_a_whole_collection_give_a_raw_error(call):
    assert share_accepted(call, strangers()) < 0.4
