"""Whose a file is."""

import os

from contextlab.simulation.settings import table

from .configuration import Configuration
from .disk import Layout
from .finding import Owner
from .ignoring import Ignored
from .search import GitRepository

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
    def __init__(self, layout: Layout, repository: GitRepository, configuration: Configuration) -> None:
        self._layout, self._repository = layout, repository
        self.is_ignored = Ignored(repository).covers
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
