"""Where a learner stands. JupyterLab and the single file show it with the same markup and script."""

import pytest

from contextlab.course.catalogue import all_lessons, find_lesson, tracks
from contextlab.course.exam import edition, form_at
from contextlab.course.overview import outline, overview_html, overview_script

pytestmark = pytest.mark.browser


def core_of(name):
    """Done as most people do it: with a wrong guess."""
    return [(name, part, not part.startswith("guess/")) for part in outline(find_lesson(name)).core]


def taken(moment, right):
    return [("test", f"{moment}/{q}", n < right) for n, q in enumerate(edition().keys[form_at(moment, "b")])]


def test_the_contents_say_where_the_learner_stands(page):
    page.set_content(f"{overview_html()}<script>{overview_script()}</script>")

    def lead(*entries):
        listed = [dict(zip(("lesson", "part", "correct"), entry, strict=True)) for entry in entries]
        page.evaluate("entries => showStanding(document.body, entries)", listed)
        return page.inner_text(".contextlab-standing")

    def cell(name, column):
        return page.inner_text(f"[data-lesson={name}] [data-{column}]")

    first, second, *_ = all_lessons().values()
    assert f"Next step: {first.label}" in lead()
    assert "left off" not in lead()

    drafts = [(first.id, part, None) for part in outline(first).core]
    assert f"finish the core of {first.label}" in lead(*drafts)
    assert cell(first.id, "core") == "Not done"

    said = lead(*core_of(first.id), (first.id, outline(first).core[-1], False))
    assert f"You left off in {first.label}" in said
    assert f"Next step: {second.label}" in said
    assert (cell(first.id, "core"), cell(first.id, "deeper")) == ("✓ Done", "")

    lead(*core_of(first.id), (first.id, "reset", None), (first.id, outline(first).deeper[-1], True))
    assert (cell(first.id, "core"), cell(first.id, "deeper")[:4]) == ("Not done", "1 of")

    track = [entry for lesson in next(iter(tracks().values())).members for entry in core_of(lesson.id)]
    assert "Next step: The test after" in lead(*taken("before", 2), *taken("before", 10), *track)
    assert "Taken: 2 of" in page.inner_text("[data-moment=before]")
    lead(("test", "before/buffer", True), *taken("before", 2))
    assert "2 of 12 right. In the different test of version 0.1 you had 1 of" in page.inner_text(
        "[data-moment=before]"
    )
    everything = [entry for name in all_lessons() for entry in core_of(name)]
    assert "You have done every core" in lead(*everything, *taken("after", 9))
