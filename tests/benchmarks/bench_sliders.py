"""The Python side of a step of every slider. The page adds one frame, in which it draws."""

import json
from functools import partial
from itertools import count, cycle

import numpy as np

import kde_core as kc
from app import learn
from app.lessons import LESSONS
from kde_core.report.cache import Cache
from kde_core.views.reporter import Reporter
from tests.benchmarks.bench_report import shown
from tests.benchmarks.harness import Row, best_times
from tests.benchmarks.workloads import slider_cases

TITLE = "A slider step on 1e4 values"
WASM = True


def view_step(view, options, text):
    again, steps = partial(shown, Reporter(), table := kc.read_table(text=text), view), count(1)
    width = Reporter().report(table, view, options).slider.value
    return lambda: again({**options, "bandwidth": width * (1 + next(steps) / 1000)})


def lesson_steps(lesson):
    """For each slider of each step, its name and what moves it."""

    def move(step, slider, values, cache):
        return json.dumps(learn.answer(lesson.key, {"step": step, slider: next(values)}, cache))

    for step in lesson.steps:
        for each in lesson.controls(step):
            if each.name != "seed" and each.low is not None and each.high is not None:
                values = np.linspace((each.low + each.high) / 2, each.high, 1000)
                values = dict.fromkeys((values.astype(int) if each.kind == "integer" else values).tolist())
                yield f"{step}, {each.name}", partial(move, step, each.name, cycle(values), Cache())


def step_time(step):
    step()
    return best_times(step, budget=0.2)[0]


def run():
    for case, *inputs in slider_cases(np.random.default_rng(11)):
        yield Row(case, ours=step_time(view_step(*inputs)), at_most=0.05)
    for lesson in LESSONS:
        seconds, name = max((step_time(step), name) for name, step in lesson_steps(lesson))
        yield Row(f"Lesson {lesson.key}, its slowest slider", ours=seconds, at_most=0.05, note=name)
