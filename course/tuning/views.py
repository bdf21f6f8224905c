"""Tuning the window: sweep it over real sessions, and make the chosen value win."""

from typing import Any

from contextlab.charts.sweep import contexts_chart, savings_chart, sweep_chart
from contextlab.course.controls import Control, buttons, menu, named, slider
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Verdict
from contextlab.formats import duration, percent, short
from contextlab.simulation import Session, Settings
from contextlab.simulation.models import model
from contextlab.simulation.window import KEY

from . import window_puzzles, window_sweep
from .window_puzzles import COMMAND, PUZZLES, window_after
from .window_sweep import LARGEST, REREAD_TOKENS, SESSIONS, WINDOWS, sweep

FIRST_SESSION, EXERCISE_SESSION = "long-day", "marathon"
TARGET_SAVING, MOST_WAITING_MINUTES, TEAM_WINDOW = 0.4, 5, 700_000
HEAVY_REREAD_TOKENS, SLIDING_WINDOW, SUBAGENT_WINDOW = 30_000, 200_000, 150_000
PLACES = {
    "/autocompact": "command",
    "~/.claude/settings.json, as a number": "user",
    named("local-text", '.claude/settings.local.json, as text like "200k"'): "local text",
    ".claude/settings.local.json, as a number": "local",
}


def check_choice(window: int, place: str) -> Verdict:
    own: dict[str, dict[str, Any]] = {
        "user": {"user": {KEY: window}},
        "local": {"local": {KEY: window}},
        "local text": {"local": {KEY: short(window)}},
    }
    files: dict[str, Any] = {"project": {KEY: TEAM_WINDOW}, **own.get(place, {})}
    in_force = window_after(Settings(**files), f"{COMMAND}{window}" if place == "command" else "")
    if in_force.source.startswith("project"):
        why = (
            "It is text, which is silently ignored"
            if place == "local text"
            else "It is in your user settings"
        )
        return Verdict(False, f"Your value has no effect. {why}, so the project's {short(TEAM_WINDOW)} wins.")
    outcome = sweep(EXERCISE_SESSION).get(in_force.tokens)
    passed = bool(
        outcome and outcome.saving >= TARGET_SAVING and outcome.waiting_minutes <= MOST_WAITING_MINUTES
    )
    target = f"The target is {percent(TARGET_SAVING)} less, and at most {duration(MOST_WAITING_MINUTES)} of waiting."
    return Verdict(
        passed, f"Your value wins. {window_sweep.describe(EXERCISE_SESSION, in_force.tokens)} {target}"
    )


def subagent_usd(window: int | None) -> float:
    """A session whose subagent does a long job."""
    session = Session()
    with session.subagent("Migrate every test file", window=window) as agent:
        agent.work(rounds=200)
    return session.ledger.cost_usd


def figures() -> dict[str, Any]:
    long = window_sweep.long_sessions()
    sliding = [window_sweep.sliding_change(name, SLIDING_WINDOW) for name in long]
    as_recorded, today = (window_sweep.trial_savings(today=today) for today in (False, True))
    default = Session().window
    return {
        "long_day": window_sweep.uncut(FIRST_SESSION),
        "curve": sweep(FIRST_SESSION),
        "best": window_sweep.cheapest(FIRST_SESSION),
        "best_with_heavy_rereads": window_sweep.cheapest(FIRST_SESSION, HEAVY_REREAD_TOKENS),
        "heavy_reread_tokens": HEAVY_REREAD_TOKENS,
        "small_peak": window_sweep.uncut("short-cache").peak_tokens,
        "marathon": sweep(EXERCISE_SESSION),
        "target_saving": TARGET_SAVING,
        "most_waiting": MOST_WAITING_MINUTES,
        "team_window": TEAM_WINDOW,
        "ours": [as_recorded[name] for name in long],
        "ours_today": [today[name] for name in long],
        "share_above": window_sweep.share_above_trial_window(),
        "sliding_window": SLIDING_WINDOW,
        "sliding": sliding,
        "subagent_window": SUBAGENT_WINDOW,
        "subagent_saving": 1 - subagent_usd(SUBAGENT_WINDOW) / subagent_usd(None),
        "default": default,
        "wanted": window_puzzles.WANTED,
        "solved": window_puzzles.solutions(),
    }


def _session_menu(names: list[str]) -> Control:
    return menu("name", "Real session", {window_sweep.labelled(name): name for name in names}, FIRST_SESSION)


