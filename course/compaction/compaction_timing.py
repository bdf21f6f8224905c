"""When a compaction happens: at the trigger, at a pause that you choose, or while you are away."""

from functools import cache
from typing import Any

import altair as alt

from contextlab import story
from contextlab.charts.common import TOKEN_AXIS, Rows, cost_bars, cost_rows
from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.course.controls import buttons, model_named, named
from contextlab.course.parts import Explorer, Panel, View
from contextlab.formats import duration, short, usd
from contextlab.simulation import Category, Kind, Ledger, Session, Settings
from contextlab.simulation.facts import current_version, value

EARLIER_RELEASE = "2.1.311"
LONG_DAY_ROUNDS, CURVE_POINTS = 700, 40
TASK_FILES, TASK_FILE_TOKENS, TASK_ROUNDS = 6, 6_000, 50
SIZES = (170_000, 250_000, 320_000)


def curve_rows(ledger: Ledger) -> Rows:
    """The context by request, thinned, but with both sides of every drop."""
    sizes = [row.context_tokens for row in ledger]
    drops = [i for i, row in enumerate(ledger) if row.kind is Kind.SUMMARY]
    kept = {
        *range(0, len(sizes), len(sizes) // CURVE_POINTS + 1),
        len(sizes) - 1,
        *drops,
        *(i + 1 for i in drops),
    }
    return [{"request": i + 1, "tokens": sizes[i]} for i in sorted(kept) if i < len(sizes)]


def curve_chart(most_tokens: int, x_title: str = "Request") -> alt.LayerChart:
    """The context, under a dashed line at the trigger."""
    y = alt.Y(
        "tokens:Q",
        title="Context (tokens)",
        axis=TOKEN_AXIS,
        scale=alt.Scale(domain=[0, most_tokens], nice=False),
        stack=None,
    )
    x = alt.X(
        "request:Q", title=x_title, scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=8, tickMinStep=1)
    )
    curve = source("curve").mark_area(color=COLOURS["Context"], opacity=0.7).encode(x, y)
    line = source("trigger").mark_rule(strokeDash=[4, 3]).encode(y)
    label = source("trigger").mark_text(align="left", dx=4, dy=-8).encode(y, x=alt.value(0), text="label:N")
    layers: alt.LayerChart = (curve + line + label).properties(width=WIDTH, height=190)
    return layers


def trigger_rows(day: Session) -> Rows:
    tokens = day.window.trigger_tokens or day.window.tokens
    return [{"tokens": tokens, "label": f"Compacts at {short(tokens)}"}]


def counted(count: int, noun: str) -> str:
    return f"{count or 'no'} {noun}{'' if count == 1 else 's'}"


@cache
def long_day(version: str, model_name: str) -> Session:
    day = Session(model_name, story.shop(), version=version)
    day.ask("Move the shop to the new payment provider.")
    day.work(LONG_DAY_ROUNDS)
    return day


def trigger_view(version: str, model_name: str) -> View:
    day = long_day(version, model_name)
    window, reserve = day.window.tokens, day.client.reserve_tokens
    unsure = " This default was seen only with an API key." if window < day.model.context_tokens else ""
    return View(
        f"{model_name} accepts {short(day.model.context_tokens)} tokens. Its window is {short(window)}, so it "
        f"compacts at {short(window - reserve)}: {counted(day.ledger.compactions, 'compaction')} in "
        f"{LONG_DAY_ROUNDS} tool rounds.{unsure}",
        {"curve": curve_rows(day.ledger), "trigger": trigger_rows(day)},
        note="Simulated, with the mean growth of real sessions.",
    )


@cache
def _grown(tokens: int, setup: str) -> Session:
    day = story.morning(**SETUPS[setup])
    day.work(round((tokens - day.context.tokens) / value("growth_tokens")))
    return day


ON, OFF, API_KEY = (
    named("on", "Subscription"),
    named("off", "Subscription, feature off"),
    named("api-key", "API key"),
)
SETUPS: dict[str, dict[str, Any]] = {
    ON: {},
    OFF: {"settings": Settings(user={"idleCompaction": False})},
    API_KEY: {"billing": "api"},
}


def grown(tokens: int, setup: str = ON) -> Session:
    """The shop's morning, worked on until the context has about this size."""
    return _grown(tokens, setup).branch()


