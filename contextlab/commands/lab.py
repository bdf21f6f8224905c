"""Copy the lessons to the learner's folder, and open the first in JupyterLab."""

import argparse
import os
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

from contextlab.course.catalogue import notebooks
from contextlab.course.folder import copy_lessons, default_folder
from contextlab.output import refuse_unwritable_folder
from contextlab.simulation.errors import InputError
from contextlab.simulation.facts import DATA

_JUPYTER_WRITES_TO = (
    "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR",
)  # fmt: skip


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="your copy (default: ~/contextlab)"
    )
    parser.epilog = "Options after DIR go to JupyterLab, such as --no-browser or --port 8890."


def run(arguments: argparse.Namespace) -> int:
    folder = (arguments.folder or default_folder()).resolve()
    for line in [*copy_lessons(folder), f"Your lessons are in {folder}."]:
        print(line, flush=True)

    # First on the path, so these settings win over the machine's, and the command line wins over them.
    config_path = filter(None, [str(DATA / "jupyter"), os.environ.get("JUPYTER_CONFIG_PATH")])
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(config_path)
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")  # the kernel that has contextlab
    from jupyterlab.labapp import LabApp

    first = next(iter(notebooks().values())).name
    ours = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{first}"]
    with ExitStack() as stack:
        if not _jupyter_can_write():
            spare = stack.enter_context(tempfile.TemporaryDirectory(prefix="contextlab-"))
            os.environ.update({name: str(Path(spare, name)) for name in _JUPYTER_WRITES_TO})
        LabApp.launch_instance([*ours, *arguments.jupyter_options])
    return 0


def _jupyter_can_write() -> bool:
    """On a read-only or full disk, Jupyter would start no kernel."""
    from jupyter_core.paths import jupyter_runtime_dir

    with suppress(OSError, InputError):
        Path(jupyter_runtime_dir()).mkdir(0o700, parents=True, exist_ok=True)
        refuse_unwritable_folder(Path(jupyter_runtime_dir()))
        return True
    return False
