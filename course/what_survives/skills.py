"""What a compaction leaves of skills."""

import altair as alt

from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.course.controls import slider
from contextlab.course.excerpts import cut_line, excerpt
from contextlab.course.parts import Explorer, Panel, View
from contextlab.simulation import Category, filler

from .model import skill_heads

SKILLS = ("deploy", "review", "migrate", "release", "audit", "profile", "translate")
LENGTHS = (100, 200, 300, 400, 600)
KEPT, CUT = "Comes back", "Cut"


def heads_view(lines: int, count: int) -> View:
    body, newest = filler(lines, "Step"), SKILLS[count - 1]
    back, rows = skill_heads(dict.fromkeys(SKILLS[:count], body)), []
    for index, (name, head) in enumerate(back.items(), 1):
        whole_lines, skill = head.count("\n"), f"{index}. /{name}"
        label = "whole" if head == body else f"cut in line {cut_line(body, head)}" if head else "gone"
        for part, start, end in ((KEPT, 0, whole_lines), (CUT, whole_lines, lines)):
            rows.append(
                {"skill": skill, "part": part, "start": start, "end": end, "lines": lines, "label": label}
            )
    cut_at = cut_line(body, back[newest])
    headline = f"/{newest} is cut in line {cut_at} of {lines}." if cut_at else f"/{newest} comes back whole."
    if gone := [f"/{name}" for name, head in back.items() if not head]:
        headline += (
            f" The newer skills have used up the total, so nothing is left of these: {', '.join(gone)}."
        )
    return View(
        headline,
        {"rows": rows},
        panels=[Panel(f"The body of /{newest}", excerpt(body, cut_at=cut_at))],
        note=f"A line has {len(filler(1))} characters here. With longer lines the cut comes sooner.",
    )


def heads_chart() -> alt.LayerChart:
    skill = alt.Y("skill:N", title="In order of use", axis=alt.Axis(ticks=False, labelPadding=6))
    scale = alt.Scale(domain=[KEPT, CUT], range=[COLOURS[Category.SKILLS], COLOURS["Baseline"]])
    lines = alt.X("start:Q", title="Lines of the skill's body", scale=alt.Scale(domain=[0, max(LENGTHS)]))
    bars = source().mark_bar().encode(lines, alt.X2("end:Q"), skill, alt.Color("part:N", scale=scale))
    labels = (
        source()
        .transform_filter(alt.datum.part == KEPT)
        .mark_text(align="left", dx=5)
        .encode(alt.X("lines:Q"), skill, text="label:N")
    )
    layers: alt.LayerChart = (bars + labels).properties(width=WIDTH - 140, height=alt.Step(24))
    return layers


HEADS = Explorer(
    [
        slider("lines", "Length of each skill", LENGTHS, 200, lambda lines: f"{lines} lines"),
        slider("count", "Skills used this session", range(1, len(SKILLS) + 1), 2),
    ],
    heads_view,
    heads_chart,
)
