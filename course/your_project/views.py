"""Your own project: read a report on the sample, mend a copy, and see what else changes the result."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import altair as alt

from contextlab.charts.common import category_rows, stacked_bars
from contextlab.course.controls import buttons, model_named, slider
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import number, short
from contextlab.inspection import Report, text
from contextlab.inspection.sample import inspect_copy, sample
from contextlab.simulation import Category, Project, Session
from contextlab.simulation.loading import Loads
from contextlab.simulation.skills import OVER_BUDGET

from . import shop_mends as mends
from .shop_mends import BACKUP, DEPLOY, MEMORY, PAYMENTS, PORT, SETTINGS, TEAM_WINDOW_TOKENS

OWN = (Category.INSTRUCTIONS, Category.MEMORY, Category.SKILLS)
ESTIMATES = "Token counts are estimates, and leave out the system prompt and tools."
WRITTEN = {
    PAYMENTS: "docs/rules/payments.md",
    BACKUP: DEPLOY,
    PORT: MEMORY,
    '"autoCompactWindow": "200k"': SETTINGS,
}


@cache
def report_after(steps: int) -> Report:
    return inspect_copy(mends.after_steps(steps))


def _files_view() -> View:
    files = sample().files
    notes = {path: line for line, path in WRITTEN.items()} | {"CLAUDE.md": "@docs/payments.md"}
    rows = [
        {"File": path, "Lines": str(files[path].count("\n")), "Among them": notes.get(path, "")}
        for path in sorted(files, key=lambda path: (path.startswith("~"), path.lower().lstrip(".")))
    ]
    return View(
        f"One developer's set-up has {len(files)} files, and Claude Code starts without an error.", table=rows
    )


def _items_view(report: Report, headline: str, *groups: Loads) -> View:
    rows = [
        {
            "File": text.brief(item.path, report) + (" (description)" if item.part == "description" else ""),
            "Tokens": number(item.tokens),
            "At a compaction": text.fate_of(item),
            "Note": "; ".join(text.details_of(item)),
        }
        for item in report.items
        if item.loads in groups
    ]
    return View(headline, table=rows, note=ESTIMATES)


def report_view(page: int) -> View:
    report = report_after(1)
    window, cut = report.window, next(item.cut for item in report.items if item.path == DEPLOY and item.cut)
    start = f"About {number(report.start_tokens)} tokens load at start. The payments rule is not among them."
    later = (
        f"These load later. After a compaction, the deploy skill ends at line {cut.line} of {cut.last_line}."
    )
    pages = (
        _files_view(),
        _items_view(report, start, Loads.START),
        _items_view(report, later, Loads.ON_TOUCH, Loads.ON_USE),
        View(
            f"The team asked for a window of {short(TEAM_WINDOW_TOKENS)}. In force is {short(window.tokens)}.",
            panels=[Panel("The window in force", text.joined(text.window_lines(report)), "ignored")],
            note="The project's settings would beat the user's, if the client could read the value.",
        ),
        View(
            f"{len(report.serious)} of {len(report.findings)} findings are serious: they mean that something is lost.",
            panels=[Panel("The findings", text.joined(text.finding_lines(report)), "serious")],
        ),
    )
    return pages[page]


def after_compaction(project: Project) -> Session:
    session = Session(project=project)
    session.ask("Deploy to staging.")
    session.use_skill("deploy")
    session.work(3)
    session.compact()
    return session


def in_effect(project: Project, report: Report) -> dict[str, bool]:
    session = after_compaction(project)
    return {
        "the payments rule": session.sees(PAYMENTS),
        "the backup rule": session.sees(BACKUP),
        "the new port": session.sees(PORT),
        "the team's window": report.window.tokens == TEAM_WINDOW_TOKENS,
    }


def _listing(report: Report) -> str:
    places = (f"{f.weight:<8}{f.kind}\n        {Path(f.path).name}, line {f.line}" for f in report.findings)
    return "\n".join(places) or "None"


def check_mends(**choices: str) -> Verdict:
    project = mends.chosen(**choices)
    report = inspect_copy(project)
    effects = in_effect(project, report)
    missing = [name for name, holds in effects.items() if not holds]
    result = f"After a compaction, {len(effects) - len(missing)} of {len(effects)} are in effect."
    shown = [Panel("Findings before", _listing(report_after(1))), Panel("Findings now", _listing(report))]
    if not missing:
        return Verdict(True, f"{result} No serious finding is left, so --check passes.", shown)
    quiet = (
        "" if report.serious else " The report has no serious finding, but it cannot miss what you deleted."
    )
    return Verdict(False, f"{result} Still missing: {', '.join(missing)}.{quiet}", shown)


def _at_start(report: Report) -> dict[Category, int]:
    tokens = Counter[Category]()
    for item in report.items:
        tokens[item.category] += item.tokens if item.loads is Loads.START else 0
    return {category: tokens[category] for category in OWN}


def tidy_view(step: int) -> View:
    before, now = report_after(1), report_after(step + 1)
    return View(
        f"{list(mends.STEPS)[step]}: about {number(now.start_tokens)} tokens load at start. "
        f"Findings: {text.tally(now.findings)}.",
        {"rows": category_rows({"As found": _at_start(before), "Now": _at_start(now)})},
        table=[
            {"Weight": f.weight, "Finding": f.kind, "File": text.brief(f.path, now)} for f in now.findings
        ],
        note=ESTIMATES,
    )


def start_chart() -> alt.LayerChart:
    return stacked_bars("rows", OWN, "Loaded at start (tokens)", ",d")


def colleague_view(start_in: str, model: str, skills: int) -> View:
    project = mends.with_more_skills(mends.after_steps(len(mends.STEPS)), skills)
    report = inspect_copy(project, start_in, model)
    listed = [item for item in report.items if item.part == "description"]
    described = sum(item.note != OVER_BUDGET for item in listed)
    cases = {"As tidied": _at_start(report_after(len(mends.STEPS))), "Your colleague": _at_start(report)}
    sections = (text.window_lines(report), text.finding_lines(report))
    origin = f"from {report.window.source}"
    if any(note.startswith("capped") for note in report.window.notes):
        origin = f"capped by the model's context limit; the value {origin} is larger"
    return View(
        f"The window is {short(report.window.tokens)}, {origin}. "
        f"Claude sees the description of {described} of {len(listed)} skills.",
        {"rows": category_rows(cases)},
        panels=[Panel("From the report", "\n\n".join(map(text.joined, sections)))],
        note=ESTIMATES,
    )


def check_split(project: Any) -> Verdict:
    if not isinstance(project, Project) or DEPLOY not in project.files:
        return Verdict(False, "Set answer to a Project that still has the deploy skill.")
    skill = project.files[DEPLOY]
    if cut := next(
        (item.cut for item in inspect_copy(project).items if item.path == DEPLOY and item.cut), None
    ):
        behind = f" Behind the cut: {', '.join(cut.headings)}." if cut.headings else ""
        return Verdict(False, f"The skill is still cut, at line {cut.line} of {cut.last_line}.{behind}")
    if not after_compaction(project).sees(BACKUP):
        return Verdict(False, "The skill is short now, but Claude does not get the backup rule.")
    folder = DEPLOY.removesuffix("SKILL.md")
    named = [
        body
        for path, body in project.files.items()
        if path.startswith(folder) and path[len(folder) :] in skill
    ]
    kept = {line for body in (skill, *named) for line in body.splitlines()}
    if lost := [
        line for line in sample().files[DEPLOY].splitlines() if line.startswith("- ") and line not in kept
    ]:
        return Verdict(
            False, f"{len(lost)} lines of the reference are in no file beside the skill that it names."
        )
    return Verdict(
        True, "The skill survives a compaction whole, and Claude can read the reference when it needs it."
    )


_SPLIT = """from contextlab.inspection.sample import sample

