"""Printable pages. Each Jinja template in course/pages gives the file of the same name in lessons/.

A template whose name starts with an underscore is a layout, and gives none.
"""

from dataclasses import replace

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from contextlab.simulation import facts, load_scenario, models

from . import html, workshop
from .catalogue import COURSE
from .figures import JINJA, fill, names
from .parts import Challenge, Exercise
from .questions import questions

TEMPLATES = COURSE / "pages"
_JINJA = JINJA.overlay(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=jinja2.select_autoescape(),
    lstrip_blocks=True,
)
_MARKDOWN = MarkdownIt()


def _prose(text: str, lesson: str | None = None) -> Markup:
    return Markup(html.markdown(fill(text, lesson)).strip())


def _phrase(text: str, lesson: str | None = None) -> Markup:
    """Markdown without a paragraph around it."""
    return Markup(_MARKDOWN.renderInline(fill(text, lesson)))


def render(name: str) -> str:
    known = {
        **names(),
        "questions": questions,
        "facts": facts.all_facts(),
        "models": models.all_models(),
        "workshop": workshop,
        "Exercise": Exercise,
        "Challenge": Challenge,
        "prose": _prose,
        "phrase": _phrase,
        "replace": replace,
        "scenario": lambda name: load_scenario(TEMPLATES / name),
    }
    return _JINJA.get_template(name).render(known)


def pages() -> dict[str, str]:
    listed = _JINJA.list_templates(filter_func=lambda name: not name.split("/")[-1].startswith(("_", ".")))
    return {name: render(name) for name in listed}
