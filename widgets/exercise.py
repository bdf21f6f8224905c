"""Exercises, checked on their outcome."""

from typing import Any

import ipywidgets as widgets

from contextlab.course import html
from contextlab.course.controls import stored
from contextlab.course.figures import fill
from contextlab.course.parts import Challenge, Exercise, Verdict
from contextlab.simulation import InputError

from .controls import Controls
from .frame import box, remember


class ExerciseWidget:
    def __init__(self, exercise: Exercise, lesson: str, name: str) -> None:
        self._exercise, self._lesson, self._part = exercise, lesson, f"exercise/{name}"
        self.controls = Controls(exercise.controls)
        self.button = widgets.Button(description="Check")
        self.result = widgets.HTML()
        self.button.on_click(lambda _: self._check())
        self.controls.on_change(lambda: setattr(self.result, "value", ""))
        task = widgets.HTML(html.markdown(fill(exercise.task, lesson)))
        folded = widgets.HTML(html.help_for(exercise, lesson))
        self.box = box("Exercise", [task, *self.controls.widgets.values(), self.button, self.result, folded])

    def _check(self) -> None:
        try:
            verdict = self._exercise.check(**self.controls.values)
        except InputError as error:
            verdict = Verdict(False, str(error))
        setting = stored(self._exercise.controls, self.controls.values)
        self.result.value = html.verdict(verdict) + remember(
            self._lesson, self._part, setting, verdict.passed
        )


def challenge_result(challenge: Challenge, answer: Any, lesson: str, name: str) -> str:
    """HTML for an answer in code. An unanswered or broken one never raises."""
    if answer is None:
        return "<p>No answer yet. Set <code>answer</code> in the cell above, and run it again.</p>"
    try:
        verdict = challenge.check(answer)
    except Exception as error:
        verdict = Verdict(False, f"Checking your answer raised {type(error).__name__}: {error}")
    return html.verdict(verdict) + remember(lesson, f"challenge/{name}", correct=verdict.passed)
