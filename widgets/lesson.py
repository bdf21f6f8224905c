"""What a notebook calls: `lesson = Lesson("quota")`, then `lesson.guess(...)`, `lesson.explore(...)` and so on."""

from typing import Any, TypeVar

import altair as alt
import ipywidgets as widgets

from contextlab.charts.theme import CONFIG
from contextlab.course import html
from contextlab.course.catalogue import find_lesson
from contextlab.course.figures import fill
from contextlab.course.parts import Challenge, Exercise, Explorer
from contextlab.course.questions import Question, questions
from contextlab.course.saved import Bundle, saved_picture, saved_view
from contextlab.simulation.errors import one_of

from .exercise import ExerciseWidget, challenge_result
from .explorer import ExplorerWidget
from .frame import Shown, box, saved_text
from .question import QuestionWidget
from .view import ViewWidget

P = TypeVar("P")


class Lesson:
    def __init__(self, name: str) -> None:
        """`name` is the lesson's id, or its number."""
        self.source = find_lesson(name)
        self.number = self.source.number
        # Altair's own renderers need a CDN.
        alt.renderers.register("contextlab", _draw_offline)
        alt.renderers.enable("contextlab")

    def guess(self, name: str) -> Shown:
        guesses = {guess.id: guess for guess in questions(self.number).guess}
        return self._ask("guess", "Guess first", [guesses[one_of("guess", name, guesses)]], name)

    def quiz(self) -> Shown:
        return self._ask("quiz", "Quiz", questions(self.number).quiz, "")

    def explore(self, name: str) -> Shown:
        explorer = self._part(name, Explorer)
        live = ExplorerWidget(explorer)
        return Shown(live.box, saved_view(explorer, live.view), kind="explorer", name=name)

    def exercise(self, name: str) -> Shown:
        exercise = self._part(name, Exercise)
        task = fill(exercise.task, self.number)
        choices = [
            {"Choose": c.label, "From": " / ".join(c.options) or "your own text"} for c in exercise.controls
        ]
        body = html.markdown(task) + html.table(choices) + html.help_for(exercise, self.number)
        live = ExerciseWidget(exercise, self.number, name)
        return Shown(live.box, saved_text("Exercise", body, task), kind="exercise", name=name)

    def check(self, name: str, answer: Any) -> Shown:
        """Check an answer in code. None means that there is none yet."""
        challenge = self._part(name, Challenge)
        body = challenge_result(challenge, answer, self.number, name) + html.help_for(challenge, self.number)
        live = box("Challenge", [widgets.HTML(body)])
        return Shown(live, saved_text("Challenge", body, name), kind="challenge", name=name)

    def _ask(self, kind: str, title: str, asked: list[Question], name: str) -> Shown:
        live = box(title, [QuestionWidget(question, self.number, kind).box for question in asked])
        saved = saved_text(title, "".join(map(html.question_only, asked)), "\n".join(q.ask for q in asked))
        return Shown(live, saved, kind=kind, name=name)

    def _part(self, name: str, kind: type[P]) -> P:
        parts = self.source.parts_of(kind)
        return parts[one_of(kind.__name__.lower(), name, parts)]


def _draw_offline(spec: dict[str, Any], **_: Any) -> Bundle:
    themed = {**spec, "config": {**CONFIG, **spec.get("config", {})}}
    data, metadata = saved_picture([], themed, [])
    saved = {**data, "text/plain": "A chart"}, metadata
    return Shown(box("Your chart", [ViewWidget(themed)]), saved, kind="chart")._repr_mimebundle_()
