"""Subscription quota, in relative units. No formula or size is published, so both are assumptions."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import msgspec

from .errors import one_of, within
from .facts import DATA, read_toml, value
from .ledger import Request
from .models import model

_WEEK_SECONDS = 7 * 24 * 3600


class Subscription(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    size: float
    five_hour_limit: bool = True
    formerly: str = ""


@cache
def plans() -> dict[str, Subscription]:
    return read_toml(DATA / "plans.toml", dict[str, Subscription])


@dataclass(frozen=True)
class Quota:
    """One unit is 1,000 uncached input tokens on the default model; the rest follows the price list."""

    plan: str = "max"
    read_weight: float = value("read_weight")
    allowance_units: float = value("allowance_units")
    week_in_windows: float = value("week_in_windows")
    credits: bool = False  # past a limit the work goes on, and is paid for

    def __post_init__(self) -> None:
        renamed = (name for name, plan in plans().items() if plan.formerly and plan.formerly == self.plan)
        object.__setattr__(self, "plan", one_of("plan", next(renamed, self.plan), plans()))
        within("read_weight", self.read_weight, 0, 1)
        within("allowance_units", self.allowance_units, 1)
        within("week_in_windows", self.week_in_windows, 1)
        one_of("credits", self.credits, (True, False))

    @property
    def five_hour_units(self) -> float:
        return self.allowance_units * plans()[self.plan].size

    @property
    def weekly_units(self) -> float:
        return self.five_hour_units * self.week_in_windows

    def units(self, requests: Iterable[Request]) -> float:
        """What is paid from usage credits counts for nothing here."""
        return sum(self.weigh(row.cost_usd, row.cache_read_usd) for row in requests if not row.on_credits)

    def weigh(self, cost_usd: float, cache_read_usd: float) -> float:
        """The units of a list price, of which `cache_read_usd` is a part."""
        return (cost_usd - (1 - self.read_weight) * cache_read_usd) / (model().input_usd / 1_000)

    def readings(self, requests: Iterable[Request]) -> list["Reading"]:
        """The meter after each request, had no limit stopped the work."""
        meter = Meter(self)
        return [meter.charge(self.units([row]), row.seconds) for row in requests]


class Reading(NamedTuple):
    seconds: float
    five_hour_share: float
    weekly_share: float


class _Period(NamedTuple):
    ends_at: float = 0.0
    units: float = 0.0

    def plus(self, units: float, now: float, length_seconds: float) -> "_Period":
        """A period starts with the first request after the last one ended."""
        if now >= self.ends_at:
            return _Period(now + length_seconds, units)
        return _Period(self.ends_at, self.units + units)

    def units_at(self, now: float) -> float:
        return self.units if now < self.ends_at else 0.0


class Meter:
    def __init__(self, quota: Quota) -> None:
        self.quota = quota
        self._five_hours = self._week = _Period()
        self._closed_until = 0.0

    def charge(self, units: float, now: float) -> Reading:
        self._five_hours = self._five_hours.plus(units, now, value("quota_window_hours") * 3600)
        self._week = self._week.plus(units, now, _WEEK_SECONDS)
        used = self.reading(now)
        if used.five_hour_share >= 1 and plans()[self.quota.plan].five_hour_limit:
            self._closed_until = max(self._closed_until, self._five_hours.ends_at)
        if used.weekly_share >= 1:
            self._closed_until = max(self._closed_until, self._week.ends_at)
        return used

    def reading(self, now: float) -> Reading:
        five_hours = self._five_hours.units_at(now) / self.quota.five_hour_units
        return Reading(now, five_hours, self._week.units_at(now) / self.quota.weekly_units)

    @property
    def resets_at(self) -> tuple[float, float]:
        """The ends of the latest five hours and of the latest week."""
        return self._five_hours.ends_at, self._week.ends_at

    def opens_at(self, now: float) -> float:
        """When the next request may go out. The one that crosses a limit is still served."""
        return max(now, self._closed_until)
