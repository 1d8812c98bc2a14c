"""A lesson as a few steps, each with its own sentences, controls and scene."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from app.lesson import Lesson, Scene
from kde_core.notes import Note
from kde_core.report.cache import Cache
from kde_core.report.option import Option, Options


@dataclass(frozen=True)
class Step:
    """One screen. Its ``key`` and the names of its controls stand in links, and therefore never change."""

    key: str
    title: str
    text: str
    controls: tuple[Option, ...]
    run: Callable[[Options, Cache], Scene]


def stepped(key: str, title: str, *steps: Step) -> Lesson:
    """The lesson that shows one step at a time. A control that steps share keeps its value between them."""
    choices = tuple((step.key, f"{place}. {step.title}") for place, step in enumerate(steps, 1))
    chooser = Option("step", "Step", "The part of the lesson to show.", "choice", steps[0].key, choices=choices)
    listed = [control for step in steps for control in step.controls]
    controls = {control.name: control for control in sorted(listed, key=listed.count)}  # A step's own come first.

    def current(values: Options) -> Step:
        return next((step for step in steps if step.key == values.get("step")), steps[0])

    def hidden(values: Options) -> tuple[str, ...]:
        return tuple(name for name, control in controls.items() if control not in current(values).controls)

    def run(values: Options, cache: Cache) -> Scene:
        """The step's scene; its last note gets the button that leads on."""
        step = current(values)
        scene = step.run(values, cache)
        if step is steps[-1]:
            return scene
        following = steps[steps.index(step) + 1]
        onward = Note(scene.notes[-1], action=f"Next: {following.title}", remedy={"step": following.key})
        return replace(scene, notes=(*scene.notes[:-1], onward))

    return Lesson(key, title, lambda values: (current(values).text,), (chooser, *controls.values()), run, hidden)
