"""Vega, and the script that draws a view, as text that needs no network."""

import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from contextlab.output import write_atomically

HERE = Path(__file__).parent
BUNDLE_FOR_BROWSERS = HERE / "vega-bundle.js"  # only an exported site has it


def vega_lite() -> str:
    import altair

    return ".".join(altair.SCHEMA_VERSION.split(".")[:2])


@cache
def vega_bundle() -> str:
    """A script that sets `window.vegaEmbed`. It can stand inside a <script> element."""
    if sys.platform == "emscripten":  # vl-convert does not run in a browser
        return BUNDLE_FOR_BROWSERS.read_text(encoding="utf-8")
    from jupyter_core.paths import jupyter_data_dir

    # Bundling takes a second and 100 MB, and gives the same script for as long as these two releases stay.
    name = f"vega-{version('altair')}-{version('vl-convert-python')}.js"
    kept = Path(jupyter_data_dir(), "contextlab", name)
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    # In a process of its own, which gives that memory back.
    script = subprocess.check_output([sys.executable, "-P", "-m", __name__]).decode()
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(kept, script.encode())
    return script


def _bundled() -> str:
    import vl_convert

    script = vl_convert.javascript_bundle(None, vl_version=vega_lite())  # type: ignore[arg-type]
    return script.replace("</script", r"<\/script").replace("<!--", r"\x3C!--")


def view_script() -> str:
    return "".join((HERE / name).read_text(encoding="utf-8") for name in ("narrow.js", "view.js"))


def stylesheet() -> str:
    return (HERE / "course.css").read_text(encoding="utf-8")


if __name__ == "__main__":
    sys.stdout.buffer.write(_bundled().encode())
