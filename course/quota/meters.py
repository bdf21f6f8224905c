"""What the quota lesson shows: a day, its habits side by side, a week and a night."""

from functools import cache
from itertools import pairwise
from typing import Any

from contextlab.charts.common import Rows
from contextlab.course.parts import View
from contextlab.formats import clock, duration, percent
from contextlab.simulation import Kind, Ledger, Miss, Session
from contextlab.simulation.ledger import MAIN

from .model import (
    MEETING_MINUTES,
    NIGHT_HOURS,
    ROUTINES,
    WORKDAYS,
    change,
    day,
    hour_of,
    lock_outs,
    night_share,
    quota_until,
    week,
    weekly_quota,
)  # fmt: skip

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
HABITS = {
    "usual": "As usual",
    "terse": "Very short prompts",
    "compact-before": "/compact before the meeting",
    "subagents": "Subagents read the logs",
    "clear": "/clear between tasks",
    "lean": "Those three together",
    "eager": "/compact every third prompt",
    "small-window": "A window of 150k",
    "sonnet": "Sonnet in place of Opus",
}
CHECKS = {
    minutes: f"Every {duration(minutes)}" if minutes else "No check" for minutes in (None, 5, 15, 45, 120)
}
_ASSUMED = (
    "The work is invented, with the sizes of real sessions. The allowance and the weight are assumptions."
)


def _span(hour: float, end: float, label: str, *, locked: bool) -> dict[str, Any]:
    return {"hour": hour, "end": end, "middle": (hour + end) / 2, "label": label, "locked": locked}


def _corners(ledger: Ledger, every: int, pause_seconds: float) -> list[int]:
    """Enough requests to draw the curve: a regular few, each cache miss, and the last before a pause."""
    following = [*(row.seconds for row in ledger[1:]), float("inf")]
    return [
        index
        for index, (row, next_seconds) in enumerate(zip(ledger, following, strict=True))
        if index % every == 0 or row.miss or next_seconds - row.seconds > pause_seconds
    ]


def _held(ledger: Ledger, index: int) -> int:
    """The context after a request. What a summary leaves shows only in the next one."""
    is_summary = ledger[index].kind is Kind.SUMMARY
    return ledger[min(index + is_summary, len(ledger) - 1)].context_tokens


def _meeting(session: Session) -> dict[str, Any]:
    """The first long pause of the day. It comes before any limit that the lesson offers."""
    rows = session.ledger.rows
    back = next(b for a, b in pairwise(rows) if b.seconds - a.seconds >= MEETING_MINUTES * 60)
    return _span(hour_of(back.seconds) - MEETING_MINUTES / 60, hour_of(back.seconds), "Meeting", locked=False)


@cache
def day_view(habits: str, read_weight: float, limit_hour: float) -> View:
    quota = quota_until(limit_hour, read_weight)
    session = day(ROUTINES[habits], quota)
    ledger, readings, locks = session.ledger, quota.readings(session.ledger), lock_outs(session)
    rows = [
        {
            "hour": hour_of(row.seconds),
            "share": readings[index].five_hour_share,
            "tokens": _held(ledger, index),
        }
        for index in _corners(ledger, every=len(ledger), pause_seconds=60)
        if (row := ledger[index]).thread == MAIN
    ]
    cold = [
        {
            "hour": hour_of(row.seconds),
            "share": share,
            "before": share - quota.units([row]) / quota.five_hour_units,
        }
        for row, (_, share, _) in zip(ledger, readings, strict=True)
        if row.miss is Miss.EXPIRED
    ]
    if locks:
        first, last, waiting = (
            clock(locks[0][0]),
            clock(locks[-1][0]),
            duration(session.locked_out_seconds / 60),
        )
        outcome = (
            f"The limit stops you at {first}, and you are locked out for {waiting}."
            if len(locks) == 1
            else f"The limit stops you at {first} and again at {last}, and you are locked out for {waiting}."
        )
    else:
        peak = max(reading.five_hour_share for reading in readings)
        outcome = f"The limit never stops you: the meter peaks at {percent(peak)}."
    spans = [
        _span(start, end, "Locked out" if end - start > 0.8 else "", locked=True) for start, end in locks
    ]
    return View(
        f"{outcome} The work is done at {clock(hour_of(session.seconds))}.",
        {"rows": rows, "spans": [_meeting(session), *spans], "cold": cold},
        note=_ASSUMED,
    )


def habits_view(read_weight: float, meeting_minutes: int) -> View:
    changes = {
        HABITS[name]: change(ROUTINES[name], read_weight, meeting_minutes)
        for name in HABITS
        if name != "usual"
    }
    saving = sum(round(share, 2) < 0 for share in changes.values())
    costing = sum(round(share, 2) > 0 for share in changes.values())
    return View(
        f"A cache read counts {weight_name(read_weight)}. "
        f"Habits that save quota: {saving} of {len(changes)}. Habits that use more: {costing or 'none'}.",
        {
            "rows": [
                {"case": name, "share": share, "label": f"{share:+z.0%}"} for name, share in changes.items()
            ]
        },
        note="One invented day. A share does not depend on the size of the allowance.",
    )


def weight_name(read_weight: float) -> str:
    return f"{read_weight:.0%} of the API's rate" if read_weight else "nothing"


@cache
def week_view(habits: str, week_in_windows: int, plan: str) -> View:
    quota = weekly_quota(plan, week_in_windows)
    session, finished = week(ROUTINES[habits], quota)
    ledger, readings, end_hour = session.ledger, quota.readings(session.ledger), WORKDAYS * 24
    rows: Rows = [
        {"hour": hour, "share": readings[index].weekly_share}
        for index in _corners(ledger, every=50, pause_seconds=1800)
        if (hour := hour_of(ledger[index].seconds)) < end_hour and ledger[index].thread == MAIN
    ]
    rows.append({**rows[-1], "hour": end_hour})
    locks = [(start, min(end, end_hour)) for start, end in lock_outs(session) if start < end_hour]
    if rows[-1]["share"] >= 1 and locks and locks[-1][1] == end_hour:
        stop = locks[-1][0]
        outcome = f"The weekly limit stops you on {WEEKDAYS[int(stop // 24)]} at {clock(stop)}, until the week resets."
    else:
        outcome = f"The week uses {percent(rows[-1]['share'])} of its allowance."
    done = sum(hour_of(seconds) < end_hour for seconds in finished)
    short_locks = sum(end < end_hour for _, end in locks)
    spans = [_span(start, end, "Locked out" if end - start > 14 else "", locked=True) for start, end in locks]
    return View(
        f"{outcome} {done} of {len(finished)} tasks get done. Five-hour lock-outs: {short_locks or 'none'}.",
        {"rows": rows, "spans": spans},
        note=f"Blue-green bands: locked out. {_ASSUMED} A cache read counts {weight_name(quota.read_weight)} here.",
    )


def night_view(context_tokens: int, read_weight: float) -> View:
    shares = {label: night_share(context_tokens, minutes, read_weight) for minutes, label in CHECKS.items()}
    worst = max(shares, key=shares.__getitem__)
    return View(
        f"The most expensive choice is “{worst}”: "
        f"that night uses {percent(shares[worst])} as much quota as the whole working day.",
        {"rows": [{"case": name, "share": share, "label": percent(share)} for name, share in shares.items()]},
        note=f"A night of {NIGHT_HOURS} hours. Each bar includes your first message in the morning.",
    )
