"""/compact or /clear: branch one moment five ways, and set each one's cost beside what it forgets."""

from functools import cache
from itertools import accumulate
from typing import Any

import altair as alt

from contextlab.charts.common import cost_bars, cost_rows
from contextlab.charts.theme import COLOURS, WIDTH, source
from contextlab.course.controls import buttons, model_named, slider
from contextlab.course.excerpts import reading
from contextlab.course.parts import Challenge, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import percent, short, times, usd
from contextlab.simulation import Category, Kind
from contextlab.story import RULE

from . import cases
from .branches import DEAD_END, DECISION, ERROR, HANDOVER, STEPS, Choice, Situation, outcome

ON_DISK = "Run pytest before each commit."
FOLLOWED = {
    "Rule in CLAUDE.md": ON_DISK,
    "Rule in the chat": RULE,
    "The decision": DECISION,
    "The open steps": STEPS,
    "A dead end": DEAD_END,
    "The exact error": ERROR,
}


def status(situation: Situation, choice: Choice, line: str) -> str:
    """Whether whoever does the next work has a line, and how."""
    briefing = outcome(situation, choice).briefing
    holder = next((block for block in briefing if line in block.text), None)
    if holder and holder.category is Category.INSTRUCTIONS:
        return "✓"
    if choice is Choice.COMPACT:
        return "? kept" if holder else "? dropped"
    if choice is Choice.SUBAGENT:
        return "✓ in brief" if holder else "✗ not told"
    if not holder:
        return "✗ gone"
    return "✓ in note" if choice is Choice.NOTE else "✓"


def _typed(situation: Situation, choice: Choice) -> str:
    prompt = f"> {situation.prompt}"
    return {
        Choice.CONTINUE: prompt,
        Choice.COMPACT: f"> /compact focus on {situation.focus}\n{prompt}",
        Choice.CLEAR: f"> /clear\n{prompt}",
        Choice.NOTE: f"> Write a handover note to {HANDOVER}.\n> /clear\n{prompt} @{HANDOVER}",
        Choice.SUBAGENT: f"{prompt} Use a subagent.",
    }[choice]


def _situation(same_task: bool, requests: int) -> Situation:
    return Situation(
        "Carry on." if same_task else "Rewrite the README.", requests=requests, same_task=same_task
    )


def branch_view(choice: Choice, same_task: bool, requests: int) -> View:
    situation = _situation(same_task, requests)
    results = {way: outcome(situation, way) for way in Choice}
    chosen, usual = results[choice], results[Choice.CONTINUE]
    cost, ratio = chosen.ledger.cost_usd, chosen.ledger.cost_usd / usual.ledger.cost_usd
    lost = sum(line not in chosen.briefing.text for line in FOLLOWED.values())
    against = f"{percent(1 - ratio)} less than" if ratio < 1 else f"{times(ratio)} as much as"
    if 1 <= ratio < 1.5:
        against = f"{percent(ratio - 1)} more than"
    if choice is Choice.CONTINUE:
        headline = f"Continue: {usd(cost)} for the next {requests} requests, and nothing is forgotten."
    else:
        matters = "" if same_task else ", which the README does not need"
        headline = (
            f"{choice}: {usd(cost)}, {against} continuing. "
            f"The work starts without {lost} of the {len(FOLLOWED)} things in the table{matters}."
        )
    names = {way: f"▶ {way}" if way is choice else str(way) for way in Choice}
    cells = {
        "Waiting first": {way: f"{result.wait_seconds:.0f} s" for way, result in results.items()},
        "Your context at the end": {way: short(result.main.tokens) for way, result in results.items()},
        **{name: {way: status(situation, way, line) for way in Choice} for name, line in FOLLOWED.items()},
    }
    who, speaker = ("the subagent", "Claude's brief") if choice is Choice.SUBAGENT else ("the model", "You")
    return View(
        headline,
        {"costs": cost_rows({str(way): result.ledger for way, result in results.items()})},
        table=[{"": row, **{names[way]: cell for way, cell in line.items()}} for row, line in cells.items()],
        panels=[
            Panel("What you type", _typed(situation, choice)),
            Panel(f"What {who} starts with", reading(chosen.briefing, [ERROR], speaker=speaker)),
        ],
        note="A question mark means: up to the summary. Assumed: ours keeps only what the focus names, and we "
        "chose what the note and the subagent's brief say. After a subagent, your own chat still has everything.",
    )


HORIZON = 80
SIZES = (40_000, 60_000, 80_000, 120_000, 180_000, 250_000, 350_000)
MODELS = ("opus", "Opus 5", "fable")
COLD_MINUTES = 120


@cache
def running_costs(history_tokens: int, break_minutes: int, model: str, choice: Choice) -> list[float]:
    """What has been spent after each request of the work ahead, a summary included."""
    situation = Situation(
        history_tokens=history_tokens, requests=HORIZON, break_minutes=break_minutes, model=model
    )
    ledger = outcome(situation, choice).ledger
    totals = accumulate(row.cost_usd for row in ledger)
    return [total for total, row in zip(totals, ledger, strict=True) if row.kind is not Kind.SUMMARY]


def break_even(history_tokens: int, break_minutes: int = 0, model: str = "opus") -> int | None:
    """The request from which on compacting stays the cheaper way, if there is one within the horizon."""
    going_on, compacted = (
        running_costs(history_tokens, break_minutes, model, way) for way in (Choice.CONTINUE, Choice.COMPACT)
    )
    behind = [n for n in range(1, HORIZON + 1) if compacted[n - 1] > going_on[n - 1]]
    return None if HORIZON in behind else max(behind, default=0) + 1


