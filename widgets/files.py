"""Files in and out, the same on a laptop, on a hub and in JupyterLite."""

import base64
import sys
import time
from collections.abc import Callable
from html import escape
from pathlib import Path

import ipywidgets as widgets

from contextlab.output import is_remote, printable
from contextlab.simulation import InputError


def typed_path(text: str) -> Path:
    if not (bare := text.strip().strip("\"'")):  # "Copy as path" adds quotes
        raise InputError("type the name of a folder")
    if "\0" in bare:
        raise InputError(f"{bare} is no name for a folder")
    try:
        return Path(bare).expanduser()
    except RuntimeError:
        raise InputError(f"{bare} starts with a home folder that does not exist") from None


def download_link(name: str, content: bytes) -> str:
    """The content is in the link, so it needs no server."""
    address = f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"
    return f'<a download="{escape(name)}" href="{address}"><u>Download {escape(name)}</u></a>'


def status(text: str) -> str:
    return f'<p role="status">{escape(printable(text))}</p>' if text else ""


class FileSource:
    """A path where the kernel shares a disk with the learner, and an upload everywhere. Each read replaces the last."""

    def __init__(
        self,
        example: str,
        from_path: Callable[[Path], None],
        from_upload: Callable[[dict[str, bytes]], None],
        *,
        button: str = "Read the folder",
        accept: str = ".json",
        default: Callable[[], Path] | None = None,
    ) -> None:
        self._from_upload, self._default, self._progress_due = from_upload, default, 0.0
        self.path = widgets.Text(placeholder=example, description="Path")
        self.read = widgets.Button(description=button)
        self.upload = widgets.FileUpload(
            accept=accept,
            multiple=True,
            description="Choose files",
            layout={"width": "auto", "margin": "8px 2px 2px"},
        )
        self.status = widgets.HTML()
        self.read.on_click(lambda _: self.attempt(lambda: from_path(self._typed())))
        self.upload.observe(lambda change: self.attempt(self._uploaded) if change.new else None, "value")
        has_disk = not is_remote() and sys.platform != "emscripten"
        inputs = [self.path, widgets.HBox([self.read, self.upload])] if has_disk else [self.upload]
        self.box = widgets.VBox([*inputs, self.status])

    def attempt(self, step: Callable[[], None]) -> None:
        """An error in a callback would vanish."""
        self.status.value = status("Reading…")
        try:
            step()
            self.status.value = ""
        except (InputError, OSError) as error:
            self.status.value = status(f"Not read: {error}. What is shown has not changed.")

    def progress(self, task: str, share_done: float) -> None:
        if time.monotonic() >= self._progress_due:
            self._progress_due = time.monotonic() + 0.3
            self.status.value = status(f"{task}: {share_done:.0%}")

    def _typed(self) -> Path:
        if self._default and not self.path.value.strip():
            return self._default()
        return typed_path(self.path.value)

    def _uploaded(self) -> None:
        files: dict[str, bytes] = {}
        for number, file in enumerate(self.upload.value, 1):
            name = file["name"]
            files[f"{number}-{name}" if name in files else name] = bytes(file["content"])
        self.upload.value = ()  # a widget's state must not hold on to the files
        self._from_upload(files)
