"""What lesson 04 tells the learner is what the simulation does."""

import pytest
from contextlab.content.what_survives import skill_heads, summaries, views
from contextlab.content.what_survives.places import COMPACTED, DEPLOY, MOMENTS, PLACES, journey, presence

from contextlab.course.controls import combinations
from contextlab.course.excerpts import SCISSORS, cut_line, excerpt
from contextlab.story import RULE

FATES = {
    "Chat": "✗✓??✗",
    "Root CLAUDE.md": "✓✓✓✓✓",
    "api/CLAUDE.md": "✗✓✗✓✗",
    "Rule with paths:": "✗✓✗✓✗",
    "MEMORY.md line 10": "✓✓✓✓✓",
    "MEMORY.md line 210": "✗✗✗✗✗",
    "Top of a skill": "✗✓✓✓✗",
    "End of a skill": "✗✓✗✗✗",
    "Hook: startup": "✓✓??✗",
    "Hook: also compact": "✓✓✓✓✓",
}


def test_each_place_has_the_fate_that_the_prose_gives_it():
    found = {p.name: "".join(presence(p, moment)[0] for moment in range(len(MOMENTS))) for p in PLACES}
    assert found == FATES


@pytest.mark.parametrize("name", FATES)
def test_the_models_panel_shows_the_rule_only_when_the_request_carries_it(name):
    for moment, mark in enumerate(FATES[name]):
        written, gets = views.place_view(name, moment).panels
        assert RULE in written.text
        assert (RULE in gets.text) == (mark == "✓")


def test_only_memory_and_the_skill_show_scissors():
    cut = [name for name in FATES if SCISSORS in views.place_view(name, COMPACTED).panels[0].text]
    assert cut == ["MEMORY.md line 10", "MEMORY.md line 210", "Top of a skill", "End of a skill"]


def test_the_scissors_stand_at_the_first_line_that_the_model_lacks():
    place = views.BY_NAME["End of a skill"]
    session, line = journey(place)[COMPACTED], views.cut_in(place, COMPACTED)
    lines = session.project.files[DEPLOY].splitlines()
    assert session.sees(lines[line - 2])
    assert not session.sees(lines[line - 1])


@pytest.mark.parametrize(
    ("loaded", "line"), [("ab\nc", 2), ("ab\ncd", 3), ("ab\ncd\n", 3), ("ab\ncd\nef", None), ("cd\ne", 3)]
)
def test_cut_line(loaded, line):
    assert cut_line("ab\ncd\nef\n", loaded) == line


def test_an_excerpt_marks_what_it_skips():
    shown = excerpt("\n".join(f"<{n}>" for n in range(1, 31)), ["<10>"]).split()
    assert " ".join(shown) == "1 <1> ⋮ 9 <9> 10 <10> 11 <11> ⋮ 30 <30>"


def test_only_one_set_of_homes_passes():
    exercise = views.PARTS["homes"]
    assert [v for v in combinations(exercise.controls) if exercise.check(**v).passed] == [exercise.right]


def test_the_total_drops_the_oldest_long_skills_and_no_short_one():
    assert [name for name, head in skill_heads.heads(600, 7).items() if not head] == ["deploy", "review"]
    assert all(skill_heads.heads(200, 7).values())


def test_a_repair_goes_by_position_and_not_by_emphasis():
    stays, end = skill_heads.STAYS, skill_heads.END
    assert "backup rule is gone" in skill_heads.check_skill(skill_heads.SHOUTED, stays, stays).message
    assert "0 of 60 steps" in skill_heads.check_skill(skill_heads.TOP, stays, stays).message
    assert skill_heads.check_skill(stays, end, end).passed


def test_the_three_focuses_keep_all_half_and_none_of_the_condition():
    kept = [summaries.summary_after(summaries.CLEANUP, focus) for focus in summaries.FOCUSES.values()]
    halves = [(summaries.ORDER in summary, summaries.EXCEPTION in summary) for summary in kept]
    assert halves == [(True, True), (True, False), (False, False)]


def test_an_early_summary_keeps_the_theory_and_loses_the_clue():
    assert summaries.timing_view(2).panels[1].text == summaries.THEORY
    assert summaries.FINDING in summaries.timing_view(4).panels[1].text
    assert not any(summaries.CLUE in summaries.timing_view(n).panels[1].text for n in range(1, 5))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "under the heading"),
        ("Keep constraints, decisions, files and steps.", "under the heading"),
        ("## Compact Instructions\nKeep everything.", "0 of 4 lines today"),
        (summaries.INSTRUCTIONS.wrong["text"], "today's topics"),
        (
            "# compact instructions\r\n- Constraints\r\n- Decisions\r\n- Changed files\r\n- Next steps",
            "any task",
        ),
    ],
)
def test_compact_instructions_get_a_useful_reply(text, says):
    assert says in summaries.check_instructions(text).message


def test_an_edit_arrives_only_with_a_reload_or_in_the_chat():
    gets = {then: views.edit_view(then).panels[1].text for then in views.AFTER_EDIT}
    assert [then for then, text in gets.items() if views.NEW_LINE not in text] == ["Just go on"]
    assert [then for then, text in gets.items() if views.OLD_LINE in text] == list(gets)[:2]
