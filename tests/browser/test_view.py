"""A chart whose data was swapped must look like one that was drawn anew."""

import json

import pytest

from contextlab.charts.common import stacked_bars
from contextlab.charts.offline import vega_bundle, view_script
from contextlab.charts.theme import specification
from contextlab.course import html
from contextlab.course.catalogue import find_lesson, notebooks
from contextlab.course.controls import combinations, defaults
from contextlab.course.parts import Explorer, View

pytestmark = pytest.mark.browser

# Each text of the chart with its place, after these frames.
TEXTS = """async (json) => {
    const [spec, frames] = JSON.parse(json);
    const element = document.body.appendChild(document.createElement("div"));
    const show = mountView(element, spec, async () => vegaEmbed);
    for (const frame of frames) await show(frame);
    const texts = [...element.querySelectorAll("svg.marks text:not([opacity='0'])")].map((text) => {
        const { x, y } = text.getBoundingClientRect();
        return [Math.round(y), Math.round(x), text.textContent];
    });
    element.remove();
    return texts;
}"""


@pytest.fixture
def texts(page):
    page.add_script_tag(content=vega_bundle())
    page.add_script_tag(content=view_script())
    return lambda spec, *views: sorted(
        page.evaluate(TEXTS, json.dumps([spec, [html.frame(view) for view in views]]))
    )


def bars(*cases):
    return View("", {"rows": [{"case": case, "part": "Output", "order": 0, "value": 1} for case in cases]})


def test_bars_follow_the_order_of_the_newest_rows(texts):
    spec = specification(stacked_bars("rows", ["Output"], "Cost", ".2f"))
    drawn = texts(spec, bars("A", "B"), bars("C", "B", "A"))
    assert [text for _, _, text in drawn if text in ("A", "B", "C")] == ["C", "B", "A"]


def test_no_explorer_keeps_anything_of_an_earlier_frame(texts):
    for number in notebooks():
        for name, part in find_lesson(number).parts.items():
            if isinstance(part, Explorer) and part.spec:
                settings = list(combinations(part.controls))
                opening = part.view(**defaults(part.controls))
                for end in (part.view(**settings[0]), part.view(**settings[-1])):
                    anew = texts(part.spec, end)
                    assert anew, (number, name)
                    assert texts(part.spec, opening, end) == anew, (number, name)
