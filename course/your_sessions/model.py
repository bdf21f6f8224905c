"""Published sessions, audited, and replayed with one change each."""

from functools import cache
from typing import Any

from contextlab.audit.report import Audit
from contextlab.simulation.facts import client
from contextlab.transcripts import History
from contextlab.transcripts.breakdown import CostPart
from contextlab.transcripts.sample import sample_session
from contextlab.transcripts.whatif import Habits, Saving, WhatIf

NAMES = ("marathon", "many-breaks", "short-cache", "compacted", "steady")
SMALLER_WINDOW = 300_000
CHANGES: dict[str, dict[str, Any]] = {
    "nothing": {},
    "window": {"window": SMALLER_WINDOW},
    "idle": {"idle_compaction": True},
    "clear": {"clear_after_minutes": client().long_cache_minutes},
    "short-cache": {"cache_minutes": client().short_cache_minutes},
}


@cache
def report(name: str) -> Audit:
    return Audit(History([sample_session(name)]))


@cache
def saving(name: str, change: str) -> Saving:
    """Against the session as it was logged."""
    return WhatIf([sample_session(name)], updated=False).saving(Habits(**CHANGES[change]))


def cost_shares(name: str) -> dict[str, float]:
    parts = report(name).parts
    return {part.name.lower(): parts[part] / sum(parts.values()) for part in CostPart}
