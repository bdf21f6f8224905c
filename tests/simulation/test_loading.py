"""Every loading rule and cap, each at its edge."""

import pytest

from contextlab.simulation import Fate, Hook, Project, Session, Settings, facts, filler, models, startup
from contextlab.simulation.loading import Loads, Skip
from contextlab.simulation.skills import OVER_BUDGET

CLIENT = facts.client()
MEMORY = Project().memory_path
RULE = ".claude/rules/a.md"
SKILL = ".claude/skills/a/SKILL.md"


def items(files, version=None, model=None, **scopes):
    project = files if isinstance(files, Project) else Project(files)
    chosen = models.model(model)
    return startup.inventory(
        project, Settings(**scopes), facts.client(version), chosen.context_tokens, chosen
    )


def at_start(files, **options):
    return [item.path for item in items(files, **options) if item.loads is Loads.START]


def listed(files, **options):
    return [item.text for item in items(files, **options) if item.loads is Loads.START]


def test_instructions_load_from_the_broadest_place_to_the_narrowest():
    paths = ["/etc/claude-code/CLAUDE.md", "~/.claude/CLAUDE.md", "../../CLAUDE.md", "../CLAUDE.local.md"]
    paths += ["CLAUDE.md", ".claude/CLAUDE.md", RULE, "CLAUDE.local.md"]
    others = ["../other/CLAUDE.md", "web/CLAUDE.md", ".claude/rules/a.txt", "README.md"]
    assert at_start(dict.fromkeys([*others, *reversed(paths)], "Text")) == paths


@pytest.mark.parametrize("rival", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "../CLAUDE.md"])
def test_one_claude_md_turns_every_agents_md_off(rival):
    agents = ["../AGENTS.md", "AGENTS.md", ".claude/AGENTS.md", "web/AGENTS.md"]
    files = dict.fromkeys([*agents, "~/.claude/CLAUDE.md", "~/.claude/AGENTS.md"], "Text")
    assert at_start(files) == ["~/.claude/CLAUDE.md", *agents[:3]]
    assert [item.path for item in items({**files, rival: ""}) if item.note == Skip.SHADOWED] == agents


def test_agents_md_by_import_by_choice_and_in_an_old_client():
    both = {
        "pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}
    }
    files = {"CLAUDE.md": "", "AGENTS.md": ""}
    assert at_start({**files, "CLAUDE.md": "@AGENTS.md"}) == ["CLAUDE.md", "AGENTS.md"]
    assert set(at_start(files, user=both)) == set(files)
    assert at_start(files, project=both) == ["CLAUDE.md"]
    assert at_start({"AGENTS.md": ""}, version="2.1.276") == []


def test_imports_stop_after_the_last_hop_and_a_shorter_way_still_counts():
    files = {"CLAUDE.md": "@1.md", **{f"{n}.md": f"@{n + 1}.md @CLAUDE.md" for n in range(1, 9)}}
    assert len(at_start(files)) == 1 + CLIENT.import_hops
    too_deep = f"{CLIENT.import_hops + 1}.md"
    assert [item.path for item in items(files) if item.note == Skip.TOO_DEEP] == [too_deep]
    assert too_deep in at_start({**files, "CLAUDE.local.md": f"@{too_deep}"})


@pytest.mark.parametrize(
    ("text", "loads"),
    [
        *(
            (text, True)
            for text in ("@a.md", "**@a.md**", "# @a.md", "> - @./a.md#top", "See @a.md.", "<!-- x --> @a.md")
        ),
        *(
            (text, False)
            for text in ("`@a.md`", "```\n@a.md\n```", "    @a.md", "(@a.md)", "x@a.md", "<!--\n@a.md\n-->")
        ),
    ],
)
def test_what_counts_as_an_import(text, loads):
    assert ("a.md" in at_start({"CLAUDE.md": text, "a.md": ""})) == loads


def test_only_the_users_own_files_import_from_outside_unasked():
    files = {"CLAUDE.md": "@../a.md", "../a.md": "", "~/.claude/CLAUDE.md": "@~/b.md", "~/b.md": ""}
    assert at_start(files) == ["~/.claude/CLAUDE.md", "~/b.md", "CLAUDE.md"]


def test_a_picture_is_not_imported():
    assert at_start({"CLAUDE.md": "@a.png @Makefile", "a.png": "", "Makefile": ""}) == [
        "CLAUDE.md",
        "Makefile",
    ]


def test_a_path_rules_import_loads_at_start_and_a_subfolders_on_touch():
    files = {
        "web/CLAUDE.md": "@b.md",
        "web/b.md": "",
        RULE: "---\npaths: web/**\n---\n@../../c.md",
        "c.md": "",
    }
    assert at_start(files) == ["c.md"]