_REREADS = buttons(
    "reread_tokens",
    "Re-read after a summary",
    {
        "Nothing": 0,
        f"{short(REREAD_TOKENS)} (measured)": REREAD_TOKENS,
        short(HEAVY_REREAD_TOKENS): HEAVY_REREAD_TOKENS,
    },
    REREAD_TOKENS,
)
_PER_MODEL = """answer = {{
    "autoCompactWindow": 500000,
    "modelSettings": {{"{}": {{"autoCompactWindow": {}}}}},
}}"""

PARTS: dict[str, LessonPart] = {
    "sweep": Explorer(
        [
            _session_menu(list(SESSIONS)),
            slider("window", "Auto-compact window", WINDOWS, 400_000, short),
            _REREADS,
        ],
        window_sweep.sweep_view,
        sweep_chart,
    ),
    "choose": Exercise(
        task="Your days look like the session *Eight hours, no break*. Cut its cost by "
        "**{{ target_saving | percent }}** or more, and wait **at most {{ most_waiting }} minutes** for summaries. "
        "Your team has set a window of {{ team_window | short }} in the project's `.claude/settings.json`, "
        "and you may not change that file.",
        controls=[
            slider("window", "Your window", WINDOWS, LARGEST, short),
            menu("place", "Where you set it", PLACES),
        ],
        check=check_choice,
        hint="Find the window in the chart above, and watch the lower curve too. "
        "Then ask which file beats the project's.",
        solution="**{{ 250000 | short }}** or **{{ 300000 | short }}**, as a **plain number in "
        "`.claude/settings.local.json`**. They save {{ marathon[250000].saving | percent }} and "
        "{{ marathon[300000].saving | percent }}. Smaller windows save a little more, and keep you waiting too "
        "long. `/autocompact` writes to your user settings, which lose to the project's.",
        right={"window": 250_000, "place": "local"},
        wrong={"window": 250_000, "place": "command"},
    ),
    "trial": Explorer(
        [_REREADS, buttons("today", "Prices and client", {"As recorded": False, "Today's": True})],
        window_sweep.trial_view,
        savings_chart,
    ),
    "bench": Explorer(
        [
            menu("shell", "In your shell", window_puzzles.SHELLS),
            buttons("typed", "You type", window_puzzles.TYPED),
            buttons("project_value", "In the project's settings", window_puzzles.PROJECT_VALUES, 300_000),
        ],
        window_puzzles.bench_view,
    ),
    "puzzles": Exercise(
        task="Which window is in force? The model is {{ model().name }} each time.\n\n"
        + "\n\n".join(f"**{letter.upper()}.** {puzzle.story}" for letter, puzzle in PUZZLES.items()),
        controls=window_puzzles.puzzle_controls(),
        check=window_puzzles.check_puzzles,
        hint="Take three steps. Strike out what is ignored. Take the highest place that is left. "
        "Then move its value into the allowed range, and under the model's context.",
        solution="- **A: {{ solved.a | short }}.** The command writes to your user settings, which lose.\n"
        "- **B: {{ solved.b | short }}.** The flag beats every file, managed ones too.\n"
        "- **C: {{ solved.c | short }}.** The variable wins, is read as tokens, and is raised to the minimum.\n"
        "- **D: {{ solved.d | short }}.** Text in a settings file is ignored, so the next file counts.\n"
        "- **E: {{ solved.e | short }}.** The switch shrinks the model's context, and that caps any window.",
        right={"a": 300_000, "b": 600_000, "c": 100_000, "d": 600_000, "e": 200_000},
        wrong={letter: puzzle.options[0] * 1_000 for letter, puzzle in PUZZLES.items()},
    ),
    "sliding": Explorer(
        [
            _session_menu(window_sweep.long_sessions()),
            slider(
                "window",
                "Auto-compact window",
                [130_000, 150_000, 200_000, 250_000, 300_000, 400_000],
                SLIDING_WINDOW,
                short,
            ),
        ],
        window_sweep.sliding_view,
        lambda: contexts_chart(list(window_sweep.POLICIES)),
    ),
    "per-model": Challenge(
        window_puzzles.check_per_model,
        hint="`modelSettings` maps a model's id, such as `{{ model('opus').id }}`, to settings of its own.",
        solution=_PER_MODEL.format(model("opus").id, "250000"),
        wrong=_PER_MODEL.format(model("opus").id, '"250k"'),
    ),
}
