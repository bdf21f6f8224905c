"""A team's chart: savings beside waiting."""

import altair as alt

from .theme import COLOURS, WIDTH, row_axis, source


def savings_chart() -> alt.HConcatChart:
    """Datasets: "rows" with case, colour, saving, least, most, label, minutes and wait; "extent" holds the axes."""
    saving = alt.X(
        "saving:Q", title="Saved; below zero it costs more", axis=alt.Axis(format="%", tickCount=5)
    )
    minutes = alt.X("minutes:Q", title="More waiting (min)", axis=alt.Axis(tickCount=3))
    rows = source().encode(row_axis(domain=False, labelLimit=170))
    extent = source("extent").mark_point(opacity=0, aria=False)
    saved = [
        rows.mark_bar().encode(saving, alt.Color("colour:N", scale=None), tooltip=["case:N", "label:N"]),
        rows.mark_rule(strokeWidth=2).encode(x="least:Q", x2="most:Q"),
        rows.transform_calculate(end="max(datum.most, 0)")
        .mark_text(align="left", dx=6)
        .encode(x="end:Q", text="label:N"),
        extent.encode(saving),
    ]
    beside = source().encode(minutes, alt.Y("case:N", sort=None, title=None, axis=None))
    waited = [
        beside.mark_bar(color=COLOURS["Waiting"]),
        beside.mark_text(align="left", dx=5).encode(text="wait:N"),
        extent.encode(minutes),
    ]
    return alt.hconcat(
        alt.LayerChart(layer=saved, width=WIDTH - 270, height=alt.Step(26)),
        alt.LayerChart(layer=waited, width=110, height=alt.Step(26)),
    )
