"""What git ignores. Git is not run: a repository's own configuration can make it start programs."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from .disk import Machine, read_or_nothing
from .search import GitRepository


def personal_patterns(repository: GitRepository, machine: Machine) -> list[Path]:
    """The files with what this user has git ignore everywhere."""
    own = Path(machine.env.get("XDG_CONFIG_HOME") or machine.home / ".config", "git")
    configurations = (own / "config", machine.home / ".gitconfig", repository.main / ".git/config")
    text = "\n".join(os.fsdecode(read_or_nothing(path)) for path in configurations)
    named = re.findall(r'(?im)^\s*excludesfile\s*=\s*"?([^"#;\r\n]+)', text)
    return [own / "ignore", *(repository.root / machine.expanded(name.strip()) for name in named)]


class Ignored:
    def __init__(self, repository: GitRepository, more_patterns: Sequence[Path] = ()) -> None:
        self._repository, self._more = repository, more_patterns
        self._patterns: dict[Path, GitIgnoreSpec] = {}

    def covers(self, path: Path, *, is_folder: bool = False) -> bool:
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
                *([*self._more, self._repository.main / ".git/info/exclude"] if is_root else []),
                folder / ".gitignore",
            ]
            spec = GitIgnoreSpec.from_lines([])
            for file in files:
                for line in read_or_nothing(file).decode("utf-8-sig", "replace").splitlines():
                    with suppress(ValueError):  # git, too, passes over a pattern that it cannot read
                        spec += GitIgnoreSpec.from_lines([line])
            self._patterns[folder] = spec
        return self._patterns[folder]
