"""Write a folder again without touching a file that someone else put there or changed."""

import hashlib
import os
from pathlib import Path

import msgspec

from contextlab.output import refuse_unwritable_folder, write_atomically
from contextlab.simulation.errors import InputError

MANIFEST = ".contextlab-site.json"


class _Manifest(msgspec.Struct):
    format: int
    digests: dict[str, str]


def own_files(folder: Path) -> list[Path]:
    """What the last export left there. Refuses a folder that is neither new, empty, nor such an export."""
    refuse_unwritable_folder(folder if folder.is_dir() else folder.parent)
    if not os.path.lexists(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return []
    try:
        written = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=_Manifest).digests
    except (OSError, msgspec.DecodeError):
        raise InputError(
            f"{folder} exists and is not a site that contextlab wrote; choose another name"
        ) from None
    ours = {name: path for name, path in _files(folder).items() if name in written}
    for name, path in ours.items():
        if path.is_symlink() or _digest(path) != written[name]:
            raise InputError(
                f"{path} was changed after contextlab wrote it; move it away, or choose another folder"
            )
    return list(ours.values())


def replace_own_files(folder: Path, built: Path) -> None:
    """Other files, such as .git or CNAME, stay."""
    old, new = set(own_files(folder)), _files(built)
    for name in new:
        if os.path.lexists(folder / name) and folder / name not in old:
            raise InputError(f"{folder / name} is not contextlab's; move it away, or choose another folder")
    for path in old:
        path.unlink()
    folder.mkdir(exist_ok=True)
    # The manifest goes first, so that an interrupted export can be repeated.
    manifest = _Manifest(1, {name: _digest(path) for name, path in new.items()})
    write_atomically(folder / MANIFEST, msgspec.json.encode(manifest))
    for name, path in new.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, path.read_bytes())


def _files(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
