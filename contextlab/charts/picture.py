"""A view as one PNG, for readers who run nothing. Untrusted notebooks hide SVG and most HTML."""

import hashlib
import json
import re
import textwrap
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

from .offline import vega_lite

WIDTH, _MARGIN, _LINE = 780, 12, 18
_SANS = 'font-family="Arial, Liberation Sans, sans-serif"'
_STYLES = {
    "headline": (f'{_SANS} font-size="15" font-weight="bold"', 92),
    "title": (f'{_SANS} font-size="13" font-weight="bold"', 105),
    "note": (f'{_SANS} font-size="12" fill="#555"', 125),
    "code": ('font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12"', 103),
}
Line = tuple[str, str]  # a style and its text


def picture_key(above: list[Line], spec: dict[str, Any] | None, below: list[Line]) -> str:
    """It changes with all that the picture is made from, this file included."""
    made_from = [above, spec, below, Path(__file__).read_text(encoding="utf-8")]
    return hashlib.sha256(json.dumps(made_from, sort_keys=True).encode()).hexdigest()[:16]


def picture(above: Iterable[Line], spec: dict[str, Any] | None, below: Iterable[Line]) -> bytes:
    """The PNG, at one and a half times the size at which it is shown."""
    import vl_convert

    parts: list[str] = []
    top = _write(parts, above, _MARGIN)
    if spec:
        chart = vl_convert.vegalite_to_svg(spec, vl_version=vega_lite(), allowed_base_urls=[])
        width, height = (float(re.findall(rf' {side}="([\d.]+)"', chart)[0]) for side in ("width", "height"))
        scale = min(1.0, (WIDTH - 2 * _MARGIN) / width)
        parts.append(f'<g transform="translate({_MARGIN} {top + 8}) scale({scale})">{chart}</g>')
        top += round(height * scale) + 8
    bottom = _write(parts, below, top) + _MARGIN
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom}">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(parts)}</svg>'
    )
    return vl_convert.svg_to_png(svg, scale=1.5)


def _write(parts: list[str], lines: Iterable[Line], top: int) -> int:
    for style, text in lines:
        attributes, columns = _STYLES[style]
        top += 6 if style != "code" else 0
        for line in text.split("\n"):
            for piece in textwrap.wrap(line, columns) or [""]:
                top += _LINE
                parts.append(
                    f'<text x="{_MARGIN}" y="{top}" xml:space="preserve" {attributes}>{escape(piece)}</text>'
                )
    return top
