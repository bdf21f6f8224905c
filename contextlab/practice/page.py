"""The front end's files, for the widget and for the exported course alike."""

from pathlib import Path

from contextlab.charts.theme import COLOURS

from .picture import colour

_FRONT = Path(__file__).parent


def script() -> str:
    """It defines `mountTerminal` and `packedScreens`."""
    return "\n".join((_FRONT / name).read_text(encoding="utf-8") for name in ("picture.js", "terminal.js"))


def colours() -> dict[str, str]:
    return {colour(name): value for name, value in COLOURS.items()}


def stylesheet() -> str:
    variables = " ".join(f"--pt-{name}: {value};" for name, value in colours().items())
    return f"{(_FRONT / 'terminal.css').read_text(encoding='utf-8')}.pt-root {{ {variables} }}\n"
