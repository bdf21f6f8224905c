"""An audit for the terminal."""

import datetime
import textwrap
from collections.abc import Iterator

from contextlab.formats import aligned, wrapped

from .layout import Bullets, Grid, Tip
from .report import Audit
from .sections import headline, sections

_LISTED_SESSIONS, _COLUMNS, _LONGEST_CELL = 10, 100, 50


def report_text(audit: Audit, compare: datetime.date | None = None) -> str:
    blocks = ["\n".join(textwrap.wrap(headline(audit.history), _COLUMNS))]
    for section in sections(audit, _LISTED_SESSIONS, compare):
        blocks.append(
            "\n  ".join([section.title, *(line for piece in section.pieces for line in _lines(piece))])
        )
    return "\n\n".join(blocks)


def _lines(piece: str | Grid | Tip | Bullets) -> Iterator[str]:
    match piece:
        case Grid(rows, right):
            yield from aligned(
                [{title: _clipped(cell) for title, cell in row.items()} for row in rows], right
            )
        case Tip(title, lines, paste, where):
            yield from _wrapped(title, "* ")
            yield from _wrapped(" ".join(lines), "  ")
            yield f"      {paste}"
            yield from _wrapped(where, "  ")
        case Bullets(lines):
            yield from (line for text in lines for line in _wrapped(text, "- "))
        case str():
            yield from _wrapped(piece)


def _clipped(cell: str) -> str:
    """The end tells sessions apart, so the middle goes."""
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[:18]}...{cell[-13:]}"


def _wrapped(text: str, bullet: str = "") -> list[str]:
    return wrapped(text, _COLUMNS - 2, bullet, " " * len(bullet))
