"""The learner's copy of the lessons. Their edits are never overwritten."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from contextlab.output import write_atomically
from contextlab.simulation.errors import InputError

from .catalogue import LESSONS

MANIFEST = ".contextlab-copies.json"  # each file's name: the digest of the version that we put there


def is_in_checkout(folder: Path) -> bool:
    resolved = folder.resolve()
    return any(
        (place / "contextlab" / "course" / "folder.py").exists() for place in (resolved, *resolved.parents)
    )


def default_folder() -> Path:
    folder = Path.home() / "contextlab"
    # That is just where `git clone` in the home folder puts the checkout.
    return folder.with_name("contextlab-lessons") if is_in_checkout(folder) else folder


def copy_lessons(folder: Path, source: Path = LESSONS) -> list[str]:
    """Bring the folder up to date, and return what the learner should know about it."""
    if is_in_checkout(folder):
        raise InputError(f"{folder} is inside contextlab's own source; choose a folder outside it")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file; choose a folder")
    known = _read_manifest(folder / MANIFEST)
    copied, news = dict(known), list[str]()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        news.extend(_update(folder, source, copied))
        if copied != known:
            write_atomically(folder / MANIFEST, msgspec.json.encode(copied))
    except OSError as error:
        if not any(folder.glob("*.ipynb")):
            raise InputError(f"the lessons cannot be copied to {folder}: {error.strerror}") from None
        news.append(f"The lessons could not be updated: {error.strerror}. They open as they are.")
    return news


def _update(folder: Path, source: Path, copied: dict[str, str]) -> Iterator[str]:
    for name, content in _shipped(source):
        target, digest = folder / name, _digest(content)
        theirs = _digest(target.read_bytes()) if target.exists() else None
        if theirs == digest:
            copied[name] = digest
        elif theirs is None or theirs == copied.get(name):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, content)
            copied[name] = digest
            if theirs:
                yield f"Updated {name}."
        elif copied.get(name) != digest:
            beside = target.with_stem(f"{target.stem}.new-{digest[:6]}")
            if not beside.exists():
                write_atomically(beside, content)
            copied[name] = digest
            yield f"A newer {name} exists. Yours is unchanged; the new one is {beside.name}."


def _shipped(source: Path) -> Iterator[tuple[str, bytes]]:
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source)
        is_lesson = path.suffix in (".ipynb", ".md", ".html", ".toml")
        if is_lesson and not any(part.startswith((".", "_")) for part in name.parts):
            yield name.as_posix(), path.read_bytes()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_manifest(path: Path) -> dict[str, str]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    except (FileNotFoundError, msgspec.DecodeError):
        return {}  # then every file that differs counts as the learner's