path = ".claude/skills/deploy/SKILL.md"
head, rest = sample().files[path].split("## Reference\\n")
reference, tail = rest.split("## Rollback\\n")
answer = sample().with_file(path, head + "For details, read reference.md.\\n\\n## Rollback\\n" + tail)"""


def figures() -> dict[str, Any]:
    found, tidy = report_after(1), report_after(len(mends.STEPS))
    return {
        "in_effect": sum(in_effect(sample(), found).values()),
        "skill_tokens": next(i.tokens for i in found.items if i.path == DEPLOY and i.cut),
        "port_line": next(n for n, line in enumerate(sample().files[MEMORY].splitlines(), 1) if PORT in line),
        "team_window": TEAM_WINDOW_TOKENS,
        "found": found,
        "tidy": tidy,
        "runbook_saving": report_after(5).start_tokens - report_after(6).start_tokens,
        "import_cost": report_after(3).start_tokens - report_after(2).start_tokens,
        "subfolder_window": inspect_copy(mends.after_steps(len(mends.STEPS)), "api").window.tokens,
    }


PAGES = ("The files", "Loads at start", "Loads later", "The window", "Findings")
LABELS = {
    "payments": "The import in CLAUDE.md",
    "backup": "The backup rule in the skill",
    "port": "The port in MEMORY.md",
    "window": "autoCompactWindow",
}

PARTS: dict[str, LessonPart] = {
    "report": Explorer([buttons("page", "Show", {name: n for n, name in enumerate(PAGES)})], report_view),
    "tidy": Explorer(
        [slider("step", "Mend", range(len(mends.STEPS)), show=lambda n: f"{n + 1}. {list(mends.STEPS)[n]}")],
        tidy_view,
        start_chart,
    ),
    "colleague": Explorer(
        [
            buttons("start_in", "Starts Claude Code in", {"shop": ".", "shop/api": "api"}),
            buttons("model", "Model", [model_named("opus"), model_named("sonnet-4-6")]),
            slider("skills", "More skills", [0, 5, 20, 60]),
        ],
        colleague_view,
        start_chart,
    ),
    "mend": Exercise(
        task="Mend a copy of the shop, so that **all four** things that the team wrote down are in effect "
        "after a compaction. **Check** writes your copy to a temporary folder, inspects it, and plays a "
        "short session in it.",
        controls=[buttons(name, LABELS[name], list(options)) for name, options in mends.CHOICES.items()],
        check=check_mends,
        hint="The client cuts by position, whatever the words say. And a finding can vanish for the wrong reason.",
        solution="**Point the import** at the file's new place: deleting the line ends the finding, and the "
        "rule stays lost. **Move the backup rule to the top**, because a skill keeps its head. **Move old "
        "notes to a topic file**, which brings the port within the lines that load. Write the window as "
        "**`200000`**: a settings file takes only a plain number, in full.",
        right=mends.SOLUTION,
        wrong={**mends.SOLUTION, "payments": mends.DELETE},
    ),
    "split": Challenge(
        check_split,
        hint="A file beside SKILL.md costs nothing until Claude reads it. The skill has to name it.",
        solution=_SPLIT + '\nanswer = answer.with_file(".claude/skills/deploy/reference.md", reference)',
        wrong=_SPLIT,
    ),
}
