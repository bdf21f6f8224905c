"""What is in the window: fill it step by step, and see what each kind of block costs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import altair as alt

from contextlab.charts.common import stacked_bars
from contextlab.charts.grid import BUFFER, COLUMNS, FREE, LINES, grid, grid_rows, window_parts
from contextlab.course.controls import buttons, named, slider
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import columns, number, short, usd
from contextlab.simulation import Category, Fate, Project, Role, Session, Settings, filler
from contextlab.simulation.facts import value
from contextlab.simulation.models import all_models
from contextlab.story import RULE, shop

PROMPT = f"Login fails after a password reset. {RULE}"


class Move(NamedTuple):
    name: str
    terminal: str
    do: Callable[[Session], None]


def _search_logs(session: Session) -> None:
    with session.subagent("Search the logs", report_tokens=600) as agent:
        agent.work(rounds=8, tokens=10_000)


MOVES = (
    Move("Start Claude Code", "> _", lambda session: None),
    Move("Type a prompt", f"> {PROMPT}", lambda session: session.ask(PROMPT)),
    Move(
        "Claude reads a file", "● Read(api/auth.py)\n  Read 540 lines", lambda s: s.read("api/auth.py", 9_000)
    ),
    Move(
        "Claude runs the tests", "● Bash(pytest)\n  1 failed … +810 lines", lambda s: s.run("pytest", 14_000)
    ),
    Move(
        "Claude calls an MCP tool",
        "● github: get_issue\n  … +260 lines",
        lambda s: s.call("github", "get_issue", 5_000),
    ),
    Move("A subagent searches logs", "● Agent(Search the logs)\n  Done (8 tool uses)", _search_logs),
    Move("Claude uses a skill", "● Skill(deploy)\n  Loaded", lambda session: session.use_skill("deploy")),
    Move(
        "An hour of work", "● Edit … ● Bash … ● Read …\n  (80 tool calls)", lambda session: session.work(80)
    ),
)


def after_moves(count: int, **options: Any) -> Session:
    session = Session(project=shop(), **options)
    for move in MOVES[:count]:
        move.do(session)
    return session


def _listing(sizes: dict[str, int]) -> str:
    return "\n".join(columns(([name[:36], number(tokens)] for name, tokens in sizes.items()), right=[1]))


def fill_view(step: int) -> View:
    session, move = after_moves(step + 1), MOVES[step]
    blocks = list(session.context)[len(list(after_moves(step).context)) if step else 0 :]
    added: dict[str, int] = {}
    for block in blocks:
        name = "Claude's replies" if block.role is Role.REPLY else block.name
        added[name] = added.get(name, 0) + block.tokens
    if step == 0:
        headline = f"Before you type a word, the window holds {number(session.context.tokens)} tokens."
    else:
        total = f"Every request now carries {number(session.context.tokens)}"
        headline = f"{move.name}: {number(sum(added.values()))} tokens more. {total}."
    window = session.window.tokens
    return View(
        headline,
        {"grid": grid_rows(session)},
        panels=[
            Panel("What the terminal shows", move.terminal),
            Panel("What enters the context (tokens)", _listing(added)),
        ],
        note=f"One cell is about {number(window / COLUMNS / LINES)} tokens of a {short(window)} window, "
        "a default that was seen only with an API key. The sizes are typical ones, not a recording.",
    )


RUNBOOK = filler(300, "Runbook")
REQUESTS = 100
IN_ROOT, IN_SKILL = named("root", "In CLAUDE.md"), named("skill", "In a skill")
IMPORTED = named("import", "Imported with @")
PLACES: dict[str, tuple[Category, Callable[[Project], Project]]] = {
    IN_ROOT: (Category.INSTRUCTIONS, lambda p: p.with_line("CLAUDE.md", RUNBOOK)),
    IMPORTED: (
        Category.INSTRUCTIONS,
        lambda p: p.with_file("docs/runbook.md", RUNBOOK).with_line("CLAUDE.md", "@docs/runbook.md"),
    ),
    "In a rule with paths:": (Category.INSTRUCTIONS, lambda p: p.with_rule("runbook", RUNBOOK, "db/**")),
    IN_SKILL: (
        Category.SKILLS,
        lambda p: p.with_skill("runbook", "How to migrate the database.", RUNBOOK),
    ),
}


def _session_that_needs(project: Project, needed_at: int) -> Session:
    session = Session(project=project)
    session.ask(PROMPT)
    session.work(min(needed_at, REQUESTS + 1) - 2)
    if needed_at <= REQUESTS:
        if ".claude/skills/runbook/SKILL.md" in project.files:
            session.use_skill("runbook")
        else:
            session.read("db/migrate.py", tokens=0)
        session.work(REQUESTS - needed_at)
    return session


def runbook_costs(needed_at: int) -> dict[str, float]:
    """What the runbook adds to a session's cost in each place."""
    without = _session_that_needs(shop(), needed_at).ledger.cost_usd
    return {
        place: _session_that_needs(put(shop()), needed_at).ledger.cost_usd - without
        for place, (_, put) in PLACES.items()
    }


