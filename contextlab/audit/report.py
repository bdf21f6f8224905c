"""The figures of an audit. Each is computed when it is first asked for."""

from collections.abc import Mapping
from functools import cached_property

from contextlab.simulation.assumptions import Assumptions
from contextlab.simulation.quota import Quota
from contextlab.transcripts import History, LoggedSession
from contextlab.transcripts.advice import UPDATE, Advice, Change, best_changes
from contextlab.transcripts.breakdown import Breakdown, CostPart, Rebuild
from contextlab.transcripts.periods import Timeline
from contextlab.transcripts.reading import Progress, quietly
from contextlab.transcripts.spending import Spending
from contextlab.transcripts.whatif import Habits, WhatIf

# Nobody publishes what a cache read weighs in a quota, so a share of it is a range.
QUOTA_ENDS = (Quota(read_weight=0), Quota(read_weight=1))


class Audit:
    def __init__(
        self,
        history: History,
        window: int | None = None,
        assume: Assumptions | None = None,
        progress: Progress = quietly,
        processes: int = 1,
    ) -> None:
        self.history, self.window, self.assume = history, window, assume or Assumptions()
        self.what_if = WhatIf(history.sessions, progress, processes=processes)

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.history)

    @cached_property
    def ranked(self) -> list[tuple[LoggedSession, Breakdown]]:
        """The most expensive session first."""
        sessions = sorted(self.history.sessions, key=lambda session: -session.totals.cost_with_unlogged_usd)
        return [(session, Breakdown(session)) for session in sessions]

    @cached_property
    def parts(self) -> dict[CostPart, float]:
        return {part: sum(each.parts[part] for _, each in self.ranked) for part in CostPart}

    @cached_property
    def quota_shares(self) -> Mapping[CostPart, list[float]]:
        """Each part's share of the quota, at both ends of what a cache read may weigh."""
        plan = {
            part: usd - sum(each.credits[part] for _, each in self.ranked) for part, usd in self.parts.items()
        }
        reads = {part: sum(each.reads[part] for _, each in self.ranked) for part in CostPart}
        wholes = [quota.weigh(sum(plan.values()), sum(reads.values())) or 1 for quota in QUOTA_ENDS]
        return {
            part: [
                quota.weigh(plan[part], reads[part]) / whole
                for quota, whole in zip(QUOTA_ENDS, wholes, strict=True)
            ]
            for part in CostPart
        }

    @cached_property
    def misses(self) -> list[Rebuild]:
        return [miss for _, each in self.ranked for miss in each.misses]

    @cached_property
    def update(self) -> Advice | None:
        """What today's client would have done by itself, if anything."""
        saving = self.what_if.update_saving(self.assume)
        return Advice(UPDATE, saving) if saving.before != saving.after else None

    @cached_property
    def advice(self) -> list[Advice]:
        return best_changes(self.what_if, self.assume)

    def tried(self, change: Change) -> Advice:
        return Advice(change, self.what_if.saving(change.habits, self.assume))

    def replay(self) -> Spending:
        return self.what_if.outcome(Habits(window=self.window), self.assume)
