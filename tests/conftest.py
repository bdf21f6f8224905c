import json
import os
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from lab_driver import CLIENT_VARIABLES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """One data folder for the Jupyter of all workers and kernels, so that Vega is bundled once in a run."""
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="contextlab-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ["JUPYTER_DATA_DIR"] = folder.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """So that `-k start_here` also takes the cells of 00-start-here.ipynb."""
    for item in items:
        if item.path.suffix == ".ipynb":
            item.extra_keyword_matches.add(item.path.stem.replace("-", "_"))


def pytest_xdist_auto_num_workers(config):
    """Workers pay off for the whole suite only. `-n 2` asks for them on a part."""
    is_whole = config.args_source is config.ArgsSource.TESTPATHS and not config.option.keyword
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 4) if is_whole else 0


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees this machine's own Claude Code, or writes to the checkout."""
    home = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(CLIENT_VARIABLES)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    return home


@pytest.fixture(scope="session")
def reference():
    """Public transcripts and the client's own, which are not ours to ship."""
    folder = Path(os.environ.get("CONTEXTLAB_REFERENCE", Path(__file__).parents[2] / "shared"))
    if not (folder / "transcripts").is_dir():
        pytest.skip("no reference transcripts; CONTEXTLAB_REFERENCE names their folder")
    return folder


@pytest.fixture(scope="session")
def build_workshop(tmp_path_factory):
    """build(folder, **keys) starts a workshop if there is none, sets the keys, and builds it."""
    from contextlab.workshop.build import build_workshop, new_workshop

    spare_home = tmp_path_factory.mktemp("trainer")

    def build(folder, more="", home=spare_home, **keys):
        settings = folder / "workshop.toml"
        if not settings.exists():
            new_workshop(folder)
        text = settings.read_text(encoding="utf-8")
        for key, value in keys.items():
            text = f"{key} = {json.dumps(value)}\n" + re.sub(rf"(?m)^{key} = .*\n", "", text)
        settings.write_text(text + more, encoding="utf-8")
        with pytest.MonkeyPatch.context() as patch:
            patch.delenv("XDG_CONFIG_HOME", raising=False)
            patch.setenv("HOME", str(home))
            patch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
            return "\n".join(build_workshop(folder))

    return build
