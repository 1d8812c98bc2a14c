"""The lessons of the Learn view, in teaching order."""

from app.lesson import Lesson
from app.lessons import bandwidth, cross_validation, decisions, kernels, peaks, spikes

LESSONS: tuple[Lesson, ...] = tuple(
    module.LESSON for module in (kernels, bandwidth, cross_validation, spikes, decisions, peaks)
)

__all__ = ["LESSONS"]
