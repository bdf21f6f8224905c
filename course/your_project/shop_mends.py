"""Lesson 11's changes to the sample project: the mends, and the near misses."""

from collections.abc import Callable

from contextlab.course.controls import named
from contextlab.inspection.sample import sample
from contextlab.simulation import Project, filler

Change = Callable[[Project], Project]
DEPLOY, SETTINGS, MEMORY = ".claude/skills/deploy/SKILL.md", ".claude/settings.json", sample().memory_path
PAYMENTS = "Never touch the payments table."
BACKUP = "Never migrate without a fresh backup."
PORT = "The staging database has moved to port 5433."
TEAM_WINDOW_TOKENS = 200_000


def replacing(path: str, old: str, new: str) -> Change:
    return lambda project: project.with_file(path, project.files[path].replace(old, new))


def _safety_first(project: Project) -> Project:
    safety = f"## Safety\n\n{BACKUP}\n"
    text = project.files[DEPLOY].replace(safety, "").replace("## Reference", f"{safety}\n## Reference")
    return project.with_file(DEPLOY, text)


def _notes_to_topic(project: Project) -> Project:
    lines = project.files[MEMORY].splitlines(keepends=True)
    old, new = "".join(lines[:-20]), "".join(lines[-20:])
    project = project.with_file(f"{project.memory_folder}/older.md", old)
    return project.with_file(MEMORY, f"- Older notes are in older.md.\n{new}")


def _runbook_to_skill(project: Project) -> Project:
    rest, runbook = project.files["CLAUDE.md"].split("## Migration runbook\n")
    return project.with_file("CLAUDE.md", rest).with_skill("migrate", "How to migrate the database.", runbook)


def _compact_instructions(project: Project) -> Project:
    section = "\n## Compact Instructions\nKeep the changed files, the failing tests and open decisions."
    return project.with_line("CLAUDE.md", section)


def _as_it_is(project: Project) -> Project:
    return project


LEAVE, DELETE = named("leave", "Leave it"), named("delete", "Delete the line")
POINT, TO_TOP = named("point", "Point it at docs/rules/"), named("top", "Move it to the top")
TO_TOPIC = named("topic", "Move old notes to a topic file")
CHOICES: dict[str, dict[str, Change]] = {
    "payments": {
        LEAVE: _as_it_is,
        DELETE: replacing("CLAUDE.md", "@docs/payments.md", ""),
        POINT: replacing("CLAUDE.md", "@docs/payments.md", "@docs/rules/payments.md"),
    },
    "backup": {
        LEAVE: _as_it_is,
        TO_TOP: _safety_first,
        named("shouted", "Mark it IMPORTANT"): replacing(DEPLOY, BACKUP, f"**IMPORTANT:** {BACKUP}"),
    },
    "port": {
        LEAVE: _as_it_is,
        named("repeat", "Repeat it at the end"): lambda project: project.with_line(
            MEMORY, f"- Remember: {PORT}"
        ),
        TO_TOPIC: _notes_to_topic,
    },
    "window": {text: replacing(SETTINGS, '"200k"', text) for text in ('"200k"', "200", "200000", '"200000"')},
}
SOLUTION = {
    "payments": POINT,
    "backup": TO_TOP,
    "port": TO_TOPIC,
    "window": "200000",
}
STEPS: dict[str, Change] = {
    "As found": _as_it_is,
    "Mend the window": CHOICES["window"][SOLUTION["window"]],
    "Mend the import": CHOICES["payments"][SOLUTION["payments"]],
    "Move Safety to the top": _safety_first,
    "Shorten MEMORY.md": _notes_to_topic,
    "Move the runbook to a skill": _runbook_to_skill,
    "Add Compact Instructions": _compact_instructions,
}


def chosen(**choices: str) -> Project:
    project = sample()
    for name, choice in choices.items():
        project = CHOICES[name][choice](project)
    return project


def after_steps(count: int) -> Project:
    project = sample()
    for change in list(STEPS.values())[:count]:
        project = change(project)
    return project


def with_more_skills(project: Project, count: int) -> Project:
    description = filler(8, "Use").replace("\n", " ").removeprefix("- ")
    for number in range(1, count + 1):
        project = project.with_skill(f"tool-{number:02}", description, "Steps.\n")
    return project
