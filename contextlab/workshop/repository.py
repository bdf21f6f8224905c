"""The part of a repository that may go to the whole room: instruction files that every clone has.

Files are taken one by one, and each must pass. The inspection then runs on a copy of these alone,
so it cannot reach anything else. No settings file is ever opened.
"""

import posixpath
import re
from collections import deque
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from contextlab.formats import number
from contextlab.inspection import Machine, ProjectReport, search
from contextlab.inspection.disk import Layout, is_file, is_folder, read_bytes, real
from contextlab.inspection.finding import Owner
from contextlab.inspection.ignoring import Ignored, personal_patterns
from contextlab.inspection.report import Entry
from contextlab.inspection.sample import inspect_copy
from contextlab.room.model import Repository
from contextlab.simulation import Fate, InputError, Project, facts, filler, markup
from contextlab.simulation.loading import Loads, imports_of

MOST_BYTES, MOST_FILES = 2_000_000, 500
_PROSE = (".md", ".mdx", ".markdown")
_PERSONAL = re.compile(r"\.local(\.|$)|^\.env|^settings.*\.json$|^\.mcp\.json$", re.IGNORECASE)
# What the simulation reads of a front matter. Other keys, such as hooks and mcpServers, are settings.
_HARMLESS_KEY = re.compile(
    r"(name|description|when_to_use|paths?|globs|applyTo|context|disable-model-invocation):"
)
_LOADS = {
    Loads.START: "At start",
    Loads.ON_TOUCH: "With a matching file",
    Loads.ON_USE: "On use",
    Loads.NEVER: "Never",
}
_AFTERWARDS = {
    Fate.RELOADED: "Loads again",
    Fate.UNCHANGED: "Stays",
    Fate.ON_TOUCH: "Gone until Claude touches a matching file",
    Fate.HEAD: "Comes back, if it was used",
}


class Taken(NamedTuple):
    """For the trainer to read, each path with a remark."""

    repository: Repository
    sized_only: list[str]
    left_out: dict[str, str]


class _Gate:
    def __init__(self, root: Path) -> None:
        machine = Machine.current()
        self.root, self._config = root, real(machine.config)
        if machine.home.is_relative_to(root) or root.is_relative_to(self._config):
            raise InputError(f"{root} holds your personal files; name the folder of the team's project")
        self._machine = machine
        self._ignored = cache(lambda repository: Ignored(repository, personal_patterns(repository, machine)))

    def refusal(self, path: Path) -> str:
        """Why the file stays out, by its own name or by the one that a link gives it."""
        for place in (path, real(path)):
            if not place.is_relative_to(self.root) or place.is_relative_to(self._config):
                return "it leads outside the repository"
            steps = place.relative_to(self.root).parts
            if any(map(_PERSONAL.search, steps)) or ".git" in steps:
                return "it is personal, or holds settings"
            if any(ignored.covers(place) for ignored in self._ignoring(place)):
                return "git ignores it"
        return ""

    def _ignoring(self, path: Path) -> Iterator[Ignored]:
        """The project's repository, and any that lies inside it."""
        return (
            self._ignored(search.repository(folder, self._machine)) for folder in (self.root, path.parent)
        )

    def shown(self, path: Path) -> str:
        """Up to the first link that leads outside: the names behind it are not the repository's."""
        inside = [place for place in (*reversed(path.parents), path) if self.root in place.parents]
        link = next((place for place in inside if not real(place).is_relative_to(self.root)), path)
        return link.relative_to(self.root).as_posix()


