"""A whole day of the refund agent under each way to compact, and the report on what it cost."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from contextlab.agent import StandIn, programs, refunds
from contextlab.agent.content import Json, all_parts
from contextlab.agent.programs import ProgramRun
from contextlab.agent.server import USAGE_FIELDS, price_usd
from contextlab.course.controls import named
from contextlab.course.parts import Panel, Verdict, View
from contextlab.formats import columns, number, percent, short, usd
from contextlab.simulation import facts, models

TICKETS = 24
NEVER, ON_DEMAND, THRESHOLD, OWN, CLEARING = (
    named("never", "Never"),
    named("on-demand", "On demand"),
    named("threshold", "At a threshold"),
    named("own", "Own summary"),
    named("clearing", "Clear tool results"),
)

_LOOP = """for _ in range(TICKETS):
    history.append(user("Next, please."))
    while True:
        reply = client.beta.messages.create(
            **COMMON, **OPTIONS, messages=history)
        history.append(reply.to_param())
        if reply.stop_reason != "tool_use":
            break
        history.append(run_tool(reply))
"""
_EDIT = """OPTIONS = dict(
    betas=["{beta}"],
    context_management={{"edits": [{{
        "type": "{kind}",
        "trigger": {{"type": "input_tokens", "value": LIMIT}},
    }}]}},
)
"""
# What sets each way up, and what it does after a ticket.
WAYS = {
    NEVER: ("OPTIONS = {}\n", ""),
    ON_DEMAND: (
        f'OPTIONS = dict(betas=["{facts.value("api_on_demand_beta")}"])\n',
        """    if context_tokens(reply.usage) >= LIMIT:
        summary = client.beta.messages.create(
            **COMMON, **OPTIONS, messages=history,
            compaction={"type": "summarize"})
        if summary.stop_reason == "compaction":
            history = [summary.to_param()]
""",
    ),
    THRESHOLD: (_EDIT.format(beta=facts.value("api_threshold_beta"), kind="compact_20260112"), ""),
    OWN: (
        "OPTIONS = {}\n",
        """    if context_tokens(reply.usage) >= LIMIT:
        wish = user("Summarise. Keep the task.")
        summary = client.beta.messages.create(
            **COMMON, messages=[*history, wish])
        history = [user(summary.content[0].text)]
""",
    ),
    CLEARING: (_EDIT.format(beta=facts.value("api_editing_beta"), kind="clear_tool_uses_20250919"), ""),
}


def program_of(way: str, limit_tokens: int) -> str:
    set_up, after_ticket = WAYS[way]
    limit = "" if way == NEVER else f"LIMIT = {limit_tokens:_}\n"
    return f"{limit}{set_up}\n{_LOOP}{after_ticket}".rstrip()


@cache
def day(way: str, limit_tokens: int) -> ProgramRun:
    return programs.run(
        program_of(way, limit_tokens),
        TICKETS=TICKETS,
        history=refunds.briefing(),
        run_tool=lambda reply: refunds.tool_result(reply.content[-1].id),
        context_tokens=lambda usage: sum(getattr(usage, field) for field in USAGE_FIELDS),
    )


def unmanaged() -> ProgramRun:
    return day(NEVER, 0)


_WHO = {
    NEVER: "Every request carries every ticket so far.",
    ON_DEMAND: "Your code decides, here between two tickets.",
    THRESHOLD: "The API decides. Summaries in the middle of a ticket: {mid} of {summaries}.",
    OWN: "Your code decides, and nothing signs the summary.",
    CLEARING: "Each clearing rewrites the cache from that point.",
}


def mid_ticket(server: StandIn) -> list[bool]:
    """For each summary: did it come between a tool's result and the reply to it?"""
    return [
        all_parts(request["messages"])[-1]["type"] == "tool_result"
        for request, _, reply in server.exchanges
        if reply["content"][0]["type"] == "compaction"
    ]


def ways_view(way: str, limit_tokens: int) -> View:
    plain = unmanaged().stand_in
    run = plain if way == NEVER else day(way, limit_tokens).stand_in
    peak = max(charge.context_tokens for charge in run.charges)
    moments = mid_ticket(run)
    who = _WHO[way].format(mid=sum(moments), summaries=len(moments))
    change = run.bill_usd / plain.bill_usd - 1
    against = (
        ""
        if run is plain
        else f", {percent(abs(change))} {'more' if change > 0 else 'less'} than never compacting"
    )
    return View(
        f"The day costs {usd(run.bill_usd)}{against}, and peaks at {short(peak)} tokens. {who}",
        {
            name: [
                {"request": n, "tokens": charge.context_tokens} for n, charge in enumerate(server.charges, 1)
            ]
            for name, server in (("plain", plain), ("run", run))
        },
        panels=[Panel("Your code", program_of(way, limit_tokens))],
        note=f"{TICKETS} tickets on {models.model().name}, against the stand-in. Its cache never goes cold.",
    )


