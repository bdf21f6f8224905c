"""The simulation cannot read prose. It knows these clauses, and what a story has labelled."""

from functools import cache
from typing import Literal

import msgspec

from .facts import DATA, read_toml

Topic = Literal["rules", "decisions", "findings", "dead_ends", "steps", "files"]
Effect = Literal[Topic, "nothing", "all_output", "no_lists"]


class Clause(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """An effect that is a topic keeps all that has this label."""

    text: str
    effect: Effect


@cache
def clauses() -> dict[str, Clause]:
    return read_toml(DATA / "clauses.toml", dict[str, Clause])


def wording(*ids: str) -> str:
    """These clauses as one focus."""
    return " ".join(clauses()[name].text for name in ids)
