"""The hub's and Binder's files. tools/check_hub.py tries them with a real hub."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from traitlets.config.loader import PyFileConfigLoader

from contextlab.course.catalogue import notebooks

ROOT = Path(__file__).parents[2]
HUB = PyFileConfigLoader("jupyterhub_config.py", str(ROOT / "hub")).load_config()
# Stands in for the server: it says where it was started, and which settings Jupyter would read first.
REPORT = (
    "import json, os, jupyter_core.paths as p; print(json.dumps([os.getcwd(), p.jupyter_config_path()[0]]))"
)


def started_by(command):
    done = subprocess.run(
        [*command, sys.executable, "-c", REPORT], capture_output=True, text=True, check=True
    )
    folder, settings = map(Path, json.loads(done.stdout))
    assert (settings / "jupyter_server_config.json").exists()
    assert all((folder / path.name).exists() for path in notebooks().values())
    return folder


def test_the_hub_wants_a_real_login_and_stays_on_loopback():
    assert HUB.JupyterHub.authenticator_class == "pam"
    assert HUB.PAMAuthenticator.allowed_groups
    assert "allow_all" not in str(HUB)
    assert HUB.JupyterHub.bind_url.startswith("http://127.0.0.1:")


def test_a_learner_on_the_hub_gets_a_copy_and_keeps_their_edits(private_home, monkeypatch):
    monkeypatch.chdir(private_home)
    wrapper = HUB.Spawner.cmd[: HUB.Spawner.cmd.index(sys.executable, 1)]
    first = started_by(wrapper) / notebooks()["00"].name
    assert first.exists()
    assert first.parent == private_home.resolve() / "contextlab"
    first.write_text("my notes")
    started_by(wrapper)
    assert first.read_text() == "my notes"


@pytest.mark.skipif(os.name == "nt", reason="Binder runs Linux")
def test_binder_starts_its_server_in_a_copy_of_the_lessons(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    assert started_by([ROOT / "start"]) == tmp_path.resolve() / "contextlab"
