"""What sessions cost, in money, in quota and in waiting."""

from collections.abc import Iterable
from typing import NamedTuple

from contextlab.simulation.ledger import EventKind
from contextlab.simulation.quota import Quota
from contextlab.simulation.replay import Replay

from .sessions import LoggedSession, costs_of


class Spending(NamedTuple):
    """Unlogged requests are included. Spendings add up with `total`."""

    cost_usd: float = 0.0
    plan_usd: float = 0.0  # the part that a quota pays: all but fast mode
    cache_read_usd: float = 0.0  # a part of that, which a quota may weigh less
    compactions: int = 0
    wait_seconds: float = 0.0  # for summaries; an idle one keeps nobody waiting
    slides: int = 0
    clears: int = 0
    hidden_compactions: int = 0  # recorded automatic ones that a larger window would have put off
    stopped_sessions: int = 0  # the client would have given up, so they count as they were

    @classmethod
    def fixed(cls, session: LoggedSession) -> "Spending":
        """What belongs to no thread that can be replayed."""
        bare = [
            c for thread in (session.main, *session.subagents) if not thread.calls for c in thread.compactions
        ]
        unlogged_usd = session.other_unlogged_usd + sum(compaction.unlogged_usd for compaction in bare)
        return cls(*costs_of([] if session.main.calls else session.summaries, unlogged_usd), len(bare))

    @classmethod
    def of(cls, replay: Replay) -> "Spending":
        ledger = replay.ledger
        cost_usd = plan_usd = read_usd = 0.0
        for row in ledger.rows:
            cost_usd += (usd := row.cost_usd)
            if not row.fast:
                plan_usd += usd
                read_usd += row.cache_read_usd
        if not ledger.events:
            return cls(cost_usd, plan_usd, read_usd, hidden_compactions=replay.hidden_compactions)
        return cls(
            cost_usd,
            plan_usd,
            read_usd,
            ledger.compactions,
            ledger.summary_wait_seconds,
            len(ledger.events_of(EventKind.SLIDING)),
            len(ledger.events_of(EventKind.CLEAR)),
            replay.hidden_compactions,
            int(bool(replay.stopped)),
        )

    def waiting(self, seconds_each: float) -> "Spending":
        return self._replace(wait_seconds=self.compactions * seconds_each) if self.compactions else self

    def quota_units(self, quota: Quota) -> float:
        return quota.weigh(self.plan_usd, self.cache_read_usd)

    def saving_over(self, before: "Spending", quota: Quota | None = None) -> float:
        """The share of the cost, or of the quota, that this saves."""
        old, new = (s.quota_units(quota) if quota else s.cost_usd for s in (before, self))
        return 1 - new / old if old > 1e-12 else 0.0


def total(spendings: Iterable[Spending]) -> Spending:
    return Spending(*map(sum, zip(*spendings, strict=True)))
