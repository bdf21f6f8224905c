"""The game's rules, and what lesson 08 says about them."""

from dataclasses import replace
from itertools import product

import pytest
from contextlab.content.working_day import lean_habits as habits
from contextlab.content.working_day import working_day as game
from contextlab.content.working_day.views import CAREFUL, MOST_POINTS, OPEN, PARTS, game_view, played, regrets
from contextlab.content.working_day.working_day import DECISIONS, STRATEGIES, Day

from contextlab.course.controls import combinations
from contextlab.simulation import InputError, Settings
from contextlab.story import RULE, shop

EVERY_DAY = list(product(*(decision.options for decision in DECISIONS)))


def view_after(*choices):
    return game_view(**{d.name: choice for d, choice in zip(DECISIONS, choices, strict=True)})


def test_only_one_day_earns_every_point():
    assert [choices for choices in EVERY_DAY if played(choices).score == MOST_POINTS] == [CAREFUL]


def test_the_strategies_fail_as_the_prose_says():
    never, compacts, clears, _ = (played(choices) for choices in STRATEGIES.values())
    assert never.session.locked_out_seconds > 0
    assert (never.session.ledger.compactions, never.kept_rule) == (1, True)
    assert "Compaction, automatic" in never.diary
    assert compacts.peak_share < 1
    assert not compacts.kept_rule
    assert not clears.kept_steps
    assert clears.units == max(played(choices).units for choices in STRATEGIES.values())


def test_the_story_stops_at_the_first_open_decision():
    view = view_after(game.IN_ROOT, OPEN, game.CLEAR, game.FOCUS)
    assert "decision 2" in view.headline
    assert "wait until you have made decision 2" in view.note
    assert view.data == view_after(game.IN_ROOT, OPEN, OPEN, OPEN).data


def test_the_debrief_names_the_one_mistake_and_its_price():
    (line,) = view_after(game.IN_API, *CAREFUL[1:]).table
    assert (line["Costliest choices"], line["Better"]) == (f"1. {game.IN_API}", game.IN_ROOT)
    assert line["Points gained"] == str(game.RULE_POINTS)


def test_every_other_day_gets_advice_and_no_good_choice_is_blamed():
    for choices in EVERY_DAY:
        found = regrets(choices)
        is_lucky = choices == (game.IN_CHAT, game.SUBAGENT, game.CARRY_ON, game.FOCUS)  # one summary only
        assert bool(found) == (choices != CAREFUL and not is_lucky)
        blamed = [regret for regret in found if choices[regret.position] == CAREFUL[regret.position]]
        assert not blamed or choices[0] == game.IN_CHAT, "a second summary can lose a rule in the chat"


def test_a_stopped_session_finishes_nothing():
    day = Day(
        STRATEGIES["Never look"], model="haiku 4.5", settings=Settings(user={"autoCompactEnabled": False})
    )
    assert day.session.stopped
    assert (day.finished, day.kept_rule) == ([], False)


@pytest.mark.parametrize("choices", [["Whisper it"], "Root CLAUDE.md", [*CAREFUL, game.CLEAR]])
def test_impossible_choices_are_refused(choices):
    with pytest.raises(InputError, match="use "):
        Day(choices)


def test_only_the_lean_set_up_solves_the_exercise():
    exercise = PARTS["set-up"]
    solving = [values for values in combinations(exercise.controls) if exercise.check(**values).passed]
    assert solving == [habits.LEAN._asdict()]


def test_only_clear_depends_on_the_weight_of_a_cache_read():
    free, usual = habits.savings(0.0), habits.savings(game.QUOTA.read_weight)
    assert [habit for habit in free if free[habit] < usual[habit] / 10] == ["/clear between tasks"]
    assert min(usual, key=usual.get) == "Hidden chore skills"


def test_the_sandbox_answers_its_three_questions_as_the_prose_says():
    def days(model, window, read_weight):
        quota = replace(game.QUOTA, read_weight=read_weight)
        return [Day(choices, model=model, window=window, quota=quota) for choices in STRATEGIES.values()]

    small, cheap = days("opus", 200_000, 0.5)[0], days("sonnet", 400_000, 0.5)[0]
    assert small.units < played(STRATEGIES["Never look"]).units
    assert cheap.session.locked_out_seconds == 0
    assert (small.kept_rule, cheap.kept_rule) == (False, True)
    for values in combinations(PARTS["sandbox"].controls[1:]):
        *others, fitting = days(**values)
        assert fitting.score >= max(day.score for day in others)


def test_the_challenge_takes_a_rule_in_place_of_a_hook():
    check = PARTS["forgiving"].check
    assert check(shop().with_line("CLAUDE.md", RULE)).passed
    assert not check(shop()).passed
