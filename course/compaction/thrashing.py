"""Thrashing: a window that refills as soon as it has been compacted."""

from dataclasses import replace

from contextlab import story
from contextlab.course.controls import buttons, named, slider
from contextlab.course.parts import Exercise, Explorer, Verdict, View
from contextlab.formats import short
from contextlab.simulation import Kind, Project, Session, filler
from contextlab.simulation.facts import value

from .compaction_timing import counted, curve_chart, curve_rows, trigger_rows

FILES, FILE_TOKENS, WINDOW_TOKENS = 12, 12_000, 200_000
TEAMS = ("api", "web", "mobile", "data", "infra", "billing", "search", "mail")
RULES_BYTES = value("thrashing_rules_bytes")
AS_IS, IMPORTED, SCOPED = (
    named("as-is", "Leave them"),
    named("import", "Import them with @"),
    named("paths", "Give each a paths: header"),
)
NOTHING = named("nothing", "Nothing")
MOST_COMPACTIONS = 1


def with_rules(layout: str = AS_IS) -> Project:
    """The shop, with a large file of rules for each team."""
    project, text = story.shop(), filler(RULES_BYTES // len(TEAMS) // len(filler(1)), "Rule")
    for team in TEAMS:
        if layout == IMPORTED:
            project = project.with_file(f"docs/{team}.md", text).with_line("CLAUDE.md", f"@docs/{team}.md")
        else:
            project = project.with_rule(f"team-{team}", text, f"{team}/**" if layout == SCOPED else "")
    return project


def review(day: Session, file_tokens: int, pieces: int = 1) -> tuple[int, int]:
    """Have Claude read the files. Returns how many it got through, and the compactions on the way."""
    sent = len(day.ledger)
    day.ask("Review the API, file by file.")
    for number in range(FILES * pieces):
        day.read(f"api/module{number // pieces}.py", file_tokens // pieces)
    requests = day.ledger[sent:]
    return sum(row.kind is Kind.TOOL_ROUND for row in requests) // pieces, requests.compactions


def thrashing_view(window: int, file_tokens: int, has_rules: bool) -> View:
    day = Session(project=with_rules() if has_rules else story.shop(), window=window)
    files, compactions = review(day, file_tokens)
    outcome = (
        f"Thrashing: Claude Code stops with an error, after {files} of {FILES} files and"
        if day.stopped
        else f"All {FILES} files get read, with"
    )
    return View(
        f"{outcome} {counted(compactions, 'compaction')}.",
        {"curve": curve_rows(day.ledger), "trigger": trigger_rows(day)},
        note=f"Simulated. The start-up load is {short(day.context.startup_tokens)} tokens, "
        "and no compaction can go below that.",
    )


def stuck() -> Session:
    day = Session(project=with_rules(), window=WINDOW_TOKENS)
    review(day, FILE_TOKENS)
    return day


def check_cure(layout: str, pieces: int, command: str) -> Verdict:
    day = stuck()
    day.project = replace(day.project, files=with_rules(layout).files)
    if command == "/clear":
        day.clear()
    elif command == "/compact":
        day.compact("the review")
    files, compactions = review(day, FILE_TOKENS, pieces)
    result = (
        f"{files} of {FILES} files were read, with {counted(compactions, 'automatic compaction')}"
        f"{' before it stopped again' if day.stopped else ''}; the target is all, with at most {MOST_COMPACTIONS}. "
        f"The start-up load is {short(day.context.startup_tokens)} tokens."
    )
    if command == NOTHING:
        result += " You started again with the window still full."
    return Verdict(files == FILES and compactions <= MOST_COMPACTIONS, result)


SET_OFF = Explorer(
    [
        slider(
            "file_tokens",
            "Size of each file",
            range(4_000, 24_001, 4_000),
            show=lambda n: f"{short(n)} tokens",
        ),
        buttons("window", "Window", {short(n): n for n in (100_000, WINDOW_TOKENS, 400_000)}, WINDOW_TOKENS),
        buttons(
            "has_rules", "Rules loaded at start", {"A few lines": False, f"{RULES_BYTES // 1000} KB": True}
        ),
    ],
    thrashing_view,
    lambda: curve_chart(420_000),
)

CURE = Exercise(
    task="The review has stopped with a thrashing error. The window is {{ cure_window | short }}, each file has "
    "{{ cure_file_tokens | short }} tokens, and `/context` shows {{ cure_rules_tokens | short }} tokens of "
    "instructions: a file in `.claude/rules/` for each of {{ cure_teams }} teams. The review touches only `api/`. "
    "Start it again, and get through **all {{ files }} files with at most "
    "{{ cure_compactions }} automatic compaction**.",
    controls=[
        buttons("layout", "The rules", [AS_IS, IMPORTED, SCOPED]),
        buttons("pieces", "Claude reads each file", {"Whole": 1, "In four pieces": 4}),
        buttons("command", "Before you start again", [NOTHING, "/compact", "/clear"]),
    ],
    check=check_cure,
    hint="What is in the context right after a compaction? A summary can only shrink the conversation.",
    solution="Give each rule file a **`paths:` header**, so that only the API team's loads, and then `/clear` or "
    "`/compact`, which makes room and reloads them. Imports load at start like the rules did. "
    "Smaller pieces can silence the error, "
    "but the session still compacts again and again, and you pay for each summary.",
    right={"layout": SCOPED, "command": "/clear"},
    wrong={"pieces": 4, "command": "/clear"},
)
