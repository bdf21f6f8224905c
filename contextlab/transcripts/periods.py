"""All sessions on one clock, cut into five-hour periods and weeks as a plan's limits are."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from contextlab.simulation.facts import client, value

from .history import History
from .limits import Limit, Refusal
from .sessions import LoggedSession

WEEK_SECONDS = 7 * 24 * 3600
_IN_FLIGHT_SECONDS = 60  # a request that was under way at a refusal still gets its answer
_MOST_AT_ONCE = 32  # lock-outs that can begin while an earlier one lasts


class Period(NamedTuple):
    start: float
    end: float
    requests: int
    cost_usd: float


class Timeline:
    """A share file has no time of day, so only transcripts are on it."""

    def __init__(self, history: History) -> None:
        self._history, self._whole = history, history.uncut or history
        self._times = [seconds for seconds, _ in _requests(self._whole)]
        self._shown = _requests(history)

    @cached_property
    def periods(self) -> list[Period]:
        """Those with a request."""
        return self._filled(self._five_hour_spans)

    @cached_property
    def weeks(self) -> list[Period]:
        return self._filled(self._week_spans)

    @cached_property
    def lock_outs(self) -> list[Refusal]:
        start, end = self._history.span
        return [lock_out for lock_out in self._all_lock_outs if start <= lock_out.seconds < end]

    def opened_at(self, lock_out: Refusal) -> float | None:
        """When the period began that this lock-out ended. With no logged reset, a week's is the earliest possible."""
        if lock_out.kind is Limit.WEEKLY:
            if lock_out.resets_at:  # a model's own limit may reset on another day than the account's
                return min(lock_out.resets_at - WEEK_SECONDS, lock_out.seconds)
            if not self._resets(Limit.WEEKLY):
                return lock_out.seconds - WEEK_SECONDS
        spans = {Limit.FIVE_HOUR: self._five_hour_spans, Limit.WEEKLY: self._week_spans}.get(
            lock_out.kind, []
        )
        return next((start for start, end in spans if start <= lock_out.seconds < end), None)

    @cached_property
    def _all_lock_outs(self) -> list[Refusal]:
        """Each retry is refused again, in every open session. The first refusal stands for all."""
        found: list[Refusal] = []
        retried_at: dict[int, float] = {}  # for each one that is found
        for refusal in self._whole.refusals:
            recent = reversed(range(len(found))[-_MOST_AT_ONCE:])
            index = next((n for n in recent if self._goes_on(found[n], retried_at[n], refusal)), len(found))
            first = found[index] if index < len(found) else refusal
            found[index : index + 1] = [replace(first, resets_at=first.resets_at or refusal.resets_at)]
            retried_at[index] = refusal.seconds
        return found

    def _goes_on(self, first: Refusal, last_seconds: float, refusal: Refusal) -> bool:
        if first.kind is not refusal.kind:
            return False
        if first.resets_at:
            is_same_reset = abs((refusal.resets_at or first.resets_at) - first.resets_at) < 3600
            return is_same_reset and refusal.seconds < first.resets_at + _IN_FLIGHT_SECONDS
        longest = {Limit.FIVE_HOUR: _five_hours(), Limit.WEEKLY: WEEK_SECONDS}.get(first.kind, math.inf)
        if (refusal.resets_at or refusal.seconds) - first.seconds > longest:
            return False
        if first.reset_words and refusal.reset_words:
            return first.reset_words == refusal.reset_words
        served = bisect_left(self._times, refusal.seconds)
        return served <= bisect_right(self._times, last_seconds + _IN_FLIGHT_SECONDS)

    def _resets(self, kind: Limit) -> list[float]:
        return sorted({r.resets_at for r in self._all_lock_outs if r.kind is kind and r.resets_at})

    @cached_property
    def _five_hour_spans(self) -> list[tuple[float, float]]:
        return list(_spans(self._times, self._resets(Limit.FIVE_HOUR), _five_hours()))

    @cached_property
    def _week_spans(self) -> list[tuple[float, float]]:
        """An account's week resets at a fixed time, so one logged reset places every week."""
        resets = self._resets(Limit.WEEKLY)[-1:]
        if resets:
            weeks = {math.floor((seconds - resets[0]) / WEEK_SECONDS) + 1 for seconds in self._times}
            resets = [resets[0] + week * WEEK_SECONDS for week in sorted(weeks)]
        return list(_spans(self._times, resets, WEEK_SECONDS))

    def _filled(self, spans: Sequence[tuple[float, float]]) -> list[Period]:
        times = [seconds for seconds, _ in self._shown]
        sums = list(accumulate((usd for _, usd in self._shown), initial=0.0))
        edges = ((start, end, bisect_left(times, start), bisect_left(times, end)) for start, end in spans)
        return [Period(start, end, b - a, sums[b] - sums[a]) for start, end, a, b in edges if b > a]


def working_seconds(sessions: Sequence[LoggedSession]) -> float:
    """The time with a request going on, without pauses. A shared session has a clock of its own."""
    pause_seconds = client().short_cache_minutes * 60
    own = sorted(seconds for session in sessions if not session.source for seconds in session.times)
    clocks = filter(None, [own, *(session.times for session in sessions if session.source)])
    gaps = (gap for times in clocks for gap in (pause_seconds + 1, *(b - a for a, b in pairwise(times))))
    return sum(gap if gap <= pause_seconds else float(value("request_seconds")) for gap in gaps)


def _five_hours() -> float:
    return float(value("quota_window_hours") * 3600)


def _requests(history: History) -> list[tuple[float, float]]:
    return sorted(call for session in history.sessions if not session.source for call in session.priced_calls)


def _spans(times: Sequence[float], resets: Sequence[float], length: float) -> Iterator[tuple[float, float]]:
    """A period starts at the first request after the last one ended, unless a logged reset says better."""
    index, end = 0, -math.inf
    while index < len(times):
        following = bisect_right(resets, times[index])
        reset = resets[following] if following < len(resets) else math.inf
        if times[index] >= reset - length:
            start, end = max(reset - length, end), reset
        else:
            start, end = times[index], min(times[index] + length, reset - length)
        yield start, end
        index = bisect_left(times, end, index)
