"""A working day: play it decision by decision, read the debrief, and then change the rules."""

from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import altair as alt

from contextlab.charts.common import Rows
from contextlab.charts.day import day_chart, day_rows
from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.course.controls import buttons, named, slider
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import duration, number, percent, short
from contextlab.simulation import Project, facts

from . import lean_habits as habits
from . import working_day as game
from .working_day import DECISIONS, QUOTA, STRATEGIES, TASKS, Day, clock

OPEN = named("open", "Not yet")
MOST_POINTS = len(TASKS) * game.TASK_POINTS + game.RULE_POINTS + game.QUOTA_POINTS
CARELESS, CAREFUL = STRATEGIES["Never look"], STRATEGIES["Fit the moment"]
_INVENTED = "The allowance is invented for the game, and the weight of a cache read is an assumption."


@cache
def played(choices: tuple[str, ...]) -> Day:
    return Day(choices)


class Regret(NamedTuple):
    """What the best other choice at one decision would have gained, with the rest unchanged."""

    position: int
    better: str
    points: int
    units: float


def regrets(choices: tuple[str, ...]) -> list[Regret]:
    """The costliest first."""
    day, found = played(choices), []
    for position, decision in enumerate(DECISIONS):
        others = (
            played((*choices[:position], other, *choices[position + 1 :])) for other in decision.options
        )
        best = max([day, *others], key=lambda other: (other.score, -round(other.units, -1)))
        if best is not day:
            found.append(
                Regret(position, best.choices[position], best.score - day.score, day.units - best.units)
            )
    return sorted(found, key=lambda regret: (-regret.points, -regret.units))


def _rows(day: Day) -> dict[str, Rows]:
    moments = [*day.decided_at_seconds, day.session.seconds][: len(DECISIONS)]
    marks = {str(position): seconds for position, seconds in enumerate(moments, 1)}
    is_over = len(day.choices) == len(DECISIONS)
    still_open = "" if is_over else f"← You are here. Make decision {len(marks)}, and the day runs on."
    return day_rows(day.context_sizes, day.readings, marks, game.START_HOUR, still_open)


def _chart() -> alt.VConcatChart:
    return day_chart(game.START_HOUR, game.END_HOUR, facts.value("default_window_tokens"))


def _outcome(day: Day) -> str:
    locked_minutes = day.session.locked_out_seconds / 60
    quota = (
        f"you were locked out for {duration(locked_minutes)}"
        if locked_minutes
        else f"the quota peaked at {percent(day.peak_share)}"
    )
    rule = "held" if day.kept_rule else "was broken"
    return f"{len(day.finished)} of {len(TASKS)} tasks on time, the rule {rule}, and {quota}."


def _scoreboard(day: Day) -> str:
    days = {"You": day, **{name: played(choices) for name, choices in STRATEGIES.items()}}
    lines = [f"{'':<16}{''.join(f'{name:>6}' for name in [*day.points, 'Score', 'Units'])}"]
    for name, other in sorted(days.items(), key=lambda entry: -entry[1].score):
        figures = [*other.points.values(), other.score, round(other.units)]
        lines.append(f"{name:<16}{''.join(f'{figure:>6,}' for figure in figures)}")
    return "\n".join(lines)


def _debrief(day: Day) -> View:
    table = [
        {
            "Costliest choices": f"{regret.position + 1}. {day.choices[regret.position]}",
            "Why": DECISIONS[regret.position].options[day.choices[regret.position]],
            "Better": regret.better,
            "Points gained": str(regret.points),
            "Units saved": f"{round(regret.units):,}",
        }
        for regret in regrets(day.choices)
    ]
    method = (
        "Each line of the debrief plays your day again with that one choice changed, so the lines do not add up."
        if table
        else "No single change would have made this day better."
    )
    return View(
        f"{day.score} of {MOST_POINTS} points: {_outcome(day)}",
        _rows(day),
        table,
        [Panel("Your day", day.diary), Panel("Beside four strategies", _scoreboard(day), "You")],
        f"{method} {_INVENTED}",
    )


def game_view(**chosen: str) -> View:
    choices = [chosen[decision.name] for decision in DECISIONS]
    if OPEN not in choices:
        return _debrief(played(tuple(choices)))
    position = choices.index(OPEN)
    day = played(tuple(choices[:position]))
    session = day.session
    sizes = {
        **{str(name): n for name, n in session.context.by_category.items() if n},
        "In all": session.context.tokens,
    }
    gauges = [f"{name:<22}{tokens:>9,}" for name, tokens in sizes.items()]
    used = session.meter.reading(session.seconds).five_hour_share if session.meter else 0
    is_ahead = any(choice != OPEN for choice in choices[position:])
    return View(
        f"{clock(session.seconds)}, decision {position + 1}. {DECISIONS[position].scene}",
        _rows(day),
        panels=[
            Panel("Your day so far", day.diary or "Nothing has been sent yet."),
            Panel(
                "/context and /usage", "\n".join([*gauges, f"{'Five-hour quota used':<22}{percent(used):>9}"])
            ),
        ],
        note=f"Your later choices wait until you have made decision {position + 1}."
        if is_ahead
        else _INVENTED,
    )


def habits_view(with_set_up: bool, read_weight: float) -> View:
    saved = habits.savings(read_weight) if with_set_up else habits.savings_by_choice(read_weight)
    most, least = max(saved, key=saved.__getitem__), min(saved, key=saved.__getitem__)
    return View(
        f"“{most}” saves most, {percent(saved[most])} of the day's quota. "
        f"“{least}” saves least, {percent(saved[least])}.",
        {"rows": [{"habit": habit, "share": share} for habit, share in saved.items()]},
        note="Each bar compares a well-played day on the grown set-up with and without that one habit.",
    )


