"""A week as the audit shows it. The sessions are real; their days and the limit are made up."""

import datetime
from functools import cache
from itertools import accumulate

import altair as alt

from contextlab.audit.layout import Bullets, Tip
from contextlab.audit.lock_outs import explanation
from contextlab.audit.report import Audit
from contextlab.charts.common import labelled_bars, share_axis
from contextlab.charts.theme import COLOURS, WIDTH, row_axis, source
from contextlab.course.parts import Panel, View
from contextlab.formats import counted
from contextlab.transcripts import History, LoggedSession
from contextlab.transcripts.limits import Limit, Refusal
from contextlab.transcripts.periods import Timeline
from contextlab.transcripts.sample import sample_credit, sample_session
from contextlab.transcripts.share import midnight, shifted

_MONDAY = datetime.date(2026, 12, 7)
_STARTS = {
    "compacted": (0, 9.5),
    "short-cache": (1, 10),
    "sprint": (2, 9),
    "marathon": (2, 9.25),
    "long-day": (3, 9),
}
_ALLOWANCE_USD = 37


def _placed(name: str, day: int, hour: float) -> LoggedSession:
    return shifted(sample_session(name), midnight(_MONDAY + datetime.timedelta(day)) + hour * 3600)


@cache
def sample_week() -> Audit:
    """In the first period that uses up the allowance, the open sessions end."""
    history = History([_placed(name, *start) for name, start in _STARTS.items()])
    full = next(period for period in Timeline(history).periods if period.cost_usd > _ALLOWANCE_USD)
    calls = sorted(
        call for session in history.between(full.start, full.end).sessions for call in session.priced_calls
    )
    used = accumulate(cost_usd for _, cost_usd in calls)
    locked_at = (
        next(seconds for (seconds, _), usd in zip(calls, used, strict=True) if usd > _ALLOWANCE_USD) + 1
    )
    later = [session for session in history.sessions if session.start_seconds > locked_at]
    sessions = history.between(0, locked_at).sessions + later
    return Audit(History(sessions, refusals=[Refusal(locked_at, Limit.FIVE_HOUR, full.end)]))


def week_view() -> View:
    audit = sample_week()
    (lock_out,), periods = audit.timeline.lock_outs, audit.timeline.periods
    _, causes, cure = explanation(audit, lock_out)
    assert isinstance(causes, Bullets) and isinstance(cure, Tip)
    full = next(period for period in periods if period.start <= lock_out.seconds < period.end)
    rows = [
        {
            "case": f"{datetime.datetime.fromtimestamp(period.start):%a %H:%M}",
            "share": period.cost_usd / full.cost_usd,
            "label": f"{counted(period.requests, 'request')}, locked out"
            if period is full
            else counted(period.requests, "request"),
            "locked": period is full,
        }
        for period in periods
    ]
    return View(
        f"One of {len(periods)} five-hour periods ended in a lock-out. {cure.title}",
        {"rows": rows},
        panels=[Panel("What had used that period", "\n".join(causes.lines))],
        note=f"{sample_credit(_STARTS)} Their days and the limit are made up.",
    )


def periods_chart() -> alt.LayerChart:
    x = share_axis("Use at list prices, as a share of the period that hit the limit")
    colour = alt.condition("datum.locked", alt.value(COLOURS["Quota"]), alt.value(COLOURS["Baseline"]))
    rows = source().encode(row_axis().title("Period from"))
    return labelled_bars(x, "Quota", (WIDTH - 180, 24), rows=rows, color=colour)
