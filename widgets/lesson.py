"""What a notebook calls: `lesson = Lesson("quota")`, then `lesson.guess(...)`, `lesson.explore(...)` and so on."""

from html import escape
from pathlib import Path
from typing import Any

import altair as alt
import ipywidgets as widgets

from contextlab.charts.theme import CONFIG
from contextlab.course import html
from contextlab.course.catalogue import find_lesson
from contextlab.course.figures import fill
from contextlab.course.notebooks import GONE
from contextlab.course.parts import Challenge, Exercise, Explorer
from contextlab.course.questions import Question, questions
from contextlab.course.saved import Bundle, saved_picture, saved_terminal, saved_view
from contextlab.practice import Mission
from contextlab.practice.shop import FREE

from .exercise import ExerciseWidget, challenge_result
from .explorer import ExplorerWidget
from .frame import Shown, box, live_only, saved_text
from .question import QuestionWidget
from .terminal import TerminalWidget, mission_widget
from .view import ViewWidget


class Lesson:
    def __init__(self, name: str) -> None:
        """`name` is the lesson's id, or its number."""
        self.source = find_lesson(name)
        self.id = self.source.id
        # Altair's own renderers need a CDN.
        alt.renderers.register("contextlab", _draw_offline)
        alt.renderers.enable("contextlab")

    def guess(self, name: str) -> Shown:
        guesses = {guess.id: guess for guess in questions(self.id).guess}
        if name not in guesses:
            return self._gone(name)
        return self._ask("guess", "Guess first", [guesses[name]], name)

    def quiz(self) -> Shown:
        return self._ask("quiz", "Quiz", questions(self.id).quiz, "")

    def explore(self, name: str) -> Shown:
        if not (explorer := self.source.parts_of(Explorer).get(name)):
            return self._gone(name)
        live = ExplorerWidget(explorer)
        return Shown(live.box, saved_view(explorer, live.view), kind="explorer", name=name)

    def exercise(self, name: str) -> Shown:
        if not (exercise := self.source.parts_of(Exercise).get(name)):
            return self._gone(name)
        task = fill(exercise.task, self.id)
        choices = [
            {"Choose": c.label, "From": " / ".join(c.options) or "your own text"} for c in exercise.controls
        ]
        body = html.markdown(task) + html.table(choices) + html.help_for(exercise, self.id)
        live = ExerciseWidget(exercise, self.id, name)
        return Shown(live.box, saved_text("Exercise", body, task), kind="exercise", name=name)

    def mission(self, name: str) -> Shown:
        if not (mission := self.source.parts_of(Mission).get(name)):
            return self._gone(name)
        live = box(
            "Mission", [mission_widget(mission, self.id, name), widgets.HTML(html.help_for(mission, self.id))]
        )
        return Shown(live, saved_terminal(mission), kind="mission", name=name)

    def terminal(self) -> Shown:
        """It can open the learner's own project, so nothing of it is stored."""
        live = box("Terminal", [TerminalWidget(FREE)])
        return live_only(live, "The practice terminal with no mission, in which you can type anything.")

    def check(self, name: str, answer: Any) -> Shown:
        """Check an answer in code. None means that there is none yet."""
        if not (challenge := self.source.parts_of(Challenge).get(name)):
            return self._gone(name)
        body = challenge_result(challenge, answer, self.id, name) + html.help_for(challenge, self.id)
        live = box("Challenge", [widgets.HTML(body)])
        return Shown(live, saved_text("Challenge", body, name), kind="challenge", name=name)

    def _ask(self, kind: str, title: str, asked: list[Question], name: str) -> Shown:
        live = box(title, [QuestionWidget(question, self.id, kind).box for question in asked])
        saved = saved_text(title, "".join(map(html.question_only, asked)), "\n".join(q.ask for q in asked))
        return Shown(live, saved, kind=kind, name=name)

    def _gone(self, name: str) -> Shown:
        """An edited notebook is never updated, so it can name a part of an earlier version. Run All goes on."""
        shipped = self.source.notebook
        if newer := sorted(Path().glob(f"{shipped.stem}.new-*.ipynb"), key=lambda path: path.stat().st_mtime):
            line = f"This lesson has no part “{name}” any more. Open the new lesson: {newer[-1].name}."
        else:
            line = (
                f"This lesson has no part “{name}” any more. To get the new {shipped.name}, "
                "rename this notebook and start contextlab again."
            )
        return Shown(widgets.HTML(escape(line)), ({"text/plain": line}, {}), kind=GONE, name=name)


def _draw_offline(spec: dict[str, Any], **_: Any) -> Bundle:
    themed = {**spec, "config": {**CONFIG, **spec.get("config", {})}}
    data, metadata = saved_picture([], themed, [])
    saved = {**data, "text/plain": "A chart"}, metadata
    return Shown(box("Your chart", [ViewWidget(themed)]), saved, kind="chart")._repr_mimebundle_()
