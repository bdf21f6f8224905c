"""Your own sessions: what an audit shows, practised on real sessions first."""

from copy import deepcopy
from functools import cache
from typing import Any

from contextlab.audit.report import Audit
from contextlab.course.controls import menu, named
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Verdict, View
from contextlab.formats import duration, number, percent, short
from contextlab.simulation.facts import client
from contextlab.simulation.real import real_session, real_sessions
from contextlab.transcripts import History
from contextlab.transcripts.breakdown import CostPart, misses
from contextlab.transcripts.sample import sample_session
from contextlab.transcripts.whatif import Habits, Saving, WhatIf

from .charts import savings_chart, session_chart
from .pictures import savings_view, session_view

NAMES = ("marathon", "many-breaks", "short-cache", "compacted", "steady")
SESSIONS = {real_sessions()[name].title: name for name in NAMES}
BREAK_MINUTES = client().long_cache_minutes
TARGET_SHARE, SMALLER_WINDOW = 0.25, 300_000
ONE_LONG_TASK = "many-breaks"
COLLEAGUES = {"a": "marathon", "b": ONE_LONG_TASK, "c": "compacted"}
NOTHING, WINDOW = named("nothing", "Change nothing"), named("window", f"A window of {short(SMALLER_WINDOW)}")
IDLE, CLEAR, SHORT_CACHE = (
    named("idle", "Compact while idle"),
    named("clear", "/clear after each long break"),
    named("short-cache", "The short cache lifetime"),
)
CURES: dict[str, dict[str, Any]] = {
    NOTHING: {},
    WINDOW: {"window": SMALLER_WINDOW},
    IDLE: {"idle_compaction": True},
    CLEAR: {"clear_after_minutes": BREAK_MINUTES},
    SHORT_CACHE: {"cache_minutes": client().short_cache_minutes},
}
_WHY_NO_EFFECT = {
    WINDOW: "the context never grows that large",
    IDLE: "there is no long break",
    CLEAR: "there is no long break",
    SHORT_CACHE: "the session had it already",
}


@cache
def report(name: str) -> Audit:
    return Audit(History([sample_session(name)]))


def anatomy_view(name: str) -> View:
    minutes = sample_session(name).main.cache_minutes
    note = f"{real_session(name).credit}. Its cache lasted {duration(minutes)}. Main conversation only."
    return session_view(report(name), note)


def what_if_view(name: str) -> View:
    return savings_view(report(name))


@cache
def saving(name: str, **habits: Any) -> Saving:
    """Against the session as it was logged."""
    return WhatIf([sample_session(name)], updated=False).saving(Habits(**habits))


def _objection(name: str, cure: str) -> str:
    """Why this cure is not the one for this session; empty if it is."""
    result = saving(name, **CURES[cure])
    saves = f"saves {percent(result.share)}"
    waiting_seconds = result.after.wait_seconds - result.before.wait_seconds
    if result.usd < 0:
        return f"that adds {percent(-result.share)}. On the short cache, every coffee break is a rebuild."
    if not result.usd and cure != NOTHING:
        return f"that saves nothing, as {_WHY_NO_EFFECT[cure]}."
    if result.share < TARGET_SHARE and report(name).advice:
        return f"there is a change that saves {percent(TARGET_SHARE)} or more."
    if name == ONE_LONG_TASK and result.after.clears:
        return f"that {saves}, but the task would start from nothing after each break."
    if name == ONE_LONG_TASK and waiting_seconds:
        return f"that {saves}, but it stops the work for {duration(waiting_seconds / 60)} of summaries."
    return ""


def check_prescription(**cures: str) -> Verdict:
    objections = [
        f"{letter.upper()}: {objection}"
        for letter, cure in cures.items()
        if (objection := _objection(COLLEAGUES[letter], cure))
    ]
    if objections:
        return Verdict(False, " ".join(objections))
    return Verdict(True, "History is the largest part of all three, and yet each needs different advice.")


