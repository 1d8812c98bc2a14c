"""What a lesson of the Learn view is made of."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from kde_core.figure import Figure
from kde_core.notes import Note
from kde_core.report.cache import Cache
from kde_core.report.model import Fact
from kde_core.report.option import Option, Settings, option
from kde_core.report.settings import seed_option
from kde_core.report.sheet import Sheet

Controls = TypeVar("Controls", bound="LessonSettings")


class LessonSettings(Settings):
    """Base of a lesson's controls. A number with both limits is a slider, on a log scale if it is ``positive``.

    Their names, like the keys of lessons and steps, stand in links and therefore never change.
    """

    step: str
    seed: int = seed_option("The same seed gives everyone the same sample.", 1, place=math.inf)


@dataclass(frozen=True)
class Scene:
    """What a lesson shows for one setting of its controls. Figures stand side by side, two to a row."""

    figures: tuple[Figure, ...]
    facts: tuple[Fact, ...] = ()
    tables: tuple[Sheet, ...] = ()
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Step(Generic[Controls]):
    """One screen: a few sentences, the names of its controls, and what makes its scene. The cache outlives the call."""

    key: str
    title: str
    text: str
    controls: tuple[str, ...]
    run: Callable[[Controls, Cache], Scene]


class Lesson:
    """A few steps, shown one at a time. A control that steps share keeps its value between them."""

    def __init__(self, key: str, title: str, controls: type[Controls], *steps: Step[Controls]) -> None:
        self.key, self.title, self.steps = key, title, {step.key: step for step in steps}
        choices = tuple((step.key, f"{place}. {step.title}") for place, step in enumerate(steps, 1))
        chooser = option("Step", "The part of the lesson to show.", "choice", steps[0].key, choices=choices, place=-1)
        self.settings: type[LessonSettings] = type(controls.__name__, (controls,), {"step": chooser})

    def controls(self, step: str) -> list[Option]:
        """The controls that one step shows."""
        return [each for each in self.settings.declared if each.name in ("step", *self.steps[step].controls, "seed")]

    def run(self, settings: Any, cache: Cache) -> Scene:
        """The scene of the step in force; its last note gets the button that leads on."""
        scene, keys = self.steps[settings.step].run(settings, cache), list(self.steps)
        for key in keys[keys.index(settings.step) + 1 :][:1]:
            onward = scene.notes[-1].offering(f"Next: {self.steps[key].title}", {"step": key})
            scene = replace(scene, notes=(*scene.notes[:-1], onward))
        return scene
