"""What the quota lesson shows: a day, its habits side by side, a week and a night."""

from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

from contextlab.charts.common import Rows
from contextlab.course.controls import named
from contextlab.course.parts import View
from contextlab.formats import clock, duration, percent, short
from contextlab.simulation import EventKind, Kind, Ledger, Miss, Quota, Request, Session
from contextlab.simulation.ledger import MAIN
from contextlab.simulation.quota import plans

from .quota_day import (
    MEETING_MINUTES,
    NIGHT_HOURS,
    START_HOUR,
    TERSE_PROMPT_TOKENS,
    WORKDAYS,
    DayHabits,
    day,
    night,
    quota_until,
    week,
)

LIMIT_HOUR = 12.75
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
USUAL = DayHabits()
LEAN = DayHabits(between_tasks="clear", at_meeting="compact before", delegates=True)
HABITS = {
    "Terse prompts": DayHabits(prompt_tokens=TERSE_PROMPT_TOKENS),
    named("compact-before", "/compact before the meeting"): DayHabits(at_meeting="compact before"),
    named("subagents", "Subagents read the logs"): DayHabits(delegates=True),
    named("clear", "/clear between tasks"): DayHabits(between_tasks="clear"),
    named("lean", "Those three together"): LEAN,
    "/compact every third prompt": DayHabits(compacts_eagerly=True),
    "A window of 150k": DayHabits(window=150_000),
    "Sonnet in place of Opus": DayHabits(model="sonnet"),
}
CHECKS = {"No check": None, **{f"Every {duration(minutes)}": minutes for minutes in (5, 15, 45, 120)}}
_ASSUMED = (
    "The work is invented, with the sizes of real sessions. The allowance and the weight are assumptions."
)


def _hour(seconds: float) -> float:
    return START_HOUR + seconds / 3600


def _span(hour: float, end: float, label: str, *, locked: bool) -> dict[str, Any]:
    return {"hour": hour, "end": end, "middle": (hour + end) / 2, "label": label, "locked": locked}


def lock_outs(session: Session) -> list[tuple[float, float]]:
    """From when to when, in hours after the first midnight."""
    starts = [event.seconds for event in session.ledger.events_of(EventKind.LIMIT_REACHED)]
    ends = [next(row.seconds for row in session.ledger if row.seconds > start) for start in starts]
    return [(_hour(start), _hour(end)) for start, end in zip(starts, ends, strict=True)]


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
    return _span(_hour(back.seconds) - MEETING_MINUTES / 60, _hour(back.seconds), "Meeting", locked=False)


def change(habits: DayHabits, read_weight: float, meeting_minutes: int = MEETING_MINUTES) -> float:
    """The day's use of quota against the usual day's, with no limit in the way. Negative is a saving."""
    changed, usual = (day(these, None, meeting_minutes).ledger for these in (habits, USUAL))
    quota = Quota(read_weight=read_weight)
    return quota.units(changed) / quota.units(usual) - 1


@cache
def day_view(habits: DayHabits, read_weight: float, limit_hour: float) -> View:
    quota = quota_until(limit_hour, read_weight)
    session = day(habits, quota)
    ledger, readings, locks = session.ledger, quota.readings(session.ledger), lock_outs(session)
    rows = [
        {"hour": _hour(row.seconds), "share": readings[index].five_hour_share, "tokens": _held(ledger, index)}
        for index in _corners(ledger, every=len(ledger), pause_seconds=60)
        if (row := ledger[index]).thread == MAIN
    ]
    cold = [
        {
            "hour": _hour(row.seconds),
            "share": share,
            "before": share - quota.units([row]) / quota.five_hour_units,
        }
        for row, (_, share, _) in zip(ledger, readings, strict=True)
        if row.miss is Miss.EXPIRED
    ]
    if locks:
        waiting = duration(session.locked_out_seconds / 60)
        again = f" and again at {clock(locks[-1][0])}" if len(locks) > 1 else ""
        outcome = f"The limit stops you at {clock(locks[0][0])}{again}, and you are locked out for {waiting}."
    else:
        peak = max(reading.five_hour_share for reading in readings)
        outcome = f"The limit never stops you: the meter peaks at {percent(peak)}."
    spans = [
        _span(start, end, "Locked out" if end - start > 0.8 else "", locked=True) for start, end in locks
    ]
    return View(
        f"{outcome} The work is done at {clock(_hour(session.seconds))}.",
        {"rows": rows, "spans": [_meeting(session), *spans], "cold": cold},
        note=_ASSUMED,
    )


