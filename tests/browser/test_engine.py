"""The engine alone, on a bare page whose app can also be told to dawdle, fail or crash."""

import pytest

from tests.browser.launching import built_variant, served

MAIN = """
import "./styles/theme.css";
import { Engine } from "./engine/index.js";
window.events = [];
window.engine = new Engine({
  onStatus(status) {
    events.push(status);
    document.body.dataset.state = status.state === "failed" ? "error" : status.state;
  },
  onRestart: (reason) => events.push(reason),
});
window.run = (code, options) => engine.request({ code }, options).catch(({ kind, message }) => ({ kind, message }));
"""
APP = """
real_handle, kept = handle, {}

def handle(request, attachments, progress):
    if "code" not in request:
        return real_handle(request, attachments, progress)
    scope = {"kept": kept, "attachments": attachments, "progress": progress}
    exec(request["code"], scope)
    return {"result": scope.get("result")}
"""
ENDLESS = "progress('begun', None)\nwhile True: pass"


@pytest.fixture(scope="module")
def bare_url(tmp_path_factory):
    changes = {"static/main.js": lambda _: MAIN, "app/__init__.py": lambda text: text + APP}
    with served(built_variant(tmp_path_factory.mktemp("bare"), changes)) as url:
        yield url


@pytest.fixture(scope="module")
def bare(recorder, bare_url):
    page = recorder.open(bare_url)
    yield page
    page.context.close()


def run(page, code):
    page.evaluate("async () => { while (!window.run) await new Promise((resolve) => setTimeout(resolve, 10)); }")
    return page.evaluate("(code) => run(code)", code)


def restarts(page):
    return page.evaluate("events.splice(0).filter((event) => typeof event === 'string')")


def test_progress_counts_the_bytes_and_then_names_each_stage(open_page, bare_url):
    page = open_page(bare_url + "licenses.txt", wait=False)
    held = []
    page.route("**/interpreter.*", lambda route: held.append(route))
    page.goto(bare_url)
    page.evaluate("async () => { while (!window.events?.length) await new Promise((done) => setTimeout(done, 10)); }")
    waiting = page.evaluate("events.at(-1)")
    assert waiting["message"].endswith(" MB")
    assert waiting["fraction"] < 0.35  # the download is half the bar, and the interpreter over a third of it
    held[0].continue_()
    run(page, "")
    statuses = page.evaluate("events")
    fractions = [status["fraction"] for status in statuses if status["fraction"] is not None]
    assert fractions == sorted(fractions)
    assert [status["message"] for status in statuses[-3:]] == ["Starting Python", "Loading NumPy", "Ready"]


def test_text_and_files_arrive_whole_and_progress_comes_back(bare):
    code = "progress('half', 0.5); result = {name: [type(v).__name__, len(v)] for name, v in attachments.items()}"
    answer, heard = bare.evaluate(
        """async (code) => {
          const heard = [];
          const attachments = { text: "µ−😀".repeat(1e6), file: new Blob([new Uint8Array(5e6)]), none: new Blob() };
          return [await run(code, { attachments, onProgress: (...parts) => heard.push(parts) }), heard];
        }""",
        code,
    )
    assert answer["result"] == {"text": ["str", 3_000_000], "file": ["bytes", 5_000_000], "none": ["bytes", 0]}
    assert heard == [["half", 0.5]]


def test_of_a_burst_only_the_first_and_the_last_request_run(bare):
    answers = bare.evaluate(
        """Promise.all([...Array(50).keys()].map((n) => run(`result = kept['ran'] = kept.get('ran', []) + [${n}]`)))"""
    )
    assert [answer["kind"] for answer in answers[:-1]] == ["superseded"] * 49
    assert answers[-1] == {"result": [0, 49]}


def test_channels_do_not_supersede_each_other(bare):
    answers = bare.evaluate("Promise.all(['a', 'b', 'c'].map((channel) => run(`result = '${channel}'`, { channel })))")
    assert [answer["result"] for answer in answers] == ["a", "b", "c"]


def test_a_python_error_is_reported_and_the_worker_lives_on(bare):
    run(bare, "kept['alive'] = True")
    assert run(bare, "1 / 0") == {
        "kind": "failed",
        "message": "The analysis failed: ZeroDivisionError: division by zero",
    }
    assert run(bare, "result = kept['alive']") == {"result": True}


def test_a_pack_loads_on_first_use_and_again_after_a_failed_download(bare, requests):
    code = "try: import msgspec\nexcept Exception: pass\nresult = msgspec.json.decode('[1.5]')"
    bare.route("**/msgspec.*", lambda route: route.abort(), times=1)
    assert 'the file "msgspec" did not load' in run(bare, code)["message"]
    assert run(bare, code) == run(bare, code) == {"result": [1.5]}
    assert sum("msgspec" in request.url for request in requests) == 2
    assert "No module named 'absent'" in run(bare, "import absent")["message"]


