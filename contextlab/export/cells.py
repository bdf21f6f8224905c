"""A notebook's cells as HTML that needs no kernel."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import Any

import jinja2
import nbformat

from contextlab.course import html
from contextlab.course.catalogue import find_lesson
from contextlab.course.controls import defaults
from contextlab.course.figures import fill
from contextlab.course.notebooks import NOTEBOOK_ONLY, PART, own_code
from contextlab.course.parts import Exercise, Explorer
from contextlab.course.questions import questions

from .frames import exercise_verdicts, explorer_frames

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["html"] = html


def notebook_html(path: Path) -> str:
    notebook = nbformat.read(path, as_version=4)
    lesson = notebook.metadata.get("contextlab", {}).get("lesson", "")
    cells = (cell for cell in notebook.cells if NOTEBOOK_ONLY not in cell.metadata.get("tags", []))
    return "\n".join(piece for cell in cells for piece in _cell(cell, lesson))


def _macro(name: str, *arguments: Any) -> str:
    return str(getattr(TEMPLATES.get_template("parts.html").module, name)(*arguments))


def _cell(cell: Any, lesson: str) -> Iterator[str]:
    if cell.cell_type == "markdown":
        yield html.markdown(cell.source)
    elif cell.cell_type == "code":
        if code := own_code(cell):
            yield _macro("code", code)
        for output in cell.outputs:
            yield _output(output, lesson)


def _output(output: Any, lesson: str) -> str:
    data = output.get("data") or {"text/plain": output.text}
    identity = data.get(PART, {})
    match identity.get("kind"), identity.get("name"):
        case "guess", name:
            guesses = [guess for guess in questions(lesson).guess if guess.id == name]
            return _macro("asked", "Guess first", guesses, "Lock in my guess")
        case "quiz", _:
            return _macro("asked", "Quiz", questions(lesson).quiz, "Check")
        case "test", name:
            return _macro("test", name, questions("test").quiz)
        case "explorer" | "exercise" | "challenge", name:
            return _part(lesson, name)
        case "live", _:
            return _macro("live", identity["description"])
    if "image/png" in data:
        source = f"data:image/png;base64,{data['image/png']}"
        return f'<img class="saved" src="{source}" alt="{escape(data["text/plain"])}">'
    saved = data.get("text/html") or f"<pre>{escape(data['text/plain'])}</pre>"
    return f'<div class="saved">{saved}</div>'


def _part(lesson: str, name: str) -> str:
    match part := find_lesson(lesson).parts[name]:
        case Explorer():
            opening = html.frame(part.view(**defaults(part.controls)))
            return _macro("explorer", name, part, opening, explorer_frames(part))
        case Exercise():
            is_checkable = all(control.options for control in part.controls)
            verdicts = exercise_verdicts(part) if is_checkable else None
            task = fill(part.task, lesson)
            return _macro("exercise", name, part, task, verdicts, html.help_for(part, lesson))
        case _:
            return _macro("challenge", html.help_for(part, lesson))
