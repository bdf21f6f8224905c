"""What the learner did, in progress.jsonl beside the notebooks. docs/workshop.md has the format.

The file is only ever appended to, one whole line at a time, so a crash or a second notebook loses nothing.
"""

from pathlib import Path
from typing import Any

import msgspec

from . import format_1

FILE = Path("progress.jsonl")
FORMAT = 2
TEST = "test"  # in place of a lesson's id: the test before and after the course
TEAM = "your_team"  # the id of a workshop's own page, whose quiz has the trainer's questions
RESET = "reset"  # in place of a part: the lesson starts again, and its history stays


class ProgressEntry(msgspec.Struct, frozen=True):
    """`value` is any JSON, with ids and never labels. `correct` is None where nothing was judged."""

    format: int
    lesson: str
    part: str  # such as "guess/evening", "exercise/meeting" or "before/dashboard"
    value: Any = None
    correct: bool | None = None


class _Line(ProgressEntry, frozen=True):
    choice: str = ""  # format 1 had this in place of `value`


def record(lesson: str, part: str, value: Any = None, correct: bool | None = None, file: Path = FILE) -> None:
    # The newline comes first, so that a line that a crash tore cannot swallow this one.
    with file.open("ab", buffering=0) as log:
        log.write(b"\n" + msgspec.json.encode(ProgressEntry(FORMAT, lesson, part, value, correct)))


def history(file: Path = FILE) -> list[ProgressEntry]:
    """Oldest first. Torn lines, and those of a later format, stay in the file and are passed over."""
    found = []
    for text in file.read_text("utf-8-sig", "replace").split("\n") if file.is_file() else []:
        try:
            line = msgspec.json.decode(text, type=_Line)
        except (msgspec.DecodeError, RecursionError):
            continue
        if line.format == FORMAT:
            found.append(ProgressEntry(FORMAT, line.lesson, line.part, line.value, line.correct))
        elif line.format == 1:
            lesson = format_1.lesson_id(line.lesson)
            value = format_1.option_id(lesson, line.part.partition("/")[2], line.choice)
            found.append(ProgressEntry(FORMAT, lesson, line.part, value or None, line.correct))
    return found


def since_reset(lesson: str) -> list[ProgressEntry]:
    """A lesson's entries, oldest first, since the learner last started it again."""
    entries: list[ProgressEntry] = []
    for entry in history():
        if (entry.lesson, entry.part) == (lesson, RESET):
            entries.clear()
        elif entry.lesson == lesson:
            entries.append(entry)
    return entries


def first_try(moment: str, file: Path = FILE) -> dict[str, ProgressEntry]:
    """Each question's first answer in the test "before" or "after". A second try may have seen the key."""
    first: dict[str, ProgressEntry] = {}
    for entry in history(file):
        if entry.lesson == TEST and entry.part.startswith(f"{moment}/"):
            first.setdefault(entry.part.partition("/")[2], entry)
    return first
