"""The exported file, from a file:// address and with every outside request blocked.

To keep the build short, each control is cut to its ends and its default. With CONTEXTLAB_HTML set to a file
from `contextlab export --html`, the same checks run on that.
"""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from lab_driver import offline_page
from playwright.sync_api import expect

from contextlab.course import html
from contextlab.course.catalogue import find_lesson, notebooks
from contextlab.course.controls import defaults
from contextlab.course.parts import Exercise, Explorer
from contextlab.course.questions import questions
from contextlab.export import cells, single_file

pytestmark = pytest.mark.browser
expect.set_options(timeout=60_000)
EACH_LESSON = pytest.mark.parametrize("number", notebooks())
# Notes what each chart is given, without changing it.
SPY = """() => {
    const embed = vegaEmbed;
    globalThis.vegaEmbed = async (element, spec, options) => {
        element.rows = structuredClone(spec.datasets);
        const result = await embed(element, spec, options);
        const data = result.view.data.bind(result.view);
        result.view.data = (name, ...rows) => {
            if (rows.length) element.rows[name] = structuredClone(rows[0]);
            return data(name, ...rows);
        };
        return result;
    };
}"""


def ends_only(control):
    values = list(control.options.values())
    kept = [*values[:1], control.default, *values[-1:]]
    return replace(control, options={label: v for label, v in control.options.items() if v in kept})


@cache
def thinned_plan(number):
    parts = {
        name: replace(part, controls=[ends_only(c) for c in part.controls])
        if isinstance(part, Explorer)
        else part
        for name, part in find_lesson(number).parts.items()
    }
    return SimpleNamespace(parts=parts)


