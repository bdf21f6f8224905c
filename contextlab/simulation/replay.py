"""Run a recorded session through the engine, as it was or with other habits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import msgspec

from . import facts
from .assumptions import Assumptions
from .blocks import Block, Category, Fate, prompt_block, reply_block, routine_block, summary_block
from .context import Context
from .engine import Engine
from .errors import InputError, within
from .ledger import EventKind, Kind, Miss
from .window import resolve_window


class Step(NamedTuple):
    """One request, as a transcript shows it. `seconds` counts from the session's start."""

    seconds: float
    model: str
    context_tokens: int
    output_tokens: int
    after_compaction: bool = False
    new_prompt: bool = False


@dataclass(frozen=True)
class Recording:
    steps: Sequence[Step]
    cache_minutes: int
    first_cached_tokens: int = 0  # what other sessions had left in the cache

    @property
    def startup_tokens(self) -> int:
        """A resumed session opens with history, which a compaction would not keep."""
        smallest = min(step.context_tokens for step in self.steps)
        is_plausible = smallest <= 2 * facts.value("startup_p90_tokens")
        return smallest if is_plausible else int(facts.value("startup_median_tokens"))

    def __repr__(self) -> str:
        return f"A recording of {len(self.steps):,} requests"


class Replay(Engine):
    """With no options, the session as it was. Options are those of Engine, and `clear_after_minutes`.

    The work stays the same: each request adds what it added in the recording. A recorded compaction
    stays, and is billed, unless the chosen window would have fired before it.
    """

    def __init__(
        self, recording: Recording, *, clear_after_minutes: float | None = None, **options: Any
    ) -> None:
        if not recording.steps:
            raise InputError("the recording has no requests")
        if clear_after_minutes is not None:
            within("clear_after_minutes", clear_after_minutes, 1)
        self._has_own_window = options.get("window") is not None
        self._peak_tokens = max(step.context_tokens for step in recording.steps)
        if options.get("cache_minutes") is None:
            options["cache_minutes"] = recording.cache_minutes
        options.setdefault("idle_compaction", False)
        options["assume"] = replace(options.get("assume") or Assumptions(), request_seconds=0)
        super().__init__(recording.steps[0].model, **options)
        self.hidden_compactions = 0  # recorded ones that hide what a larger window would have held
        self._clear_after_seconds = (clear_after_minutes or float("inf")) * 60
        self._fit_window()
        self._play(recording)

    def _fit_window(self) -> None:
        # A log never shows [1m]. A context past the standard trigger is the only sign of it.
        if self._peak_tokens >= self.model.context_tokens - self.client.reserve_tokens:
            room = max(self.client.max_window_tokens, self._peak_tokens)
            self.model = msgspec.structs.replace(self.model, context_tokens=room)
            self.window = resolve_window(self.model, self.settings, self.client)
        if not self._has_own_window:
            self.window = replace(self.window, trigger_tokens=self.window.limit_tokens + 1)

    def _play(self, recording: Recording) -> None:
        first = recording.steps[0]
        self._startup_tokens = startup_tokens = recording.startup_tokens
        shared = min(recording.first_cached_tokens, startup_tokens)
        # A log does not show the layers. The system layer is what a compaction leaves in the cache.
        system_tokens = max(shared, round(startup_tokens * facts.value("startup_cached_share")))
        self._project_tokens = startup_tokens - system_tokens
        self.context = Context(
            (Block("System prompt and tools", Category.SYSTEM, system_tokens, "", Fate.UNCHANGED),),
            (),
            [*self._restore([]), prompt_block(first.context_tokens - startup_tokens)],
        )
        self.seconds = first.seconds
        self.shared_tokens = recording.first_cached_tokens
        self._send(Kind.PROMPT, "Prompt", first.output_tokens)
        # In public sessions that prefix outlasts most breaks with the long lifetime, and few with the short.
        self.shared_tokens = shared if self.cache.minutes == self.client.long_cache_minutes else 0
        for before, step in pairwise(recording.steps):
            if self.stopped:
                return
            self._step(before, step)

    def _step(self, before: Step, step: Step) -> None:
        gap_seconds = step.seconds - before.seconds
        growth = step.context_tokens - before.context_tokens
        if step.after_compaction:
            self._recorded_compaction(before, step)
            growth = 0
        elif growth < 0:
            # What another habit has already dropped cannot be dropped again.
            held = (self.context.tokens - self._startup_tokens) / (
                before.context_tokens - self._startup_tokens
            )
            cause = None if gap_seconds > self.cache.minutes * 60 else Miss.HISTORY
            self._shrink(round(-growth * min(max(held, 0), 1)), cause)
            growth = 0
        reply_tokens = min(before.output_tokens, growth)
        self.context.add(reply_block(reply_tokens))
        if step.new_prompt and gap_seconds >= self._clear_after_seconds:
            self._clear()
        self._pass_time_until(self.seconds + gap_seconds)
        if step.model != before.model:
            self._use_model(step.model)
            self._fit_window()
        if step.new_prompt:
            self.context.add(prompt_block(growth - reply_tokens))
            self._send(Kind.PROMPT, "Prompt", step.output_tokens)
        else:
            self.context.add(routine_block(growth - reply_tokens))
            self._send(Kind.TOOL_ROUND, "Tool round", step.output_tokens)

    def _recorded_compaction(self, before: Step, step: Step) -> None:
        trigger = self.window.trigger_tokens
        if self._has_own_window and trigger is not None and trigger < before.context_tokens:
            return
        # A window that fires within a reserve of the recorded point is the recorded window.
        wanted_trigger = (self.window.winner.tokens or 0) - self.client.reserve_tokens
        is_larger = wanted_trigger > before.context_tokens + self.client.reserve_tokens
        self.hidden_compactions += self._has_own_window and is_larger
        if self.context.tokens < min(before.context_tokens, step.context_tokens):
            return  # another habit has already emptied the context
        self._bill(Kind.SUMMARY, "Summary (recorded)", self.assume.summary_tokens, 0)
        self.ledger.rows[-1] = self.ledger[-1]._replace(wait_seconds=self.assume.summary_seconds)
        rest_tokens = step.context_tokens - self.context.startup_tokens - self._project_tokens
        messages = [summary_block(rest_tokens), *self._restore([])]
        self._note(
            EventKind.COMPACTION, f"recorded: {self.context.tokens:,} to {step.context_tokens:,} tokens"
        )
        self._replace(self.context.with_messages(messages), Miss.COMPACTION)

    def _shrink(self, tokens: int, cause: Miss | None) -> None:
        """Mostly dropped thinking. That rewrites the history, so the cache loses it."""
        left = dict.fromkeys(Category, 0)
        for block in self.context.messages:
            left[block.category] += block.tokens
        for category in (Category.CHAT, Category.TOOL_OUTPUT, Category.SUMMARY):
            taken = min(tokens, left[category])
            left[category] -= taken
            tokens -= taken
        history = (Block("History", category, size) for category, size in left.items() if size)
        self._replace(self.context.with_messages(history), cause)

    def _clear(self) -> None:
        dropped_tokens = max(self.context.tokens - self._startup_tokens, 0)
        self._note(EventKind.CLEAR)
        self._start_afresh()
        self._replace(self.context.with_messages(self._restore([])), Miss.CLEAR)
        self._owed_reread_tokens = min(self.assume.reread_tokens, dropped_tokens)

    def _restore(self, summarised: list[Block]) -> list[Block]:
        return [Block("Project context", Category.INSTRUCTIONS, self._project_tokens, "", Fate.RELOADED)]
