"""Every request carries everything: tool rounds, the prompt cache, and what breaks it."""

from collections.abc import Callable
from functools import cache
from typing import Any

import altair as alt

from contextlab import story
from contextlab.charts.common import TOKEN_AXIS, cost_bars, cost_rows
from contextlab.charts.prefix import layer_rows, prefix_bars, request_rows
from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.course.controls import buttons, menu, model_named, named, slider
from contextlab.course.parts import Challenge, Explorer, LessonPart, Verdict, View
from contextlab.formats import duration, percent, short, times, usd
from contextlab.simulation import Kind, Ledger, Miss, Request, Session
from contextlab.simulation.context import tokens_of
from contextlab.simulation.facts import value
from contextlab.simulation.models import model

from . import real_misses

SHORT, LONG = value("short_cache_minutes"), value("long_cache_minutes")
USUAL, CHEAPER = model_named(), model_named("sonnet")
QUESTION = "Which file was that in?"
COFFEE_MINUTES, LUNCH_MINUTES, NIGHT_MINUTES = 10, 90, 16 * 60
ROUNDS = range(20, 221, 20)  # ends below the first compaction
LIFETIME_TARGET = 2


@cache
def _morning(cache_minutes: int) -> Session:
    return story.morning(cache_minutes=cache_minutes)


def morning(cache_minutes: int = LONG) -> Session:
    return _morning(cache_minutes).branch()


def after_lunch(minutes: int, cache_minutes: int = LONG, model_name: str = USUAL, rounds: int = 1) -> Ledger:
    """The question after the break, and the tool rounds that follow it."""
    day = morning(cache_minutes)
    day.wait(minutes)
    day.switch_model(model_name)
    day.ask(QUESTION)
    day.work(rounds)
    return day.ledger[-rounds - 1 :]


def lunch_view(minutes: int, cache_minutes: int, model_name: str) -> View:
    earlier, (question, following) = (
        morning(cache_minutes).ledger,
        after_lunch(minutes, cache_minutes, model_name),
    )
    ratio = times(question.cost_usd / after_lunch(0, cache_minutes)[0].cost_usd)
    rewritten = f"the question writes all {short(question.context_tokens)} tokens anew"
    finding = {
        None: f"After {duration(minutes)} the cache is warm: the question reads {short(question.cache_read_tokens)} "
        f"tokens and writes only {short(question.cache_write_tokens)}",
        Miss.EXPIRED: f"After {duration(minutes)} the cache has expired: {rewritten}",
        Miss.MODEL: f"{model_name} has no cache of this conversation: {rewritten}",
    }[question.miss]
    comparison = f", {ratio} as much as on {USUAL} with a warm cache" if question.miss else ""
    if question.miss is Miss.MODEL and (stay := after_lunch(minutes, cache_minutes)[0]).miss:
        comparison = f". But the cache of {USUAL} has expired too, so staying would cost {usd(stay.cost_usd)}"
    requests = {
        "1 · Your first prompt": earlier[0],
        **{f"{number} · {row.label}": row for number, row in enumerate(earlier[1:4], 2)},
        f"… {len(earlier)} · The last before lunch": earlier[-1],
        f"{len(earlier) + 1} · YOUR QUESTION": question,
        f"{len(earlier) + 2} · The next tool round": following,
    }
    return View(
        f"{finding}. It costs {usd(question.cost_usd)}{comparison}.",
        {"requests": request_rows(requests)},
        note="Simulated. Each cost is the whole request's, reply included, at API list prices.",
    )


def rounds_to_repay_switch() -> int:
    """Tool rounds until the cheaper model has made up for writing the history to its own cache."""
    stay, switch = (after_lunch(0, LONG, name, rounds=100) for name in (USUAL, CHEAPER))
    return next(n for n in range(len(stay)) if switch[: n + 1].cost_usd < stay[: n + 1].cost_usd)


@cache
def long_task(model_name: str = USUAL) -> Ledger:
    day = Session(model_name, story.shop())
    day.ask("Move the shop to the new payment provider.")
    day.work(ROUNDS[-1] - 1)
    return day.ledger


