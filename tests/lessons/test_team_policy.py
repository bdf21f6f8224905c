"""What lesson 12's prose concludes from its figures."""

from contextlab.content.team_policy import rollout
from contextlab.content.team_policy.views import CHEAPEST, CHOSEN, DEFAULT, PARTS, figures

from contextlab.course.controls import combinations
from contextlab.team.comparison import Billing, Effect

FIGURES = figures()
API, QUOTA = FIGURES["api"], FIGURES["quota"]


def test_the_first_steps_save_most_and_the_last_wait_most():
    mild, cheapest = API[300_000].team.usual, API[CHEAPEST].team.usual
    assert mild.saving > cheapest.saving / 2
    assert mild.wait_minutes < cheapest.wait_minutes / 2


def test_small_sessions_notice_nothing_until_the_window_reaches_them():
    small = ["Small, already compacted", "Small, never compacted"]
    assert API[200_000].who(Effect.UNAFFECTED) == small
    loser, winner = (API[CHEAPEST].members[name].usual for name in small)
    assert (loser.effect, loser.summaries, winner.effect) == (Effect.LOSES, 1, Effect.GAINS)


def test_a_quota_widens_the_range_and_makes_the_rule_cautious():
    assert min(QUOTA[200_000].team.savings) < min(API[200_000].team.savings) / 2
    assert FIGURES["api_suggestion"] < FIGURES["quota_suggestion"] == DEFAULT
    assert 0.4 < FIGURES["against_default"] / API[CHOSEN].team.usual.saving < 0.6  # "about half"


def test_some_setting_of_the_explorer_puts_300k_first():
    part = PARTS["ranking"]
    assert any(
        part.view(**values).headline.startswith("300k comes") for values in combinations(part.controls)
    )
    assert FIGURES["team"].ranks(Billing.API.cases[0])[300_000] > 1


def test_the_exercise_has_one_answer():
    part = PARTS["decide"]
    assert [values for values in combinations(part.controls) if part.check(**values).passed] == [part.right]
    assert FIGURES["waits"][200_000] > FIGURES["most_wait"]


def test_whom_each_place_reaches():
    def reached(place):
        return [rollout.reaches(place, CHOSEN, who) for who in rollout.DESKS]

    assert reached(rollout.SENTENCE) == [False] * 6
    assert reached(rollout.COMMAND) == [True] + [False] * 5
    assert reached(rollout.PROJECT) == [True, True, True, False, False, False]
    assert reached(rollout.MANAGED) == [True] * 5 + [False]
