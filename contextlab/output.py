"""Writing for people: files that replace nothing of theirs, and text that stays text."""

import os
import stat
from pathlib import Path

from contextlab.simulation.errors import InputError

_REMOTE_VARIABLES = (
    "JUPYTERHUB_USER",
    "JUPYTERHUB_API_URL",
    "BINDER_SERVICE_HOST",
    "BINDER_REPO_URL",
    "COLAB_RELEASE_TAG",
)


def is_remote() -> bool:
    """Whether the kernel runs on somebody else's machine."""
    return any(os.environ.get(name) for name in _REMOTE_VARIABLES)


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def refuse_unwritable_folder(folder: Path) -> None:
    """Try it out: the permissions say nothing of a full disk or a network share."""
    if not folder.is_dir():
        raise InputError(f"the folder {folder} does not exist")
    trial = _partial_in(folder)
    try:
        try:
            trial.write_bytes(b".")
        finally:
            trial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"nothing can be written in {folder.absolute()}: {error.strerror}") from None


def refuse_foreign_file(path: Path, signature: str, advice: str = "choose another name") -> None:
    """Files that contextlab wrote start with their kind's `signature`; no other file is replaced."""
    refuse_unwritable_folder(path.parent)
    if not os.path.lexists(path):
        return
    if path.is_file() and not path.is_symlink():
        with path.open("rb") as file:
            if file.read(len(signature.encode())) == signature.encode():
                return
    raise InputError(f"{path} exists and is not a file of this kind that contextlab wrote; {advice}")


def write_own_file(path: Path, text: str, signature: str) -> None:
    assert text.startswith(signature)
    refuse_foreign_file(path, signature)
    write_atomically(path, text.encode("utf-8", "replace"))


def write_atomically(path: Path, content: bytes) -> None:
    """A crash leaves the old file or the new one, never half of one. The new one has the old one's mode."""
    partial = _partial_in(path.parent)
    try:
        with partial.open("xb") as file:
            if path.exists():  # before the content, which may be private
                partial.chmod(stat.S_IMODE(path.stat().st_mode))
            file.write(content)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        if partial.exists():
            partial.unlink()


def _partial_in(folder: Path) -> Path:
    return folder / f".contextlab-{os.urandom(6).hex()}.partial"