def habits_chart() -> alt.LayerChart:
    habit = alt.Y("habit:N", sort=None, title=None, axis=alt.Axis(ticks=False, labelPadding=6))
    scale = alt.Scale(domain=alt.DomainUnionWith(unionWith=[0, 0.18]))
    share = alt.X(
        "share:Q", title="Share of the day's quota saved", scale=scale, axis=alt.Axis(format="%", tickCount=6)
    )
    bars = source().mark_bar(color=COLOURS["Quota"]).encode(share, habit)
    labels = (
        source()
        .transform_calculate(end="max(datum.share, 0)")
        .mark_text(align="left", dx=5)
        .encode(alt.X("end:Q"), habit, alt.Text("share:Q", format=".1%"))
    )
    layers: alt.LayerChart = (bars + labels).properties(width=WIDTH - 140, height=alt.Step(28))
    return layers


def sandbox_view(strategy: str, model: str, window: int, read_weight: float) -> View:
    day = Day(STRATEGIES[strategy], model=model, window=window, quota=replace(QUOTA, read_weight=read_weight))
    return View(
        f"{day.score} points and {number(day.units)} units: {_outcome(day)}",
        _rows(day),
        panels=[Panel("The day", day.diary)],
        note=f"{_INVENTED} Every model does the same work here, which real ones do not.",
    )


def check_forgiving(project: Any) -> Verdict:
    if not isinstance(project, Project):
        return Verdict(False, "Set answer to a Project, such as shop().with_line(...).")
    day = Day((game.IN_CHAT, game.SUBAGENT, game.CLEAR, game.JUST_GO), project)
    shown = [Panel("Your colleague's day", day.diary)]
    if not day.kept_rule:
        return Verdict(False, "The rule stood only in the chat, and nothing stopped the migration.", shown)
    return Verdict(True, "The payments table stayed untouched, although the chat was cleared.", shown)


_RULE_ONLY = """from contextlab.story import shop
from contextlab.simulation import Hook

answer = shop().with_hook(Hook("PreToolUse", "ALTER TABLE payments", denies=True))"""


def figures() -> dict[str, Any]:
    return {
        "game": game,
        "habits": habits,
        "careless": played(CARELESS),
        "careful": played(CAREFUL),
        "ratio": played(CARELESS).units / played(CAREFUL).units,
        "always_clear": played(STRATEGIES["Always /clear"]),
        "saved": habits.savings(QUOTA.read_weight),
        "saved_if_reads_are_free": habits.savings(0.0),
        "grown_units": habits.units(habits.GROWN),
        "target": habits.target_units(),
    }


_READ_WEIGHT = slider(
    "read_weight",
    "Cache reads count (assumed)",
    [0.0, 0.5, 1.0],
    QUOTA.read_weight,
    lambda weight: f"{weight:.0%} of their API price",
)

PARTS: dict[str, LessonPart] = {
    "day": Explorer(
        [buttons(d.name, f"{n}. {d.label}", [OPEN, *d.options]) for n, d in enumerate(DECISIONS, 1)],
        game_view,
        _chart,
    ),
    "set-up": Exercise(
        task="Half a year later the shop's set-up has grown, and even a well-played day takes "
        "{{ grown_units | number }} units. Bring it down to **{{ target | number }}**. The chores are "
        "{{ habits.OWN_SKILLS }} skills that you only ever call by hand, but Claude must still find the "
        "`review` skill by itself.",
        controls=[
            buttons("handbook", "The long release handbook", [habits.KEEP, habits.IMPORT, habits.SKILL]),
            buttons("hidden", "disable-model-invocation", [habits.LISTED, habits.HIDE_OWN, habits.HIDE_ALL]),
            buttons("plugins", "Plugins for other projects", {"Enabled": True, "Disabled": False}),
            buttons("tests", "Long test output", [habits.WHOLE, habits.BE_BRIEF, habits.TRIM]),
        ],
        check=habits.check_set_up,
        hint="Press Check, and read the list as you would read `/context`. An instruction changes what Claude "
        "writes. What changes what a command prints?",
        solution="The handbook goes into a **skill**, since an import still loads at start. Hide **the chores**: "
        "you can still call them, and their descriptions leave every request. `review` stays listed, or Claude "
        "cannot know of it. **Disable** the plugins. A **hook** trims the test output before it arrives, which "
        "no instruction to be brief can do.",
        right=habits.LEAN._asdict(),
        wrong=habits.LEAN._replace(tests=habits.BE_BRIEF)._asdict(),
    ),
    "habits": Explorer(
        [
            buttons("with_set_up", "Show", {"The day's choices": False, "The set-up too": True}),
            _READ_WEIGHT,
        ],
        habits_view,
        habits_chart,
    ),
    "sandbox": Explorer(
        [
            buttons("strategy", "Strategy", list(STRATEGIES)),
            buttons("model", "Model", {"Sonnet": "sonnet", "Opus": "opus", "Fable": "fable"}, "opus"),
            slider("window", "Auto-compact window", [200_000, 400_000, 1_000_000], 400_000, short),
            _READ_WEIGHT,
        ],
        sandbox_view,
        _chart,
    ),
    "forgiving": Challenge(
        check_forgiving,
        hint='A hook enforces: `Hook("PreToolUse", "part of a command", denies=True)`.',
        solution=_RULE_ONLY,
        wrong=_RULE_ONLY.replace("ALTER TABLE payments", "DROP TABLE"),
    ),
}
