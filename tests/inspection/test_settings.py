"""Settings that do not act as they read."""

import pytest

SETTINGS = ".claude/settings.json"
PERCENT = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


def findings(place, *options):
    return [(f["kind"], f["weight"]) for f in place.report(*options)["findings"] if f["weight"] != "advice"]


# Each was given to client 2.1.358, beside a value that shows whether the file counts.
@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ({"includeCoAuthoredBy": "false"}, "invalid-settings"),
        ({"cleanupPeriodDays": 0}, "invalid-settings"),
        ({"outputStyle": None}, "invalid-settings"),
        ({"permissions": {"deny": "x"}}, "invalid-settings"),
        ({"permissions": {"defaultMode": "delegate"}}, "invalid-settings"),
        ({"attribution": {"commit": False}}, "invalid-settings"),
        ({"statusLine": {"command": "true"}}, "invalid-settings"),
        ({"enabledPlugins": {"a@b": "true"}}, "invalid-settings"),
        ({"skillOverrides": {"a": "zz"}}, "invalid-settings"),
        ({"hooks": []}, "setting-ignored"),
        ({"hooks": {"SessionStart": [{"type": "command", "command": "true"}]}}, "setting-ignored"),
        ({"promptCacheTtl": 60}, "setting-ignored"),
        ({"env": {"A": 1, "B": True}, "permissions": {"allow": [3], "defaultMode": "manual"}}, None),
        ({"$schema": "x", "//": "Ours", "_comment": "Ours"}, None),
    ],
)
def test_a_wrong_value_voids_the_file_where_the_client_does(place, content, kind):
    place.write({SETTINGS: {"autoCompactWindow": 200_000, **content}})
    assert [found for found, _ in findings(place)] == ([kind] if kind else [])
    assert place.report()["window"]["tokens"] == (400_000 if kind == "invalid-settings" else 200_000)


def test_managed_settings_lose_only_the_key(place):
    content = {"autoCompactWindow": 200_000, "model": 3, "skillOverrides": {"a": "off", "b": 1}}
    place.write({"~/managed/managed-settings.json": content, ".claude/skills/a/SKILL.md": "Text"})
    assert findings(place) == [("setting-ignored", "warning")] * 2
    assert place.report()["window"]["tokens"] == 200_000
    assert place.loading("start") == []


def test_keys_with_no_effect_are_named_each(place):
    env = {"CLAUDE_CODE_AUTOCOMPACT_PCT_OVERRIDE": "50", "DISABLE_TELEMETRY": "1"}
    place.write(
        {SETTINGS: {"autoCompactWindo": 1, "mcpServers": {}, "DISABLE_AUTO_COMPACT": "1", "env": env}}
    )
    assert place.found("unknown-setting") == [(SETTINGS, 2, "warning"), (SETTINGS, 3, "warning")]
    assert place.found("variable-outside-env") == [(SETTINGS, 4, "serious")]
    assert place.found("misspelt-variable") == [(SETTINGS, 6, "warning")]
    text = " ".join(place.run()[1].split())
    assert "Did you mean autoCompactWindow" in text
    assert "belongs in .mcp.json" in text


@pytest.mark.parametrize(
    ("percent", "more", "expected"),
    [
        ("60", {}, [("percent-later", "warning")]),
        ("50%", {}, [("percent-later", "warning")]),
        ("30", {}, []),
        ("60", {"autoCompactWindow": 300_000}, []),
        ("99", {"model": "claude-sonnet-4-6"}, [("percent-ignored", "warning")]),
        ("150", {}, [("percent-ignored", "warning")]),
        ("0.75", {}, [("percent-too-low", "serious")]),
        ("15", {"model": "claude-sonnet-4-6"}, [("percent-too-low", "warning")]),
        ("0.75", {"autoCompactEnabled": False}, []),
    ],
)
def test_the_percentage_is_blamed_for_what_it_does(place, percent, more, expected):
    place.write({SETTINGS: {"env": {PERCENT: percent}, **more}, "CLAUDE.md": "Short"})
    assert findings(place) == expected
    assert all(place.found(kind) == [(SETTINGS, 3, weight)] for kind, weight in expected)


@pytest.mark.parametrize(
    ("version", "weights"),
    [("2.0.50", ["warning"]), ("2.1.312", ["advice"]), ("2.1.311", []), ("3.0.0", ["warning"])],
)
def test_a_release_that_was_never_checked_says_so(place, version, weights):
    assert [found[2] for found in place.found("unchecked-release", "--client-version", version)] == weights
