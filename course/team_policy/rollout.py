"""Whom a team's window reaches. Each colleague's machine is written to disk and inspected."""

from functools import cache
from typing import NamedTuple

from contextlab.course.controls import named
from contextlab.course.parts import View
from contextlab.formats import short
from contextlab.inspection.report import WindowInForce
from contextlab.inspection.sample import inspect_copy
from contextlab.simulation import Project
from contextlab.simulation.models import model
from contextlab.team.policy import settings_text

SENTENCE, COMMAND, PROJECT, MANAGED = (
    named("sentence", "A sentence in CLAUDE.md"),
    named("command", "Your own /autocompact"),
    named("project", "Project settings"),
    named("managed", "Managed settings"),
)
_USER, _OWN_WINDOW, _SMALL_MODEL = "~/.claude/settings.json", 600_000, "claude-haiku-4-5"


class Desk(NamedTuple):
    file: str = ""  # where this colleague has set a window of their own
    start_in: str = "."
    model: str | None = None


YOU, FRESH = "You", "A colleague with a fresh clone"
DESKS = {
    YOU: Desk(),
    FRESH: Desk(),
    f"One who has {short(_OWN_WINDOW)} in user settings": Desk(_USER),
    f"One who has {short(_OWN_WINDOW)} in settings.local.json": Desk(".claude/settings.local.json"),
    "One who starts in a subfolder": Desk(start_in="web"),
    f"One who uses {model(_SMALL_MODEL).name}": Desk(model=_SMALL_MODEL),
}


@cache
def in_force(place: str, window: int, who: str) -> WindowInForce:
    desk, setting = DESKS[who], settings_text(window)
    placed = {
        SENTENCE: {"CLAUDE.md": f"Compact at {short(window)} tokens.\n"},
        COMMAND: {_USER: setting} if who == YOU else {},
        PROJECT: {".claude/settings.json": setting},
        MANAGED: {"~/managed/managed-settings.json": setting},  # where inspect_copy looks for them
    }[place]
    own = {desk.file: settings_text(_OWN_WINDOW)} if desk.file else {}
    return inspect_copy(Project({"web/index.html": "", **own, **placed}), desk.start_in, desk.model).window


def reaches(place: str, window: int, who: str) -> bool:
    """Not where the default merely happens to be the same."""
    found = in_force(place, window, who)
    return found.tokens == window and found.source != "default"


def rollout_view(place: str, window: int) -> View:
    table = []
    for who in DESKS:
        found = in_force(place, window, who)
        is_capped = any(note.startswith("capped") for note in found.notes)
        table.append(
            {
                "Who": who,
                "Window": short(found.tokens),
                "From": "the model's context, which caps it" if is_capped else found.source,
                "As decided?": "yes" if reaches(place, window, who) else "NO",
            }
        )
    reached = sum(reaches(place, window, who) for who in DESKS)
    return View(
        f"{place}: {reached} of these {len(DESKS)} get the window of {short(window)}.",
        table=table,
        note="Each row is what contextlab inspect reports for such a machine. The default was seen only with "
        "an API key; a subscription may differ.",
    )
