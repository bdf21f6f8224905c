"""The conclusions that lesson 03 states in prose."""

from contextlab.content.compaction import compaction_timing as timing
from contextlab.content.compaction import thrashing, views
from contextlab.content.compaction.views import AFTER, BEFORE, CAUSE, LEAVE, afternoon, morning, walk

from contextlab import story
from contextlab.simulation import Session
from contextlab.simulation.facts import fact


def test_three_requests_pay_for_a_compaction_and_the_later_ones_are_cheaper():
    before, *paying, after = (request.cost_usd for request in walk().requests.values())
    assert min(paying) > before > after


def test_only_the_focus_carries_the_finding_and_the_rule_across():
    for focus in ("", views.FOCUS):
        before, _, after, *_ = (views.outline(context) for context in walk(0, focus).contexts)
        for text in (CAUSE, story.RULE):
            assert text in before
            assert (text in after) == bool(focus)


def test_before_lunch_beats_after_lunch_which_beats_carrying_on():
    before, after, never = (afternoon(when)[1] for when in (BEFORE, AFTER, LEAVE))
    assert before.cost_usd < views.budget_usd() < after.cost_usd < never.cost_usd
    assert never.compactions == 0


def test_a_focus_that_names_one_thing_is_told_which_it_missed():
    verdict = views.check_lunch(BEFORE, "the cookie bug")
    assert not verdict.passed
    assert verdict.message.endswith("keep your rule about payments.")


def test_a_nearly_full_window_compacts_either_way_but_only_mid_task_loses_the_files():
    (_, auto, auto_files), (_, chosen, files) = (timing.next_task(timing.SIZES[-1], p) for p in (False, True))
    assert (auto.compactions, chosen.compactions) == (1, 1)
    assert (auto_files, files) == (0, timing.TASK_FILES)


def test_with_room_to_spare_compacting_pays_for_a_long_task_and_not_for_one_question():
    for tokens in timing.SIZES[:-1]:
        carried, compacted = (timing.next_task(tokens, at_pause)[1] for at_pause in (False, True))
        assert carried.compactions == 0
        assert compacted.cost_usd < carried.cost_usd
        plain, tidy = timing.grown(tokens), timing.grown(tokens)
        tidy.compact()
        for day in (plain, tidy):
            day.ask("Which file was that in?")
        assert plain.ledger.cost_usd < tidy.ledger.cost_usd


def test_idle_compaction_is_on_by_default_and_loses_only_just_before_the_hour():
    def share(minutes):
        on, off = (timing.away(timing.SIZES[1], minutes, setup) for setup in (timing.ON, timing.OFF))
        return on.cost_usd / off.cost_usd

    assert share(30) == 1
    assert share(57) > 1
    assert max(share(90), share(16 * 60)) < 0.5
    assert timing.away(timing.SIZES[0], 90).compactions == 0
    assert timing.away(timing.SIZES[1], 90, timing.API_KEY).compactions == 0


def test_the_releases_that_the_prose_names():
    assert fact("idle_compaction").since == "2.1.299"
    assert fact("default_window_tokens").since == "2.1.334", "the prose dates it to December 2026"


def test_summarising_from_a_prompt_keeps_the_start_and_its_cache():
    written = {}
    for action, keeps_finding in (("summarise from", True), ("summarise up to", False)):
        day = morning()
        day.rewind("Fix it", action)
        day.ask(views.NEXT_PROMPT)
        assert day.sees(CAUSE) == keeps_finding
        written[action] = day.ledger[-1].cache_write_tokens
    assert written["summarise from"] < written["summarise up to"]


def test_large_files_and_large_rules_each_set_off_thrashing_and_a_larger_window_ends_it():
    assert thrashing.thrashing_view(100_000, 24_000, False).headline.startswith("Thrashing")
    assert thrashing.stuck().stopped.startswith("thrashing")
    assert thrashing.thrashing_view(400_000, 24_000, True).headline.startswith("All")


def test_smaller_pieces_silence_the_error_and_keep_compacting():
    day = Session(project=thrashing.with_rules(), window=thrashing.WINDOW_TOKENS)
    files, compactions = thrashing.review(day, thrashing.FILE_TOKENS, pieces=4)
    assert files == thrashing.FILES
    assert compactions > 3
    assert not thrashing.check_cure(thrashing.IMPORTED, 1, "/clear").passed
    assert thrashing.check_cure(thrashing.SCOPED, 1, "/compact").passed
