"""What a team sees in CI: whose a finding is, what fails the check, and how long the report is."""

import json
import shutil
import subprocess

import pytest

from contextlab.simulation import filler

BROKEN = "@docs/gone.md"
SKILL = ".claude/skills/ship/SKILL.md"


def owners(place, **where):
    found = place.report(**where)["findings"]
    return [(f["owner"], f["weight"]) for f in found if f["weight"] != "advice"]


@pytest.mark.parametrize(
    ("files", "owner", "weight"),
    [
        ({"CLAUDE.md": BROKEN}, "team", "serious"),
        ({"api/.claude/rules/a.md": BROKEN}, "team", "serious"),
        ({"CLAUDE.local.md": BROKEN}, "you", "serious"),
        ({"~/.claude/settings.json": "{"}, "you", "serious"),
        ({".claude/settings.local.json": "{"}, "you", "serious"),
        ({".claude/settings.json": "{", ".gitignore": ".claude/"}, "you", "serious"),
        (
            {".claude/settings.json": "{", ".gitignore": ".claude/*\n!.claude/settings.json"},
            "team",
            "serious",
        ),
        ({"CLAUDE.md": BROKEN, ".git/info/exclude": "CLAUDE.md"}, "you", "serious"),
        ({"~/managed/managed-settings.json": "{"}, "others", "serious"),
        ({"build/x/CLAUDE.md": "\0", ".gitignore": "\\\n/build\r\n"}, "others", "warning"),
        ({"a/out/CLAUDE.md": "\0", "a/.gitignore": "out/"}, "others", "warning"),
        ({"a/out/CLAUDE.md": "\0", ".gitignore": "out/", "a/.gitignore": "!out/"}, "team", "serious"),
        ({"third_party/x/CLAUDE.md": BROKEN}, "others", "warning"),
        ({"libs/x/CLAUDE.md": BROKEN, "libs/x/.git": "gitdir: ../../.git/modules/x"}, "others", "warning"),
        (
            {SKILL: f"{filler(400)}\nNever push.", "skills-lock.json": {"skills": {"ship": {}}}},
            "others",
            "warning",
        ),
        ({"CLAUDE.md": BROKEN, ".gitignore": "docs/"}, "team", "warning"),
        ({"CLAUDE.md": BROKEN, ".gitmodules": '[submodule "d"]\n\tpath = docs\n'}, "team", "warning"),
        ({"CLAUDE.md": "@../sibling/CLAUDE.md"}, "team", "warning"),
        ({"templates/app/CLAUDE.md": BROKEN}, "team", "warning"),
    ],
)
def test_the_check_fails_only_on_what_the_team_owns_and_loses(place, files, owner, weight):
    place.write({".git/HEAD": "", **files})
    assert owners(place) == [(owner, weight)]
    assert place.run("--check")[0] == ((owner, weight) == ("team", "serious"))


def test_the_shell_and_a_link_to_a_personal_file_fail_nothing(place, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "big")
    place.link(".claude/rules/mine.md", place.home / "gone.md")
    assert owners(place) == [("you", "serious"), ("team", "warning")]


def test_files_above_the_starting_folder_are_the_teams_up_to_the_repositorys_root(place):
    place.write({".git/HEAD": "", "CLAUDE.md": "\0", "../CLAUDE.md": "\0", "vendor/a.txt": ""})
    assert owners(place, start_in="vendor") == [("team", "serious"), ("you", "serious")]


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_file_that_git_tracks_is_the_teams_though_a_pattern_ignores_it(place):
    place.write({".gitignore": "CLAUDE.md", "CLAUDE.md": "\0", "api/CLAUDE.md": "\0"})
    for words in ("init", "add --force api/CLAUDE.md"):
        subprocess.run(["git", *words.split()], cwd=place.root, check=True, capture_output=True)
    found = {f["path"]: f["owner"] for f in place.report()["findings"] if f["kind"] == "not-utf-8"}
    assert found == {"CLAUDE.md": "you", "api/CLAUDE.md": "team"}


def test_a_large_projects_report_opens_with_its_findings_and_fits_two_screens(place):
    for n in range(30):
        place.write(
            {
                f"p{n}/CLAUDE.md": f"@gone-{n}.md",
                f"p{n}/AGENTS.md": "Text",
                f".claude/rules/r{n}.md": f"---\nglobs: a\n---\n{filler(201 + n)}",
                f".claude/skills/s{n}/SKILL.md": filler(400) + ("\nNever skip the tests." if n % 2 else ""),
            }
        )
    place.write({"CLAUDE.md": "Text", ".claude/settings.json": {"compactAt": 1, "autoCompactWindow": "1M"}})
    short, whole = place.run()[1], place.run("--all")[1]
    findings = place.report()["findings"]
    assert short.splitlines()[2].startswith("Findings: ")
    assert len(short.splitlines()) <= 80
    assert all(short.count(f": {finding['kind']}") == 1 for finding in findings)
    assert "broken-import, 30 times" in short
    assert all(f"{finding['path']}:{finding['line']}" in whole for finding in findings)
    assert all(item["path"] in whole for item in json.loads(place.run("--json")[1])["items"])
