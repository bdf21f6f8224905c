import json
from pathlib import Path

import pytest

from contextlab.course import progress
from contextlab.course.group_view import group_view
from contextlab.course.questions import questions
from contextlab.course.results import MOST_BYTES, files_in, own_results, read_group, read_results
from contextlab.simulation import InputError

ASKED = questions("test").quiz


def take(file, moment, wrong=()):
    for question in ASKED:
        option = next(o for o in question.option if o.correct != (question.id in wrong))
        progress.record("test", f"{moment}/{question.id}", option.id, option.correct, file)


def learner(name, **wrong):
    for moment, ids in wrong.items():
        take(Path(name), moment, ids)
    return own_results(Path(name)).text.encode()


def test_the_file_holds_only_the_tests_own_ids_and_a_token():
    progress.record("test", "after/clear", {"MARKER": []}, False)
    progress.record("test", "before/MARKER", ASKED[0].option[0].id, False)
    progress.record("04", "quiz/x", "MARKER", False)
    take(progress.FILE, "before")
    text = own_results().text
    assert "MARKER" not in text
    assert list(json.loads(text)) == ["format", "version", "token", "before", "after"]
    assert len(json.loads(text)["before"]) == len(ASKED)
    assert own_results().text == text


def test_the_first_try_counts_because_the_second_has_seen_the_answers():
    take(Path("a"), "after", ["clear"])
    assert group_view(read_group({"a": learner("a", after=[])})).headline.endswith("1 misconception remains.")


def test_no_test_gives_no_file():
    with pytest.raises(InputError, match="no results yet"):
        own_results()


def test_the_trainer_sees_which_misconceptions_remain():
    early = learner("a", before=["clear", "break", "quota"])
    files = {
        "a": learner("a", after=["break"]),
        "a, sent earlier": early,
        "b": learner("b", before=["clear", "break", "quota"], after=["break", "quota"]),
        "c": learner("c", before=["clear"]),
    }
    view = group_view(read_group(files))
    assert view.headline == (
        "3 learners took the test before, and 2 after. The 2 who took both went from 7.0 to 8.5 right, "
        "on average. 2 misconceptions remain."
    )
    assert [(row["Chosen after"], row["Go back"]) for row in view.table] == [
        ("2 of 2", "See lesson 02."),
        ("1 of 2", "See lesson 06."),
    ]
    assert [row["label"] for row in view.data["rows"] if "clear" in row["case"]] == [
        "before: 3 of 3",
        "after: 0 of 2",
    ]
    assert "1 more file" in view.note


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_reads_the_same(encoding):
    clean = learner("a", before=["clear"])
    saved = clean.decode().replace("\n", "\r\n").encode(encoding)
    assert read_results(saved, "a") == read_results(clean, "a")


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"", "damaged"),
        (b'{"format": "contextlab-results", "version": 1, "token": 3}', "damaged"),
        (b'{"format": "contextlab-share", "version": 1}', "no results file"),
        (b'{"format": "contextlab-results", "version": 3}', "update contextlab"),
        (b" " * (MOST_BYTES + 5), "larger than"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named_and_holds_up_no_other(content, why):
    Path("good.json").write_bytes(learner("a", before=[]))
    Path("bad.json").write_bytes(content)
    group = read_group(files_in(Path()))
    assert len(group.learners) == 1
    assert "bad.json" in group_view(group).note
    with pytest.raises(InputError, match=why):
        read_group({"bad.json": content})


def test_an_answer_from_another_edition_is_left_out_and_counted():
    edited = json.loads(learner("a", before=[]))
    edited["before"]["clear"] = "MARKER"
    view = group_view(read_group({"a": json.dumps(edited).encode()}))
    assert "MARKER" not in repr(view)
    assert "1 answer" in view.note
