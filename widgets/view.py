"""The widget that draws a view. It loads Vega once, and then swaps only the data."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from contextlab.charts.offline import vega_bundle, view_script
from contextlab.course import html
from contextlab.course.parts import View


class _Carrier(anywidget.AnyWidget):
    _esm = "export default { render() {} };"
    source = traitlets.Unicode().tag(sync=True)


@cache
def vega_carrier_id() -> str:
    return str(_Carrier(source=vega_bundle()).model_id)


def drawing_script() -> str:
    """mountView and loadVega, for a widget's own script to follow."""
    return view_script() + Path(__file__).with_name("vega.js").read_text(encoding="utf-8")


def _as_text(value: Any, _widget: Any) -> str:
    """A browser's Python drops each None on its way to the page, and `axis=None` with it."""
    return json.dumps(value, allow_nan=False)


class ViewWidget(anywidget.AnyWidget):
    _esm = drawing_script() + Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    carrier_id = traitlets.Unicode().tag(sync=True)
    spec = traitlets.Dict(None, allow_none=True).tag(sync=True, to_json=_as_text)
    frame = traitlets.Dict().tag(sync=True, to_json=_as_text)

    def __init__(self, spec: dict[str, Any] | None, view: View | None = None) -> None:
        frame = html.frame(view) if view else {"above": "", "below": "", "data": {}}
        super().__init__(spec=spec, frame=frame, carrier_id=vega_carrier_id() if spec else "")

    def show(self, view: View) -> None:
        self.frame = html.frame(view)
