"""Lesson 10's check of the learner's own summaries: the one part that shows their prompts."""

import sys
from html import escape
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from contextlab.audit.summaries import refuse_remote, summaries_text
from contextlab.output import printable
from contextlab.simulation import InputError
from contextlab.transcripts import default_folder
from contextlab.transcripts.summaries import read_summaries, read_uploaded_summaries

from .files import typed_path
from .frame import Shown, box, live_only


class SummariesForm(anywidget.AnyWidget):
    """The path, the files and the report travel as messages. Jupyter can save a widget's state, but no message."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    has_disk = traitlets.Bool(sys.platform != "emscripten").tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(self._answer)

    def _answer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        self.send({"text": report_on(str(message.get("path", "")), list(message.get("files", [])))})


def report_on(typed: str, files: list[str]) -> str:
    try:
        refuse_remote()
        if files:
            return summaries_text(read_uploaded_summaries(text.encode(errors="replace") for text in files))
        return summaries_text(read_summaries([typed_path(typed) if typed.strip() else default_folder()]))
    except (InputError, OSError) as error:
        return printable(f"Not read: {error}.")


def own_summaries() -> Shown:
    try:
        refuse_remote()
        form: widgets.Widget = SummariesForm()
    except InputError as error:
        form = widgets.HTML(f"<p>Not available here: {escape(str(error))}.</p>")
    return live_only(
        box("Your summaries", [form]), "A check of your own summaries, of which this file keeps nothing."
    )
