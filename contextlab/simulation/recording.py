"""One conversation as a transcript shows it: sizes and times, and no text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from . import facts


class Compacted(NamedTuple):
    """What the log says of the compaction before a request. `by_window`: a full window caused it."""

    seconds: float
    tokens: int
    by_window: bool


class Step(NamedTuple):
    """One request. `seconds` counts from the conversation's start."""

    seconds: float
    model: str
    context_tokens: int
    output_tokens: int
    after_compaction: bool = False
    new_prompt: bool = False
    fast: bool = False
    price_factor: float = 1.0
    cached_tokens: int | None = None  # what it read, if it missed for no reason that the engine knows
    compacted: Compacted | None = None


class Sums(NamedTuple):
    """Running totals, so that a stretch of plain requests can be billed at once."""

    contexts: list[int]
    sent_tokens: list[int]
    output_tokens: list[int]
    plain_until: list[int]  # for each step, the first one from there on that is not plain


@dataclass(frozen=True)
class Recording:
    steps: Sequence[Step]
    cache_minutes: int  # 0 where nothing was cached
    first_cached_tokens: int = 0  # what other sessions had left in the cache
    known_startup_tokens: int = 0

    @cached_property
    def startup_tokens(self) -> int:
        """A resumed session opens with history. Only the context after a compaction is sure to have none."""
        smallest = min(step.context_tokens for step in self.steps)
        if self.known_startup_tokens:
            return min(self.known_startup_tokens, smallest)
        is_sure = any(step.after_compaction for step in self.steps) or not is_heavy(smallest)
        return smallest if is_sure else int(facts.value("startup_median_tokens"))

    @cached_property
    def peak_tokens(self) -> int:
        return max(step.context_tokens for step in self.steps)

    @cached_property
    def longest_pause_seconds(self) -> float:
        return max((step.seconds - before.seconds for before, step in pairwise(self.steps)), default=0)

    @cached_property
    def sums(self) -> Sums:
        """A plain request only adds to a conversation that any cache still holds."""
        steps, warm_seconds = self.steps, facts.client().short_cache_minutes * 60
        plain_until = list(range(len(steps) + 1))
        for index in range(len(steps) - 1, 0, -1):
            before, step = steps[index - 1], steps[index]
            if (
                step.seconds - before.seconds <= warm_seconds
                and step.context_tokens >= before.context_tokens
                and not step.after_compaction
                and step.cached_tokens is None
                and (step.model, step.fast, step.price_factor)
                == (before.model, before.fast, before.price_factor)
            ):
                plain_until[index] = plain_until[index + 1]
        contexts = [step.context_tokens for step in steps]
        outputs = accumulate((step.output_tokens for step in steps), initial=0)
        return Sums(contexts, [*accumulate(contexts, initial=0)], [*outputs], plain_until)

    def __repr__(self) -> str:
        return f"A recording of {len(self.steps):,} requests"


def is_heavy(startup_tokens: int) -> bool:
    """Far above what public sessions start with."""
    return bool(startup_tokens > 2 * facts.value("startup_p90_tokens"))
