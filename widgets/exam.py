"""The test before and after the course: all questions at once, and answers only the second time."""

import ipywidgets as widgets

from contextlab.course import html, progress
from contextlab.course.questions import questions
from contextlab.simulation.errors import one_of

from .frame import Shown, box, remember, saved_text


class ExamWidget:
    def __init__(self, moment: str) -> None:
        self._moment = one_of("moment", moment, ("before", "after"))
        self._questions = questions(progress.TEST).quiz
        self.choices = [
            widgets.RadioButtons(options=[(o.text, o) for o in question.option], value=None)
            for question in self._questions
        ]
        self.button, self.result = widgets.Button(description="Hand in"), widgets.HTML()
        self.button.on_click(lambda _: self._hand_in())
        asked = [
            widgets.VBox([widgets.HTML(html.markdown(f"**{number}.** {question.ask}")), choice])
            for number, (question, choice) in enumerate(zip(self._questions, self.choices, strict=True), 1)
        ]
        self.box = box(f"Test {moment} the course", [*asked, self.button, self.result])

    def _hand_in(self) -> None:
        if missing := [str(number) for number, choice in enumerate(self.choices, 1) if choice.value is None]:
            self.result.value = f"<p>Still open: {', '.join(missing)}. A guess is fine.</p>"
            return
        answered = [
            (question, choice.value) for question, choice in zip(self._questions, self.choices, strict=True)
        ]
        warnings = {
            remember(progress.TEST, f"{self._moment}/{q.id}", chosen.id, chosen.correct)
            for q, chosen in answered
        }
        score = f"**{sum(chosen.correct for _, chosen in answered)} of {len(answered)}** right."
        if self._moment == "before":
            report = html.markdown(f"{score} The answers are in the lessons, so we keep them back for now.")
        else:
            earlier = progress.first_try("before").values()
            before = (
                f" Before the course: {sum(bool(a.correct) for a in earlier)} of {len(earlier)}."
                if earlier
                else ""
            )
            report = html.markdown(score + before) + "".join(
                html.markdown(question.ask) + html.reply(question, chosen)
                for question, chosen in answered
                if not chosen.correct
            )
        self.result.value = report + "".join(warnings)


def course_test(moment: str) -> Shown:
    asked = questions(progress.TEST).quiz
    saved = saved_text(
        f"Test {moment} the course", "".join(map(html.question_only, asked)), f"{len(asked)} questions"
    )
    return Shown(ExamWidget(moment).box, saved, kind="test", name=moment)