NEVER = REQUESTS + 1


def _when(request: int) -> str:
    return "never" if request == NEVER else f"at request {request} of {REQUESTS}"


def loading_view(needed_at: int) -> View:
    costs = runbook_costs(needed_at)
    rows = [
        {"case": place, "part": str(PLACES[place][0]), "order": 0, "value": cost}
        for place, cost in costs.items()
    ]
    needed = "Never needed" if needed_at == NEVER else f"Needed {_when(needed_at)}"
    return View(
        f"{needed}, the runbook adds {usd(costs[IN_ROOT])} to the session from CLAUDE.md, "
        f"and {usd(costs[IN_SKILL])} from a skill.",
        {"rows": rows},
    )


def loading_chart() -> alt.LayerChart:
    return stacked_bars(
        "rows", [Category.INSTRUCTIONS, Category.SKILLS], "Added cost of one session (USD)", ".2f"
    )


def buffer_view(window: int, auto: bool) -> View:
    settings = Settings(user={"autoCompactEnabled": auto})
    session = after_moves(4, window=window, settings=settings)
    session.ask("Which file was that in?")
    parts, request = window_parts(session), session.ledger[-1]
    return View(
        f"The buffer is {short(parts[BUFFER])} and {short(parts[FREE])} are free. "
        f"The request carries {number(request.context_tokens)} tokens and costs {usd(request.cost_usd)}.",
        {"grid": grid_rows(session)},
        note=f"One cell is about {number(window / COLUMNS / LINES)} tokens.",
    )


TESTS_FIRST = "Run pytest before each commit."
WEB_STYLE = "Components use the design tokens.\n" + filler(120, "Web style")
PLUGIN = {
    f"chart-{n}": "Draws one kind of chart from a spreadsheet, with many options. " * 5 for n in range(15)
}


def tidied(runbook: str, web_style: str, tests_first: str, plugin: bool) -> Project:
    project = shop().with_file("CLAUDE.md", "# Shop\n")
    if runbook in PLACES:
        project = PLACES[runbook][1](project)
    project = project.with_rule("web", WEB_STYLE, web_style)
    if tests_first == IN_ROOT:
        project = project.with_line("CLAUDE.md", TESTS_FIRST)
    else:
        project = project.with_skill("commit", "How to commit.", TESTS_FIRST)
    return project.with_plugin("charts", PLUGIN) if plugin else project


def target_tokens() -> int:
    return round(Session(project=tidied(IN_SKILL, "web/**", IN_ROOT, False)).context.tokens + 700, -3)


def check_startup(project: Any) -> Verdict:
    if not isinstance(project, Project):
        return Verdict(False, "Set answer to a Project.")
    session = Session(project=project)
    start = session.context.tokens
    shown = [
        Panel(
            "/context at start (tokens)",
            _listing({c: n for c, n in session.context.by_category.items() if n}),
        )
    ]
    result = f"Start-up is {number(start)} tokens; the target is {number(target_tokens())}."
    if not session.sees(TESTS_FIRST):
        return Verdict(
            False, f"{result} But the pytest rule is not there from the start, so Claude may miss it.", shown
        )
    if not any(RUNBOOK.strip() in item.text for item in session.inventory() if item.fate is not Fate.GONE):
        return Verdict(
            False, f"{result} But the runbook is gone, and the team needs it for migrations.", shown
        )
    session.read("web/App.tsx", tokens=1_000)
    if not session.sees(WEB_STYLE.strip()):
        return Verdict(False, f"{result} But Claude now edits web/ without the style guide.", shown)
    if start > target_tokens():
        largest = max(session.context.project, key=lambda block: block.tokens)
        advice = f"The largest single block of your own is {largest.name}, at {number(largest.tokens)}."
        return Verdict(False, f"{result} {advice}", shown)
    return Verdict(True, f"{result} Nothing that the team needs was lost.", shown)


