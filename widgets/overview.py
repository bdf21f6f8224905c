"""The contents page: the lessons, and where the learner stands."""

from pathlib import Path

import anywidget
import traitlets

from contextlab.course import progress
from contextlab.course.overview import overview_html, overview_script
from contextlab.room.model import room_in

from .frame import Shown, box


class Overview(anywidget.AnyWidget):
    _esm = overview_script() + Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    markup = traitlets.Unicode().tag(sync=True)

    def __init__(self) -> None:
        room = room_in()
        super().__init__(markup=overview_html(room.lessons, room.page) if room else overview_html())
        self.on_msg(self._send_entries)

    def _send_entries(self, *_: object) -> None:
        self.send([{"lesson": e.lesson, "part": e.part, "correct": e.correct} for e in progress.history()])


def my_progress() -> Shown:
    live = Overview()
    saved = {"text/html": live.markup, "text/plain": "The lessons, and your progress through them."}
    return Shown(box("Your progress", [live]), (saved, {}), kind="progress")
