"""The list of lessons on the contents page, and what each lesson asks of a learner.

overview.js fills in where the learner stands. It is JavaScript because the single file has no Python.
"""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from .catalogue import LessonSource, tracks
from .exam import edition, old_edition
from .figures import JINJA
from .frame import frame_of
from .questions import written_questions

_PLACED = re.compile(r'^lesson\.(guess|exercise|mission|check|quiz)\((?:"([^"]+)")?', re.MULTILINE)


class Outline(NamedTuple):
    """The parts that can be done, named as in the progress file: "guess/evening"."""

    core: list[str]
    deeper: list[str]


class OwnPage(NamedTuple):
    """A workshop's own page, which the contents list after the lessons."""

    id: str
    title: str
    notebook: str
    parts: list[str]
    options: dict[str, list[str]]  # of the trainer's questions, by their ids


def outline(lesson: LessonSource) -> Outline:
    def parts_in(text: str) -> list[str]:
        parts = []
        for kind, name in _PLACED.findall(text):
            names = (
                [question.id for question in written_questions(lesson.id).quiz] if kind == "quiz" else [name]
            )
            parts += [f"{'challenge' if kind == 'check' else kind}/{each}" for each in names]
        return parts

    frame = frame_of(lesson.text)
    return Outline(parts_in(frame.opening + frame.core + frame.key_points), parts_in(frame.deeper))


def overview_html(only: Collection[str] = (), own: OwnPage | None = None) -> str:
    """`only` has the ids of the lessons to list, if not all."""
    listed = {
        name: replace(track, lessons=lessons)
        for name, track in tracks().items()
        if (lessons := {number: each for number, each in track.lessons.items() if each in only or not only})
    }
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return (
        JINJA.overlay(autoescape=True)
        .from_string(template)
        .render(
            tracks=listed, outline=outline, own=own, test=edition().options, old_test=old_edition().options
        )
    )


def overview_script() -> str:
    return Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