def check_rule(project: Any) -> Verdict:
    if not isinstance(project, Project):
        return Verdict(False, "Set answer to a Project.")
    session, rule = Session(project=project), "Migrations must be reversible."
    session.read("web/App.tsx", tokens=500)
    if session.sees(rule):
        return Verdict(False, "The rule is in the context although no migration was touched.")
    for path in ("db/migrations/001.sql", "plugins/gift/migrations/001.sql"):
        trial = session.branch()
        trial.read(path, tokens=500)
        if not trial.sees(rule):
            return Verdict(False, f"Claude read {path}, and the rule did not load.")
    return Verdict(True, "The rule costs nothing until a migration is touched, wherever it lies.")


_RULE = """from contextlab.simulation import Project

answer = Project().with_rule("migrations", "Migrations must be reversible.", paths="{}")"""


def _models_by_context() -> dict[str, str]:
    groups: dict[str, list[str]] = {"large": [], "extended": [], "standard": []}
    for model in all_models():
        is_large = model.context_tokens > value("standard_context_tokens")
        groups["large" if is_large else "extended" if model.extended_tokens else "standard"].append(
            model.name
        )
    return {group: ", ".join(names) for group, names in groups.items()}


def figures() -> dict[str, Any]:
    start, early, end = after_moves(1), after_moves(4), after_moves(len(MOVES))
    never = runbook_costs(NEVER)
    return {
        "start": start.context,
        "early": early.context,
        "typed_tokens": start.model.tokens_in(PROMPT),
        "typed_share": start.model.tokens_in(PROMPT) / early.context.tokens,
        "subagent_tokens": max(row.context_tokens for row in end.ledger if row.thread != "main"),
        "contexts": _models_by_context(),
        "runbook_lines": RUNBOOK.count("\n"),
        "import_saving": 1 - never[IMPORTED] / never[IN_ROOT],
        "target": target_tokens(),
    }


PARTS: dict[str, LessonPart] = {
    "fill": Explorer(
        [slider("step", "Step", range(len(MOVES)), show=lambda step: f"{step + 1}. {MOVES[step].name}")],
        fill_view,
        grid,
    ),
    "loading": Explorer(
        [slider("needed_at", "The runbook is needed", [2, 20, 40, 60, 80, 100, NEVER], show=_when)],
        loading_view,
        loading_chart,
    ),
    "buffer": Explorer(
        [
            slider("window", "Auto-compact window", [100_000, 200_000, 400_000, 1_000_000], 200_000, short),
            buttons("auto", "Auto-compaction", {"On": True, "Off": False}),
        ],
        buffer_view,
        grid,
    ),
    "startup": Exercise(
        task="The shop's set-up has grown. Bring its start-up load down to **{{ target | number }} tokens**, "
        "and lose nothing that the team needs: the pytest rule must hold in every task, the style guide "
        "wherever Claude works in `web/`, and the runbook on the rare day of a migration.",
        controls=[
            buttons(
                "runbook",
                "The long migration runbook",
                [IN_ROOT, IMPORTED, IN_SKILL, named("deleted", "Deleted")],
            ),
            buttons(
                "web_style",
                "Style guide for web/",
                {"In a rule": "", "In a rule with paths: web/**": "web/**"},
            ),
            buttons("tests_first", "The one-line pytest rule", [IN_ROOT, IN_SKILL]),
            buttons("plugin", "A chart plugin that nobody uses", {"Enabled": True, "Disabled": False}),
        ],
        check=lambda **choices: check_startup(tidied(**choices)),
        hint="Ask of each one: is it needed always, in one folder, now and then, or never?",
        solution="The runbook goes into a **skill**, the style guide into a **rule with paths**, and the plugin "
        "is **disabled**, because its descriptions load whether you use it or not. The pytest rule **stays in "
        "CLAUDE.md**: it is one line, and always needed.",
        right={"runbook": IN_SKILL, "web_style": "web/**", "plugin": False},
        wrong={"runbook": IMPORTED, "web_style": "web/**", "plugin": False},
    ),
    "rule": Challenge(
        check_rule,
        hint="In a pattern, `**` stands for any number of folders.",
        solution=_RULE.format("**/migrations/**"),
        wrong=_RULE.format("db/**"),
    ),
}