@cache
def next_task(tokens: int, at_pause: bool) -> tuple[Session, Ledger, int]:
    """The session after one more task, that task's requests, and how many of its files are still in view."""
    day = grown(tokens)
    sent = len(day.ledger)
    if at_pause:
        day.compact("the session cookie and the payments table")
    day.ask("Now move the sessions to Redis.")
    paths = [f"api/store{number}.py" for number in range(TASK_FILES)]
    for path in paths:
        day.read(path, TASK_FILE_TOKENS)
    day.work(TASK_ROUNDS)
    whole = [block for block in day.context if block.path in paths and block.category is Category.TOOL_OUTPUT]
    return day, day.ledger[sent:], len(whole)


def pause_view(tokens: int, at_pause: bool) -> View:
    day, task, files = next_task(tokens, at_pause)
    summaries = [number for number, row in enumerate(task, 1) if row.kind is Kind.SUMMARY]
    if at_pause:
        finding = "The summary replaces only finished work, and you give it a focus."
    elif summaries:
        finding = (
            f"Auto-compaction strikes at request {summaries[0]}, in the middle of the task, with no focus."
        )
    else:
        finding = "The task fits, so nothing is summarised. Every request carries the finished work along."
    table = []
    for choice, chosen in CHOICES.items():
        _, requests, kept = next_task(tokens, chosen)
        table.append(
            {
                "At the pause": choice + (" (shown)" if chosen == at_pause else ""),
                "Cost of the task": usd(requests.cost_usd),
                "Waiting for summaries": f"{requests.summary_wait_seconds:.0f} s",
                "Files with their content": f"{kept} of {TASK_FILES}",
            }
        )
    return View(
        f"{finding} At the end Claude has {files} of the task's {TASK_FILES} files as it first read them.",
        {"curve": curve_rows(task), "trigger": trigger_rows(day)},
        table=table,
        note="Simulated. Costs are API list prices, and include the summary and some reading again. "
        "The trigger is the default that was seen only with an API key.",
    )


def away(tokens: int, minutes: int, setup: str = ON) -> Ledger:
    """What is sent from the start of a break to the first tool round after it."""
    day = grown(tokens, setup)
    sent = len(day.ledger)
    day.wait(minutes)
    day.ask("Where were we?")
    day.work(rounds=1)
    return day.ledger[sent:]


def idle_view(tokens: int, minutes: int, setup: str) -> View:
    requests, client = away(tokens, minutes, setup), grown(tokens).client
    if requests.compactions:
        finding = f"It compacted after {duration(client.idle_minutes)}"
        comparison = f", against {usd(away(tokens, minutes, OFF).cost_usd)} without it"
    else:
        reasons = {
            "it needs the one-hour cache": setup == API_KEY,
            "it is switched off": setup == OFF,
            f"the context is below {short(client.idle_min_tokens)}": tokens < client.idle_min_tokens,
            f"you were back within {duration(client.idle_minutes)}": minutes < client.idle_minutes,
        }
        finding = f"No idle compaction: {next(reason for reason, holds in reasons.items() if holds)}"
        comparison = ""
    cases = {
        "While you are away": requests[:-2],
        "Your next prompt": requests[-2:-1],
        "Its first tool round": requests[-1:],
    }
    notice = f"{value('idle_notice')} …" if requests.compactions else "(nothing new)"
    return View(
        f"{finding}. Getting back to work costs {usd(requests.cost_usd)}{comparison}.",
        {"costs": cost_rows(cases)},
        panels=[Panel("What the terminal shows when you return", notice)],
    )


CHOICES = {"Carry on": False, "/compact with a focus": True}
RELEASES = {
    f"October 2026 ({EARLIER_RELEASE})": EARLIER_RELEASE,
    f"Today ({current_version()})": current_version(),
}
_SIZES = {short(tokens): tokens for tokens in SIZES}

TRIGGER = Explorer(
    [
        buttons("version", "Claude Code", RELEASES),
        buttons("model_name", "Model", [model_named(name) for name in ("opus-5-5", "sonnet-4-6")]),
    ],
    trigger_view,
    lambda: curve_chart(round(1.08 * value("max_window_tokens"))),
)
PAUSE = Explorer(
    [
        buttons("tokens", "Context at the pause", _SIZES, SIZES[-1]),
        buttons("at_pause", "At the pause", CHOICES),
    ],
    pause_view,
    lambda: curve_chart(round(1.05 * value("default_window_tokens")), "Request of the new task"),
)
IDLE = Explorer(
    [
        buttons("tokens", "Context", _SIZES, SIZES[1]),
        buttons("minutes", "Your break", {duration(minutes): minutes for minutes in (30, 57, 90, 16 * 60)}),
        buttons("setup", "Set-up", list(SETUPS)),
    ],
    idle_view,
    lambda: cost_bars(most_usd=1.1 * away(SIZES[-1], 90, OFF).cost_usd),
)
