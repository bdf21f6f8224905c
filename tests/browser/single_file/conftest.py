"""The exported file, from a file:// address and with every outside request blocked.

To keep the build short, each explorer's controls are cut to their ends and their default. With CONTEXTLAB_HTML
set to a file from `contextlab export --html`, the same checks run on that.
"""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from lab_driver import offline_page
from playwright.sync_api import expect

from contextlab.course.catalogue import all_lessons, find_lesson
from contextlab.course.parts import Explorer
from contextlab.export import cells, single_file

expect.set_options(timeout=60_000)


def ends_only(control):
    values = list(control.options.values())
    kept = [*values[:1], control.default, *values[-1:]]
    return replace(control, options={label: v for label, v in control.options.items() if v in kept})


def thinned(lesson):
    parts = find_lesson(lesson).parts
    explorers = {
        name: replace(part, controls=[ends_only(control) for control in part.controls])
        for name, part in parts.items()
        if isinstance(part, Explorer)
    }
    return SimpleNamespace(parts={**parts, **explorers})


@pytest.fixture(scope="session")
def exported(chromium, tmp_path_factory):
    """exported("00", "04") is a file with these lessons, and exported() has all."""
    lesson_html = cache(lambda path: single_file.body_html(path, ()))

    @cache
    def export(*numbers):
        if whole := os.environ.get("CONTEXTLAB_HTML"):
            return Path(whole)
        chosen = [find_lesson(number).id for number in numbers] or list(all_lessons())
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(cells, "find_lesson", thinned)
            bodies = {
                path: single_file.body_html(path, chosen) if path.stem == "contents" else lesson_html(path)
                for path in single_file.sources(chosen)
            }
        path = tmp_path_factory.mktemp("export") / "the course.html"
        path.write_text(single_file.assembled(bodies), encoding="utf-8")
        return path

    return export


@pytest.fixture
def tab(chromium):
    """tab(file, place) opens a tab. A test's tabs share their storage, and `page.go(place)` gives the article."""
    errors = []

    def open_tab(file, place="", *, first_script=""):
        page = first.context.new_page()

        def shown(place):
            page.wait_for_function("place => document.body.dataset.shown === place", arg=place)
            return page.locator("article:visible")

        def go(place):
            page.evaluate("place => { location.hash = place; }", place)
            return shown(place)

        page.shown, page.go = shown, go
        page.add_init_script(f"delete globalThis.WebAssembly; {first_script}")
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.goto(f"{file.as_uri()}#{place}".removesuffix("#"))
        page.wait_for_selector("body[data-shown]")
        return page

    with offline_page(browser=chromium) as (first, blocked):
        yield open_tab
    assert errors + blocked == []