def habits_view(read_weight: float, meeting_minutes: int) -> View:
    changes = {name: change(habits, read_weight, meeting_minutes) for name, habits in HABITS.items()}
    saving = sum(round(share, 2) < 0 for share in changes.values())
    costing = sum(round(share, 2) > 0 for share in changes.values())
    return View(
        f"If a cache read counts {weight_name(read_weight)}, {saving} of these {len(changes)} habits "
        f"{'saves' if saving == 1 else 'save'} quota, and {costing or 'none'} "
        f"{'uses' if costing < 2 else 'use'} more.",
        {
            "rows": [
                {"case": name, "share": share, "label": f"{share:+z.0%}"} for name, share in changes.items()
            ]
        },
        note="One invented day. A share does not depend on the size of the allowance.",
    )


def weight_name(read_weight: float) -> str:
    return f"{read_weight:.0%} of the API's rate" if read_weight else "nothing"


def _weekday_and_time(hour: float) -> str:
    return f"{WEEKDAYS[int(hour // 24)]} at {clock(hour)}"


@cache
def week_view(habits: DayHabits, week_in_windows: int, plan: str) -> View:
    daily = quota_until(LIMIT_HOUR, Quota().read_weight)
    # The same sizes on either plan, so that only the five-hour limit differs.
    allowance_units = daily.five_hour_units / plans()[plan].size
    quota = replace(daily, plan=plan, allowance_units=allowance_units, week_in_windows=week_in_windows)
    session, finished = week(habits, quota)
    ledger, readings, end_hour = session.ledger, quota.readings(session.ledger), WORKDAYS * 24
    rows: Rows = [
        {"hour": hour, "share": readings[index].weekly_share}
        for index in _corners(ledger, every=50, pause_seconds=1800)
        if (hour := _hour(ledger[index].seconds)) < end_hour and ledger[index].thread == MAIN
    ]
    rows.append({**rows[-1], "hour": end_hour})
    locks = [(start, min(end, end_hour)) for start, end in lock_outs(session) if start < end_hour]
    if rows[-1]["share"] >= 1 and locks and locks[-1][1] == end_hour:
        outcome = f"The weekly limit stops you on {_weekday_and_time(locks[-1][0])}, until next Monday."
    else:
        outcome = f"The week uses {percent(rows[-1]['share'])} of its allowance."
    done = sum(_hour(seconds) < end_hour for seconds in finished)
    short_locks = sum(end < end_hour for _, end in locks)
    spans = [_span(start, end, "Locked out" if end - start > 14 else "", locked=True) for start, end in locks]
    return View(
        f"{outcome} {done} of {len(finished)} tasks get done. Five-hour lock-outs: {short_locks or 'none'}.",
        {"rows": rows, "spans": spans},
        note=f"Blue-green bands: locked out. {_ASSUMED} A cache read counts {weight_name(quota.read_weight)} here.",
    )


def night_shares(context_tokens: int, read_weight: float) -> dict[str, float]:
    """Each night's use of quota, as a share of the usual working day's."""
    quota = Quota(read_weight=read_weight)
    day_units = quota.units(day(USUAL).ledger)
    return {name: quota.units(night(context_tokens, minutes)) / day_units for name, minutes in CHECKS.items()}


def night_view(context_tokens: int, read_weight: float) -> View:
    shares = night_shares(context_tokens, read_weight)
    worst = max(shares, key=shares.__getitem__)
    where = f"a conversation of {short(context_tokens)} tokens" if context_tokens else "a fresh conversation"
    return View(
        f"In {where}, the costliest choice is “{worst.lower()}”: "
        f"that night uses {percent(shares[worst])} as much quota as the whole working day.",
        {"rows": [{"case": name, "share": share, "label": percent(share)} for name, share in shares.items()]},
        note=f"A night of {NIGHT_HOURS} hours. Each bar includes your first message in the morning.",
    )


def after_reset(read_weight: float) -> tuple[Request, float, float]:
    """The first request after the lock-out: it, its multiple of the one before, and its share of the allowance."""
    quota = quota_until(LIMIT_HOUR, read_weight)
    session = day(USUAL, quota)
    locked_hour = lock_outs(session)[0][0]
    before, first = next((a, b) for a, b in pairwise(session.ledger) if _hour(b.seconds) > locked_hour)
    units = quota.units([first])
    return first, units / quota.units([before]), units / quota.five_hour_units
