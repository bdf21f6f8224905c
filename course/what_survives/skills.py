"""What a compaction leaves of skills, and a SKILL.md to repair."""

import altair as alt

from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.course.controls import buttons, slider
from contextlab.course.excerpts import cut_line, excerpt
from contextlab.course.parts import Exercise, Explorer, Panel, Verdict, View
from contextlab.formats import number
from contextlab.simulation import Category, filler, models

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

BACKUP = "Back up the database before any migration."
STEPS = filler(60, "Step")
INCIDENTS, FLAGS = filler(300, "Incident"), filler(320, "Flag")


def deploy_skill(safety: str, incidents: str, flags: str) -> str:
    """The skill's body. Left alone, its order is incidents, flags, steps, safety."""
    rule = f"## Safety\n{'IMPORTANT: ' if safety == 'shouted' else ''}{BACKUP}\n"
    sections = [(0 if safety == "top" else 3, rule), (2, f"## Steps\n{STEPS}")]
    for title, text, place in (("Incidents", INCIDENTS, incidents), ("Flags", FLAGS, flags)):
        content = f"See {title.lower()}.md.\n" if place == "linked" else text
        sections.append((4 if place == "end" else 1, f"## {title}\n{content}"))
    return "# Deploy\n" + "".join(text for _, text in sorted(sections, key=lambda section: section[0]))


def check_skill(safety: str, incidents: str, flags: str) -> Verdict:
    body = deploy_skill(safety, incidents, flags)
    head = skill_heads({"deploy": body})["deploy"]
    cut_at, steps = cut_line(body, head), [step in head for step in STEPS.splitlines()]
    passed = all(steps) and BACKUP in head
    sentences = [
        f"The cut falls in line {cut_at}." if cut_at else "Nothing is cut.",
        f"Claude has {sum(steps)} of {len(steps)} steps.",
        "The backup rule is there." if BACKUP in head else "The backup rule is gone.",
        f"Using the skill loads {number(models.model().tokens_in(body))} tokens."
        if passed
        else "Claude needs all of them. Only the position of a line decides whether it is cut.",
    ]
    if passed and {incidents, flags} != {"linked"}:
        sentences.append("With both lists in linked files it would load far less.")
    shown = Panel("Your SKILL.md after a compaction", excerpt(body, ["## "], cut_at), BACKUP)
    return Verdict(passed, " ".join(sentences), [shown])


_MOVES = {"Leave it": "stays", "To the end": "end", "To a linked file": "linked"}
REPAIR = Exercise(
    task="**Repair a SKILL.md.** This deploy skill has grown. From the top, it holds a long list of past "
    "incidents, a long list of flags, the steps, and one safety rule. A compaction comes in the middle of a deploy. "
    "Rearrange the skill so that Claude still has **every step and the safety rule**.",
    controls=[
        buttons("incidents", "Past incidents", _MOVES),
        buttons("flags", "Flags", _MOVES),
        buttons(
            "safety",
            "The safety rule",
            {"Leave it": "stays", "Mark it IMPORTANT": "shouted", "To the top": "top"},
        ),
    ],
    check=check_skill,
    hint="Press Check and find the scissors. What stands above them that a deploy does not need?",
    solution="Put the **safety rule at the top** and both lists into **linked files**, which Claude reads when it "
    "needs them. Moving the lists to the end also saves the steps, but you pay for the lists at each use.",
    right={"safety": "top", "incidents": "linked", "flags": "linked"},
    wrong={"safety": "top"},
)
