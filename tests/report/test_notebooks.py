"""The habits of pandas and Matplotlib."""

import datetime
import inspect
import pickle

import numpy as np
import pytest

import kde_core as kc

R = np.random.default_rng


@pytest.fixture
def frame():
    import pandas as pd

    rng = R(0)
    columns = {
        "kind": ["a", "b", "c"] * 60,
        "mass (g)": rng.normal(50, 4, 180) + np.tile([0, 5, 9], 60),
        "w": rng.random(180),
    }
    return pd.DataFrame(columns, index=rng.permutation(180))


@pytest.fixture
def ax():
    from matplotlib.figure import Figure

    return Figure().add_subplot()


def test_a_groupby_is_its_groups_with_their_own_weights(frame):
    by_kind = frame.groupby("kind")
    for weights in (frame["w"], frame["w"].sort_index(), by_kind["w"]):
        groups = kc.densities(by_kind["mass (g)"], weights=weights, shared=False)
        part = frame[frame["kind"] == "b"]
        assert list(groups) == ["a", "b", "c"]
        assert groups["b"].width == kc.density(part["mass (g)"].to_numpy(), weights=part["w"].to_numpy()).width
    assert len(kc.densities(frame.groupby(["kind", frame["w"] > 0.5])[["mass (g)"]])) == 6
    with pytest.raises(kc.InputError, match="one column"):
        kc.densities(by_kind)


def test_groups_are_a_mapping():
    groups = pickle.loads(pickle.dumps(kc.densities({"a": [0, 1, 3], "b": [2.5] * 6})))
    assert (len(groups), "a" in groups, "b" in groups, dict(groups)) == (1, True, False, dict(groups.curves))
    with pytest.raises(KeyError, match="all equal"):
        groups["b"]


def test_names_label_axes_and_frames(frame, ax):
    groups = kc.densities(frame.groupby("kind")["mass (g)"])
    assert groups.plot(ax).get_xlabel() == "mass (g)"
    table = groups.to_frame()
    assert list(table) == ["group", "mass (g)", "density", "bandwidth"]
    assert table[table["group"] == "c"]["density"].tolist() == groups["c"].y.tolist()


def test_dates_and_durations(ax):
    import pandas as pd

    days = R(1).normal(0, 10, 300)
    dates = pd.Series(pd.Timestamp("2024-03-01") + pd.to_timedelta(days, "D"), name="seen")
    plain = kc.density(days)
    for given in (
        dates,
        dates.to_numpy(),
        dates.dt.tz_localize("Asia/Tokyo"),
        list(dates.dt.to_pydatetime()),
        pd.DatetimeIndex(dates),
    ):
        curve = kc.density(given)
        assert curve.width == pytest.approx(plain.width, rel=1e-4)
        assert curve.evaluate(pd.Timestamp("2024-03-06")) == pytest.approx(plain.evaluate(5), rel=1e-3)
    assert (curve.quantile(0.5) - np.datetime64("2024-03-01")) / np.timedelta64(1, "D") == pytest.approx(
        plain.quantile(0.5), abs=0.01
    )
    assert curve.share(datetime.date(2024, 3, 1), None) == pytest.approx(plain.share(0, None), abs=1e-4)
    assert str(curve.peaks()[0].position)[:7] in ("2024-02", "2024-03") and curve.to_frame().dtypes.iloc[0].kind == "M"
    assert all(label.get_text().startswith("2024") for label in curve.plot(ax).get_xticklabels())
    assert kc.density(dates, bandwidth=pd.Timedelta("36h"), period=pd.Timedelta("7D")).width == 1.5
    assert kc.density(dates.where(days < 15)).n == np.count_nonzero(days < 15)
    assert kc.density(pd.to_timedelta(days, "s"), bounds=None).width == pytest.approx(plain.width, rel=1e-4)


@pytest.mark.parametrize("bandwidth", [0.3, "auto", "adaptive", "blend"])
def test_the_logarithm_is_finite_and_falls_far_from_the_data(bandwidth):
    values = R(2).normal(size=200)
    curve, at = kc.density(values, bandwidth=bandwidth), np.array([0, 1.5, 8, 30, 1e4, -1e6])
    logs = curve.log_evaluate(at)
    assert np.isfinite(logs).all() and (np.diff(logs) < 0).all()
    assert np.exp(logs[:2]) == pytest.approx(curve.evaluate(at[:2]))
    if bandwidth in (0.3, "auto"):
        terms = -0.5 * ((at[:, None] - values) / curve.width) ** 2 - np.log(200 * curve.width * np.sqrt(2 * np.pi))
        assert logs == pytest.approx(np.logaddexp.reduce(terms, axis=1), rel=1e-6, abs=2e-3)
    assert kc.density(np.abs(values), bounds=(0, None)).log_evaluate(-1) == -np.inf


def test_calls_on_one_axes_take_new_colours_and_crop_nothing(ax):
    ax.plot([-40, -30], [0, 0.9], label="mine")
    for place, spread in enumerate((3, 0.2, 1)):
        kc.plot(kc.density(10 * place + spread * R(place).normal(size=100)), ax=ax, label=f"curve {place}")
    kc.plot(kc.density([1, 2, 4]), ax=ax, color="purple")
    ax.plot([60, 70], [0, 0])
    lines = [line for line in ax.lines if not np.isnan(line.get_ydata()).any()]
    assert len({str(line.get_color()) for line in lines}) == 6 and lines[4].get_color() == "purple"
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["mine", "curve 0", "curve 1", "curve 2"]
    assert ax.get_xlim()[0] <= -40 and ax.get_xlim()[1] >= 70
    assert ax.get_ylim()[1] >= max(np.max(line.get_ydata()) for line in lines)
    with pytest.raises(kc.InputError, match="colours"):
        kc.plot(kc.density([1, 2, 4]), ax=ax, color="no such")


def public_methods():
    for name in kc.__all__:
        public = getattr(kc, name)
        members = inspect.getmembers(public, inspect.isfunction) if inspect.isclass(public) else [(name, public)]
        yield from (f for own, f in members if not own.startswith("_") and f.__module__.startswith("kde_core"))


@pytest.mark.native  # The page's packs hold no docstrings.
def test_every_public_function_and_method_has_an_example():
    assert {f.__qualname__ for f in public_methods() if ">>>" not in (inspect.getdoc(f) or "")} == set()


def test_a_difference_and_a_circle_draw_themselves(ax):
    groups = kc.densities({"a": R(0).vonmises(0, 3, 80), "b": R(1).vonmises(1, 3, 80)}, period=2 * np.pi)
    difference = groups.difference()
    drawn = difference.plot(ax).lines[-1].get_ydata()
    assert drawn.max() == pytest.approx(difference.to_frame()["difference"].max())
    polar = groups.plot(ax.figure.add_subplot(projection="polar"), label=["left", "right"])
    assert [line.get_label() for line in polar.lines] == ["left", "right"]
    with pytest.raises(kc.InputError, match="period"):
        kc.plot(kc.density([1, 2, 4]), ax=ax, polar=True)


def test_groups_of_dates_differ_between_dates():
    days = {
        name: np.datetime64("2024-03-01") + R(0).normal(mean, 5, 80).astype("m8[D]")
        for name, mean in [("a", 0), ("b", 30)]
    }
    result = kc.densities(days).compare()
    assert result.intervals[0][0].dtype.kind == "M" and "from 2024-02" in repr(result)
