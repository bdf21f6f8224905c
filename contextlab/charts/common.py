"""Charts that several lessons use, each beside the function that makes its rows."""

from collections.abc import Iterable, Mapping
from typing import Any

import altair as alt

from contextlab.simulation import Category, Ledger, Request

from .theme import COLOURS, COST_PARTS, WIDTH, colours, row_axis, source

Rows = list[dict[str, Any]]
TOKEN_AXIS = {"tickCount": 5, "labelExpr": "format(datum.value, '~s')"}


def cost_rows(cases: Mapping[str, Iterable[Request]]) -> Rows:
    """The cost of each case's requests, split into what was read, written, uncached and generated."""
    rows = []
    for case, requests in cases.items():
        parts = [(r.cache_read_usd, r.cache_write_usd, r.uncached_usd, r.output_usd) for r in requests]
        for index, part in enumerate(COST_PARTS):
            rows.append({"case": case, "part": part, "order": index, "value": sum(p[index] for p in parts)})
    return rows


def category_rows(cases: Mapping[str, Mapping[Category, int]]) -> Rows:
    """The tokens of each case by category, as Context.by_category and Request.by_category give them."""
    return [
        {"case": case, "part": str(category), "order": index, "value": tokens}
        for case, by_category in cases.items()
        for index, (category, tokens) in enumerate(by_category.items())
    ]


def stacked_bars(
    name: str, parts: Iterable[str], title: str, number_format: str, most: float | None = None
) -> alt.LayerChart:
    """One bar per case, in the rows' order, with its total at the end. `most` holds the axis still."""
    case = row_axis()
    scale = alt.Scale(domain=[0, most]) if most else alt.Scale()
    axis = TOKEN_AXIS if number_format.endswith(("s", "d")) else alt.Axis(tickCount=6)
    bars = (
        source(name)
        .mark_bar()
        .encode(
            alt.X("value:Q", title=title, scale=scale, axis=axis),
            case,
            alt.Color("part:N", scale=colours(parts), legend=alt.Legend(columns=4)),
            alt.Order("order:Q"),
            tooltip=["case:N", "part:N", alt.Tooltip("value:Q", format=number_format, title=title)],
        )
    )
    totals = (
        source(name)
        .transform_aggregate(total="sum(value)", groupby=["case"])
        .mark_text(align="left", dx=5)
        .encode(alt.X("total:Q"), case, alt.Text("total:Q", format=number_format))
    )
    layers: alt.LayerChart = (bars + totals).properties(width=WIDTH - 140, height=alt.Step(30))
    return layers


def cost_bars(name: str = "costs", most_usd: float | None = None) -> alt.LayerChart:
    return stacked_bars(name, COST_PARTS, "Cost at API list prices (USD)", ".2f", most_usd)


def category_bars(name: str = "categories", most_tokens: float | None = None) -> alt.LayerChart:
    return stacked_bars(name, Category, "Context (tokens)", ",d", most_tokens)


def context_rows(ledger: Ledger) -> Rows:
    return [{"hours": row.seconds / 3600, "tokens": row.context_tokens} for row in ledger.main]


def context_area(name: str = "context") -> alt.Chart:
    chart: alt.Chart = (
        source(name)
        .mark_area(color=COLOURS["Context"], opacity=0.7, interpolate="step-after")
        .encode(
            alt.X(
                "hours:Q",
                title="Hours into the session",
                scale=alt.Scale(nice=False),
                axis=alt.Axis(tickCount=8),
            ),
            alt.Y("tokens:Q", title="Context (tokens)", axis=TOKEN_AXIS, stack=None),
        )
    )
    return chart