def growth_view(requests: int, model_name: str) -> View:
    whole, half = long_task(model_name)[:requests], requests // 2
    first, second = whole[:half], whole[half:]
    return View(
        f"{requests} requests process {short(whole.processed_tokens)} tokens, "
        f"{times(whole.processed_tokens / first.processed_tokens)} as many as the first {half}. "
        f"They cost {usd(whole.cost_usd)}, {times(whole.cost_usd / first.cost_usd)} as much.",
        {
            "halves": [
                {"half": name, "request": number, "tokens": whole[number - 1].context_tokens}
                for name, ends in {"First half": (1, half), "Second half": (half, requests)}.items()
                for number in ends
            ],
            "costs": cost_rows({"First half": first, "Second half": second}),
        },
        note="Simulated, with the mean growth of real sessions and a cache that never misses. "
        "The first half also writes the start-up load. "
        f"Cache reads are {percent(sum(row.cache_read_usd for row in whole) / whole.cost_usd)} of the cost.",
    )


def growth_chart() -> alt.VConcatChart:
    most = alt.Scale(domain=[0, long_task().peak_tokens])
    halves = (
        source("halves")
        .mark_area(color=COLOURS["Context"])
        .encode(
            alt.X("request:Q", title="Request", scale=alt.Scale(domain=[0, ROUNDS[-1]])),
            alt.Y("tokens:Q", title="Context (tokens)", axis=TOKEN_AXIS, scale=most, stack=None),
            alt.Opacity("half:N", scale=alt.Scale(range=[0.45, 0.9]), legend=None),
        )
        .properties(width=WIDTH - 40, height=150, title="The area is the tokens processed, in two halves")
    )
    return alt.vconcat(halves, cost_bars().properties(width=WIDTH - 40))


def _edit_instructions(day: Session) -> None:
    day.edit("CLAUDE.md", day.project.files["CLAUDE.md"] + story.RULE)


def _edit_and_resume(day: Session) -> None:
    _edit_instructions(day)
    day.resume()


def _delegate(day: Session) -> None:
    with day.subagent("Find every use of the session cookie") as agent:
        agent.work(rounds=5)


_LATER_RELEASE = "99.0.0"
ACTIONS: dict[str, Callable[[Session], None]] = {
    named("nothing", "Nothing special"): lambda day: None,
    named("edit", "Edit CLAUDE.md"): _edit_instructions,
    named("skill", "Invoke a skill"): lambda day: day.use_skill("deploy"),
    named("subagent", "Start a subagent"): _delegate,
    named("connect", "Connect an MCP server that changes the tools"): lambda day: day.connect(
        "database", tools=12
    ),
    named("upgrade", "Upgrade Claude Code"): lambda day: day.upgrade(_LATER_RELEASE),
    named("rewind", "/rewind to before the last prompt"): lambda day: day.rewind("Review the change."),
    named("clear", "/clear"): lambda day: day.clear(),
    named("resume", "Quit, then /resume"): lambda day: day.resume(),
    named("edit-and-resume", "Edit CLAUDE.md, quit, then /resume"): _edit_and_resume,
}


def after_action(action: str, minutes: int = 0) -> tuple[Session, Request]:
    """The session, and the first request of its own conversation that follows the action."""
    day = morning()
    sent = len(day.ledger)
    day.wait(minutes)
    ACTIONS[action](day)
    day.ask(QUESTION)
    return day, day.ledger.main[sent]


def layers_view(action: str, minutes: int) -> View:
    day, request = after_action(action, minutes)
    system, startup, read = (
        tokens_of(day.context.system),
        day.context.startup_tokens,
        request.cache_read_tokens,
    )
    layers = {
        "System prompt and tools": system,
        "Project context": startup - system,
        "Conversation": request.context_tokens - startup,
    }
    if minutes > day.cache.minutes:
        finding = "The cache expired overnight, so nothing is read"
    elif read < startup:
        finding = f"The {'project context' if read else 'first layer'} changed, and all that follows it is written too"
    else:
        finding = "The start of the request is unchanged, so it comes from the cache"
    return View(
        f"{finding}. The next request reads {short(read)} tokens, writes {short(request.cache_write_tokens)} "
        f"and costs {usd(request.cost_usd)}.",
        {"layers": layer_rows(layers, read)},
        note="Simulated: the end of the shop's morning, on a subscription.",
    )


