"""An @ that was meant to import a file, and imports nothing."""

import re
from collections.abc import Iterator
from pathlib import Path

from contextlab.simulation import markup
from contextlab.simulation.loading import Item, imports_of

from .disk import is_file, is_folder, read_or_nothing
from .finding import Flaw, Weight
from .survey import Survey

_DOCUMENT = re.compile(r".+\.(mdx?|mdc|markdown|txt|rst)", re.IGNORECASE)
_DATA = re.compile(r".+\.(json|toml|ya?ml)", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"[<{$\[…]|\.\.\.|path/to/")
_EXAMPLES = {
    "examples",
    "example",
    "templates",
    "template",
    "fixtures",
    "__fixtures__",
    "testdata",
    "samples",
}


def flaws(item: Item, survey: Survey) -> Iterator[Flaw]:
    document, path = markup.split_front_matter(survey.files[item.path]), survey.layout.shown(item.path)
    for found in imports_of(document.body, survey.client):
        if _PLACEHOLDER.search(found.target) or (
            not found.rest and is_file(_place(item, found.target, survey))
        ):
            continue
        written = (found.target + found.rest).rstrip(".,;:!?)")
        target = written.replace("\\", "/")
        meant, weight = _place(item, target, survey), Weight.SERIOUS
        stands_alone = bool(re.search(rf"(?m)^[-* \t]*@{re.escape(written)}\s*$", document.body))
        if found.rest and (is_file(meant) or _DOCUMENT.fullmatch(target)):
            message = f"@{written} imports nothing, because a backslash ends the path."
            mend = "Write / and not \\ in an import, on Windows too."
        elif is_file(meant):
            message = f"@{found.target} imports nothing, because the punctuation counts as part of the name."
            mend = "Put a space after the file's name."
        elif target.startswith("/") and not _DOCUMENT.fullmatch(target):  # an alias, as in @/lib/utils
            continue
        elif "*" in target or (is_folder(meant) and "/" in target):
            message, weight = f"@{written} imports nothing, because it is not one file.", Weight.WARNING
            mend = "Import each file by its name."
        elif _is_meant_as_file(target, meant, survey, stands_alone=stands_alone):
            message = f"@{written} imports nothing, because there is no such file."
            mend = "Correct the path, or remove it. It starts at the folder of the file that holds it."
            weight = Weight.WARNING if _may_be_absent(target, meant, path, survey) else weight
        else:
            continue
        yield Flaw(weight, "broken-import", path, found.line + document.body_line - 1, message, mend)


def _place(item: Item, target: str, survey: Survey) -> Path:
    return survey.layout.on_disk(survey.layout.imported(item.path, target))


def _is_meant_as_file(target: str, meant: Path, survey: Survey, *, stands_alone: bool) -> bool:
    """@alice, @pytest.fixture and @tsconfig/node20/tsconfig.json are not."""
    if target.startswith(("./", "../", "~/")):
        return True
    if "/" not in target:
        return bool(_DOCUMENT.fullmatch(target) or _DATA.fullmatch(target))
    package = "@" + "/".join(target.split("/")[:2])
    if not meant.suffix or f'"{package}"'.encode() in read_or_nothing(survey.layout.root / "package.json"):
        return False
    return bool(_DOCUMENT.fullmatch(target)) or stands_alone or is_folder(meant.parent)


def _may_be_absent(target: str, meant: Path, importer: str, survey: Survey) -> bool:
    """A personal or generated file is missing in a fresh clone, and a template's until it is used."""
    root = survey.repository.root
    submodules = re.findall(rb"path *= *(\S+)", read_or_nothing(root / ".gitmodules"))
    return (
        (not meant.is_relative_to(root) and not (target.startswith("/") and is_file(root / target[1:])))
        or ".local." in target
        or survey.owners.is_ignored(meant)
        or any(meant.is_relative_to(root / folder.decode(errors="replace")) for folder in submodules)
        or not _EXAMPLES.isdisjoint(Path(importer).parts)
    )
