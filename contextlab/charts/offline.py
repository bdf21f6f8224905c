"""Vega, and the script that draws a view, as text that needs no network."""

import sys
from functools import cache
from pathlib import Path

import altair as alt

HERE = Path(__file__).parent
VEGA_LITE = ".".join(alt.SCHEMA_VERSION.split(".")[:2])
BUNDLE_FOR_BROWSERS = HERE / "vega-bundle.js"  # only an exported site has it


@cache
def vega_bundle() -> str:
    """A script that sets `window.vegaEmbed`. It can stand inside a <script> element."""
    if sys.platform == "emscripten":  # vl-convert does not run in a browser
        return BUNDLE_FOR_BROWSERS.read_text(encoding="utf-8")
    import vl_convert

    script = vl_convert.javascript_bundle(None, vl_version=VEGA_LITE)  # type: ignore[arg-type]
    return script.replace("</script", r"<\/script").replace("<!--", r"\x3C!--")


def view_script() -> str:
    return "".join((HERE / name).read_text(encoding="utf-8") for name in ("narrow.js", "view.js"))


def stylesheet() -> str:
    return (HERE / "course.css").read_text(encoding="utf-8")
