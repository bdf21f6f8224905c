"""Every part of every lesson, in the exported file."""

import pytest
from playwright.sync_api import expect

from contextlab.course import html
from contextlab.course.catalogue import find_lesson, notebooks
from contextlab.course.controls import defaults
from contextlab.course.parts import Exercise, Explorer
from contextlab.course.questions import questions
from contextlab.practice import Mission
from contextlab.practice.mission import NEXT

pytestmark = pytest.mark.browser
EACH_LESSON = pytest.mark.parametrize(
    "number", [n if n in ("00", "04") else pytest.param(n, marks=pytest.mark.thorough) for n in notebooks()]
)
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


@pytest.fixture
def lesson(tab, exported, number):
    page = tab(exported(number), "about")
    page.evaluate(SPY)
    return page.go(notebooks()[number].stem)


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
def test_explorers_show_what_the_simulation_computes(lesson, number):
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
        typed = {control.name: "Other text" for control in explorer.controls if not control.options}
        reads_text = explorer.view(**values | typed) != explorer.view(**values)
        assert ("needs Python" in form.inner_text()) == reads_text
    assert "could not be drawn" not in lesson.inner_text()


@EACH_LESSON
def test_questions_and_exercises_answer_the_choice(lesson, number):
    assert lesson.locator(".contextlab-verdict").count() == 0, "no answer may be given away"
    for kind, tries in (("guess", [False]), ("quiz", [False, True])):
        for place, question in enumerate(getattr(questions(number), kind), 1):
            form = lesson.locator(f'[data-part="{kind}/{question.id}"]')
            assert form.locator("legend").inner_text().startswith(f"{place}. "), "as in the answer key"
            for correct in tries:
                option = next(option for option in question.option if option.correct == correct)
                form.get_by_label(option.text, exact=True).press("Space")
                form.get_by_role("button").press("Enter")
                expect(form.locator(".contextlab-verdict > b")).to_contain_text(
                    "Right" if correct else "Not quite"
                )
    for name, exercise in parts(number, Exercise):
        form = lesson.locator(f'[data-part="exercise/{name}"]')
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


@EACH_LESSON
def test_a_mission_is_won_by_its_buttons_and_stays_won(lesson, number):
    for name, mission in parts(number, Mission):
        form = lesson.locator(f'[data-part="mission/{name}"]')
        for place, scene in enumerate(mission.scenes):
            for line in [NEXT] * (place > 0 and scene.starts_part) + mission.par_lines(place, place + 1):
                answered = form.locator(".pt-root").get_attribute("data-answered")
                selector = form.evaluate("(_, line) => `[data-line=${CSS.escape(line)}]`", line)
                form.locator(selector).press("Enter")
                expect(form.locator(".pt-root")).not_to_have_attribute("data-answered", answered)
        expect(form.locator(".pt-won")).to_be_attached()
    if missions := parts(number, Mission):
        lesson.page.reload()
        expect(lesson.locator(".pt-won")).to_have_count(len(missions))
        lesson.get_by_role("button", name="Start this lesson again").click()
        expect(lesson.locator(".pt-won")).to_have_count(0)


@pytest.mark.thorough
@pytest.mark.parametrize("number", ["13"])
def test_a_new_place_needs_a_new_prediction(lesson):
    explorer = find_lesson("13").parts["rule"]
    _, place, survives = explorer.controls
    form = lesson.locator('[data-name="rule"]')
    choose(form, survives, "no")
    assert_shows(form, explorer.view(**defaults(explorer.controls) | {"survives": "no"}))
    choose(form, place, "hook")
    assert_shows(form, explorer.view(**defaults(explorer.controls) | {"place": "hook"}))