@pytest.fixture(scope="module")
def file(chromium, tmp_path_factory):
    if whole := os.environ.get("CONTEXTLAB_HTML"):
        return Path(whole)
    path = tmp_path_factory.mktemp("export") / "the course.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cells, "find_lesson", thinned_plan)
        bodies = {source: single_file.body_html(source) for source in single_file.sources()}
    path.write_text(single_file.assembled(bodies), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def browser_page(chromium):
    with offline_page(browser=chromium) as opened:
        yield opened


@pytest.fixture
def page(browser_page, file):
    first, blocked = browser_page
    page, errors = first.context.new_page(), []
    page.add_init_script("delete globalThis.WebAssembly")
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.goto(f"{file.as_uri()}#about")
    page.evaluate(SPY)
    yield page
    page.close()
    assert errors + blocked == []


def go(page, place):
    page.evaluate("place => { location.hash = place; }", place)
    expect(page.locator("body")).to_have_attribute("data-shown", place)
    return page.locator("article:visible")


def parts(number, kind):
    return [(name, part) for name, part in find_lesson(number).parts.items() if isinstance(part, kind)]


def choose(form, control, value):
    label = next(label for label, option in control.options.items() if option == value)
    field = form.locator(f'[name="{control.name}"]')
    if control.kind == "slider":
        field.fill(str(field.evaluate("(e, label) => JSON.parse(e.dataset.labels).indexOf(label)", label)))
        expect(field).to_have_attribute("aria-valuetext", label)
    elif control.kind == "menu":
        field.select_option(label=label)
    else:
        form.get_by_role("radiogroup", name=control.label, exact=True).get_by_label(label, exact=True).check()


def assert_shows(form, view):
    frame = html.frame(view)
    form.page.wait_for_function(
        """([form, frame]) => {
            const part = (name) => form.querySelector(`.contextlab-${name}`);
            const parsed = (innerHTML) => Object.assign(document.createElement("div"), { innerHTML }).innerHTML;
            const same = ([name, rows]) => JSON.stringify(part("chart").rows[name]) === JSON.stringify(rows);
            return ["above", "below"].every((name) => part(name).innerHTML === parsed(frame[name]))
                && Object.entries(frame.data).every(same);
        }""",
        arg=[form.element_handle(), frame],
        timeout=30_000,
    )


@EACH_LESSON
def test_explorers_show_what_the_simulation_computes(page, number):
    lesson = go(page, notebooks()[number].stem)
    for name, explorer in parts(number, Explorer):
        form, values = (
            lesson.locator(f'[data-kind=explorer][data-name="{name}"]'),
            defaults(explorer.controls),
        )
        assert_shows(form, explorer.view(**values))
        for control in (control for control in explorer.controls if control.options):
            options = list(control.options.values())
            for values[control.name] in (options[0], options[-1]):
                choose(form, control, values[control.name])
                assert_shows(form, explorer.view(**values))
        if explorer.spec:
            expect(form.locator(".role-mark > *").first).to_be_attached()
        if not all(control.options for control in explorer.controls):
            expect(form).to_contain_text("needs Python")
    assert "could not be drawn" not in lesson.inner_text()


@EACH_LESSON
def test_questions_and_exercises_answer_the_choice(page, number):
    lesson = go(page, notebooks()[number].stem)
    assert lesson.locator(".contextlab-verdict").count() == 0, "no answer may be given away"
    for question in (*questions(number).guess, *questions(number).quiz):
        form = lesson.locator("form", has=page.locator(f'[data-id="{question.id}"]'))
        for correct, opening in ((False, "Not quite"), (True, "Right")):
            option = next(option for option in question.option if option.correct == correct)
            form.get_by_label(option.text, exact=True).press("Space")
            form.get_by_role("button").press("Enter")
            expect(form.locator(".contextlab-verdict > b")).to_contain_text(opening)
    for name, exercise in parts(number, Exercise):
        form = lesson.locator(f'form:not([data-kind=explorer])[data-name="{name}"]')
        if all(control.options for control in exercise.controls):
            for answer in (exercise.wrong, exercise.right):
                values = {**defaults(exercise.controls), **answer}
                for control in exercise.controls:
                    choose(form, control, values[control.name])
                form.get_by_role("button").press("Enter")
                expect(form.locator(".contextlab-verdict")).to_contain_text(exercise.check(**values).message)
        else:
            expect(form).to_contain_text("needs Python")
        solution = form.locator("details").last
        solution.locator("summary").press("Enter")
        expect(solution.locator("summary + *")).to_be_visible()


def test_a_new_place_needs_a_new_prediction(page):
    explorer = find_lesson("13").parts["rule"]
    _, place, survives = explorer.controls
    form = go(page, notebooks()["13"].stem).locator('[data-name="rule"]')
    choose(form, survives, "no")
    assert_shows(form, explorer.view(**defaults(explorer.controls) | {"survives": "no"}))
    choose(form, place, "hook")
    assert_shows(form, explorer.view(**defaults(explorer.controls) | {"place": "hook"}))


def test_the_test_is_scored_when_complete_and_explained_only_after_the_course(page):
    asked, shown = questions("test").quiz, go(page, "before-and-after")
    for moment, explained in (("before", 0), ("after", len(asked))):
        form = shown.locator(f"[data-name={moment}]")
        for place, question in enumerate(asked):
            form.get_by_role("button").press("Enter")
            expect(form.locator(".result")).to_be_empty()
            option = next(option for option in question.option if option.correct == (place < 3))
            form.locator(f'[data-id="{question.id}"]').get_by_label(option.text, exact=True).press("Space")
        form.get_by_role("button").press("Enter")
        expect(form.locator(".result")).to_contain_text(f"3 of {len(asked)} right")
        expect(form.locator(".reply .contextlab-verdict")).to_have_count(explained)


def test_a_keyboard_moves_a_slider_and_follows_links_there_and_back(page):
    first, second = (path.stem for path in list(notebooks().values())[:2])
    lesson = go(page, first)
    headline = lesson.locator(".contextlab-headline").first
    before = headline.inner_text()
    lesson.get_by_role("slider").first.press("End")
    expect(headline).not_to_have_text(before)
    lesson.locator(f'a[href="#{second}"]').first.press("Enter")
    expect(page.locator(f'[id="{second}"] h1')).to_be_focused()
    page.go_back()
    expect(page.locator("article:visible")).to_have_id(first)
    expect(headline).not_to_have_text(before)


def test_every_link_leads_somewhere_and_the_file_is_small(page, file):
    dead = """() => [...document.querySelectorAll("a")].map((a) => a.getAttribute("href"))
        .filter((to) => !/^https?:|^#all$/.test(to) && !document.getElementById(decodeURIComponent(to.slice(1))))"""
    assert page.evaluate(dead) == []
    assert file.stat().st_size < 15e6


def test_a_phone_needs_no_sideways_scrolling_and_print_unfolds_the_explanations(page):
    page.set_viewport_size({"width": 360, "height": 740})
    go(page, "all")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert [word for word in ("Run All", "progress.jsonl") if word in page.inner_text("main")] == []

    page.emulate_media(media="print", color_scheme="dark")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("article > details:not([open])").count() == 0
    assert page.locator(".contextlab details:visible").count() == 0
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
