import json

import pytest
from lab_driver import close_notebook, command, open_lesson
from playwright.sync_api import expect

from contextlab.course.catalogue import find_lesson

pytestmark = [pytest.mark.browser, pytest.mark.thorough]


def test_a_learners_prompt_is_on_the_screen_and_in_no_state_and_no_file(page, address, learner_home):
    rows = [
        {"type": "user", "message": {"content": "Keep <b>ZEBRAMARK</b> out of every file."}},
        {"type": "system", "subtype": "compact_boundary"},
        {"type": "user", "isCompactSummary": True, "message": {"content": "A summary."}},
    ]
    transcript = learner_home / "own.jsonl"
    transcript.write_text("\n".join(map(json.dumps, rows)))
    open_lesson(page, address, find_lesson("your_sessions").notebook.name)
    form = page.locator(".contextlab-your-summaries")
    form.get_by_label("Path").fill("~/own.jsonl")
    form.get_by_label("Path").press("Enter")
    expect(form.locator("pre")).to_contain_text("Keep <b>ZEBRAMARK</b>", timeout=30_000)
    command(page, "@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    command(page, "docmanager:save")
    command(page, "@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    form.get_by_role("button", name="Hide them").click()
    expect(form).not_to_contain_text("ZEBRAMARK")
    close_notebook(page)

    files = [path for path in learner_home.rglob("*") if path.is_file()]
    assert any(b"A check of your own summaries" in path.read_bytes() for path in files)
    assert [path for path in files if b"ZEBRAMARK" in path.read_bytes()] == [transcript]
