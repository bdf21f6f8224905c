"""The running story: a small web shop, and a morning on its login bug."""

from functools import cache
from typing import Any

from contextlab.simulation import Project, Scenario, Session, load_scenario

RULE = "Never touch the payments table."
WEIGHTS = {"Nothing": 0.0, "Half the API's rate": 0.5, "The API's rate": 1.0}  # of a cache read, in quota


@cache
def _scenario() -> Scenario:
    return load_scenario("shop")


def shop() -> Project:
    return _scenario().project


def holding(context_tokens: int, **options: Any) -> Session:
    """A warm session with at least this much context."""
    session = Session(project=shop(), **options)
    session.ask("Good morning.")
    session.run("The work so far", max(context_tokens - session.context.tokens, 0))
    return session


def morning(**options: Any) -> Session:
    """The session at the end of the morning. Options are those of Session."""
    return _scenario().run(**options)
