"""The audit's charts: a session over time, where its cost went, and what other habits would have saved."""

import altair as alt

from contextlab.audit.pictures import Mark
from contextlab.charts.common import TOKEN_AXIS
from contextlab.charts.theme import CACHE_WRITE, COLOURS, INK, WIDTH, row_axis, source

_EVENTS = {
    Mark.PAUSE: ("M-.2,-1H.2V1H-.2Z", COLOURS["Baseline"]),
    Mark.BREAK: ("square", COLOURS["Baseline"]),
    Mark.MISS: ("triangle-up", COLOURS[CACHE_WRITE]),
    Mark.COMPACTION: ("triangle-down", COLOURS["Summary"]),
    Mark.SWITCH: ("diamond", "#888888"),
}
_WIDTH = WIDTH - 40


def timeline_chart() -> alt.VConcatChart:
    """The dataset "context" over working time, and below it a lane for each kind of "events"."""
    scale, kinds = alt.Scale(nice=False), list(map(str, _EVENTS))
    shapes, colours = zip(*_EVENTS.values(), strict=True)
    context = (
        source("context")
        .mark_area(color=COLOURS["Context"], opacity=0.7)
        .encode(
            alt.X("hours:Q", scale=scale, axis=None),
            alt.Y("tokens:Q", title="Context (tokens)", axis=TOKEN_AXIS, stack=None),
        )
        .properties(width=_WIDTH, height=100)
    )
    events = (
        source("events")
        .mark_point(filled=True, size=80, opacity=0.9, stroke=INK, strokeWidth=0.5)
        .encode(
            alt.X(
                "hours:Q",
                title="Hours of work, with pauses and breaks cut out",
                scale=scale,
                axis=alt.Axis(tickCount=8),
            ),
            alt.Y(
                "event:N",
                title=None,
                scale=alt.Scale(domain=kinds),
                axis=alt.Axis(ticks=False, labelPadding=8),
            ),
            alt.Shape("event:N", scale=alt.Scale(domain=kinds, range=shapes), legend=None),
            alt.Color("event:N", scale=alt.Scale(domain=kinds, range=colours), legend=None),
            tooltip=["event:N", "detail:N"],
        )
        .properties(width=_WIDTH, height=alt.Step(17))
    )
    chart: alt.VConcatChart = alt.vconcat(context, events, spacing=6).resolve_scale(x="shared")
    return chart


def parts_chart() -> alt.LayerChart:
    base = source("parts").encode(
        alt.X("usd:Q", title="Cost at API list prices (USD)", axis=alt.Axis(tickCount=6)),
        row_axis("part"),
    )
    bars = base.mark_bar(color=COLOURS["Cost"]).encode(tooltip=["part:N", alt.Tooltip("usd:Q", format=".2f")])
    labels = base.mark_text(align="left", dx=5).encode(text="label:N")
    chart: alt.LayerChart = (bars + labels).properties(width=_WIDTH - 90, height=alt.Step(20))
    return chart


def session_chart() -> alt.VConcatChart:
    return alt.vconcat(timeline_chart(), parts_chart())


def savings_chart() -> alt.LayerChart:
    """A bar for each change in "savings", and a line over the range of the assumptions."""
    base = source("savings").encode(row_axis("change", domain=False))
    title = "Share of the cost saved; below zero it costs more"
    bars = base.mark_bar(color=COLOURS["Cost"]).encode(
        alt.X("share:Q", title=title, axis=alt.Axis(format="%", tickCount=6)),
        opacity=alt.condition("datum.is_advised", alt.value(1), alt.value(0.45)),
        tooltip=["change:N", "label:N"],
    )
    ranges = base.mark_rule(strokeWidth=2).encode(x="least:Q", x2="most:Q")
    labels = (
        base.transform_calculate(end="max(datum.most, 0)")
        .mark_text(align="left", dx=6)
        .encode(x="end:Q", text="label:N")
    )
    chart: alt.LayerChart = (bars + ranges + labels).properties(width=WIDTH - 220, height=alt.Step(22))
    return chart
