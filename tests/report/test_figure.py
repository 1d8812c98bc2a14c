import base64
import json
from itertools import pairwise

import numpy as np
import pytest

from kde_core.figure import Axis, ColorScale, Figure, Image, Line, Panel, Regions
from kde_core.figure.json import figure_json
from kde_core.figure.layers import bars, curve_line, marks, outline, spaced


@pytest.mark.parametrize("seed", range(12))
def test_thinning_keeps_the_extremes_of_every_column(seed):
    random = np.random.default_rng(seed)
    x, y = np.sort(random.lognormal(size=20_000)), random.standard_cauchy(20_000)
    axis = Axis("", *np.sort(random.uniform(0.2, 4, 2)), log=bool(seed % 2))
    kept = outline(x, y, axis, columns=20)
    assert len(kept) <= 4 * 22
    edges = (np.geomspace if axis.log else np.linspace)(axis.low, axis.high, 21)
    for low, high in pairwise(edges):
        whole, thinned = y[(x >= low) & (x < high)], y[kept][(x[kept] >= low) & (x[kept] < high)]
        assert (whole.min(initial=0), whole.max(initial=0)) == (thinned.min(initial=0), thinned.max(initial=0))
    assert x[kept[0]] <= axis.low < axis.high <= x[kept[-1]]


@pytest.mark.parametrize("log", [False, True])
def test_spaced_values_run_evenly_from_end_to_end(log):
    values = spaced(Axis("", 0.03, 7, log=log), 50)
    assert values == pytest.approx((np.geomspace if log else np.linspace)(0.03, 7, 50), rel=1e-14)
    assert (values[0], values[-1]) == (0.03, 7)


def test_a_zoom_between_two_points_still_draws_the_line():
    assert curve_line(np.arange(5.0), np.arange(5.0), Axis("", 2.2, 2.4)).x.tolist() == [2, 3]


def test_a_crowded_rug_keeps_its_loners():
    x = np.sort(np.r_[np.random.default_rng(0).normal(size=100_000), 30, 50])
    shown = marks(x, Axis("", -5, 60))
    assert len(shown) < 1000
    assert shown[-2:].tolist() == [30, 50]


def test_bars_step_at_their_edges():
    drawn = bars(np.array([0.0, 1, 2, 3, 4]), np.array([5.0, 6, 7, 8]), Axis("", 1.5, 2.5))
    assert (drawn.x.tolist(), drawn.high.tolist()) == ([1, 2, 2, 3], [6, 6, 7, 7])


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1.7e9, 1), (0, 1e-15), (0, 1e200), (0, 1e-305)])
def test_json_keeps_what_can_be_seen_at_any_offset_and_scale(offset, scale):
    x = offset + scale * np.random.default_rng(0).random(50)
    layers = (Line(x, np.r_[np.nan, np.ones(49)]), Regions((np.column_stack([x, np.ones(50)]),)))
    figure = Figure("main", "", "", (Panel(Axis("", offset, offset + scale), Axis("", 0.1, 10, log=True), layers),))
    line, regions = json.loads(json.dumps(figure_json(figure), allow_nan=False))["panels"][0]["layers"]
    assert np.abs(line["x"] - x).max() <= 1e-5 * scale
    assert (line["type"], line["y"][:2], regions["rings"][0]["x"]) == ("line", [None, 1], line["x"])


def heat_map(values, **panel):
    image = Image(np.asarray(values), (0, 4), (0, 1), ColorScale("Rate", 0, 10))
    return Figure("main", "", "", (Panel(Axis("", 0, 4), Axis("", 0, 1), (image,), **panel),))


def test_an_image_travels_as_a_byte_for_each_cell():
    figure = figure_json(heat_map([[0, 5, 10], [-3, np.nan, 99]]))
    (layer,) = json.loads(json.dumps(figure, allow_nan=False))["panels"][0]["layers"]
    assert (list(base64.b64decode(layer["values"])), layer["shape"]) == ([0, 127, 254, 0, 255, 254], [2, 3])


def test_matplotlib_draws_the_first_row_at_the_first_edge_with_a_colour_bar():
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    from kde_core.figure.matplotlib import draw

    canvas = FigureCanvasAgg(draw(heat_map([[0.0], [10.0]])))
    canvas.draw()
    axes, bar = canvas.figure.axes
    dots = np.asarray(canvas.buffer_rgba())[::-1]
    seen = [dots[int(y), int(x), :3].tobytes().hex() for x, y in axes.transData.transform([(2, 0.25), (2, 0.75)])]
    assert (seen, bar.get_ylabel()) == (["440154", "fde725"], "Rate")


@pytest.mark.parametrize("size", [(160, 160), (250, 40)])
def test_an_equal_panel_has_one_length_for_a_unit_along_both_axes(size):
    import matplotlib  # noqa: F401

    from kde_core.figure.matplotlib import draw

    canvas = draw(heat_map([[1.0]], equal=True), *size)
    box = canvas.axes[0].get_window_extent()
    assert box.width / box.height == pytest.approx(4)


def test_a_comb_is_drawn_thin_and_a_smooth_curve_is_not():
    x, axis = np.linspace(0, 1, 50_000), Axis("", 0, 1)
    assert [curve_line(x, np.sin(turns * x) ** 2, axis, width=2).width for turns in (2000, 10)] == [1, 2]
