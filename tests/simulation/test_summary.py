"""The simulated summary, its clauses, and the table of real ones behind it."""

import pytest

from contextlab.simulation import Assumptions, InputError, Outlook, Project, Session, keep_what_is_named
from contextlab.simulation import real_summaries as real
from contextlab.simulation.clauses import clauses, wording
from contextlab.simulation.facts import value

RULE = "Write all dates as ISO 8601."
LONG = "Here is the ticket. " + "It has many more words. " * 12
DECISION, ERROR = "We revoke sessions, because tokens cannot expire.", "AssertionError: 200 != 401"


def morning(claude_md="", **options):
    day = Session(project=Project().with_file("CLAUDE.md", claude_md), **options)
    day.ask(RULE)
    day.ask(LONG, reply=DECISION)
    day.run("pytest", 9_000, output=ERROR)
    day.write("api/auth.py")
    for text, topic in ((RULE, "rules"), (DECISION, "decisions"), (ERROR, "findings")):
        day.label(text, topic)
    day.work(3)
    return day


def twice(day, focus=""):
    day.compact()
    day.ask("Now move the sessions to Redis.")
    day.work(3)
    day.compact(focus)
    return day


def has(day):
    return [text for text in (RULE, LONG, DECISION, ERROR, "api/auth.py") if day.sees(text)]


def test_the_shipped_table_gives_the_published_shares():
    subjects = ("short_prompt", "long_prompt", "read_file")
    assert [str(real.kept(subject, n)) for subject in subjects for n in (1, 2)] == [
        "86% of 779", "3% of 221", "31% of 125", "0% of 39", "35% of 743", "3% of 153",
    ]  # fmt: skip
    assert [round(real.edited_files_kept(n).share, 2) for n in (1, 15, 16, 30, 31)] == [
        0.94,
        0.94,
        0.81,
        0.81,
        0.36,
    ]
    compactions, repositories, from_two, newest = real.coverage()
    assert (compactions, len(repositories), from_two, newest) == (124, 7, 97, "2.1.238")


def test_the_first_summary_has_nine_parts_the_short_prompts_and_the_edited_files():
    day = morning()
    day.compact()
    assert has(day) == [RULE, "api/auth.py"]
    titles = [line for line in day.summary.text.splitlines() if not line.startswith(" ")]
    assert titles == [f"{n}. {title}" for n, title in enumerate(value("summary_parts"), 1)]
    assert len(titles) == 9
    assert f"All user messages\n   - {RULE}" in day.summary.text


def test_the_second_summary_lets_the_older_wording_go_but_claude_md_stays():
    day = twice(morning())
    assert has(day) == []
    assert day.sees("Now move the sessions to Redis.")
    assert twice(morning(RULE)).sees(RULE)


def test_of_very_many_edited_files_only_the_newest_are_named():
    day = morning()
    for n in range(49):
        day.write(f"web/page{n}.tsx", 10)
    day.compact()
    assert [day.sees(f"page{n}.") for n in (0, 30, 31, 48)] == [False, False, True, True]


@pytest.mark.parametrize(
    ("clause", "kept"),
    [
        ("rules", [RULE]),
        ("decisions", [DECISION]),
        ("findings", [ERROR]),
        ("files", ["api/auth.py"]),
        ("vague", []),
    ],
)
def test_a_clause_in_claude_md_keeps_its_topic_through_every_summary(clause, kept):
    wrapped = wording(clause).replace(" ", "\n  ", 1)
    assert has(twice(morning(f"## Compact Instructions\n- {wrapped}\n## Other\n{wording('rules')}"))) == kept


def test_a_focus_cannot_bring_back_what_an_earlier_summary_lost():
    assert has(twice(morning(), wording("rules", "decisions"))) == [RULE]


@pytest.mark.parametrize(
    ("focus", "kept"),
    [("iso 8601", [RULE]), (f'Keep "{RULE}"', [RULE]), ("Drop all rules about dates.", []), ("(", [])],
)
def test_free_text_keeps_only_what_it_quotes(focus, kept):
    assert has(twice(morning(), focus)) == kept


def test_harmful_clauses_do_harm():
    brief, swollen = morning(), morning()
    brief.compact(wording("brief"))
    swollen.compact(wording("output"))
    assert has(brief) == []
    assert swollen.sees(ERROR)
    assert swollen.ledger[-1].output_tokens == swollen.summary.tokens > brief.summary.tokens + 9_000


def test_no_clause_holds_another():
    texts = [clause.text for clause in clauses().values()]
    assert all(sum(text in other for other in texts) == 1 for text in texts)


def test_the_worst_case_keeps_only_what_is_named():
    for focus, kept in (("", []), ("the dates", [RULE])):
        day = morning(assume=Assumptions(summarise=keep_what_is_named))
        day.compact(focus)
        assert has(day) == kept


def test_fate_gives_the_chance_and_its_evidence():
    def outlook(day, text):
        return day.fate(text).outlook, str(day.fate(text).measured)

    day = morning("Run pytest.")
    assert outlook(day, "Run pytest.") == (Outlook.GUARANTEED, "None")
    assert outlook(day, RULE) == (Outlook.USUALLY_KEPT, "86% of 779")
    assert outlook(day, LONG) == (Outlook.USUALLY_GONE, "31% of 125")
    assert outlook(day, "api/auth.py") == (Outlook.USUALLY_KEPT, "94% of 595")
    assert outlook(day, ERROR) == (Outlook.USUALLY_GONE, "None")
    assert "usually kept" in repr(day.fate(RULE)) and "86% of 779" in repr(day.fate(RULE))
    cleared = day.branch()
    cleared.clear()
    assert outlook(cleared, RULE) == (Outlook.GONE, "None")
    day.compact()
    assert day.fate(RULE).in_context
    assert outlook(day, RULE) == (Outlook.USUALLY_GONE, "3% of 221")
    day = twice(morning())
    assert not day.fate(RULE).in_context
    assert outlook(day, RULE) == (Outlook.USUALLY_GONE, "3% of 221")


def test_steering_is_never_called_guaranteed_nor_is_a_line_that_left_the_disk():
    day = morning(f"Run pytest.\n## Compact Instructions\n{wording('decisions')}")
    assert day.fate(DECISION).outlook is Outlook.ASKED_FOR
    day.edit("CLAUDE.md", "")
    assert day.fate("Run pytest.").outlook is Outlook.GONE


def test_a_wrong_topic_is_refused():
    with pytest.raises(InputError, match="use one of: rules"):
        Session().label(RULE, "rule")
