"""How figures look: the marks of groups, crowded rasters, and text that must fit."""

from itertools import combinations

import numpy as np
import pytest

from kde_core.figure import Line, Points, Segments, Stencil
from kde_core.figure.palette import PALETTES
from tests.report.making import NORMAL, SENTENCE, example, figure, groups, layers, report_of


def colors(report):
    return {layer.name.partition(" (")[0]: layer.color for layer in layers(figure(report), Line | Points) if layer.name}


def test_any_two_of_24_groups_differ_in_colour_or_dash_and_of_12_in_colour():
    lines = layers(figure(report_of(groups(24), arrange="overlay", findings=False)), Line)
    for palette in PALETTES.values():
        assert len({(palette.color(line.color), line.dash) for line in lines}) == 24
        assert len({palette.color(line.color) for line in lines[:12]}) == 12


@pytest.mark.parametrize("labels", [("z", "m", "a"), (30, 4, 100)])
def test_a_group_has_one_colour_in_every_view(labels):
    text = "x,y,kind\n" + "\n".join(f"{NORMAL[row]},{NORMAL[-row]},{labels[row % 3]}" for row in range(120))
    first = colors(report_of(text, column="x", group="kind", order="name"))
    assert sorted(first.values()) == [0, 1, 2]
    assert first.items() <= colors(report_of(text, "joint", group="kind")).items()
    assert first.items() <= colors(report_of(text, "classify", label="kind")).items()


@pytest.mark.parametrize("group", [False, "kind"])
def test_unticking_a_column_leaves_the_others_their_colours(group):
    rows = [f"{a},{b},{c},{'uv'[row % 2]}" for row, (a, b, c) in enumerate(NORMAL[:300].reshape(-1, 3))]
    every, fewer = (
        colors(report_of("\n".join(["a,b,c,kind", *rows]), column=list(ticked), group=group, arrange="overlay"))
        for ticked in ("abc", "bc")
    )
    assert fewer.items() < every.items()


@pytest.mark.parametrize("arrange", ["overlay", "stack", "ridgeline"])
def test_each_condition_has_its_fixed_estimate_in_its_own_colour(arrange):
    lines = layers(figure(example("spikes", method="adaptive", arrange=arrange)), Line)
    assert [line.color for line in lines if line.dash == "dashed" and len(line.x) > 100] == [0, 1]


@pytest.mark.parametrize(("trials", "each"), [(40, 200), (40, 2000), (1500, 20)])
def test_a_raster_shows_every_event_and_no_other(trials, each):
    times = np.random.default_rng(0).beta(9, 9, (trials, each)).round(5)
    times[trials // 4, 0] = 0.99
    text = "\n".join(" ".join(map(str, row)) for row in np.sort(times).tolist())
    (drawn,) = layers(figure(report_of(text, "rate", window=[0, 1], findings=False)), Segments | Stencil)
    if isinstance(drawn, Segments):
        assert np.sort(drawn.x).tolist() == np.sort(times, axis=None).tolist()
        return
    rows, columns = drawn.marked.shape
    assert drawn.marked[np.arange(trials)[:, None] * rows // trials, (times * columns).astype(int)].all()
    assert set(drawn.marked[:, int(0.98 * columns) :].nonzero()[0]) == {trials // 4 * rows // trials}


def drawn_texts(report, size):
    from matplotlib.text import Text

    from kde_core.figure.matplotlib import draw

    canvas, boxes = draw(figure(report), *size), []
    canvas.draw_without_rendering()
    for text in canvas.findobj(Text):
        text.draw = lambda renderer, text=text: boxes.append((text.get_text(), text.get_window_extent(renderer)))
    canvas.draw_without_rendering()
    return canvas, [(words, box) for words, box in boxes if words and box.width > 1]


MAP = "x (m),y (m)\n" + "\n".join(f"{7e5 + 400 * x:.0f},{3e6 + 900 * y:.0f}" for x, y in NORMAL.reshape(-1, 2))
DAYS = "day\n" + "\n".join(map(str, np.datetime64("2024-03-01") + (5 * NORMAL).astype("m8[D]")))


@pytest.mark.native
@pytest.mark.parametrize(
    ("text", "view", "options"),
    [
        (groups(2, SENTENCE + " {}"), "density", {"title": SENTENCE, "x_label": SENTENCE}),
        (groups(5), "density", {}),
        (groups(5, "Pyramidal cells in the hippocampus {}"), "density", {}),
        (groups(3, SENTENCE + " {}"), "density", {"arrange": "violin"}),
        (MAP, "joint", {}),
        (DAYS, "density", {}),
    ],
    ids=["titles", "stack", "long stack", "lanes", "map", "dates"],
)
def test_matplotlibs_text_fits_a_column_and_nothing_overlaps(text, view, options):
    canvas, texts = drawn_texts(report_of(text, view, **options), (85, 100))
    assert len(texts) > 5
    assert [words for words, box in texts if box.x0 < -1 or box.x1 > canvas.bbox.x1 + 1] == []
    assert [(one[0], other[0]) for one, other in combinations(texts, 2) if one[1].padded(-1).overlaps(other[1])] == []
    assert [words for words, box in texts for axes in canvas.axes if axes.bbox.padded(-1).overlaps(box)] == []
