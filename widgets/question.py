"""A guess or a quiz question: choose, commit, and read a reply that speaks to the choice."""

import ipywidgets as widgets

from contextlab.course import html
from contextlab.course.questions import Question

from .frame import remember


class QuestionWidget:
    def __init__(self, question: Question, lesson: str, kind: str) -> None:
        self._question, self._lesson, self._part = question, lesson, f"{kind}/{question.id}"
        self.choice = widgets.RadioButtons(options=[(o.text, o) for o in question.option], value=None)
        self.button = widgets.Button(
            description="Lock in my guess" if kind == "guess" else "Check", disabled=True
        )
        self.reply = widgets.HTML()
        self.choice.observe(lambda _: self._choose(), "value")
        self.button.on_click(lambda _: self._commit())
        self.box = widgets.VBox(
            [widgets.HTML(html.markdown(question.ask)), self.choice, self.button, self.reply]
        )

    def _choose(self) -> None:
        self.button.disabled = self.choice.value is None
        self.reply.value = ""

    def _commit(self) -> None:
        if chosen := self.choice.value:
            warning = remember(self._lesson, self._part, chosen.id, chosen.correct)
            self.reply.value = html.reply(self._question, chosen) + warning
