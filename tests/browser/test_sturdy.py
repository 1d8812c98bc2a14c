"""The real page when its worker hangs or crashes, and after long use."""

import numpy as np
import pytest

import kde_core as kc
from tests.browser.controls import click
from tests.browser.driving import bandwidth, paste, wait_ready, wait_settled

VALUES = np.random.default_rng(5).normal(size=200)
TEXT = "\n".join(map(str, VALUES))


def assert_input_survived(page):
    assert page.input_value("#data") == TEXT
    click(page, "#reset")
    wait_ready(page)
    assert bandwidth(page) == pytest.approx(kc.select_bandwidth(VALUES).value, rel=1e-6)


def test_stop_and_a_crash_both_leave_the_input_intact(open_page):
    page = open_page()
    page.workers[0].evaluate("() => { self.onmessage = () => { for (;;); }; }")
    page.fill("#data", TEXT)
    page.click("#stop")
    assert wait_settled(page) == "error"
    assert_input_survived(page)

    page.workers[-1].evaluate("() => { self.onmessage = () => { throw new RangeError('out of memory'); }; }")
    click(page, "#reset")
    assert wait_settled(page) == "error"
    assert "out of memory" in page.inner_text("#problem")
    assert_input_survived(page)


def test_five_hundred_analyses_do_not_grow_the_pages_memory(open_page):
    page = open_page()
    paste(page, TEXT)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def after(count):
        page.evaluate(
            """async (count) => {
              const box = document.getElementById("data");
              for (let round = 0; round < count; round++) {
                box.value = Array.from({ length: 40 }, (_, index) => Math.sin(index * index) + round).join("\\n");
                box.dispatchEvent(new Event("input"));
                do await new Promise((resolve) => setTimeout(resolve, 2));
                while (document.body.dataset.state === "busy");
                if (document.body.dataset.state !== "ready") throw new Error("no answer");
              }
            }""",
            count,
        )
        tools.send("HeapProfiler.collectGarbage")
        return {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}

    early, late = after(60), after(500)
    assert late["Nodes"] - early["Nodes"] < 250
    assert late["JSEventListeners"] - early["JSEventListeners"] < 50
    assert late["JSHeapUsedSize"] - early["JSHeapUsedSize"] < 2e6  # optimised code accounts for some