def payback_view(history_tokens: int, break_minutes: int, model: str) -> View:
    going_on, compacted = (
        running_costs(history_tokens, break_minutes, model, way) for way in (Choice.CONTINUE, Choice.COMPACT)
    )
    even = break_even(history_tokens, break_minutes, model)
    shown = sorted({*range(1, 6), *range(10, HORIZON + 1, 10), even or 1})
    rows = [{"request": n, "saved": going_on[n - 1] - compacted[n - 1]} for n in shown]
    marks = [{**row, "label": "Break-even"} for row in rows if row["request"] == even]
    if even is None:
        finding = f"has not paid for itself after {HORIZON} requests."
    elif even == 1:
        finding = "is ahead at once: continuing would write the whole history to the cache again."
    else:
        finding = f"pays for itself at request {even}."
    return View(
        f"At {short(history_tokens)} on a {'cold' if break_minutes else 'warm'} cache, /compact {finding}",
        {"rows": rows, "marks": marks},
        note=f"Above zero, /compact is ahead. Continuing for all {HORIZON} requests costs {usd(going_on[-1])}.",
    )


def payback_chart() -> alt.LayerChart:
    x = alt.X("request:Q", title="Requests after the choice", scale=alt.Scale(domain=[0, HORIZON]))
    y = alt.Y("saved:Q", title="Saved by /compact so far (USD)", axis=alt.Axis(tickCount=6))
    area = source().mark_area(color=COLOURS["Cost"], opacity=0.25).encode(x, y)
    line = source().mark_line(color=COLOURS["Cost"]).encode(x, y)
    zero = source().transform_sample(1).mark_rule().encode(y=alt.datum(0))
    point = source("marks").mark_point(filled=True, size=90, opacity=1, color=COLOURS["Cost"]).encode(x, y)
    rule = source("marks").mark_rule(strokeDash=[4, 3]).encode(x)
    label = (
        source("marks")
        .mark_text(dy=-10, align="left", fontWeight="bold")
        .encode(x, y=alt.value(0), text="label:N")
    )
    layers: alt.LayerChart = (area + zero + line + rule + point + label).properties(width=WIDTH)
    return layers


REGRET = 0.05


def check_rule(should_compact: Any) -> Verdict:
    if not callable(should_compact):
        return Verdict(False, "Set answer to a function of context_tokens and requests_left.")
    misses = []
    for size in SIZES:
        for left in (2, 5, 10, 20, 40, HORIZON):
            costs = {
                way: running_costs(size, 0, "opus", way)[left - 1]
                for way in (Choice.CONTINUE, Choice.COMPACT)
            }
            way = Choice.COMPACT if should_compact(size, left) else Choice.CONTINUE
            misses.append((costs[way] / min(costs.values()) - 1, size, left, way))
    extra, size, left, way = max(misses)
    if extra > REGRET:
        action = "compacts" if way is Choice.COMPACT else "continues"
        return Verdict(
            False,
            f"At {short(size)} with {left} requests left your rule {action}, and pays {percent(extra)} too much. "
            f"The target is at most {percent(REGRET)}.",
        )
    return Verdict(
        True, f"In all {len(misses)} cases your rule is within {percent(REGRET)} of the cheaper choice."
    )


def figures() -> dict[str, Any]:
    def cost(choice: Choice, **situation: Any) -> float:
        return outcome(Situation(**situation), choice).ledger.cost_usd

    return {
        "cases": cases,  # for the paper exercise
        "history_tokens": Situation().history_tokens,
        "ahead": Situation().requests,
        "cost": cost,
        "ways": {way.name.lower(): way for way in Choice},
        "late_ratio": cost(Choice.COMPACT, requests=2) / cost(Choice.CONTINUE, requests=2),
        "break_even": break_even,
        "cold_minutes": COLD_MINUTES,
        "regret": REGRET,
    }


PARTS: dict[str, LessonPart] = {
    "branch": Explorer(
        [
            buttons("choice", "You choose", {str(choice): choice for choice in Choice}),
            slider("requests", "Work ahead", (2, 5, 10, 20, 40, 80), 40, lambda n: f"{n} requests"),
            buttons("same_task", "It is", {"The same task": True, "An unrelated task": False}),
        ],
        branch_view,
        cost_bars,
    ),
    "cases": cases.exercise(
        cases.CORE_CASES,
        "Ask first what the next work needs from this chat: nothing, its conclusions, or one lesson "
        "without the mess around it?",
        Choice.COMPACT,
    ),
    "payback": Explorer(
        [
            slider("history_tokens", "Context now", SIZES, 180_000, short),
            buttons("break_minutes", "The cache is", {"Warm": 0, "Cold": COLD_MINUTES}),
            buttons("model", "Model", {model_named(name): name for name in MODELS}),
        ],
        payback_view,
        payback_chart,
    ),
    "harder": cases.exercise(
        cases.HARDER_CASES,
        "The size of the context alone decides none of these. How many requests will carry it, and is the "
        "cache warm?",
        Choice.COMPACT,
    ),
    "rule": Challenge(
        check_rule,
        hint="Each later request saves in proportion to what was removed. So multiply: the context above what "
        "a compaction leaves, times the requests left.",
        solution="def answer(context_tokens, requests_left):\n"
        "    return (context_tokens - 40_000) * requests_left > 1_200_000",
        wrong="def answer(context_tokens, requests_left):\n    return context_tokens > 160_000",
    ),
}
