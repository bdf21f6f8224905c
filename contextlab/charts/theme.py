"""One look for every chart. One colour means one thing through the whole course."""

from collections.abc import Iterable
from typing import Any

from contextlab.simulation import Category

from .later import altair_later

with altair_later():
    import altair as alt

WIDTH = 600
INK = "currentColor"  # the page's text colour, so that one chart serves the light and the dark theme

SIGNS_FONT = "DejaVu Sans, Arial, sans-serif"  # one that has ✓, ✗ and ◀
CACHE_READ, CACHE_WRITE, UNCACHED, OUTPUT = "Cache read", "Cache write", "Uncached input", "Output"
COST_PARTS = (CACHE_READ, CACHE_WRITE, UNCACHED, OUTPUT)
COLOURS: dict[str, str] = {
    Category.SYSTEM: "#9aa0a8",
    Category.MCP: "#3cb4a4",
    Category.INSTRUCTIONS: "#5b8def",
    Category.MEMORY: "#b08ad6",
    Category.SKILLS: "#ee94c6",
    Category.CHAT: "#6db862",
    Category.TOOL_OUTPUT: "#c9a36a",
    Category.SUMMARY: "#ecd04a",
    CACHE_READ: "#86cdf0",
    CACHE_WRITE: "#f0812c",
    UNCACHED: "#d9485b",
    OUTPUT: "#7d8c2b",
    "Context": "#5f86a8",
    "Tokens processed": "#97756a",
    "Cost": "#b5527f",
    "Quota": "#7b5ce0",
    "Waiting": "#1f8a8a",
    "Baseline": "#b9bdc4",
}

_LABELS = {"labelFontSize": 12, "titleFontSize": 12, "labelColor": INK, "titleColor": INK}
CONFIG: dict[str, Any] = {
    "font": "Arial, Liberation Sans, sans-serif",
    "background": "transparent",
    "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": 220},
    "axis": {
        **_LABELS,
        "labelLimit": 260,
        "titleFontWeight": "normal",
        "domainColor": INK,
        "tickColor": INK,
        "gridColor": INK,
        "gridOpacity": 0.12,
    },
    "legend": {**_LABELS, "orient": "bottom", "labelLimit": 260, "title": None},
    "header": _LABELS,
    "title": {"color": INK, "subtitleColor": INK, "fontSize": 13, "anchor": "start"},
    "text": {"color": INK, "fontSize": 12},
    "rule": {"color": INK},
}


def colours(names: Iterable[str]) -> alt.Scale:
    domain = [str(name) for name in names]
    return alt.Scale(domain=domain, range=[COLOURS[name] for name in domain])


def row_axis(field: str = "case", **axis: Any) -> alt.Y:
    """A labelled row for each value of a field, in the data's order."""
    return alt.Y(f"{field}:N", sort=None, title=None, axis=alt.Axis(ticks=False, labelPadding=6, **axis))


def source(name: str = "rows") -> alt.Chart:
    """A chart over one of a view's datasets."""
    return alt.Chart(alt.NamedData(name))


def specification(chart: alt.TopLevelMixin) -> dict[str, Any]:
    spec = chart.to_dict(validate=False)
    spec.pop("$schema", None)
    return {**spec, "config": CONFIG}