def test_stop_ends_an_endless_job_and_the_restart_needs_no_network(bare, requests):
    answer = bare.evaluate("(code) => run(code, { onProgress: () => engine.stop() })", ENDLESS)
    assert answer["kind"] == "stopped"
    assert run(bare, "result = list(kept)") == {"result": []}
    assert restarts(bare) == ["stopped"]
    assert not requests


def test_a_newer_request_does_not_wait_for_an_endless_stale_one(bare):
    answers = bare.evaluate("(code) => Promise.all([run(code), run('result = 1')])", ENDLESS)
    assert [answers[0]["kind"], answers[1]] == ["superseded", {"result": 1}]
    assert restarts(bare) == ["superseded"]


def test_where_a_start_is_slow_a_stale_job_gets_as_long_to_finish(open_page, bare_url):
    page = open_page(bare_url)
    slow_start = "engine.restart(); setTimeout(() => { for (const end = Date.now() + 4000; Date.now() < end; ); })"
    page.evaluate(slow_start)
    run(page, "")
    page.evaluate("(code) => Promise.all([run(code), run('')])", "import time; time.sleep(2.5)")
    assert restarts(page) == ["retry"]


@pytest.mark.parametrize("code", ["import numpy; [numpy.empty(10**8) for _ in range(9)]", "import os; os.abort()"])
def test_the_worker_is_replaced_when_memory_runs_out_or_it_crashes(bare, code):
    assert run(bare, code)["kind"] == "crashed"
    assert run(bare, "result = 1") == {"result": 1}
    assert restarts(bare) == ["crashed"]


def test_five_hundred_analyses_do_not_grow_pythons_memory(bare):
    analyse = """async (count) => {
      for (let round = 0; round < count; round++) {
        const text = Array.from({ length: 300 }, (_, index) => Math.sin(index * index + Math.random())).join("\\n");
        const attachments = round % 2 ? { text } : { text: "", "file:0:values.txt": new Blob([text]) };
        const answer = await engine.request({ action: "analyse", view: "density", options: {} }, { attachments });
        if (!answer.report) throw new Error(answer.error);
      }
    }"""
    measure = (
        "import gc, sys, pyodide_js; gc.collect(); result = sys.getallocatedblocks(), pyodide_js._module.HEAP8.length"
    )
    bare.evaluate(analyse, 60)
    blocks, heap = run(bare, measure)["result"]
    bare.evaluate(analyse, 500)
    later_blocks, later_heap = run(bare, measure)["result"]
    assert later_blocks - blocks < 500
    assert later_heap == heap


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"status": 404}, "HTTP status 404"), ({"body": "<p>Sign in</p>"}, "14 bytes in place of")],
)
def test_a_failed_start_says_why_and_can_be_tried_again(open_page, bare_url, fault, cause):
    page = open_page(bare_url + "licenses.txt", wait=False)
    page.route("**/interpreter.*", lambda route: route.fulfill(**fault), times=1)
    page.goto(bare_url)
    answer = run(page, "result = 1")
    assert answer["kind"] == "failed"
    assert cause in answer["message"]
    page.evaluate("engine.restart()")
    assert run(page, "result = 1") == {"result": 1}


def test_an_interpreter_that_cannot_be_compiled_fails_the_start(open_page, bare_url):
    page = open_page(bare_url + "licenses.txt", wait=False)
    page.route("**/interpreter.*", lambda route: route.fulfill(body=bytes(len(route.fetch().body()))))
    page.goto(bare_url)
    assert run(page, "result = 1")["message"].startswith("Python could not start")


def test_the_loader_leaves_a_classic_worker_with_its_own_fetch(bare, bare_url):
    worker = bare.workers[-1]
    assert worker.url.startswith("blob:")
    assert worker.evaluate("[typeof importScripts, Object.hasOwn(self, 'fetch')]") == ["undefined", False]


def test_unpacked_files_are_not_copies(bare):
    code = """
import numpy, pyodide_js
contents = pyodide_js.FS.lookupPath(numpy.__file__).node.contents
result = contents.buffer.byteLength / contents.byteLength
"""
    assert run(bare, code)["result"] > 100


def test_the_start_compiles_no_dataclass_and_needs_no_spare_module(open_page, bare_url):
    page = open_page(bare_url, wait=False)
    code = """
import dataclasses, generated, marshal, os
stored = len(marshal.loads(generated._STORE.read_bytes()))
at_start = len(generated._CODE)
dataclasses.make_dataclass("New", ["never_seen_before"])
result = [stored, at_start, len(generated._CODE), os.path.exists("/lib/packs/argparse.pyc")]
"""
    stored, at_start, afterwards, has_spare = run(page, code)["result"]
    assert 20 < stored == at_start < afterwards
    assert not has_spare
