"""What the quota lesson's prose concludes from its figures."""

from dataclasses import replace

import pytest
from contextlab.content.quota import last_week
from contextlab.content.quota.meters import CHECKS, day_view, week_view
from contextlab.content.quota.model import (
    LEAN,
    LIMIT_HOUR,
    MEETING_MINUTES,
    ROUTINES,
    USUAL,
    change,
    day,
    lock_outs,
    night,
    night_share,
    quota_until,
)
from contextlab.content.quota.views import WEIGHTS

from contextlab.simulation import Kind, Miss, Quota
from contextlab.simulation.facts import value

EVERY_WEIGHT = pytest.mark.parametrize("weight", WEIGHTS.values())


@EVERY_WEIGHT
def test_usual_day_meets_the_limit_when_the_control_says_and_has_two_cold_starts(weight):
    session = day(USUAL, quota_until(LIMIT_HOUR, weight))
    [(start, end)] = lock_outs(session)
    assert start == pytest.approx(LIMIT_HOUR, abs=0.02)
    assert end == pytest.approx(14)
    assert sum(row.miss is Miss.EXPIRED for row in session.ledger) == 2
    assert len(session.ledger) == len(day(USUAL).ledger)


def test_three_habits_avoid_the_lock_out_unless_reads_are_free():
    assert "never stops you" in day_view("lean", 0.5, LIMIT_HOUR).headline
    assert "locked out" in day_view("lean", 0, LIMIT_HOUR).headline


@EVERY_WEIGHT
def test_advice_that_is_said_to_hold_does(weight):
    changes = {name: change(habits, weight) for name, habits in ROUTINES.items()}
    for name in ("compact-before", "subagents", "clear"):
        assert changes[name] < -0.02
    assert abs(changes["terse"]) < 0.005
    assert min(changes, key=changes.get) == "sonnet"


@pytest.mark.parametrize("name", ["eager", "small-window"])
@pytest.mark.parametrize("meeting_minutes", [0, MEETING_MINUTES])
def test_advice_that_is_said_to_depend_changes_sign(name, meeting_minutes):
    assert change(ROUTINES[name], 0, meeting_minutes) > 0.01
    assert change(ROUTINES[name], 1, meeting_minutes) < -0.1


def test_clearing_is_about_even_with_free_reads_and_no_break():
    assert abs(change(ROUTINES["clear"], 0, 0)) < 0.03


@pytest.mark.parametrize("weight", [0.5, 1])
def test_a_larger_default_window_costs_more_and_leaves_the_lean_day_alone(weight):
    units = Quota(read_weight=weight).units
    assert units(day(replace(USUAL, window=1_000_000)).ledger) > units(day(USUAL).ledger)
    assert units(day(replace(LEAN, window=1_000_000)).ledger) == units(day(LEAN).ledger)


def test_habits_finish_the_week_and_dropping_the_five_hour_limit_does_not():
    allowance = value("week_in_windows")
    assert "weekly limit stops you" in week_view("usual", allowance, "weekly-only").headline
    assert "30 of 30" in week_view("usual", allowance, "ultra").headline
    assert "30 of 30" in week_view("lean", allowance, "max").headline


@EVERY_WEIGHT
def test_the_rarest_check_is_the_costliest_until_idle_compaction_steps_in(weight):
    shares = {minutes: night_share(150_000, minutes, weight) for minutes in CHECKS}
    assert max(shares, key=shares.get) == 120
    assert shares[45] < shares[None]
    assert night_share(350_000, 120, weight) < shares[120] / 2
    assert night(350_000, 120)[0].kind is Kind.SUMMARY


def test_the_sample_week_has_one_lock_out_in_its_fullest_period_and_states_no_allowance():
    view = last_week.week_view()
    assert [row["share"] for row in view.data["rows"] if row["locked"]] == [1]
    assert max(row["share"] for row in view.data["rows"]) == 1
    assert "up to 2 at once" in view.panels[0].text
    assert "USD" not in repr(view)
