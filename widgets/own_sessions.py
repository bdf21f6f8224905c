"""The audit of the learner's own sessions. It reads nothing until asked, and the notebook keeps none of it."""

import sys

import ipywidgets as widgets

from contextlab.audit.page import fragment
from contextlab.audit.report import Audit
from contextlab.output import is_remote
from contextlab.transcripts import History, default_folder, read_paths, read_uploads

from .files import FileSource
from .frame import Shown, box, live_only

_LOCAL = (
    "Everything stays on this machine. Leave the path empty for Claude Code's own folder. "
    "Give large files by their path, because Jupyter limits the size of an upload."
)
_BROWSER = (
    "This notebook runs in your browser, so the files that you choose stay there. "
    "Transcripts are the <code>.jsonl</code> files in <code>~/.claude/projects</code>."
)
_REMOTE = (
    "This notebook runs on a server, and a transcript holds your prompts and your code. So it takes none. "
    "On your own machine, run <code>contextlab audit --share mine.json</code>, and upload that file: "
    "it holds figures only."
)


class OwnSessions:
    def __init__(self) -> None:
        remote = is_remote()
        self.source = FileSource(
            "~/.claude/projects",
            lambda path: self._show(read_paths([path], self.source.progress)),
            lambda files: self._show(read_uploads(files, shares_only=remote)),
            button="Read my sessions",
            accept=".json" if remote else ".jsonl,.json",
            default=default_folder,
        )
        self.results = widgets.HTML()
        about = _REMOTE if remote else _BROWSER if sys.platform == "emscripten" else _LOCAL
        self.box = box("Your sessions", [widgets.HTML(f"<p>{about}</p>"), self.source.box, self.results])

    def _show(self, history: History) -> None:
        self.results.value = fragment(Audit(history, progress=self.source.progress))


def own_sessions() -> Shown:
    return live_only(OwnSessions().box, "The audit of your own sessions, of which this file keeps nothing.")
