"""What the build works out for a lesson, so that a kernel need not: its charts, guesses and opening view.

A kernel ignores the file once the lesson's code or data/ has changed.
A test fails if it is stale for another reason.
"""

import hashlib
import json
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from contextlab.charts.theme import CONFIG
from contextlab.simulation.facts import DATA

from . import html
from .catalogue import LESSONS, LessonSource, find_lesson
from .controls import defaults
from .parts import Explorer, View
from .questions import Question, questions

# In a file of its own, so that a new fact does not change every lesson's file.
DATA_DIGEST_FILE = LESSONS / "_prepared" / "data-digest.json"


class _Prepared(msgspec.Struct):
    code_digest: str = ""
    specs: dict[str, dict[str, Any]] = {}
    openings: dict[str, View] = {}
    guesses: list[Question] = []


def prepared_file(lesson: LessonSource) -> Path:
    return LESSONS / "_prepared" / f"{lesson.id}.json"


def _digest(paths: Iterable[Path]) -> str:
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(paths, key=Path.as_posix))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _code_digest(lesson: LessonSource) -> str:
    return _digest([*lesson.folder.glob("*.py"), lesson.folder / "questions.toml"])


def data_digest() -> str:
    """The text of DATA_DIGEST_FILE."""
    return json.dumps(_digest([*DATA.rglob("*.toml"), *DATA.glob("*.json")])) + "\n"


def prepare(lesson: LessonSource) -> str:
    """The file's text."""
    explorers = lesson.parts_of(Explorer)
    specs = {
        name: {key: value for key, value in part.spec.items() if key != "config"}
        for name, part in explorers.items()
        if part.spec
    }
    placed = re.findall(r'lesson\.explore\("([^"]+)"', lesson.text)
    openings = {}
    for name in [name for name in placed if name in explorers][:1]:
        view = explorers[name].view(**defaults(explorers[name].controls))
        openings[name] = View(view.headline, html.frame(view)["data"], view.table, view.panels, view.note)
    prepared = msgspec.to_builtins(
        _Prepared(_code_digest(lesson), specs, openings, questions(lesson.id).guess)
    )
    return json.dumps(prepared, separators=(",", ":"), allow_nan=False) + "\n"


@cache
def _read(lesson_id: str) -> _Prepared:
    lesson = find_lesson(lesson_id)
    try:
        prepared = msgspec.json.decode(prepared_file(lesson).read_bytes(), type=_Prepared)
        has_same_data = DATA_DIGEST_FILE.read_text(encoding="utf-8") == data_digest()
    except (FileNotFoundError, msgspec.DecodeError):
        return _Prepared()
    return prepared if has_same_data and prepared.code_digest == _code_digest(lesson) else _Prepared()


def guesses(lesson: LessonSource) -> list[Question]:
    """A lesson opens with one, and its figures can take seconds."""
    return _read(lesson.id).guesses or questions(lesson.id).guess


def opening(lesson: LessonSource, name: str) -> tuple[dict[str, Any] | None, View]:
    """An explorer's chart, and its view at the default setting."""
    explorer, prepared = lesson.parts_of(Explorer)[name], _read(lesson.id)
    spec = prepared.specs.get(name) or explorer.spec
    view = prepared.openings.get(name) or explorer.view(**defaults(explorer.controls))
    return spec and {**spec, "config": CONFIG}, view
