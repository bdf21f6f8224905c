"""The test before and after the course: all questions at once, and answers only the second time."""

import ipywidgets as widgets

from contextlab.course import exam, html, progress
from contextlab.simulation.errors import one_of

from .frame import Shown, box, saved_line
from .memory import Memory


class ExamWidget:
    """The questions wait behind a button, so that nobody reads the second form before the course."""

    def __init__(self, moment: str) -> None:
        self._moment = one_of("moment", moment, exam.MOMENTS)
        self._draft = Memory(progress.TEST, f"draft/{moment}")
        self.start = widgets.Button(
            description=f"Start the test {moment} the course", layout={"width": "max-content"}
        )
        self.start.on_click(lambda _: self._start())
        self.paper: Paper | None = None
        self._holder = widgets.VBox([self.start])
        self.box = box(f"Test {moment} the course", [self._holder])
        if first := exam.first_form():
            asked = exam.edition().keys[exam.form_at(moment, first)]
            if self._draft.last or asked.keys() & progress.first_try(moment):
                self._open(first)

    def _start(self) -> None:
        if self.paper:  # a double click
            return
        if not (first := exam.first_form()):
            first = exam.draw_first_form()
            Memory(progress.TEST, exam.FIRST_FORM).record(first)
        self._open(first, warning=self._draft.record({}))

    def _open(self, first: str, warning: str = "") -> None:
        self.paper = Paper(self._moment, first, self._draft)
        self._holder.children = ([widgets.HTML(warning)] if warning else []) + self.paper.children


class Paper:
    """One form. The test before is taken once, as it is the baseline. The test after can be repeated."""

    def __init__(self, moment: str, first_form: str, draft: Memory) -> None:
        self._moment, self._first_form, self._draft = moment, first_form, draft
        self._questions = exam.form_questions(exam.form_at(moment, first_form))
        self.choices = [
            widgets.RadioButtons(options=[(o.text, o) for o in question.option], value=None)
            for question in self._questions
        ]
        self.button, self.result = widgets.Button(description="Hand in"), widgets.HTML()
        self._restore()
        self.button.on_click(lambda _: self._hand_in())
        for choice in self.choices:
            choice.observe(lambda _: self._changed(), "value")
        asked = [
            widgets.VBox([widgets.HTML(html.markdown(f"**{number}.** {question.ask}")), choice])
            for number, (question, choice) in enumerate(zip(self._questions, self.choices, strict=True), 1)
        ]
        self.children = [*asked, self.button, self.result]

    def _restore(self) -> None:
        chosen, is_handed_in = {}, False
        for entry in progress.since_reset(progress.TEST):
            kind, _, name = entry.part.partition("/")
            if kind == self._moment:
                chosen[name], is_handed_in = entry.value, True
            elif (kind, name) == ("draft", self._moment) and isinstance(entry.value, dict):
                chosen, is_handed_in = dict(entry.value), False
        baseline = self._first_try("before") if self._moment == "before" else {}
        chosen |= {name: entry.value for name, entry in baseline.items()}
        for question, choice in zip(self._questions, self.choices, strict=True):
            choice.value = next((o for o in question.option if o.id == chosen.get(question.id)), None)
            choice.disabled = question.id in baseline and choice.value is not None
        is_taken = len(baseline) == len(self._questions)
        if is_taken or (is_handed_in and all(choice.value for choice in self.choices)):
            self._report()

    def _first_try(self, moment: str) -> dict[str, progress.ProgressEntry]:
        first = progress.first_try(moment)
        asked = exam.edition().keys[exam.form_at(moment, self._first_form)]
        return {question: first[question] for question in asked if question in first}

    def _changed(self) -> None:
        self.result.value = ""
        pairs = zip(self._questions, self.choices, strict=True)
        self._draft.draft({question.id: choice.value.id for question, choice in pairs if choice.value})

    def _hand_in(self) -> None:
        if missing := [str(number) for number, choice in enumerate(self.choices, 1) if choice.value is None]:
            self.result.value = f"<p>Still open: {', '.join(missing)}. A guess is fine.</p>"
            return
        self._draft.drop_draft()
        warnings = {
            Memory(progress.TEST, f"{self._moment}/{question.id}").record(
                choice.value.id, choice.value.correct
            )
            for question, choice in zip(self._questions, self.choices, strict=True)
        }
        self._report()
        self.result.value += "".join(warnings)

    def _report(self) -> None:
        def score(moment: str) -> str:
            first = self._first_try(moment).values()
            return f"{sum(bool(entry.correct) for entry in first)} of {len(first)}" if first else ""

        now = f"{sum(bool(c.value and c.value.correct) for c in self.choices)} of {len(self.choices)}"
        if self._moment == "before":
            for locked in (*self.choices, self.button):
                locked.disabled = True
            self.button.description = "Handed in"
            self.result.value = html.markdown(
                f"You have taken this test: **{score('before') or now}** right. "
                "The answers are in the lessons, so we keep them back for now."
            )
            return
        sentences = [f"**{now}** right."]
        if score("after") not in ("", now):
            sentences.append(f"Your first try is the one that counts: {score('after')}.")
        if score("before"):
            sentences.append(f"Before the course: {score('before')}.")
        self.result.value = html.markdown(" ".join(sentences)) + "".join(
            html.markdown(question.ask) + html.reply(question, choice.value)
            for question, choice in zip(self._questions, self.choices, strict=True)
            if not choice.value.correct
        )


def course_test(moment: str) -> Shown:
    saved = saved_line(f"The test {moment} the course. To take it, choose Run ▸ Run All Cells.")
    return Shown(ExamWidget(moment).box, saved, kind="test", name=moment)
