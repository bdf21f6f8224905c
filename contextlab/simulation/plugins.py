"""Where a plugin keeps its parts: in the standard folders, or in those that its manifest names."""

import json
import posixpath
from collections.abc import Iterator, Mapping

from .project import Project

MANIFEST = ".claude-plugin/plugin.json"
STANDARD = {"skills": "skills", "commands": "commands", "agents": "agents", "outputStyles": "output-styles"}


def part_paths(files: Mapping[str, str], folder: str, part: str) -> list[str]:
    """Files and folders. Named skills add to the standard folder; any other part replaces it."""
    try:
        named = json.loads(files.get(f"{folder}/{MANIFEST}", "")).get(part, [])
    except (ValueError, AttributeError, RecursionError):
        named = []
    if isinstance(named, dict):  # commands, by their names
        named = [entry.get("source") for entry in named.values() if isinstance(entry, dict)]
    paths = [path for path in (named if isinstance(named, list) else [named]) if isinstance(path, str)]
    if part == "skills" or not paths:
        paths.insert(0, STANDARD[part])
    whole = (posixpath.normpath(posixpath.join(folder, path)) for path in paths)
    return [path for path in dict.fromkeys(whole) if f"{path}/".startswith(f"{folder}/")]


def part_files(project: Project, part: str) -> Iterator[tuple[str, str, str]]:
    """The plugin's name, the file's name within it, and its path, for each Markdown file of a part."""
    for plugin, folder in project.plugins.items():
        own = [path for path in project.files if path.startswith(f"{folder}/") and path.endswith(".md")]
        for place in part_paths(project.files, folder, part):
            for path in own:
                if path != place and not path.startswith(f"{place}/"):
                    continue
                steps = (path[len(place) + 1 :] or posixpath.basename(path)).removesuffix(".md").split("/")
                if part != "skills":
                    yield plugin, ":".join(steps), path
                elif steps[-1] == "SKILL" and len(steps) <= 2:
                    yield plugin, path.split("/")[-2], path
