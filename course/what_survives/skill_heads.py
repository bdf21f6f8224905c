"""What a compaction leaves of skills, and a SKILL.md to repair."""

import altair as alt

from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.course.controls import buttons, named, slider
from contextlab.course.excerpts import cut_line, excerpt
from contextlab.course.parts import Exercise, Explorer, Panel, Verdict, View
from contextlab.formats import number
from contextlab.simulation import Category, Project, Session, filler

SKILLS = ("deploy", "review", "migrate", "release", "audit", "profile", "translate")
LENGTHS = (100, 200, 300, 400, 600)
KEPT, CUT = "Comes back", "Cut"


def _used_and_compacted(project: Project, names: tuple[str, ...]) -> Session:
    session = Session(project=project)
    for name in names:
        session.use_skill(name)
    session.work(2)
    session.compact()
    return session


def _head(session: Session, name: str) -> str:
    return next((block.text for block in session.context.messages if block.name == f"/{name}"), "")


def heads(lines: int, count: int) -> dict[str, str]:
    """What comes back of each of `count` skills, in the order of their use."""
    project = Project()
    for name in SKILLS[:count]:
        project = project.with_skill(name, f"How to {name}.", filler(lines, "Step"))
    session = _used_and_compacted(project, SKILLS[:count])
    return {name: _head(session, name) for name in SKILLS[:count]}


def heads_view(lines: int, count: int) -> View:
    body, back = filler(lines, "Step"), heads(lines, count)
    rows = []
    for index, (name, head) in enumerate(back.items(), 1):
        whole_lines, skill = head.count("\n"), f"{index}. /{name}"
        label = "whole" if head == body else f"cut in line {cut_line(body, head)}" if head else "gone"
        for part, start, end in ((KEPT, 0, whole_lines), (CUT, whole_lines, lines)):
            rows.append(
                {"skill": skill, "part": part, "start": start, "end": end, "lines": lines, "label": label}
            )
    cut_at = cut_line(body, back[SKILLS[count - 1]])
    subject = "The skill" if count == 1 else "The newest skill"
    headline = f"{subject} is cut in line {cut_at} of {lines}." if cut_at else f"{subject} comes back whole."
    if gone := [f"/{name}" for name, head in back.items() if not head]:
        headline += f" Nothing is left of {' and '.join(gone)}: the newer ones have used up the total."
    return View(
        headline,
        {"rows": rows},
        panels=[Panel(f"The body of /{SKILLS[count - 1]}", excerpt(body, cut_at=cut_at))],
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
STAYS, TOP, SHOUTED, END, LINKED = (
    named("stays", "Leave it"),
    named("top", "To the top"),
    named("shouted", "Mark it IMPORTANT"),
    named("end", "To the end"),
    named("linked", "To a linked file"),
)


def deploy_skill(safety: str, incidents: str, flags: str) -> str:
    """The skill's body. Left alone, its order is incidents, flags, steps, safety."""
    rule = f"## Safety\n{'IMPORTANT: ' if safety == SHOUTED else ''}{BACKUP}\n"
    sections = [(0 if safety == TOP else 3, rule), (2, f"## Steps\n{STEPS}")]
    for title, text, place in (("Incidents", INCIDENTS, incidents), ("Flags", FLAGS, flags)):
        content = f"See {title.lower()}.md.\n" if place == LINKED else text
        sections.append((4 if place == END else 1, f"## {title}\n{content}"))
    return "# Deploy\n" + "".join(text for _, text in sorted(sections, key=lambda section: section[0]))


def check_skill(safety: str, incidents: str, flags: str) -> Verdict:
    body = deploy_skill(safety, incidents, flags)
    session = _used_and_compacted(Project().with_skill("deploy", "Deploy the shop.", body), ("deploy",))
    head = _head(session, "deploy")
    cut_at = cut_line(body, head)
    shown = [Panel("Your SKILL.md after a compaction", excerpt(body, ["## "], cut_at), BACKUP)]
    steps = [step in head for step in STEPS.splitlines()]
    result = (
        f"{f'The cut falls in line {cut_at}' if cut_at else 'Nothing is cut'}. Claude has {sum(steps)} of "
        f"{len(steps)} steps, and the backup rule is {'there' if BACKUP in head else 'gone'}."
    )
    if not (all(steps) and BACKUP in head):
        return Verdict(False, f"{result} It needs all of them. The cut goes by position alone.", shown)
    size = f"Using the skill loads {number(session.model.tokens_in(body))} tokens."
    advice = (
        " With both lists in linked files it would load far less." if {incidents, flags} != {LINKED} else ""
    )
    return Verdict(True, f"{result} {size}{advice}", shown)


REPAIR = Exercise(
    task="**Repair a SKILL.md.** This deploy skill has grown. From the top, it holds a long list of past "
    "incidents, a long list of flags, the steps, and one safety rule. A compaction strikes in mid-deploy. "
    "Rearrange it so that Claude still has **every step and the safety rule**.",
    controls=[
        buttons("incidents", "Past incidents", [STAYS, END, LINKED]),
        buttons("flags", "Flags", [STAYS, END, LINKED]),
        buttons("safety", "The safety rule", [STAYS, SHOUTED, TOP]),
    ],
    check=check_skill,
    hint="Press Check and find the scissors. What stands above them that a deploy does not need?",
    solution="Put the **safety rule at the top** and both lists into **linked files**, which Claude reads when it "
    "needs them. Moving the lists to the end also saves the steps, but you pay for them at each use.",
    right={"safety": TOP, "incidents": LINKED, "flags": LINKED},
    wrong={"safety": TOP},
)