def logged_days() -> list[ProgramRun]:
    """One agent that compacts on demand, and one at a threshold."""
    return [day(way, facts.value("api_least_threshold_tokens")) for way in (ON_DEMAND, THRESHOLD)]


ALL, TWICE = named("all", "All iterations"), named("both", "Top level + iterations")
SOURCES: dict[str, Callable[[Json], list[Json]]] = {
    named("top", "Top level"): lambda usage: [usage],
    named("last", "Last iteration"): lambda usage: usage["iterations"][-1:],
    ALL: lambda usage: list(usage["iterations"]),
    TWICE: lambda usage: [usage, *usage["iterations"]],
}
FIELDS = {
    named("plain", "Input and output"): ("input_tokens", "output_tokens"),
    named("with-cache", "Cache reads and writes too"): USAGE_FIELDS,
}


def _usd(entries: Sequence[Json], fields: Sequence[str] = USAGE_FIELDS) -> float:
    rows = ([entry[field] if field in fields else 0 for field in USAGE_FIELDS] for entry in entries)
    return sum(price_usd(models.model(), row) for row in rows)


def _usage_listing(usage: Json) -> str:
    def lines(entry: Json, indent: str) -> list[str]:
        return [f"{indent}{field}: {entry[field]}" for field in USAGE_FIELDS]

    (iteration,) = usage["iterations"]
    return "\n".join(
        [*lines(usage, ""), "iterations:", f"  - type: {iteration['type']}", *lines(iteration, "    ")]
    )


def check_report(source: str, fields: Sequence[str]) -> Verdict:
    replies = [exchange.reply for run in logged_days() for exchange in run.stand_in.exchanges]
    charges = [charge for run in logged_days() for charge in run.stand_in.charges]
    entries = [entry for reply in replies for entry in SOURCES[source](reply["usage"])]
    summaries = [entry for entry in entries if entry.get("type") == "compaction"]
    reported, billed = _usd(entries, fields), sum(charge.usd for charge in charges)
    billed_summaries = [charge.usd for charge in charges if charge.is_summary]
    lines = {
        "Replies": (reported - _usd(summaries, fields), billed - sum(billed_summaries)),
        f"{len(billed_summaries)} summaries": (_usd(summaries, fields), sum(billed_summaries)),
        "In all": (reported, billed),
    }
    rows = ([name, f"{ours:.2f}", f"{theirs:.2f}"] for name, (ours, theirs) in lines.items())
    table = columns([["USD", "Report", "Bill"], *rows], right=(1, 2))
    example = next(reply for reply in replies if reply["stop_reason"] == "compaction")
    shown = [
        Panel("Your report", "\n".join(table)),
        Panel("usage of a compaction on demand", _usage_listing(example["usage"])),
    ]
    if len(summaries) < len(billed_summaries):
        cause = f"It shows {len(billed_summaries) - len(summaries)} summaries as free."
    elif len(entries) > len(charges):
        cause = "It counts every reply twice."
    elif tuple(fields) != USAGE_FIELDS:
        cause = "It leaves out the cache, which holds nearly all of the input."
    else:
        cause = f"Summaries are {percent(sum(billed_summaries) / billed)} of it."
    return Verdict(
        abs(reported - billed) < 1e-6,
        f"The report says {usd(reported)}, the bill {usd(billed)}. {cause}",
        shown,
    )


def check_counter(count: Any) -> Verdict:
    if not callable(count):
        return Verdict(False, "Set answer to a function that takes a reply and returns a number.")
    from anthropic.types.beta import BetaMessage

    on_demand, at_threshold = logged_days()
    for kind, run in (
        ("on demand", on_demand),
        ("at a threshold", at_threshold),
        ("with no beta", unmanaged()),
    ):
        replies = [BetaMessage.model_validate(exchange.reply) for exchange in run.stand_in.exchanges]
        billed = sum(charge.context_tokens for charge in run.stand_in.charges)
        try:
            counted = sum(count(reply) for reply in replies)
        except TypeError as error:
            return Verdict(False, f"For the agent {kind}, your function raised TypeError: {error}")
        if counted != billed:
            return Verdict(
                False, f"For the agent {kind} you count {number(counted)}, the bill {number(billed)}."
            )
    return Verdict(True, "Your count matches the bill of all three agents, summaries included.")
