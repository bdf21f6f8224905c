"""One thread's replays: the main conversation, a subagent or a fork, each with its own window and cache."""

import math
from bisect import bisect_right
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from contextlab.simulation.assumptions import Assumptions
from contextlab.simulation.facts import client, value
from contextlab.simulation.models import model
from contextlab.simulation.recording import Recording, Step, is_heavy
from contextlab.simulation.replay import Replay

from .habits import Habits
from .recordings import recording_of
from .sessions import LoggedSession, Thread, costs_of
from .spending import Spending

_AS_LOGGED = Habits()
_FORK_SHARES = (0.9, 1.25)  # a fork opens with about its parent's context
_OLD_DEFAULT_SHARE = 0.9  # an automatic compaction below this share of the context came from a setting
_Result = tuple[Spending, list[tuple[float, int]]]  # with the drift, if forks need it
Replays = dict[tuple[Habits, Assumptions | None, int], _Result]


class Changes(NamedTuple):
    """The habits that touch a thread, and for a fork those that touch its parent."""

    own: Habits
    parents: Habits | None


class ReplayedThread:
    """A replay is close to the log, but not equal. So the logged cost is scaled by the ratio of two replays."""

    def __init__(self, session: LoggedSession, thread: Thread, main: "ReplayedThread | None" = None) -> None:
        self.is_main, self.start_seconds, self._had = (
            thread is session.main,
            thread.calls[0].seconds,
            session.had,
        )
        self.recording = (self.is_main and session.recording) or recording_of(thread)
        calls = thread.calls + session.summaries if self.is_main else thread.calls
        unlogged_usd = sum(compaction.unlogged_usd for compaction in thread.compactions)
        self.logged = Spending(*costs_of(calls, unlogged_usd), len(thread.compactions))
        self._search_usd = sum([call.usage.search_usd for call in calls if call.usage.web_searches])
        # No lifetime helps behind a proxy that only reads the cache, or that drops it.
        self._writes_cache = any(call.usage.cache_write_tokens for call in calls) and not thread.skips_cache
        self._opens_with_history = not thread.startup_tokens  # as a fork does, even with no parent in the log
        self.parent: ReplayedThread | None = None  # of a fork
        self.replays: Replays = {}
        self._has_forks = False
        if main and self._is_fork_of(main):
            self.parent, main._has_forks = main, True
            self.recording = replace(self.recording, known_startup_tokens=main.recording.startup_tokens)

    def _is_fork_of(self, main: "ReplayedThread") -> bool:
        """It opens with its parent's context, where a subagent has only a start-up load and a task."""
        steps, opening = main.recording.steps, self.recording.steps[0].context_tokens
        index = bisect_right(steps, self.start_seconds - main.start_seconds, key=lambda step: step.seconds)
        parent_tokens, (low, high) = steps[max(index - 1, 0)].context_tokens, _FORK_SHARES
        is_inherited = self.recording.first_cached_tokens >= low * parent_tokens
        has_history = opening > 2 * main.recording.startup_tokens
        return low * parent_tokens <= opening <= high * parent_tokens and (is_inherited or has_history)

    def own(self, habits: Habits, updated: bool) -> Changes | None:
        """What the checked habits mean for this thread, or None if they cannot change it."""
        recording, facts, is_main = self.recording, client(), self.is_main
        window = habits.window or (self._default_window if updated else None)
        if window and not (self._was_compacted or self._needed_tokens >= int(window) - facts.reserve_tokens):
            window = None
        minutes = habits.cache_minutes if is_main else habits.subagent_cache_minutes
        if not recording.cache_minutes:
            minutes = facts.short_cache_minutes if habits.turn_caching_on else None
        elif minutes == recording.cache_minutes or not self._writes_cache:
            minutes = None
        pause_minutes = recording.longest_pause_seconds / 60 if is_main else 0
        idle = (
            (habits.idle_compaction or (updated and not self._had.idle_compaction))
            and pause_minutes > facts.idle_minutes
            and recording.peak_tokens >= facts.idle_min_tokens
        )
        clear, cheaper, startup = habits.clear_after_minutes, habits.subagent_model, habits.startup_tokens
        own = Habits(
            window,
            minutes,
            idle,
            habits.policy if window else "summary",
            clear if clear and pause_minutes >= clear else None,
            None,
            cheaper if cheaper and not (is_main or self.parent or self._opens_with_history) else None,
            startup if startup and self.has_heavy_start and recording.startup_tokens > startup else None,
            False,
            habits.turn_fast_mode_off and any(step.fast for step in recording.steps),
        )
        inherited = self.parent.own(habits, updated) if self.parent else None
        return Changes(own, inherited.own if inherited else None) if inherited or own != _AS_LOGGED else None

    def change(self, changes: Changes, assume: Assumptions) -> Spending:
        """What they add to the logged spending."""
        dropped_tokens, window = 0, changes.own.window
        least_tokens = self.recording.startup_tokens + assume.summary_tokens
        if window and self.is_main and least_tokens >= int(window) - client().reserve_tokens:
            return Spending(stopped_sessions=1)  # however short this task was, the first longer one stops
        if self.parent and changes.parents:
            _, drift = self.parent._replay(changes.parents, assume)
            index = bisect_right(drift, (self.start_seconds - self.parent.start_seconds, math.inf))
            dropped_tokens = max(drift[index - 1][1], 0) if index else 0
        before, _ = self._replay(_AS_LOGGED, assume)
        after, _ = self._replay(changes.own, assume, dropped_tokens)
        if before.stopped_sessions or after.stopped_sessions:
            return Spending(stopped_sessions=1)
        logged = self.logged
        scale = (logged.cost_usd - self._search_usd) / before.cost_usd if before.cost_usd else 0
        read_scale = logged.cache_read_usd / before.cache_read_usd if before.cache_read_usd else scale
        return Spending(
            (after.cost_usd - before.cost_usd) * scale,
            (after.plan_usd - before.plan_usd) * scale,
            (after.cache_read_usd - before.cache_read_usd) * read_scale,
            after.compactions - before.compactions,
            after.wait_seconds - before.wait_seconds,
            *after[5:],
        )

    @cached_property
    def has_heavy_start(self) -> bool:
        return self.is_main and is_heavy(self.recording.startup_tokens)

    @cached_property
    def _needed_tokens(self) -> int:
        """A window that fires above this changes nothing."""
        largest_summary: int = max(value("summary_tokens_range"))
        return max(self.recording.peak_tokens, self.recording.startup_tokens + largest_summary)

    @cached_property
    def _was_compacted(self) -> bool:
        return any(step.after_compaction for step in self.recording.steps)

    @cached_property
    def _default_window(self) -> int | None:
        """Today's default, if an update would bring it to this thread."""
        facts, recording = client(), self.recording
        if self._had.window or recording.peak_tokens < facts.default_window_tokens - facts.reserve_tokens:
            return None
        largest = model(max(recording.steps, key=lambda step: step.context_tokens).model)
        has_own_window = any(
            step.compacted.by_window and step.compacted.tokens < _OLD_DEFAULT_SHARE * largest.context_tokens
            for step in recording.steps
            if step.compacted
        )
        is_native = largest.context_tokens > facts.default_window_tokens
        return facts.default_window_tokens if is_native and not has_own_window else None

    def _replay(self, own: Habits, assume: Assumptions, dropped_tokens: int = 0) -> _Result:
        known = self.replays.get((own, None, dropped_tokens)) or self.replays.get(
            (own, assume, dropped_tokens)
        )
        if known:
            return known
        replay = Replay(
            _varied(self.recording, own),
            window=own.window,
            cache_minutes=own.cache_minutes,
            idle_compaction=own.idle_compaction,
            policy=own.policy,
            clear_after_minutes=own.clear_after_minutes,
            dropped_tokens=dropped_tokens,
            assume=assume,
            summed=True,
        )
        # Where nothing was summarised, dropped or put off, no assumption came into play.
        mattered = assume if replay.ledger.events or replay.hidden_compactions else None
        known = self.replays[own, mattered, dropped_tokens] = (
            Spending.of(replay),
            replay.drift if self._has_forks else [],
        )
        return known


