"""Lesson 10's conclusions, and the widget over the learner's own sessions."""

import json
import sys
from datetime import datetime

import ipywidgets
import pytest
from contextlab.content.your_sessions import views
from contextlab.widgets import own_summaries
from contextlab.widgets.own_sessions import OwnSessions, own_sessions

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
    assert views.saving("marathon", clear_after_minutes=60, idle_compaction=True).usd == 0
    assert views.report("many-breaks").advice[0].change.habits.clear_after_minutes
    assert "Nothing worth changing" in views.what_if_view("compacted").headline


def test_each_colleague_has_one_cure_and_the_objections_are_true():
    exercise = views.PARTS["prescription"]
    assert [a for a in combinations(exercise.controls) if exercise.check(**a).passed] == [exercise.right]
    for name in views.COLLEAGUES.values():
        parts = views.report(name).parts
        assert max(parts, key=parts.get) == CostPart.HISTORY
    for name in ("marathon", "compacted"):
        assert views.saving(name, clear_after_minutes=views.BREAK_MINUTES).after.clears == 0
    small = sample_session("compacted")
    assert small.peak_tokens < views.SMALLER_WINDOW / 2
    assert small.main.cache_minutes < views.BREAK_MINUTES


def parts_of(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from parts_of(child)


def state(own):
    return str([widget.get_state() for widget in parts_of(own.box)])


def upload(own, name, *contents):
    own.source.upload.value = [
        {"name": name, "type": "", "size": 1, "content": memoryview(content), "last_modified": datetime.now()}
        for content in contents
    ]


def test_own_sessions_are_read_only_on_request(private_home):
    folder = private_home / ".claude/projects/shop"
    folder.mkdir(parents=True)
    (folder / "a.jsonl").write_bytes(TRANSCRIPT)
    own = OwnSessions()
    assert "shop" not in state(own) + str(own_sessions()._repr_mimebundle_())
    own.source.read.click()
    assert "shop" in state(own)
    assert "MARKER" not in state(own)
    own.source.path.value = '"<b>missing"'
    own.source.read.click()
    assert "&lt;b&gt;missing does not exist" in own.source.status.value
    assert "What is shown has not changed" in own.source.status.value
    assert "shop" in state(own)
    own.source.path.value = "~nobody-at-all/sessions"
    own.source.read.click()
    assert "home folder that does not exist" in own.source.status.value


def test_a_browser_takes_an_upload_and_lets_go_of_it(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "emscripten")
        own = OwnSessions()
    assert not any(isinstance(widget, ipywidgets.Text) for widget in parts_of(own.box))
    upload(own, "a.jsonl", TRANSCRIPT)
    assert "1 request" in state(own)
    assert own.source.upload.value == ()


def test_uploads_of_the_same_name_all_count():
    own = OwnSessions()
    upload(own, "a.jsonl", TRANSCRIPT, TRANSCRIPT.replace(b'"id": "a"', b'"id": "b"'))
    assert "2 requests" in state(own)


@pytest.mark.parametrize("variable", ["JUPYTERHUB_USER", "BINDER_SERVICE_HOST"])
def test_a_server_takes_share_files_only_and_says_why(monkeypatch, variable):
    monkeypatch.setenv(variable, "x")
    own = OwnSessions()
    assert own.source.upload.accept == ".json"
    assert own.source.read not in parts_of(own.box)
    assert "runs on a server" in state(own)
    upload(own, "a.json", TRANSCRIPT)
    assert "not a share file" in own.source.status.value
    upload(own, "mine.json", share_text(read_uploads({"a": TRANSCRIPT}).sessions).encode())
    assert "1 request" in state(own)


def test_the_check_of_summaries_takes_chosen_files_and_refuses_on_a_hub(monkeypatch):
    rows = [
        {"type": "user", "message": {"content": "Keep ZEBRAMARK out of every file."}},
        {"type": "user", "isCompactSummary": True, "message": {"content": "A summary."}},
    ]
    chosen = ["\n".join(map(json.dumps, rows))]
    assert "ZEBRAMARK" in own_summaries.report_on("", chosen)
    assert "does not exist" in own_summaries.report_on("nowhere", [])
    monkeypatch.setenv("JUPYTERHUB_USER", "learner")
    assert "ZEBRAMARK" not in own_summaries.report_on("", chosen)
    assert "your own machine" in own_summaries.own_summaries().widget.children[-1].value
