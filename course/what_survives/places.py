"""The places where a rule can stand, and a morning that shows when each of them reaches the model."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from contextlab.course.controls import named
from contextlab.formats import number
from contextlab.simulation import Fate, Hook, Project, Session, facts, filler
from contextlab.story import RULE, shop

DEPLOY = ".claude/skills/deploy/SKILL.md"
SETTINGS = ".claude/settings.json"
TASK = "Login fails after a password reset."


class Presence(StrEnum):
    THERE = "✓ the rule is there"
    MAYBE = "? up to the summary"
    MISSING = "✗ the rule is missing"


@dataclass(frozen=True)
class Place:
    """`path` is empty for the chat. `why` is the mechanism, in a sentence or two of plain text."""

    name: str
    path: str
    project: Callable[[], Project]
    why: str


def _at_line(path: str, line: int, text: str | None = None) -> Project:
    """The shop with the rule in place of one line, so that no other line moves."""
    lines = (shop().files[path] if text is None else text).splitlines()
    lines[line - 1] = RULE
    return shop().with_file(path, "\n".join(lines) + "\n")


def _in_memory(line: int) -> Place:
    path, cap = shop().memory_path, facts.value("memory_lines")
    return Place(
        named(f"memory-{line}", f"MEMORY.md line {line}"),
        path,
        lambda: _at_line(path, line, filler(230, "Memory")),
        f"The first {cap} lines of MEMORY.md load at start, and again after a compaction. The rest never does.",
    )


_HOOK_SETTINGS = """\
{"hooks": {"SessionStart": [{
  "matcher": "MATCHER",
  "hooks": [{"type": "command", "command":
    "echo RULE"
  }]
}]}}"""


def _in_hook(name: str, matcher: str, why: str) -> Place:
    settings = _HOOK_SETTINGS.replace("MATCHER", matcher).replace("RULE", RULE)
    hook = Hook("SessionStart", matcher, RULE)
    return Place(name, SETTINGS, lambda: shop().with_file(SETTINGS, settings).with_hook(hook), why)


_ON_TOUCH = "loads when Claude touches a file in api/. A compaction drops it until the next touch."
_SKILL = (
    "A skill's body loads whole when it is used. After a compaction only its first "
    f"{number(facts.client().skill_head_characters)} characters come back."
)
_API_RULES = ".claude/rules/api.md"

PLACES = (
    Place(
        named("chat", "Chat"),
        "",
        shop,
        "The chat is replaced by a summary, which may or may not repeat the rule. Ours assumes the worst.",
    ),
    Place(
        named("root", "Root CLAUDE.md"),
        "CLAUDE.md",
        lambda: _at_line("CLAUDE.md", 5),
        "The root CLAUDE.md is read from disk at start, and again after each /compact and /clear.",
    ),
    Place(
        named("nested", "api/CLAUDE.md"),
        "api/CLAUDE.md",
        lambda: shop().with_line("api/CLAUDE.md", RULE),
        f"A CLAUDE.md in a subfolder {_ON_TOUCH}",
    ),
    Place(
        named("path-rule", "Rule with paths:"),
        _API_RULES,
        lambda: shop().with_line(_API_RULES, RULE),
        f"A rule with paths: {_ON_TOUCH}",
    ),
    _in_memory(10),
    _in_memory(210),
    Place(named("skill-top", "Top of a skill"), DEPLOY, lambda: _at_line(DEPLOY, 5), _SKILL),
    Place(named("skill-end", "End of a skill"), DEPLOY, lambda: shop().with_line(DEPLOY, RULE), _SKILL),
    _in_hook(
        named("hook-startup", "Hook: startup"),
        "startup",
        "This hook runs once. What it printed is part of the conversation, and is summarised with it.",
    ),
    _in_hook(
        named("hook-compact", "Hook: also compact"),
        "startup|clear|compact",
        "This hook runs again after each /compact and /clear, and what it prints is added anew.",
    ),
)

MOMENTS = ("At start", "Mid-morning", "After /compact", "Back in api/", "After /clear")
START, WORKING, COMPACTED, TOUCHED, CLEARED = range(len(MOMENTS))


@cache
def journey(place: Place) -> tuple[Session, ...]:
    """The session at each of MOMENTS."""
    session = Session(project=place.project())
    moments = [session.branch()]
    session.ask(TASK if place.path else f"{TASK}\n{RULE}")
    session.read("api/auth.py", tokens=9_000)
    session.use_skill("deploy")
    session.work(60)
    moments.append(session.branch())
    session.compact()
    moments.append(session.branch())
    session.read("api/auth.py", tokens=9_000)
    moments.append(session.branch())
    session.clear()
    return (*moments, session)


def presence(place: Place, moment: int) -> Presence:
    session = journey(place)[moment]
    if session.sees(RULE):
        return Presence.THERE
    has_summary = any(block.name == "Summary" for block in session.context)
    return Presence.MAYBE if has_summary and session.fate(RULE).fate is Fate.SUMMARY else Presence.MISSING