def _row(reply: str, output_tokens: int) -> dict[str, Any]:
    return {"type": "assistant", "message": {"id": reply, "usage": {"output_tokens": output_tokens}}}


_RESULT = {"type": "user", "message": {"content": [{"type": "tool_result"}]}}
_TRAPS = (
    ([_row("a", 200), _row("b", 50)], 250, "Two replies of one row each."),
    ([{"type": "summary"}, _RESULT, _row("a", 200)], 200, "Only assistant rows have usage."),
    ([_row("a", 200), _row("a", 200)], 200, "One reply in two rows: both repeat its usage."),
    ([_row("a", 3), _RESULT, _row("a", 200)], 200, "The first row of a reply holds only a placeholder."),
    (
        [_row("a", 200), _row("b", 50), _row("a", 0)],
        250,
        "A later copy of a row can have its counters at zero.",
    ),
)


def check_counter(count: Any) -> Verdict:
    if not callable(count):
        return Verdict(False, "Set answer to a function that takes the rows and returns a number.")
    for rows, expected, trap in _TRAPS:
        if (counted_tokens := count(deepcopy(rows))) != expected:
            return Verdict(
                False, f"{trap} Your function gives {counted_tokens!r}, and the truth is {number(expected)}."
            )
    return Verdict(True, f"It is right on all {len(_TRAPS)} transcripts. The audit uses the same rule.")


_COUNTER = """def answer(rows):
    tokens = {{}}
    for row in rows:
        if row["type"] == "assistant":
            reply = row["message"]
            output = reply["usage"]["output_tokens"]
            tokens[reply["id"]] = {}
    return sum(tokens.values())"""


def figures() -> dict[str, Any]:
    def shares(name: str) -> dict[str, float]:
        parts = report(name).parts
        return {part.name.lower(): parts[part] / sum(parts.values()) for part in CostPart}

    days = sample_session("many-breaks")
    return {
        "days": days,
        "days_misses": len(misses(days)),
        "days_shares": shares("many-breaks"),
        "marathon_shares": shares("marathon"),
        "small_shares": shares("short-cache"),
        "target": TARGET_SHARE,
        "window": SMALLER_WINDOW,
        "cure": saving("marathon", window=SMALLER_WINDOW),
        "compacted": sample_session("compacted"),
        "days_idle": saving("many-breaks", idle_compaction=True),
    }


PARTS: dict[str, LessonPart] = {
    "anatomy": Explorer([menu("name", "Session", SESSIONS)], anatomy_view, session_chart),
    "what-if": Explorer([menu("name", "Session", SESSIONS)], what_if_view, savings_chart),
    "prescription": Exercise(
        task="Three colleagues show you a usual session. Each will change one thing, if it saves "
        "**{{ target | percent }}** or more of what that session cost. What do you tell them?\n\n"
        "- **A:** *Eight hours with no break*.\n"
        "- **B:** *One session over several days*. It is one long task, and B will neither explain it "
        "again nor wait for a summary.\n"
        "- **C:** *A session that was compacted*.",
        controls=[menu(letter, f"Advice for {letter.upper()}", list(CURES)) for letter in COLLEAGUES],
        check=check_prescription,
        hint="Look at each session in the chart above. How large does its context grow, and does it "
        "have long breaks?",
        solution="- **A: a window of {{ window | short }}.** It saves {{ cure.share | percent }}, and with no "
        "long break there is nothing for the other habits to act on.\n"
        "- **B: compact while idle.** The summary is written during the break, and keeps the thread.\n"
        "- **C: change nothing.** Its context peaks at {{ compacted.peak_tokens | short }}, and its cache "
        "hardly misses.",
        right={"a": WINDOW, "b": IDLE, "c": NOTHING},
        wrong=dict.fromkeys(COLLEAGUES, WINDOW),
    ),
    "counter": Challenge(
        check_counter,
        hint="Keep one number for each `message.id`. Neither the first row nor the last is always the final one.",
        solution=_COUNTER.format('max(output, tokens.get(reply["id"], 0))'),
        wrong=_COUNTER.format("output"),
    ),
}
