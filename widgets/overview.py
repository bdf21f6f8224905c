"""The learner's progress through the lessons."""

import ipywidgets as widgets

from contextlab.course import html, progress
from contextlab.course.catalogue import LessonSource, all_lessons
from contextlab.course.parts import Exercise
from contextlab.course.questions import written_questions

from .frame import Shown, box, live_only


def _row(lesson: LessonSource) -> dict[str, str]:
    # A guess counts when it is made; being wrong is part of the method.
    done = {e.part for e in progress.since_reset(lesson.id) if e.correct or e.part.startswith("guess/")}
    asked = written_questions(lesson.id)

    def tally(kind: str, names: list[str]) -> str:
        count = sum(f"{kind}/{name}" in done for name in names)
        return f"{'✓ ' if count == len(names) else ''}{count} of {len(names)}"

    return {
        "Lesson": lesson.label,
        "Guesses": tally("guess", [guess.id for guess in asked.guess]),
        "Exercises": tally("exercise", list(lesson.parts_of(Exercise))),
        "Quiz": tally("quiz", [question.id for question in asked.quiz]),
    }


def progress_rows() -> list[dict[str, str]]:
    return [_row(lesson) for lesson in all_lessons().values()]


def my_progress() -> Shown:
    table, button = widgets.HTML(html.table(progress_rows())), widgets.Button(description="Update")
    button.on_click(lambda _: setattr(table, "value", html.table(progress_rows())))
    return live_only(box("Your progress", [table, button]), "Your progress through the lessons.")
