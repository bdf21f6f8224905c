import ast
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
PACKAGES = {name: ROOT / folder for name, folder in SETTINGS["package-dir"].items()}


def test_the_wheel_lists_every_package_and_every_file():
    assert set(PACKAGES) == set(SETTINGS["packages"])
    for folder in PACKAGES.values():
        shipped = {path for pattern in SETTINGS["package-data"]["*"] for path in folder.glob(pattern)}
        files = {
            p
            for p in folder.rglob("*")
            if p.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(p.parts)
        }
        assert files - shipped == set()


def test_only_the_widgets_import_ipywidgets():
    for path in (ROOT / "contextlab").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert "ipywidgets" not in ast.unparse(node), path


def test_the_simulation_loads_no_chart_or_notebook_library():
    code = "from contextlab.simulation import *; import sys; print(*{'altair', 'IPython'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize(
    ("file", "old", "new", "check", "complaint"),
    [
        (
            "models.toml",
            "cache_read_usd = 0.5",
            "cache_read_usd = 0.6",
            "lessons/00-start-here.ipynb",
            "mismatch",
        ),
        (
            "facts/measured.toml",
            "value = 32_411",
            "value = 40_000",
            "tests/test_lessons.py",
            "run tools/refresh.py",
        ),
    ],
)
def test_a_changed_fact_fails_the_saved_outputs_and_the_prose(tmp_path, file, old, new, check, complaint):
    for name, folder in PACKAGES.items():
        shutil.copytree(
            folder, tmp_path / name.replace(".", "/"), ignore=shutil.ignore_patterns("__pycache__")
        )
    (tmp_path / "contextlab" / "tests").mkdir()
    shutil.copy(ROOT / "tests" / "course" / "test_lessons.py", tmp_path / "contextlab" / "tests")
    facts = tmp_path / "contextlab" / "data" / file
    facts.write_text(facts.read_text().replace(old, new))
    options = ["--nbval", "--nbval-current-env", "--import-mode=importlib", "-x", "-k", "start-here"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options, tmp_path / "contextlab" / check],
        env={**os.environ, "PYTHONPATH": os.pathsep.join([str(tmp_path), str(ROOT / "tools")])},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert run.returncode == 1
    assert complaint in run.stdout
