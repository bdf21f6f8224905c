"""An audit as views, for lesson 10 and for the page that `audit --html` writes."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate, pairwise
from typing import Any

from contextlab.charts import audit as charts
from contextlab.charts.common import Rows
from contextlab.course.parts import View
from contextlab.formats import duration, percent, short, usd
from contextlab.simulation.facts import client
from contextlab.transcripts import LoggedSession
from contextlab.transcripts.advice import Advice, all_changes, counted
from contextlab.transcripts.breakdown import Part, cost_parts, miss_causes, misses
from contextlab.transcripts.prices import priced_as

from .report import Report, replay_caveats, saving_text

_MOST_POINTS = 120
_PAUSE_SECONDS = client().short_cache_minutes * 60  # a shorter one is harmless to every cache
_LONG_SECONDS = client().long_cache_minutes * 60  # a longer one empties every cache


def parts_rows(parts: Mapping[Part, float]) -> Rows:
    whole = sum(parts.values()) or 1
    return [
        {"part": str(part), "usd": cost, "label": f"{usd(cost)} · {percent(cost / whole)}"}
        for part, cost in parts.items()
        if cost > 1e-6 or part not in (Part.SUBAGENTS, Part.OTHER)
    ]


def _largest(parts: Mapping[Part, float]) -> str:
    part = max(parts, key=lambda part: parts[part])
    return f"The largest part, {percent(parts[part] / (sum(parts.values()) or 1))}, is {part.lower()}."


def overview_view(report: Report) -> View:
    return View(
        f"{report.headline()} {_largest(report.parts)}",
        {"parts": parts_rows(report.parts)},
        report.misses_table(),
        note=" ".join(report.notes()),
    )


def session_view(session: LoggedSession, note: str = "") -> View:
    totals, parts = session.totals, cost_parts([session])
    table = [
        {"Why the cache missed": cause, "Requests": f"{count:,}", "Cost of the rebuilds": usd(cost)}
        for cause, count, cost in miss_causes([session])
    ]
    return View(
        f"{counted(totals.requests, 'request')}, a context of up to {short(session.peak_tokens)} tokens, "
        f"{usd(totals.cost_with_unlogged_usd)}. {_largest(parts)}",
        {**_timeline(session), "parts": parts_rows(parts)},
        table,
        note=note,
    )


def _timeline(session: LoggedSession) -> dict[str, Rows]:
    if not session.recording:
        return {"context": [], "events": []}
    steps, calls = session.recording.steps, session.main.calls
    gaps = [after.seconds - before.seconds for before, after in pairwise(steps)]
    hours = [seconds / 3600 for seconds in accumulate((min(gap, _PAUSE_SECONDS) for gap in gaps), initial=0)]
    clock = [calls[0].seconds + step.seconds for step in steps]

    def event(kind: str, seconds: float, detail: str) -> dict[str, Any]:
        index = max(bisect_right(clock, seconds) - 1, 0)
        later_seconds = min(max(seconds - clock[index], 0), _PAUSE_SECONDS)
        return {"hours": hours[index] + later_seconds / 3600, "event": kind, "detail": detail}

    events = [
        event(
            charts.MISS, miss.call.seconds, f"{miss.cause}: {short(miss.tokens)} tokens, {usd(miss.cost_usd)}"
        )
        for miss in misses(session)
    ]
    for seconds, gap, (before, step) in zip(clock[1:], gaps, pairwise(steps), strict=True):
        if gap > _PAUSE_SECONDS:
            events.append(
                event(charts.BREAK if gap > _LONG_SECONDS else charts.PAUSE, seconds, duration(gap / 60))
            )
        if step.model != before.model:
            events.append(event(charts.SWITCH, seconds, f"to {priced_as(step.model).name}"))
    for compaction in session.main.compactions:
        detail = (
            f"{'manual' if compaction.manual else 'automatic'}, at {short(compaction.before_tokens)} tokens"
        )
        events.append(event(charts.COMPACTION, compaction.seconds, detail))
    for agent in session.subagents:
        if agent.calls:
            detail = f"{counted(len(agent.calls), 'request')}, {usd(agent.cost_usd)}"
            events.append(event(charts.SUBAGENT, agent.calls[0].seconds, detail))
    tokens = [step.context_tokens for step in steps]
    return {"context": [{"hours": hours[n], "tokens": tokens[n]} for n in _outline(tokens)], "events": events}


def _outline(tokens: list[int]) -> list[int]:
    """Few enough places to draw quickly, with every stretch's lowest and highest."""
    size = len(tokens) // _MOST_POINTS + 1
    stretches = (range(start, min(start + size, len(tokens))) for start in range(0, len(tokens), size))
    ends = {pick(stretch, key=tokens.__getitem__) for stretch in stretches for pick in (min, max)}
    return sorted({0, len(tokens) - 1, *ends})


def savings_view(report: Report) -> View:
    """Every change that can be replayed, and below them the ones worth making."""
    rows, caveats = [], []
    for change in all_changes():
        saving = report.what_if.saving(change.habits, report.assume)
        whole_usd, more = saving.before.cost_usd or 1, saving.after.compactions - saving.before.compactions
        label = f"{saving.share:.0%}".replace("-0%", "0%").replace("-", "−")
        label += f", {counted(more, 'more summary', 'more summaries')}" if more > 0 else ""
        ends = {"least": saving.least_usd / whole_usd, "most": saving.most_usd / whole_usd}
        if stopped := saving.after.stopped_sessions:
            label += f", {counted(stopped, 'session')} would stop"
        if stopped == len(report.history.sessions):
            label, ends = "would stop", dict.fromkeys(ends, 0.0)
        rows.append({"change": change.title, "share": saving.share, **ends, "label": label})
        caveats.append((change.title, replay_caveats(saving.after)))
    # Each caveat once, for the first change that it concerns.
    first: dict[str, str] = {}
    for title, texts in caveats:
        for text in texts:
            first.setdefault(text.split()[0], f"{title}: {text}")
    return View(
        _best(report.advice[0]) if report.advice else report.verdict(),
        {"savings": rows},
        report.advice_table(),
        note=" ".join([_RANGE, *first.values()]),
    )


def _best(advice: Advice) -> str:
    return f"{advice.change.title} {saving_text(advice.saving)}."


_RANGE = (
    "The line on a bar spans the assumptions about summary size and files read again. Each saving is for that "
    "change alone, so they do not add up. Sliding is no setting of Claude Code, and is there to compare."
)
