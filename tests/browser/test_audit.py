"""The audit's page from disk, and lesson 10 over a learner's own sessions."""

import json
from pathlib import Path

import pytest
from lab_driver import close_notebook, command, lab, open_notebook, run_all
from playwright.sync_api import expect

from contextlab.cli import main
from contextlab.course.catalogue import notebooks
from contextlab.course.folder import copy_lessons

pytestmark = pytest.mark.browser
PATIENCE = {"timeout": 90_000}
PROJECT = "MARKER<img src=x>"


def transcript(path, requests):
    rows = [
        {
            "type": "assistant",
            "cwd": f"/work/{PROJECT}",
            "timestamp": f"2026-12-01T10:{n:02}:00Z",
            "message": {
                "id": f"{path.stem}{n}",
                "model": "claude-opus-5-5",
                "content": "SECRET",
                "usage": {
                    "cache_read_input_tokens": 30_000 + 9_000 * n,
                    "cache_creation_input_tokens": 9_000,
                },
            },
        }
        for n in range(requests)
    ]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_the_page_draws_from_disk(page):
    files = [transcript(Path(f"{name}.jsonl"), requests) for name, requests in (("a", 50), ("b", 7))]
    assert main(["audit", *map(str, files), "--html", "audit.html"]) == 0
    page.goto(Path("audit.html").resolve().as_uri())
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.locator(".saving .track").first.bounding_box()["width"] > 10
    assert page.locator("svg polygon").first.bounding_box()["width"] > 300
    page.locator("summary", has_text="2026-12-01").nth(1).click()
    expect(page.get_by_text("The context, up to 93k tokens")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    sizes = "[...document.querySelectorAll('main *')].map(e => parseFloat(getComputedStyle(e).fontSize))"
    assert min(page.evaluate(sizes)) >= 11
    assert PROJECT in page.inner_text("body")
    assert page.locator("img").count() == 0


@pytest.fixture
def plain_address(tmp_path):
    copy_lessons(tmp_path / "contextlab")
    with lab(tmp_path, plain=True) as address:
        yield address


@pytest.mark.thorough
def test_a_plain_jupyterlab_runs_lesson_10_and_saves_nothing_of_the_sessions(page, plain_address, tmp_path):
    name = notebooks()["10"].name
    open_notebook(page, plain_address, name)
    expect(page.get_by_text("If they do not turn into controls, choose Run")).to_be_visible()
    run_all(page)
    own = page.locator(".contextlab-your-sessions")
    own.locator("input[type=text]").fill(str(transcript(Path("MARKER.jsonl").resolve(), 50)))
    own.locator("input[type=text]").press("Enter")
    expect(own).to_contain_text("50 requests", **PATIENCE)
    with page.expect_file_chooser() as chooser:
        own.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(transcript(Path("b.jsonl"), 7))
    expect(own).to_contain_text("7 requests", **PATIENCE)
    expect(own.locator("svg polygon")).to_have_count(1, **PATIENCE)
    expect(own).to_contain_text(PROJECT)
    assert "SECRET" not in page.content()

    command(page, "@jupyter-widgets/jupyterlab-manager:saveWidgetState")  # the worst case
    page.wait_for_function(
        "jupyterapp.commands.isToggled('@jupyter-widgets/jupyterlab-manager:saveWidgetState')"
    )
    page.wait_for_timeout(500)
    command(page, "docmanager:save")
    command(page, "@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    close_notebook(page)
    saved = (tmp_path / "contextlab" / name).read_text()
    assert "application/vnd.jupyter.widget-state+json" in saved
    assert "MARKER" not in saved
    assert "SECRET" not in saved
