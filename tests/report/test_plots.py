import io
import struct
from xml.etree import ElementTree

import numpy as np
import pytest

import kde_core as kc
from tests.report.making import NORMAL, example, figure, kernel_sum, long_form, report_of

pytest.importorskip("matplotlib").use("agg")

pyplot = pytest.importorskip("matplotlib.pyplot")
save = pytest.importorskip("kde_core.figure.matplotlib").save

MARKUP = "<script>$a_{$&amp;"


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    pyplot.close("all")


def test_svg_has_its_size_and_keeps_names_as_text():
    text = long_form({MARKUP: NORMAL[:50], "_b": NORMAL[50:99]})
    buffer = io.StringIO()
    save(figure(report_of(text, title=MARKUP + "\x01", x_label="$x$")), buffer, width=90, height=60)
    root = ElementTree.fromstring(buffer.getvalue())
    assert [float(root.get(side)[:-2]) * 25.4 / 72 for side in ("width", "height")] == pytest.approx([90, 60])
    texts = {"".join(node.itertext()).strip() for node in root.iter("{http://www.w3.org/2000/svg}text")}
    assert {MARKUP, f"{MARKUP} (n = 50)", "_b (n = 49)", "$x$"} <= texts
    assert not any(node.tag.endswith("script") for node in root.iter())


def test_png_has_its_resolution(tmp_path):
    save(figure(example("spikes", difference=True)), tmp_path / "rate.png", width=127, height=101.6, dpi=100)
    assert struct.unpack(">II", (tmp_path / "rate.png").read_bytes()[16:24]) == (500, 400)


def test_plot_draws_on_given_axes():
    axes = pyplot.figure().add_subplot()
    assert kc.plot(kc.density(NORMAL, bandwidth=0.4), kc.histogram(NORMAL), ax=axes, band=True) is axes
    x, y = axes.lines[0].get_data()
    np.testing.assert_allclose(y, kernel_sum(NORMAL, 0.4, x), atol=1e-3)
    assert len(axes.get_legend().get_texts()) == 3


def test_plot_takes_groups_rates_and_selections():
    assert len(kc.plot(kc.densities({"a": NORMAL, "b": NORMAL + 1}), stack=True).figure.axes) == 2
    assert kc.plot(kc.rate([[0.1, 0.2], [0.3]], window=(0, 1))).get_xlim() == (0, 1)
    assert kc.plot(kc.select_bandwidth(NORMAL)).get_xscale() == "log"


def test_plot_refuses_what_it_cannot_draw():
    with pytest.raises(kc.InputError, match=r"kc\.density"):
        kc.plot(NORMAL)
    with pytest.raises(kc.InputError, match="different units"):
        kc.plot(kc.density(NORMAL), kc.rate([[0.1, 0.2]], window=(0, 1)))


def test_notebooks_get_a_figure_and_plain_text():
    html = kc.densities({MARKUP: NORMAL, "b": [1, 1]})._repr_html_()
    assert "<img" in html
    assert "all equal" in html
    assert "<script" not in html
    assert not pyplot.get_fignums()
