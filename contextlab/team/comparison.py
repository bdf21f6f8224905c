"""Windows compared across a team. A member is one share file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from os.path import commonprefix
from pathlib import PurePath
from typing import NamedTuple

from contextlab.formats import counted
from contextlab.output import printable
from contextlab.simulation import Assumptions, InputError
from contextlab.simulation.errors import of_type
from contextlab.simulation.facts import value
from contextlab.simulation.quota import Quota
from contextlab.transcripts import History
from contextlab.transcripts.advice import NOISE_SHARE, WINDOWS, Objection, objection, preferred_window
from contextlab.transcripts.reading import Progress, quietly
from contextlab.transcripts.spending import Spending, total
from contextlab.transcripts.whatif import Habits, WhatIf, assumption_range

__all__ = [
    "NOISE_SHARE",
    "WINDOWS",
    "AssumedCase",
    "Billing",
    "Effect",
    "Impact",
    "Spread",
    "Team",
    "WindowOption",
]


class AssumedCase(NamedTuple):
    """One set of assumptions. With no `read_weight` it counts dollars, and with one, quota."""

    assume: Assumptions
    read_weight: float | None = None

    @property
    def quota(self) -> Quota | None:
        return None if self.read_weight is None else _quota(self.read_weight)


@cache
def _quota(read_weight: float) -> Quota:
    return Quota(read_weight=read_weight)


class Billing(StrEnum):
    API = "API bill"
    QUOTA = "quota"

    @property
    def cases(self) -> list[AssumedCase]:
        """The usual one first. Nobody publishes what a cache read weighs in a quota, so that moves too."""
        weights = [None] if self is Billing.API else [value("read_weight"), 0.0, 1.0]
        return [
            AssumedCase(assume, weight) for weight in weights for assume in assumption_range(Assumptions())
        ]


class Effect(StrEnum):
    GAINS = "gains"
    UNAFFECTED = "unaffected"
    EVEN = "breaks even"
    LOSES = "loses"
    STOPS = "would stop"


class Impact(NamedTuple):
    """What a window does to one member, or to the whole team, in one case."""

    before: Spending
    after: Spending
    case: AssumedCase

    @property
    def saving(self) -> float:
        return self.after.saving_over(self.before, self.case.quota)

    @property
    def summaries(self) -> int:
        return self.after.compactions - self.before.compactions

    @property
    def wait_minutes(self) -> float:
        return (self.after.wait_seconds - self.before.wait_seconds) / 60

    @property
    def effect(self) -> Effect:
        if self.after.stopped_sessions:
            return Effect.STOPS
        if abs(self.saving) < NOISE_SHARE:
            differs = self.summaries or self.wait_minutes or self.after.hidden_compactions
            return Effect.EVEN if differs else Effect.UNAFFECTED
        return Effect.GAINS if self.saving > 0 else Effect.LOSES


@dataclass(frozen=True)
class Spread:
    """A change in each case of a billing, the usual one first."""

    changes: Sequence[Impact]

    @property
    def usual(self) -> Impact:
        return self.changes[0]

    @property
    def savings(self) -> list[float]:
        """Of the cases in which the work gets done: unfinished work is no saving."""
        return [change.saving for change in self.changes if change.effect is not Effect.STOPS]

    def may(self, effect: Effect) -> bool:
        return any(change.effect is effect for change in self.changes)


@dataclass(frozen=True)
class WindowOption:
    """One window for everybody. None changes nothing."""

    window: int | None
    team: Spread
    members: dict[str, Spread]

    def who(self, effect: Effect) -> list[str]:
        """Under the usual assumptions."""
        return [name for name, spread in self.members.items() if spread.usual.effect is effect]

    def who_may(self, effect: Effect) -> list[str]:
        return [name for name, spread in self.members.items() if spread.may(effect)]

    @property
    def objection(self) -> str:
        """What speaks against it in any case, or nothing. It names nobody."""
        stopped = self.who_may(Effect.STOPS)
        found = objection(self.team.savings, stops=bool(stopped)) if self.window else None
        if found is Objection.STOPS:
            return f"work may stop for {counted(len(stopped), 'member')}"
        if losers := self.who_may(Effect.LOSES):
            return f"{counted(len(losers), 'member')} may lose"
        return "it may save almost nothing" if found else ""

    @property
    def replaced(self) -> list[str]:
        """The members who compact earlier today, by a window of their own."""
        return [name for name, spread in self.members.items() if spread.usual.after.hidden_compactions]


class Team:
    """Replays each session once for each window and set of assumptions, when it is first asked."""

    def __init__(self, history: History, progress: Progress = quietly, *, is_sample: bool = False) -> None:
        if not of_type("history", history, History).sessions:
            raise InputError("these files hold no session")
        self.history, self.is_sample = history, is_sample
        self._what_if = WhatIf(history.sessions, progress)
        names = _short_names({session.source for session in history.sessions})
        indices = defaultdict(list)
        for index, session in enumerate(history.sessions):
            indices[names[session.source]].append(index)
        self._indices = dict(sorted(indices.items()))
        self._outcomes: dict[tuple[int | None, Assumptions], dict[str, Spending]] = {}

    @property
    def members(self) -> list[str]:
        return list(self._indices)

    def change(self, window: int | None, case: AssumedCase) -> Impact:
        """For the whole team, against what today's client does unasked."""
        before, after = (total(self._each(size, case.assume).values()) for size in (None, window))
        return Impact(before, after, case)

    def update(self, case: AssumedCase) -> Impact:
        """What today's defaults alone do to the sessions as they were logged."""
        return Impact(total(self._what_if.logged(case.assume)), self.change(None, case).before, case)

    def option(self, window: int | None, billing: Billing) -> WindowOption:
        def spread(name: str) -> Spread:
            return Spread(
                [
                    Impact(self._each(None, case.assume)[name], self._each(window, case.assume)[name], case)
                    for case in billing.cases
                ]
            )

        team = Spread([self.change(window, case) for case in billing.cases])
        return WindowOption(window, team, {name: spread(name) for name in self.members})

    def options(self, billing: Billing) -> list[WindowOption]:
        return [self.option(window, billing) for window in WINDOWS]

    def ranks(self, case: AssumedCase) -> dict[int, int]:
        """1 for the window that saves most. Ties share a rank, and a window that stops work has none."""
        changes = {window: self.change(window, case) for window in WINDOWS}
        savings = {w: round(c.saving, 6) for w, c in changes.items() if c.effect is not Effect.STOPS}
        return {w: 1 + sum(other > own for other in savings.values()) for w, own in savings.items()}

    def suggestion(self, billing: Billing) -> int | None:
        """By the audit's rule, and so that no member loses."""
        options = self.options(of_type("billing", billing, Billing))
        return preferred_window(
            {o.window: o.team.usual.saving for o in options if o.window and not o.objection}
        )

    def _each(self, window: int | None, assume: Assumptions) -> dict[str, Spending]:
        if (window, assume) not in self._outcomes:
            each = self._what_if.each(Habits(window=window), assume)
            self._outcomes[window, assume] = {
                name: total(each[index] for index in indices) for name, indices in self._indices.items()
            }
        return self._outcomes[window, assume]

    def __repr__(self) -> str:
        return f"{counted(len(self.members), 'member')}, {counted(len(self.history.sessions), 'session')}"


def _short_names(sources: set[str]) -> dict[str, str]:
    """A file's name, with as much of its path as tells it from the others."""
    files = {source: PurePath(source) for source in sources if source}
    shared = len(commonprefix([file.parts[:-1] for file in files.values()]))  # noqa: RUF071 (lists, no paths)
    names = {source: printable("/".join(file.parts[shared:])) for source, file in files.items()}
    bare = {source: name.removesuffix(".json") for source, name in names.items()}
    return {"": "(transcripts)", **(bare if len(set(bare.values())) == len(bare) else names)}
