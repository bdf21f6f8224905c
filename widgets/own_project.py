"""The form for the learner's own folder."""

from pathlib import Path
from typing import Any

import anywidget

from contextlab.inspection import inspect_project
from contextlab.inspection.text import render
from contextlab.output import printable
from contextlab.simulation import InputError

from .frame import Shown, box, live_only


class ProjectForm(anywidget.AnyWidget):
    """The folder and the report travel as messages. Jupyter can save a widget's state, but no message."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(self._answer)

    def _answer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        self.send({"text": report_on(str(message["folder"]))})


def report_on(typed: str) -> str:
    folder = typed.strip().strip("\"'")  # "Copy as path" adds quotes
    if not folder:
        return "Type the folder in which you start Claude Code, such as ~/code/shop."
    try:
        return render(inspect_project(folder))
    except (InputError, OSError) as error:
        return printable(str(error))


def own_project() -> Shown:
    return live_only(box("Your project", [ProjectForm()]), "A form that inspects a folder of yours.")