def threads_of(session: LoggedSession) -> list[ReplayedThread]:
    main = ReplayedThread(session, session.main) if session.main.calls else None
    others = [ReplayedThread(session, thread, main) for thread in session.subagents if thread.calls]
    return [main, *others] if main else others


def _varied(recording: Recording, own: Habits) -> Recording:
    """The recording of the same work on a cheaper model, at the usual speed, or with a lighter start."""
    if not (own.subagent_model or own.turn_fast_mode_off or own.startup_tokens):
        return recording
    lighter = recording.startup_tokens - own.startup_tokens if own.startup_tokens else 0
    cheaper = model(own.subagent_model) if own.subagent_model else None

    def varied(step: Step) -> Step:
        if cheaper and cheaper.input_usd < (used := model(step.model)).input_usd:
            more_tokens = used.characters_per_token / cheaper.characters_per_token
            step = step._replace(model=cheaper.id, price_factor=step.price_factor * more_tokens, fast=False)
        if lighter:
            step = step._replace(
                context_tokens=step.context_tokens - lighter,
                cached_tokens=step.cached_tokens and max(step.cached_tokens - lighter, 0),
                compacted=step.compacted and step.compacted._replace(tokens=step.compacted.tokens - lighter),
            )
        return step._replace(fast=False) if own.turn_fast_mode_off else step

    return Recording(
        list(map(varied, recording.steps)),
        recording.cache_minutes,
        max(recording.first_cached_tokens - lighter, 0),
        recording.startup_tokens - lighter,
    )
