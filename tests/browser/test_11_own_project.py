import pytest
from lab_driver import close_notebook, command, open_lesson
from playwright.sync_api import expect

from contextlab.course.catalogue import notebooks

pytestmark = [pytest.mark.browser, pytest.mark.same_tab, pytest.mark.thorough]


def test_a_learners_project_is_shown_as_text_and_not_saved(page, address, learner_home):
    (learner_home / "MARKER/.claude/rules").mkdir(parents=True)
    (learner_home / "MARKER/.claude/rules/<b>gone.md").write_text("A rule.")
    name = notebooks()["11"].name
    open_lesson(page, address, name)
    form = page.locator(".contextlab-your-project")
    form.get_by_label("Folder").fill("~/MARKER")
    form.get_by_role("button", name="Inspect").click()
    expect(form.locator("pre")).to_contain_text("rules/<b>gone.md", timeout=60_000)
    command(page, "docmanager:save")
    close_notebook(page)

    saved = (learner_home / "contextlab" / name).read_text()
    assert "A form that inspects a folder" in saved
    assert "MARKER" not in saved
    assert "gone.md" not in saved
