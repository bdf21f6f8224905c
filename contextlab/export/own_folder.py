"""Write a folder again without touching a file that someone else put there or changed."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from contextlab.output import refuse_unwritable_folder, write_atomically
from contextlab.simulation.errors import InputError

SITE = ".contextlab-site.json"


class _Manifest(msgspec.Struct):
    format: int
    digests: dict[str, str]


def own_files(folder: Path, manifest: str = SITE) -> list[Path]:
    """What was last written there. A site takes only a folder that is new, empty, or an earlier site."""
    refuse_unwritable_folder(folder if folder.is_dir() else folder.parent)
    if not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return []
    try:
        written = msgspec.json.decode((folder / manifest).read_bytes(), type=_Manifest).digests
    except (OSError, msgspec.DecodeError):
        if manifest != SITE:
            return []
        raise InputError(
            f"{folder} exists and is not a site that contextlab wrote; choose another name"
        ) from None
    ours = {
        folder / name: digest
        for name, digest in written.items()
        if (folder / name).is_file() and (folder / name).parent.resolve().is_relative_to(folder.resolve())
    }
    for path, digest in ours.items():
        if path.is_symlink() or _digest(path.read_bytes()) != digest:
            raise InputError(
                f"{path} was changed after contextlab wrote it; move it away, or choose another folder"
            )
    return list(ours)


def replace_own_files(folder: Path, built: Path) -> None:
    found = (path for path in built.rglob("*") if path.is_file())
    write_own_files(folder, {path.relative_to(built).as_posix(): path.read_bytes() for path in found})


def write_own_files(folder: Path, files: Mapping[str, bytes], manifest: str = SITE) -> None:
    """Other files, such as .git or CNAME, stay."""
    old = set(own_files(folder, manifest))
    for name in files:
        above = [folder / parent for parent in Path(name).parents][:-1]
        foreign = [path for path in above if path.is_symlink() or (path.is_file() and path not in old)]
        if os.path.lexists(folder / name) and folder / name not in old:
            foreign.append(folder / name)
        if foreign:
            raise InputError(f"{foreign[0]} is not contextlab's; move it away, or choose another folder")
    for path in old:
        path.unlink()
    folder.mkdir(exist_ok=True)
    # The manifest goes first, so that an interrupted run can be repeated.
    listed = _Manifest(1, {name: _digest(content) for name, content in files.items()})
    write_atomically(folder / manifest, msgspec.json.encode(listed))
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
