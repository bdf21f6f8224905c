"""The templates in course/pages, whose layout every page shares."""

import jinja2

from contextlab.simulation import facts

from .catalogue import COURSE
from .figures import JINJA

TEMPLATES = COURSE / "pages"
PAGES = JINJA.overlay(
    loader=jinja2.FileSystemLoader(TEMPLATES), autoescape=jinja2.select_autoescape(), lstrip_blocks=True
)
PAGES.globals = {**JINJA.globals, "facts": facts.all_facts()}
