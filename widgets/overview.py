"""The learner's progress through the lessons."""

import ipywidgets as widgets

from contextlab.course import html, progress
from contextlab.course.catalogue import find_lesson, notebooks
from contextlab.course.parts import Exercise
from contextlab.course.questions import written_questions

from .frame import Shown, box, live_only


def progress_rows() -> list[dict[str, str]]:
    # A guess counts when it is made; being wrong is part of the method.
    done = {(a.lesson, a.part) for a in progress.answers() if a.correct or a.part.startswith("guess/")}

    def tally(number: str, kind: str, names: list[str]) -> str:
        count = sum((number, f"{kind}/{name}") in done for name in names)
        return f"{'✓ ' if count == len(names) else ''}{count} of {len(names)}"

    return [
        {
            "Lesson": find_lesson(number).label,
            "Guesses": tally(number, "guess", [guess.id for guess in written_questions(number).guess]),
            "Exercises": tally(number, "exercise", list(find_lesson(number).parts_of(Exercise))),
            "Quiz": tally(number, "quiz", [question.id for question in written_questions(number).quiz]),
        }
        for number in notebooks()
    ]


def my_progress() -> Shown:
    table, button = widgets.HTML(html.table(progress_rows())), widgets.Button(description="Update")
    button.on_click(lambda _: setattr(table, "value", html.table(progress_rows())))
    return live_only(box("Your progress", [table, button]), "Your progress through the lessons.")
