"""Reports on the learner's own sessions. They read nothing until asked, and the notebook keeps none of it."""

from collections.abc import Callable

from contextlab.audit.page import fragment, last_week
from contextlab.audit.report import Audit
from contextlab.output import is_remote
from contextlab.transcripts import History, default_folder, read_paths, read_uploads

from .files import files_row, has_disk, path_in
from .form import Form, Sent, Shows, slot
from .frame import Shown, box, live_only

MOST_UPLOAD_MIB = 256
_LOCAL = "Everything stays on this machine. Leave the path empty for Claude Code's own folder."
_BROWSER = (
    "This notebook runs in your browser, so the files that you choose stay there. "
    "Transcripts are the <code>.jsonl</code> files in <code>~/.claude/projects</code>."
)
_REMOTE = (
    "This notebook runs on a server, and a transcript holds your prompts and your code. So it takes none."
)
_SHARE = (
    "On your own machine, run <code>contextlab audit --share mine.json</code>, and upload that file: "
    "it holds figures only."
)
_NO_CLOCK = "To see your week, run <code>contextlab audit</code> on your own machine."


def sessions_form(read: str, report: Callable[[History, Sent], str], takes_shares: bool = True) -> Form:
    def show(sent: Sent) -> Shows:
        if sent.files:
            return {"report": report(read_uploads(sent.files, shares_only=is_remote()), sent)}
        return {"report": report(read_paths([path_in(sent, default_folder)], sent.progress), sent)}

    if is_remote() and not takes_shares:
        return Form(f"<p>{_REMOTE} {_NO_CLOCK}</p>", {})
    about = f"{_REMOTE} {_SHARE}" if is_remote() else _LOCAL if has_disk() else _BROWSER
    accept = ".json" if is_remote() else ".jsonl,.json" if takes_shares else ".jsonl"
    source = files_row("~/.claude/projects", read, accept, MOST_UPLOAD_MIB)
    return Form(f"<p>{about}</p>{source}{slot('report')}", {"read": show})


def own_sessions() -> Shown:
    form = sessions_form(
        "Read my sessions", lambda history, sent: fragment(Audit(history, progress=sent.progress))
    )
    return live_only(
        box("Your sessions", [form]), "The audit of your own sessions, of which this file keeps nothing."
    )


def own_week() -> Shown:
    form = sessions_form("Read my last week", lambda history, _: last_week(history), takes_shares=False)
    return live_only(box("Your week", [form]), "Your own last week, of which this file keeps nothing.")
