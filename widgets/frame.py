"""The box around every live part, and what a notebook file keeps of it."""

from collections.abc import Iterable
from html import escape
from typing import Any

import ipywidgets as widgets

from contextlab.course import html, progress
from contextlab.course.notebooks import PART, WIDGET
from contextlab.course.saved import Bundle

from .view import Styles


def box(kind: str, children: Iterable[widgets.Widget]) -> widgets.VBox:
    framed = widgets.VBox([Styles(), widgets.HTML(html.kind(kind)), *children])
    framed.add_class("contextlab")
    framed.add_class("contextlab-" + kind.lower().replace(" ", "-"))
    return framed


class Shown:
    """A cell's result: the live widget where a kernel runs, and `saved` for whoever reads the file."""

    def __init__(self, widget: widgets.Widget, saved: Bundle, **identity: str) -> None:
        self.widget = widget
        data, self._metadata = saved
        self._data = {**data, PART: {**data.get(PART, {}), **identity}}

    def _repr_mimebundle_(self, **_: Any) -> Bundle:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        return {**self._data, WIDGET: view}, self._metadata

    def __repr__(self) -> str:
        return str(self._data["text/plain"])


def saved_text(kind: str, body_html: str, plain: str) -> Bundle:
    page = f"<blockquote><b>{escape(kind)}</b> (run this cell to answer){body_html}</blockquote>"
    return {"text/html": page, "text/plain": f"{kind}: {plain}"}, {}


def live_only(widget: widgets.Widget, description: str, kind: str = "live") -> Shown:
    """For a widget over the learner's own data: the notebook file keeps the description and nothing else."""
    text = f"{description} Run this cell to use it."
    return Shown(
        widget,
        ({"text/html": f"<blockquote>{escape(text)}</blockquote>", "text/plain": text}, {}),
        kind=kind,
        description=description,
    )


def remember(lesson: str, part: str, value: Any = None, correct: bool | None = None) -> str:
    """Record an answer. Returns HTML that says so if it could not be saved."""
    try:
        progress.record(lesson, part, value, correct)
    except OSError as error:
        return f'<p class="contextlab-note">Your progress was not saved: {escape(str(error))}</p>'
    return ""
