import datetime
import sys
from pathlib import Path

import ipywidgets as widgets
import pytest
from contextlab.widgets.exam import ExamWidget
from contextlab.widgets.hand_in import GroupResults, HandIn
from contextlab.widgets.own_team import OwnTeam


def upload(source, files):
    now = datetime.datetime.now(datetime.UTC)
    source.upload.value = [
        {"name": name, "type": "", "size": len(content), "content": memoryview(content), "last_modified": now}
        for name, content in files
    ]


def test_a_lead_reads_a_folder_and_writes_a_policy_once(shares):
    (shares / "Long days.json").write_text("")
    form = OwnTeam()
    assert "sample team: 6 members" in form.heading.value
    form.source.path.value = f' "{shares}" '
    form.source.read.click()
    assert "Your team: 5 members" in form.heading.value
    assert "adds no session: Long days.json<" in form.heading.value
    form.choices.widgets["window"].value = 300_000
    form.write.click()
    assert "needs an owner" in form.result.value
    assert not Path("team-policy").exists()
    form.owner.value = "Platform lead"
    form.write.click()
    assert "300,000 tokens, from project settings" in form.result.value
    form.choices.widgets["window"].value = 200_000
    form.write.click()
    assert "Nothing was written" in form.result.value
    assert "300000" in Path("team-policy/settings.json").read_text()


@pytest.mark.parametrize("path", ["", "missing", ".", "~nobody-of-this-name/team", "a\0b"])
def test_a_bad_path_is_explained_and_keeps_the_team(path):
    form = OwnTeam()
    form.source.path.value = path
    form.source.read.click()
    assert "Not read" in form.source.status.value
    assert form.team.is_sample


@pytest.mark.parametrize("place", ["hub", "browser"])
def test_away_from_the_laptop_it_takes_uploads_of_share_files_only(place, shares, monkeypatch):
    if place == "hub":
        monkeypatch.setenv("JUPYTERHUB_USER", "learner")
    else:
        monkeypatch.setattr(sys, "platform", "emscripten")
    form = OwnTeam()
    assert not any(isinstance(child, widgets.Text) for child in form.source.box.children)
    upload(form.source, [("<b>.json", b'{"type": "assistant"}')])
    assert "&lt;b&gt;.json is not a share file" in form.source.status.value
    upload(form.source, [("mine.json", path.read_bytes()) for path in sorted(shares.glob("Small*"))])
    assert form.team.members == ["2-mine", "mine"]
    assert not form.source.upload.value


def test_results_go_from_the_test_to_the_trainer():
    learner = HandIn()
    learner.button.click()
    assert "no results yet" in learner.result.value
    for moment, is_right in (("before", False), ("after", True)):
        widget = ExamWidget(moment)
        widget.start.click()
        exam = widget.paper
        for choice in exam.choices:
            choice.value = next(option for _, option in choice.options if option.correct == is_right)
        exam.button.click()
        learner.button.click()
    assert len(list(Path().glob("results-*.json"))) == 1
    trainer = GroupResults()
    trainer.source.path.value = "."
    trainer.source.read.click()
    assert "from 0.0 to 12.0" in trainer.shown.children[0].frame["above"]
