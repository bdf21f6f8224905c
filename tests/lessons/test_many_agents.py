"""What the prose of the lesson on many agents says, beyond its computed figures."""

import json
import re

import pytest
from contextlab.content.many_agents import charts, missions, model, views
from contextlab.content.many_agents.model import JOBS, MODULES

from contextlab.course.catalogue import find_lesson
from contextlab.inspection.schema import wrong_values
from contextlab.practice import Moment
from contextlab.practice.debrief import debrief
from contextlab.simulation import Kind, Session, Settings
from contextlab.simulation.parallel import most_at_once

WEIGHTS = (0, 0.5, 1)


def reported(view):
    return sum(lane["outcome"] == charts.REPORTED for lane in view.data["agents"])


def test_delegating_pays_sooner_with_more_work_afterwards_and_never_for_two_files():
    for weight in WEIGHTS:
        assert 2 < model.break_even_files(100, weight) <= model.break_even_files(0, weight)


def test_a_cap_brings_reports_and_the_same_need():
    free, capped = (views.fan_out_view(at_once, "each", "opus") for at_once in (MODULES, 6))
    assert free.data["stop"] and capped.data["stop"]
    assert reported(free) == 0
    assert MODULES / 2 < reported(capped) < MODULES
    assert free.data["rows"][-1]["share"] == pytest.approx(capped.data["rows"][-1]["share"]) != 1


@pytest.mark.parametrize(("job", "alias"), [("few", "opus"), ("changed", "opus"), ("each", "sonnet")])
def test_three_ways_stay_within_the_limit(job, alias):
    view = views.fan_out_view(MODULES, job, alias)
    assert not view.data["stop"]
    assert reported(view) == JOBS[job].agents


def test_without_a_first_read_fewer_subagents_save_little_and_less_work_still_much():
    each, few, changed = (model.share_of_agents(model.fan_out(j, first_read_tokens=0)) for j in JOBS.values())
    assert few > 0.85 * each
    assert changed < 0.3 * each


def test_forks_are_cheapest_only_in_a_small_conversation():
    small, large = (model.helpers("fork", tokens).cost_usd for tokens in (30_000, 100_000))
    assert (
        small < model.helpers("Explore", 30_000).cost_usd < model.helpers("general", 100_000).cost_usd < large
    )


def test_the_rare_loop_uses_most_and_the_fresh_one_least():
    def units(minutes, **options):
        rows = model.terminals(1, minutes, **options)[0].ledger
        return model.QUOTA.units(row for row in rows if row.kind is Kind.BACKGROUND)

    assert units(90) > units(5) > units(5, clears=True)
    assert [model.stopped_at(*model.terminals(count)) is None for count in (1, 2, 3)] == [True, True, False]


def test_on_credits_the_bill_jumps_where_the_cache_expires():
    brief, just_in_time, too_late = (model.past_the_limit(100_000, pause) for pause in (1, 4, 6))
    assert all(row.past_limit for row in brief)
    assert brief.credits_usd == just_in_time.credits_usd < too_late.credits_usd / 2
    assert sum(row.cache_write_usd for row in too_late) > too_late.credits_usd / 2


def test_the_mission_says_why_the_variable_did_not_help():
    end = Moment(missions.BOUND).played([":next", ":do changed", ":next", ":do haiku", ":next", ":next"])
    said = " ".join(line.text for moment in end.history for line in moment.play.record.lines)
    assert not debrief(end).passed
    assert "does not reach Explore" in said
    assert "30 subagents on Opus" in said


def test_the_shown_python_plays_the_same_mission():
    end = Moment(missions.BOUND).played([":subagent", ":do cap", ":next", ":do haiku", ":next", ":next"])
    names = {}
    exec(end.python, names)
    assert type(names["session"]) is Session
    assert names["session"].ledger.rows == end.play.ledger.rows


def test_the_setting_to_paste_is_valid_and_sets_the_cap():
    text = (find_lesson("many_agents").folder / "lesson.md").read_text(encoding="utf-8")
    (pasted,) = re.findall(r"```json\n(.*?)```", text, re.DOTALL)
    content = json.loads(f"{{{pasted}}}")
    assert not wrong_values(content)
    assert most_at_once(Settings(user=content)) == 5
