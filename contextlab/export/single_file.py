"""The course as one HTML file, which opens from disk with no Python, network or WebAssembly."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from html import escape, unescape
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote

from contextlab.charts.offline import stylesheet, vega_bundle, view_script
from contextlab.course.catalogue import LESSONS
from contextlab.workers import in_workers

from .cells import TEMPLATES, notebook_html

SIGNATURE = '<!doctype html><html lang="en" data-contextlab-course="1">'
HERE = Path(__file__).parent


@dataclass(frozen=True)
class Page:
    id: str
    title: str
    body: str


def sources() -> list[Path]:
    """The contents first, then the lessons, then the other pages."""
    found = [*LESSONS.glob("*.ipynb"), *LESSONS.glob("*.html")]
    return sorted(found, key=lambda path: (path.stem != "contents", path.name))


def course_html() -> str:
    paths = sources()
    return assembled(dict(zip(paths, in_workers(body_html, paths, fresh=True), strict=True)))


def assembled(bodies: Mapping[Path, str]) -> str:
    names = [path.name for path in bodies]
    return TEMPLATES.get_template("course.html").render(
        signature=SIGNATURE,
        version=version("contextlab"),
        pages=[page(path, body, names) for path, body in bodies.items()],
        style=stylesheet() + (HERE / "page.css").read_text(encoding="utf-8"),
        vega=vega_bundle(),
        script=view_script() + (HERE / "course.js").read_text(encoding="utf-8"),
    )


def body_html(path: Path) -> str:
    if path.suffix == ".ipynb":
        return notebook_html(path)
    # A page with a layout of its own keeps it in a frame.
    text = path.read_text(encoding="utf-8")
    title = re.findall(r"<title>(.*?)</title>", text)[0]
    return f'<h1 class="unprinted">{title}</h1><iframe title="{title}" srcdoc="{escape(text)}"></iframe>'


def page(path: Path, body: str, names: Collection[str]) -> Page:
    """Links between notebooks become #page or #page/Heading; a link to any other file becomes its text."""

    def heading(found: re.Match[str]) -> str:
        anchor = _plain(found[2]).replace(" ", "-")  # as JupyterLab names it
        return f'<h{found[1]} id="{path.stem}/{escape(anchor)}" tabindex="-1">{found[2]}</h{found[1]}>'

    def link(found: re.Match[str]) -> str:
        name, _, anchor = found[1].partition("#")
        name = unquote(name) or path.name
        if name not in names:
            return found[3]
        return f'<a href="#{Path(name).stem}{anchor and "/"}{anchor}"{found[2] or ""}>{found[3]}</a>'

    title = _plain(re.findall(r"<h1.*?>(.*?)</h1>", body)[0])
    body = re.sub(r'(?s)<a href="(?!https?:|#about")([^"]*)"( title="[^"]*")?>(.*?)</a>', link, body)
    return Page(path.stem, title, re.sub(r"<h([1-6])>(.*?)</h\1>", heading, body))


def _plain(markup: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", markup))