def read_repository(folder: Path) -> Taken:
    if not is_folder(folder):
        raise InputError(f"{folder} is no folder; name the one in which the team starts Claude Code")
    gate = _Gate(real(folder))
    waiting = deque(_instruction_files(gate.root))
    files: dict[str, str] = {}
    sized_only, left_out, unfollowed, total_bytes = [], {}, set(), 0
    while waiting:
        path = gate.root / (name := waiting.popleft())
        if name in files or not is_file(path):
            continue
        if why := gate.refusal(path):
            left_out[gate.shown(path)] = why
            continue
        content = read_bytes(path, MOST_BYTES) or b""
        if (total_bytes := total_bytes + len(content)) > MOST_BYTES or len(files) == MOST_FILES:
            raise InputError(
                f"with {name}, the instruction files are more than {MOST_FILES} or larger than "
                f"{MOST_BYTES:,} bytes; name the subfolder that the team works in"
            )
        if real(path).suffix.lower() in _PROSE:
            files[name] = _without_settings(content.decode("utf-8-sig", "replace"))
        else:
            files[name] = filler(len(content) // 60)
            sized_only.append(name)
        for target, line in _imports(name, files[name]):
            if target:
                waiting.append(target)
            else:
                left_out[f"the import in {name}, line {line}"] = "it leads outside the repository"
            # Behind a link to another folder, the client starts an import from there.
            if not target or gate.refusal(gate.root / target) or real(path).parent != path.parent:
                unfollowed.add((name, line))
    if not files:
        reason = "".join(f" ({name}: {why})" for name, why in list(left_out.items())[:1])
        raise InputError(
            f"{folder} has no CLAUDE.md, AGENTS.md, rule or skill that the whole team gets{reason}; "
            "take this line out"
        )
    report = inspect_copy(Project(files))
    repository = Repository(files, _inventory(report, files), _findings(report, unfollowed))
    return Taken(repository, sized_only, left_out)


def _instruction_files(root: Path) -> list[str]:
    """A file that links give several names comes once, under the first."""
    nowhere = root / ".git/none"
    layout = Layout(root, Machine(nowhere, {}, nowhere, root))
    own = [*search.instructions_in(layout, ""), *search.skills_in(layout, ".claude")]
    first: dict[str, str] = {}
    for name in [*own, *search.below(layout)[0]]:
        first.setdefault(layout.real(name), name)
    return list(first.values())


def _imports(name: str, text: str) -> Iterator[tuple[str, int]]:
    """Each target and its line. One outside the repository is empty."""
    document = markup.split_front_matter(text)
    for found in imports_of(document.body, facts.client(None)):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), found.target))
        is_outside = found.target[0] == "~" or Path(found.target).anchor or target.split("/")[0] == ".."
        yield "" if is_outside else target, found.line + document.body_line - 1


def _without_settings(text: str) -> str:
    """Lines keep their numbers."""
    lines = text.replace("\r\n", "\n").split("\n")
    first = next((place for place, line in enumerate(lines) if line.strip()), 0)
    # Also a front matter that the client would not accept, because empty lines stand above it.
    header_lines = markup.split_front_matter("\n".join(lines[first:]).lstrip()).body_line - 1
    is_harmless = False
    for place in range(first + 1, first + header_lines):
        line = lines[place]
        if line.strip() != "---":
            is_continued = not line[:1].strip() or line.startswith("-")
            is_harmless = is_harmless if is_continued else bool(_HARMLESS_KEY.match(line))
            lines[place] = line if is_harmless else ""
    return "\n".join(lines)


def _inventory(report: ProjectReport, files: dict[str, str]) -> list[dict[str, str]]:
    def afterwards(item: Entry) -> str:
        if item.cut and item.after_compaction is Fate.HEAD:
            return f"Cut from line {item.cut.line} of {item.cut.last_line}"
        return "" if item.loads is Loads.NEVER else _AFTERWARDS.get(item.after_compaction, "Gone")

    own = [item for item in report.items if item.path in files and item.part != "description"]
    return [
        {
            "File": item.path,
            "Tokens": number(item.tokens),
            "Loads": _LOADS[item.loads],
            "After a compaction": afterwards(item),
        }
        for item in sorted(own, key=lambda item: (list(_LOADS).index(item.loads), -item.tokens))
    ]


def _findings(report: ProjectReport, unfollowed: set[tuple[str, int]]) -> list[dict[str, str]]:
    """The copy lacks what was left out, and the repository is not to blame for that."""
    return [
        {
            "Weight": str(found.weight),
            "Where": ":".join(map(str, filter(None, [found.path, found.line]))),
            "Finding": f"{found.message} {found.mend}",
        }
        for found in report.findings
        if (found.owner is Owner.TEAM or not found.path)
        and (found.path, found.line) not in unfollowed
        and found.kind not in ("outside-import", "unchecked-release")
    ]