def test_a_file_loads_whole_up_to_its_cap_in_bytes():
    fits = "ä" * (CLIENT.instruction_file_bytes // 2)
    assert listed({"CLAUDE.md": fits}) == [fits]
    assert listed({"CLAUDE.md": fits + "a"}) == []


def test_block_comments_go_and_those_in_code_stay():
    text = "A\n\n<!-- one\ntwo -->\n```\n<!-- kept -->\n```\n"
    assert listed({"CLAUDE.md": text}) == ["A\n\n```\n<!-- kept -->\n```\n"]


def test_excludes_add_up_across_scopes_and_need_the_whole_path():
    files = {"CLAUDE.md": "@a.md", "a.md": "", RULE: "", "CLAUDE.local.md": ""}
    scopes = {
        "user": {"claudeMdExcludes": ["CLAUDE.md", "**/{a,b}.md"]},
        "local": {"claudeMdExcludes": ["**/*.local.md"]},
    }
    assert at_start(files, **scopes) == ["CLAUDE.md"]


@pytest.mark.parametrize(
    "header", ["paths: []", "paths:", "paths: 5", 'paths: "**"', "globs: a", "paths:\n  - **/*.css"]
)
def test_a_rule_with_no_usable_paths_loads_at_start(header):
    assert listed({RULE: f"---\n{header}\n---\nText"}) == ["Text"]


@pytest.mark.parametrize(
    ("paths", "matches"),
    [
        *(
            (paths, True)
            for paths in ("*.css", "deep/**", "web/", "/web/**", "WEB/*", "web/**/*.{js,css}", "a, web")
        ),
        *((paths, True) for paths in ("\n\t- web/**", '["x [", "**/*"]')),
        *((paths, False) for paths in ("./web/**", "/deep", "*.js", '["*.css", "!a.css"]', "[*.css, *.js]")),
        ("{a,b}" * 40, False),
    ],
)
def test_paths_match_as_in_gitignore(paths, matches):
    (rule,) = items({RULE: f"\ufeff---\r\npaths: {paths}\r\n---\r\nText"})
    assert (rule.loads, rule.covers("web/deep/a.css")) == (Loads.ON_TOUCH, matches)


@pytest.mark.parametrize(
    ("folder", "paths"), [("../", "/shop/web/*.css"), ("web/", "/*.css"), ("~/", "/web/*.css")]
)
def test_paths_start_at_the_rules_own_folder(folder, paths):
    (rule,) = items({folder + RULE: f"---\npaths: {paths}\n---\nText"})
    assert [rule.covers(path) for path in ("web/a.css", "a.css", "web/deep/a.css")] == [True, False, False]


def test_memory_stops_at_its_last_line_and_topics_wait():
    lines, topic = CLIENT.memory_lines, MEMORY.replace("MEMORY", "topic")
    head, tail, other = items({MEMORY: f"---\na: b\n---\n<!-- a -->\n\n{filler(lines + 1)}", topic: "Text"})
    assert head.text == filler(lines).strip()
    assert (tail.loads, other.loads) == (Loads.NEVER, Loads.ON_USE)
    assert len(items({MEMORY: filler(lines)})) == 1


@pytest.mark.parametrize(("letter", "units"), [("a", 1), ("ä", 1), ("😀", 2)])
def test_memory_stops_at_the_last_whole_line_within_its_characters(letter, units):
    line = letter * (998 // units) + ".\n"
    assert listed({MEMORY: line * 100}) == [(line * (CLIENT.memory_characters // 1000)).strip()]


@pytest.mark.parametrize(
    "off", [{"user": {"autoMemoryEnabled": False}}, {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}}]
)
def test_memory_can_be_switched_off(off):
    assert at_start({MEMORY: "Text"}, **off) == []


@pytest.mark.parametrize(
    ("header", "override", "shown"),
    [
        ("description: Use: now\nwhen_to_use: Often", "on", ["a: Use: now - Often"]),
        ("description: " + "x" * 2000, "on", ["a: " + "x" * CLIENT.skill_description_characters]),
        ("name: a", "on", ["a: Title"]),
        ("description: D", "name-only", ["a"]),
        ("description: D", "user-invocable-only", []),
        ("description: D", "off", []),
        ("disable-model-invocation: yes", "on", []),
        ("paths: web/**", "on", []),
    ],
)
def test_what_a_skill_lists(header, override, shown):
    files, user = {SKILL: f"---\n{header}\n---\n# Title\nBody"}, {"skillOverrides": {"a": override}}
    assert listed(files, user=user) == shown
    assert any(item.fate is Fate.HEAD for item in items(files, user=user)) == (override != "off")


def test_skills_of_one_name():
    files = {
        ".claude/commands/a.md": "Command",
        SKILL: "Project",
        f"~/{SKILL}": "User",
        f"web/{SKILL}": "Web",
    }
    project = Project({**files, ".claude/commands/db/reset.md": "Reset"}).with_plugin(
        "tools", {"a": "Plugin"}
    )
    assert listed(project) == ["a: User", "db:reset: Reset", "tools:a: Plugin"]
    assert [item.text for item in items(project) if item.covers("web/x")] == ["web:a: Web"]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"model": "Opus 5.5"}, 23),
        ({"model": "claude-sonnet-4-6[1m]"}, 33),
        ({"model": "Opus 5.5", "user": {"skillListingBudgetFraction": 0.02}}, 53),
        ({"model": "Opus 5.5", "env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "20000"}}, 13),
    ],
)
def test_the_list_keeps_as_many_descriptions_as_the_client_did(options, kept):
    files = {f".claude/skills/s{n}/SKILL.md": f"---\ndescription: {'x' * 990}\n---\n" for n in range(70)}
    entries = items(Project(files, skill_uses={"s69": 1}), **options)[:70]
    assert [n for n, item in enumerate(entries) if item.note != OVER_BUDGET] == [*range(kept - 1), 69]


def test_an_agents_description_loads_and_the_projects_wins():
    agent = "---\nname: a\ndescription: {}\n---\nPrompt"
    files = {"~/.claude/agents/a.md": agent.format("User"), ".claude/agents/b.md": agent.format("Project")}
    assert listed({**files, ".claude/agents/README.md": "Text"}) == ["a: Project"]


@pytest.mark.parametrize(
    ("over", "kept"), [(0, CLIENT.hook_output_characters), (1, CLIENT.hook_preview_characters)]
)
def test_hook_output_over_its_cap_shrinks_to_a_preview(over, kept):
    hook = Hook("SessionStart", prints="x" * (CLIENT.hook_output_characters + over))
    assert Session(project=Project(hooks=(hook,))).context.messages[0].text == "x" * kept


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ({"model": "claude-sonnet-4-6"}, 666),
        ({"model": "claude-opus-5-5"}, 2500),
        ({"model": "claude-opus-5-5", "window": "300k"}, 2500),
        ({"model": "claude-opus-5-5", "settings": Settings({"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"})}, 666),
        ({"model": "claude-opus-4-6[1m]"}, 3333),
        ({"model": "claude-sonnet-4-6", "version": "2.1.308"}, 4000),
    ],
)
def test_a_file_that_loads_on_touch_is_cut_after_a_whole_line(options, lines):
    files = {"CLAUDE.md": filler(1000, "Root"), "api/CLAUDE.md": filler(4000, "Nested")}
    project = Project(files).with_rule("a", filler(4000, "Rule"), "api/**")
    session = Session(project=project, **options)
    session.read("api/a.py", tokens=10)
    assert session.sees("Root 1000:")
    for topic in ("Nested", "Rule"):
        assert session.sees(f"{topic} {lines}:")
        assert not session.sees(f"{topic} {lines + 1}:")
    if lines < 4000:
        assert session.fate("Nested 4000:")[:3] == (False, f"api/CLAUDE.md from line {lines + 1}", Fate.GONE)


