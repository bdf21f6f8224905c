"""Calls as Python source, for "Show as Python"."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from contextlab.simulation import filler

_FILLER = re.compile(r"^- (.+?) 1: \.+\n(?:- \1 \d+: \.+\n)+", re.MULTILINE)


def pieces(text: str) -> Iterator[str | tuple[int, str]]:
    """The text in parts, with each run of filler as its number of lines and its topic."""
    end = 0
    for run in _FILLER.finditer(text):
        if run[0] == filler(lines := run[0].count("\n"), run[1]):
            yield from filter(None, [text[end : run.start()]])
            yield lines, run[1]
            end = run.end()
    if text[end:] or not text:
        yield text[end:]


def literal(value: Any) -> str:
    if isinstance(value, str):
        return " + ".join(
            repr(part) if isinstance(part, str) else call("filler", part) for part in pieces(value)
        )
    if dataclasses.is_dataclass(value):
        changed = (
            field.name for field in dataclasses.fields(value) if getattr(value, field.name) != field.default
        )
        return call(type(value).__name__, (), {name: getattr(value, name) for name in changed})
    return repr(value)


def call(name: str, arguments: Sequence[Any] = (), keywords: Mapping[str, Any] | None = None) -> str:
    named = (f"{key}={literal(value)}" for key, value in (keywords or {}).items())
    return f"{name}({', '.join([*map(literal, arguments), *named])})"
