"""Lesson 10's conclusions, and the widget over the learner's own sessions."""

import json

import pytest
from contextlab.content.your_sessions import views
from contextlab.widgets import own_summaries
from contextlab.widgets.form import Sent
from contextlab.widgets.own_sessions import own_sessions, own_week

from contextlab.course.controls import combinations
from contextlab.transcripts import read_uploads
from contextlab.transcripts.breakdown import Cause, CostPart, misses
from contextlab.transcripts.sample import sample_session
from contextlab.transcripts.share import share_text

USAGE = {"input_tokens": 30_000, "output_tokens": 100}
ROW = {"type": "assistant", "cwd": "/work/shop", "message": {"id": "a", "content": "MARKER", "usage": USAGE}}
TRANSCRIPT = json.dumps(ROW).encode()


def test_the_prose_is_true_of_the_sample():
    largest = {name: max(parts := views.report(name).parts, key=parts.get) for name in views.NAMES}
    assert (largest["marathon"], largest["short-cache"]) == (CostPart.HISTORY, CostPart.REBUILDS)
    assert CostPart.OUTPUT not in largest.values()
    days = misses(sample_session("many-breaks"))
    assert {miss.cause for miss in days} == {Cause.EXPIRED}
    assert [miss.cost_usd for miss in days] == sorted(miss.cost_usd for miss in days)
    assert views.saving("marathon", "clear").usd == views.saving("marathon", "idle").usd == 0
    assert views.report("many-breaks").advice[0].change.habits.clear_after_minutes
    assert "Nothing worth changing" in views.what_if_view("compacted").headline


def test_each_colleague_has_one_cure_and_the_objections_are_true():
    exercise = views.PARTS["prescription"]
    assert [a for a in combinations(exercise.controls) if exercise.check(**a).passed] == [exercise.right]
    for name in views.COLLEAGUES.values():
        parts = views.report(name).parts
        assert max(parts, key=parts.get) == CostPart.HISTORY
    for name in ("marathon", "compacted"):
        assert views.saving(name, "clear").after.clears == 0
    small = sample_session("compacted")
    assert small.peak_tokens < views.SMALLER_WINDOW / 2
    assert small.main.cache_minutes < 60


def form_of(shown):
    return shown.widget.children[-1]


@pytest.mark.parametrize("make", [own_sessions, own_week])
def test_own_sessions_are_read_only_on_request_and_are_no_state(private_home, make):
    folder = private_home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    (folder / "a.jsonl").write_text(json.dumps({**ROW, "timestamp": "2026-12-01T10:00:00Z"}))
    form = form_of(make())
    state = form.get_state()
    assert form.shown == {}
    assert form.act("read", Sent()) == ""
    report = form.shown["report"]
    assert "MARKER" not in report
    assert "<b>missing does not exist. What is shown has not" in form.act(
        "read", Sent({"path": '"<b>missing"'})
    )
    assert "home folder that does not exist" in form.act("read", Sent({"path": "~nobody-at-all/sessions"}))
    assert (form.shown["report"], form.get_state()) == (report, state)


def test_uploads_come_in_pieces_and_those_of_the_same_name_all_count():
    form = form_of(own_sessions())
    for number, content in enumerate([TRANSCRIPT, TRANSCRIPT.replace(b'"id": "a"', b'"id": "b"')]):
        for at in range(0, len(content), 50):
            form._handle_custom_msg({"id": 1, "file": number, "at": at}, [memoryview(content[at : at + 50])])
    form._handle_custom_msg({"id": 1, "action": "read", "values": {}, "files": ["a.jsonl"] * 2}, [])
    assert "2 requests" in form.shown["report"]


@pytest.mark.parametrize("variable", ["JUPYTERHUB_USER", "BINDER_SERVICE_HOST"])
def test_a_server_takes_share_files_only_and_says_why(monkeypatch, variable):
    monkeypatch.setenv(variable, "x")
    form = form_of(own_sessions())
    assert 'accept=".json"' in form.markup
    assert "Read my sessions" not in form.markup
    assert "runs on a server" in form.markup
    assert "not a share file" in form.act("read", Sent(files={"a.json": TRANSCRIPT}))
    form.act("read", Sent(files={"mine.json": share_text(read_uploads({"a": TRANSCRIPT}).sessions).encode()}))
    assert "1 request" in form.shown["report"]
    assert "<form" not in form_of(own_week()).markup


def test_the_check_of_summaries_takes_chosen_files_and_refuses_on_a_hub(monkeypatch):
    rows = [
        {"type": "user", "message": {"content": "Keep ZEBRAMARK out of every file."}},
        {"type": "user", "isCompactSummary": True, "message": {"content": "A summary."}},
    ]
    form = form_of(own_summaries.own_summaries())
    form.act("read", Sent(files={"a.jsonl": "\n".join(map(json.dumps, rows)).encode()}))
    assert "ZEBRAMARK" in form.shown["report"]
    assert "does not exist" in form.act("read", Sent({"path": "nowhere"}))
    monkeypatch.setenv("JUPYTERHUB_USER", "learner")
    refusal = form_of(own_summaries.own_summaries()).markup
    assert ("your own machine" in refusal, "<form" in refusal) == (True, False)