def test_comments_do_not_count_for_the_cap_and_an_import_behind_it_still_loads():
    nested = f"<!--\n{filler(500, 'Comment')}-->\n{filler(700)}\n@late.md"
    project = Project({"api/CLAUDE.md": nested, "api/late.md": filler(700, "Late")})
    session = Session("claude-sonnet-4-6", project)
    session.read("api/a.py", tokens=10)
    assert [session.sees(text) for text in ("Note 666:", "Late 666:", "Late 667:")] == [True, True, False]


def test_what_a_rule_imports_follows_its_own_paths_and_what_claude_md_imports_does_not():
    for_db = '---\npaths: "db/**"\n---\nText'
    files = {RULE: '---\npaths: "api/**"\n---\n@b.md @../../c.md @../../d.md', "CLAUDE.md": "@e.md"}
    files |= {".claude/rules/b.md": for_db, "c.md": for_db, "d.md": "Text", "e.md": for_db}
    assert set(at_start(files)) == {"CLAUDE.md", "d.md", "e.md"}
    assert {item.path for item in items(files) if item.covers("db/a.sql")} == {".claude/rules/b.md", "c.md"}


@pytest.mark.parametrize(("letter", "factor"), [("a", 1), ("д", 1.5), ("語", 2), ("\ud800", 1)])
def test_the_token_estimate_grows_with_the_bytes_of_a_script(letter, factor):
    model = models.model()
    assert model.tokens_in(letter * 1000) == model.tokens_in("a" * int(1000 * factor))


def test_one_variable_turns_all_instructions_off_and_another_memory_on():
    files = dict.fromkeys(["~/.claude/CLAUDE.md", "CLAUDE.md", "api/CLAUDE.md", RULE, MEMORY], "Text")
    assert {item.loads for item in items(files, env={"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"})} == {Loads.NEVER}
    forced = {"env": {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}, "user": {"autoMemoryEnabled": False}}
    assert MEMORY in at_start(files, **forced)


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({}, 6),
        ({"user": {"disableBundledSkills": True}}, 38),
        ({"env": {"CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1"}}, 38),
    ],
)
def test_without_the_bundled_skills_more_descriptions_fit(options, kept):
    files = {f".claude/skills/s{n}/SKILL.md": f"---\ndescription: {'x' * 191}\n---\n" for n in range(10, 70)}
    assert sum("x" in text for text in listed(files, model="Sonnet 4.6", **options)) == kept
