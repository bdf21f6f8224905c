"""What a request read from the cache and what it wrote, as bars that start at its first token."""

from collections.abc import Mapping

import altair as alt

from contextlab.simulation import Request

from .common import TOKEN_AXIS, Rows
from .theme import CACHE_READ, CACHE_WRITE, WIDTH, colours, row_axis, source


def _bar(case: str, start: int, end: int, cached_tokens: int, label: str) -> Rows:
    edge = min(max(cached_tokens, start), end)
    return [
        {"case": case, "part": CACHE_READ, "start": start, "end": edge, "label": ""},
        {"case": case, "part": CACHE_WRITE, "start": edge, "end": end, "label": label},
    ]


def request_rows(requests: Mapping[str, Request]) -> Rows:
    """A bar per request, labelled with what it wrote and what it cost."""
    rows = []
    for case, request in requests.items():
        label = f"{request.cache_write_tokens:,} written, {request.cost_usd:.2f} USD"
        rows += _bar(case, 0, request.context_tokens, request.cache_read_tokens, label)
    return rows


def layer_rows(layer_tokens: Mapping[str, int], cached_tokens: int) -> Rows:
    """One request, with a bar per layer that starts where the layer before it ends."""
    rows, start = [], 0
    for layer, tokens in layer_tokens.items():
        written = min(max(start + tokens - cached_tokens, 0), tokens)
        label = f"{written:,} written" if written else "all read"
        rows += _bar(layer, start, start + tokens, cached_tokens, label)
        start += tokens
    return rows


def prefix_bars(name: str, most_tokens: float) -> alt.LayerChart:
    case = row_axis()
    scale = alt.Scale(domain=[0, most_tokens], nice=False)
    bars = (
        source(name)
        .mark_bar()
        .encode(
            alt.X("start:Q", title="Tokens, from the start of the request", scale=scale, axis=TOKEN_AXIS),
            alt.X2("end:Q"),
            case,
            alt.Color("part:N", scale=colours([CACHE_READ, CACHE_WRITE])),
        )
    )
    labels = source(name).mark_text(align="left", dx=5).encode(alt.X("end:Q"), case, text="label:N")
    layers: alt.LayerChart = (bars + labels).properties(width=WIDTH - 40, height=alt.Step(27))
    return layers
