"""What lesson 05 tells the learner is what the simulation does."""

import pytest
from contextlab.content.compact_or_clear import cases, views
from contextlab.content.compact_or_clear.model import Move, Situation, branch

from contextlab.simulation import Kind
from contextlab.story import RULE


def costs(**situation):
    return {choice: branch(Situation(**situation), choice).ledger.cost_usd for choice in Move}


def test_the_branches_do_the_same_work():
    extra = {choice: len(branch(Situation(), choice).ledger) - Situation().requests for choice in Move}
    assert list(extra.values()) == [0, 1, 0, 1, 2]  # the summary; the note; the brief and the report


def test_no_branch_compacts_by_itself():
    situation = Situation(history_tokens=max(views.SIZES), requests=views.HORIZON, break_minutes=120)
    assert not any(row.kind is Kind.SUMMARY for row in branch(situation, Move.CONTINUE).ledger)


def test_the_large_gap_is_between_continuing_and_the_rest():
    others = costs()
    continuing = others.pop(Move.CONTINUE)
    assert min(others, key=others.get) is Move.CLEAR
    assert max(others, key=others.get) is Move.COMPACT
    assert continuing - others[Move.COMPACT] > 3 * (others[Move.COMPACT] - others[Move.CLEAR])


def test_only_the_rule_on_disk_is_safe_in_every_branch():
    def has(line):
        return [choice for choice in Move if views.status(Situation(), choice, line).startswith("✓")]

    assert has(views.ON_DISK) == list(Move)
    assert has(RULE) == [Move.CONTINUE]
    compacted = [views.status(Situation(), Move.COMPACT, line) for line in views.FOLLOWED.values()]
    assert compacted == ["✓", "? usually kept", "? asked for", "? usually gone"]


def test_a_subagent_leaves_the_main_chat_whole():
    main = branch(Situation(), Move.SUBAGENT).main
    assert all(line in main.text for line in views.FOLLOWED.values())


def test_the_break_even_agrees_with_the_core_explorer():
    even = views.break_even(Situation().history_tokens)
    before, at = costs(requests=even - 1), costs(requests=even)
    assert before[Move.COMPACT] > before[Move.CONTINUE]
    assert at[Move.COMPACT] <= at[Move.CONTINUE]


def test_a_compaction_pays_sooner_when_large_cold_or_dear_to_read():
    by_size = [views.break_even(size) for size in views.SIZES]
    assert by_size[0] is None
    assert by_size[1:] == sorted(by_size[1:], reverse=True)
    assert views.break_even(180_000, views.COLD_MINUTES) == 1
    dear, usual, cheap = (views.break_even(120_000, 0, name) for name in ("Opus 5", "opus", "fable"))
    assert dear < usual < cheap
    assert costs(break_minutes=views.COLD_MINUTES)[Move.COMPACT] > costs()[Move.COMPACT]


@pytest.mark.parametrize("case", cases.CASES, ids=lambda case: case.id)
def test_each_case_accepts_its_advice(case):
    also = [Move.NOTE] if case.id == "refactor" else []
    assert cases.accepted(case) == [case.advised, *also]


def test_the_third_attempt_is_judged_on_what_is_carried_and_not_on_cost():
    case = next(case for case in cases.CASES if case.id == "third_attempt")
    assert "still reads" in cases.judge(case, Move.COMPACT).message
    assert "no longer has" in cases.judge(case, Move.CLEAR).message
