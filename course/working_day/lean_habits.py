"""A set-up that has grown, the habits that trim it, and what each is worth over the day of lesson 08."""

from functools import cache
from typing import NamedTuple

from contextlab.course.controls import named
from contextlab.course.parts import Panel, Verdict
from contextlab.formats import number
from contextlab.simulation import Category, Hook, Project, Quota, Session, filler
from contextlab.story import shop

from .working_day import QUOTA, STRATEGIES, TEST_TOKENS, Day

HANDBOOK = filler(400, "Release handbook")
OWN_SKILLS, PLUGIN_SKILLS = 12, 20
FAILURES_TOKENS = 500
_DESCRIPTION = "Does one chore, and says at length when it applies and which options it takes. " * 6

KEEP, IMPORT, SKILL = (
    named("root", "In CLAUDE.md"),
    named("import", "Imported with @"),
    named("skill", "In a skill"),
)
LISTED, HIDE_OWN, HIDE_ALL = (
    named("none", "On none"),
    named("chores", "On the chores"),
    named("all", "On the chores and review"),
)
WHOLE, BE_BRIEF, TRIM = (
    named("whole", "Leave it"),
    named("be-brief", "CLAUDE.md says “be brief”"),
    named("hook", "A hook keeps only failures"),
)


class SetUp(NamedTuple):
    handbook: str = KEEP
    hidden: str = LISTED
    plugins: bool = True
    tests: str = WHOLE

    def project(self) -> Project:
        project = shop().with_skill("review", "Review a change.", filler(60), hidden=self.hidden == HIDE_ALL)
        for index in range(OWN_SKILLS):
            project = project.with_skill(
                f"chore-{index}", _DESCRIPTION, "Do it.", hidden=self.hidden != LISTED
            )
        if self.plugins:
            project = project.with_plugin(
                "extras", {f"extra-{n}": _DESCRIPTION for n in range(PLUGIN_SKILLS)}
            )
        if self.handbook == SKILL:
            project = project.with_skill("release", "How to release the shop.", HANDBOOK)
        elif self.handbook == IMPORT:
            project = project.with_file("docs/release.md", HANDBOOK).with_line(
                "CLAUDE.md", "@docs/release.md"
            )
        else:
            project = project.with_line("CLAUDE.md", HANDBOOK)
        if self.tests == TRIM:
            return project.with_hook(Hook("PreToolUse", "pytest", trims_to_tokens=FAILURES_TOKENS))
        return project.with_line("CLAUDE.md", "Be brief about tests.") if self.tests == BE_BRIEF else project


GROWN, LEAN = SetUp(), SetUp(SKILL, HIDE_OWN, False, TRIM)
WELL_PLAYED = STRATEGIES["Fit the moment"]


@cache
def units(
    set_up: SetUp, choices: tuple[str, ...] = WELL_PLAYED, read_weight: float = QUOTA.read_weight
) -> float:
    """With no limit in the way, so that a lock-out does not blur the comparison."""
    return Day(choices, set_up.project(), quota=Quota("max20", read_weight)).units


def target_units() -> int:
    return int(round(units(LEAN) + 10, -1))


def savings_by_choice(read_weight: float) -> dict[str, float]:
    """The share of the day's quota that each choice saves by itself, on an otherwise well-played day."""

    def saved(index: int) -> float:
        without = (*WELL_PLAYED[:index], STRATEGIES["Never look"][index], *WELL_PLAYED[index + 1 :])
        return 1 - units(GROWN, WELL_PLAYED, read_weight) / units(GROWN, without, read_weight)

    return {
        "A subagent reads the logs": saved(1),
        "/clear between tasks": saved(2),
        "/compact before the break": saved(3),
    }


def savings(read_weight: float) -> dict[str, float]:
    """The same for every habit, those of the set-up included."""

    def saved(changed: SetUp) -> float:
        return 1 - units(changed, WELL_PLAYED, read_weight) / units(GROWN, WELL_PLAYED, read_weight)

    return {
        **savings_by_choice(read_weight),
        "A hook trims test output": saved(SetUp(tests=TRIM)),
        "A short CLAUDE.md": saved(SetUp(handbook=SKILL)),
        "Unused plugins off": saved(SetUp(plugins=False)),
        "Hidden chore skills": saved(SetUp(hidden=HIDE_OWN)),
    }


def check_set_up(handbook: str, hidden: str, plugins: bool, tests: str) -> Verdict:
    set_up = SetUp(handbook, hidden, plugins, tests)
    session = Session(project=set_up.project())
    start = session.context.by_category
    trial = session.branch()
    trial.run("pytest", TEST_TOKENS)
    test_tokens = trial.context.by_category[Category.TOOL_OUTPUT]
    sizes = {**{f"At start: {name}": n for name, n in start.items() if n}, "Each test run adds": test_tokens}
    shown = [Panel("Tokens", "\n".join(f"{name:<26}{tokens:>8,}" for name, tokens in sizes.items()))]
    result = f"The day takes {number(units(set_up))} units; the target is {number(target_units())}."
    if not session.sees("review: "):
        return Verdict(False, f"{result} And Claude can no longer find the review skill by itself.", shown)
    if units(set_up) <= target_units():
        return Verdict(
            True, f"{result} That is {1 - units(set_up) / units(GROWN):.0%} less, every day.", shown
        )
    waste = {
        "The test output still arrives whole.": set_up._replace(tests=TRIM),
        "The handbook still loads at start.": set_up._replace(handbook=SKILL),
        "The plugins' descriptions are still in every request.": set_up._replace(plugins=False),
        "The chores' descriptions are still in every request.": set_up._replace(hidden=HIDE_OWN),
    }
    return Verdict(False, f"{result} {min(waste, key=lambda reason: units(waste[reason]))}", shown)