def check_rhythm(work: Any) -> Verdict:
    if not callable(work):
        return Verdict(False, "Set answer to a function that takes a Session and works in it.")
    brief, lasting = (Session(billing="api", cache_minutes=minutes) for minutes in (SHORT, LONG))
    work(brief)
    work(lasting)
    if not lasting.ledger.cost_usd:
        return Verdict(False, "Your function sent no request. Use day.ask(...) and day.work(...) in it.")
    ratio = brief.ledger.cost_usd / lasting.ledger.cost_usd
    return Verdict(
        ratio >= LIFETIME_TARGET,
        f"It costs {usd(brief.ledger.cost_usd)} on the short cache and {usd(lasting.ledger.cost_usd)} on the long "
        f"one: {times(ratio)} as much. The target is {times(LIFETIME_TARGET)}.",
    )


_RHYTHM = """def answer(day):
    day.ask("Fix the login bug")
    day.work(rounds=60)
    for _ in range(12):
        day.wait(minutes={})
        day.ask("And the next one?")"""


def figures() -> dict[str, Any]:
    day, task = morning(), long_task()
    warm, switched = after_lunch(0)[0], after_lunch(0, LONG, CHEAPER)[0]
    return {
        "day": day.ledger,
        "tokens": day.context.tokens,
        "prompts": sum(row.kind is Kind.PROMPT for row in day.ledger),
        "usual": model(USUAL),
        "cheaper": model(CHEAPER),
        "warm": warm,
        "cold": after_lunch(LUNCH_MINUTES)[0],
        "switched": switched,
        "switch_ratio": switched.cost_usd / warm.cost_usd,
        "repay_rounds": rounds_to_repay_switch(),
        "hundred": task[:100],
        "two_hundred": task[:200],
        "short_day": morning(SHORT).ledger,
        "coffee": COFFEE_MINUTES,
        "coffee_usd": after_lunch(COFFEE_MINUTES, SHORT)[0].cost_usd - after_lunch(0, SHORT)[0].cost_usd,
        "cases": real_misses.cases(),
        "cases_table": real_misses.cases_table(),
        "cases_credit": real_misses.cases_credit(),
        "lifetime_target": LIFETIME_TARGET,
    }


LIFETIMES = {f"{duration(LONG)} (subscription)": LONG, f"{duration(SHORT)} (API key)": SHORT}
PRICED_MODELS = [model_named(name) for name in ("opus", "sonnet", "fable", "haiku", "opus-5")]

PARTS: dict[str, LessonPart] = {
    "lunch": Explorer(
        [
            slider("minutes", "Lunch break", [1, 4, 6, 15, 30, 45, 55, 65, 90, 120], show=duration),
            buttons("cache_minutes", "The cache lasts", LIFETIMES),
            buttons("model_name", "After lunch you ask", [USUAL, CHEAPER]),
        ],
        lunch_view,
        lambda: prefix_bars("requests", 1.45 * morning().context.tokens),
    ),
    "detective": real_misses.DETECTIVE,
    "growth": Explorer(
        [slider("requests", "Requests", ROUNDS), buttons("model_name", "Model", PRICED_MODELS)],
        growth_view,
        growth_chart,
    ),
    "layers": Explorer(
        [
            menu("action", "What you do", list(ACTIONS)),
            buttons("minutes", "When", {"Right away": 0, "The next morning": NIGHT_MINUTES}),
        ],
        layers_view,
        lambda: prefix_bars("layers", 1.35 * morning().context.tokens),
    ),
    "log": real_misses.LOG,
    "rhythm": Challenge(
        check_rhythm,
        hint="Build up a history first. Then you need many pauses that one cache outlasts and the other does not.",
        solution=_RHYTHM.format(COFFEE_MINUTES),
        wrong=_RHYTHM.format(LUNCH_MINUTES),
    ),
}
