"""Whose a file is. Git is not run: a repository's own configuration can make it start programs."""

import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from contextlab.simulation.settings import table

from .configuration import Configuration
from .disk import Layout, read_or_nothing
from .finding import Owner
from .search import Repository

_VENDORED = {
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "thirdparty",
    "node_modules",
    "site-packages",
}
_PERSONAL = {"CLAUDE.local.md", "settings.local.json"}


class Owners:
    def __init__(self, layout: Layout, repository: Repository, configuration: Configuration) -> None:
        self._layout, self._repository = layout, repository
        self._patterns: dict[Path, GitIgnoreSpec] = {}
        # `npx skills` notes here what it has copied into the project.
        self._installed = table(
            configuration.read(repository.root / "skills-lock.json", quiet=True).content, "skills"
        )

    def of(self, shown: str) -> Owner:
        """Of a path as the report shows it. With no path, a finding is about the shell or an option."""
        machine, root = self._layout.machine, self._repository.root
        path = self._layout.root / shown
        if not shown:
            return Owner.YOU
        downloads = (machine.managed, machine.config / "plugins", machine.config / "skills/synced")
        if any(path.is_relative_to(folder) for folder in downloads):
            return Owner.OTHERS
        if not path.is_relative_to(root) or path.is_relative_to(machine.config) or path.name in _PERSONAL:
            return Owner.YOU
        # The subfolders on the way to the file, below the one where the session starts.
        folders = [
            f
            for f in path.parents
            if self._layout.root in f.parents and ".claude" not in f.relative_to(root).parts
        ]
        if any(f.name in _VENDORED or os.path.lexists(f / ".git") for f in folders):
            return Owner.OTHERS
        if path.name == "SKILL.md" and path.parent.name in self._installed:
            return Owner.OTHERS
        if self.is_ignored(path):
            return Owner.OTHERS if folders and self.is_ignored(folders[0], is_folder=True) else Owner.YOU
        return Owner.TEAM

    def is_ignored(self, path: Path, *, is_folder: bool = False) -> bool:
        """Does git leave it out? The path need not exist."""
        root = self._repository.root
        if not path.is_relative_to(root):
            return False
        steps = path.relative_to(root).parts
        if self._is_tracked("/".join(steps)):
            return False
        for depth in range(1, len(steps) + 1):  # nothing comes back from an ignored folder
            ending = "/" if is_folder or depth < len(steps) else ""
            verdicts = (
                self._spec(root.joinpath(*steps[:at])).check_file("/".join(steps[at:depth]) + ending).include
                for at in reversed(range(depth))
            )
            if next((verdict for verdict in verdicts if verdict is not None), False):
                return True
        return False

    def _is_tracked(self, path: str) -> bool:
        """An entry of git's index ends with the length of its path, and the path."""
        name = os.fsencode(path)
        return min(len(name), 0xFFF).to_bytes(2) + name + b"\0" in self._index

    @cached_property
    def _index(self) -> bytes:
        return read_or_nothing(self._repository.git_folder / "index")

    def _spec(self, folder: Path) -> GitIgnoreSpec:
        if folder not in self._patterns:
            is_root = folder == self._repository.root
            files = [
                *([self._repository.main / ".git/info/exclude"] if is_root else []),
                folder / ".gitignore",
            ]
            spec = GitIgnoreSpec.from_lines([])
            for file in files:
                for line in read_or_nothing(file).decode("utf-8-sig", "replace").splitlines():
                    with suppress(ValueError):  # git, too, passes over a pattern that it cannot read
                        spec += GitIgnoreSpec.from_lines([line])
            self._patterns[folder] = spec
        return self._patterns[folder]
