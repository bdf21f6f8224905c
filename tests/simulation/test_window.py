"""Which window wins, beyond the recorded cases."""

import pytest

from contextlab.simulation import InputError, Session, Settings, facts, models
from contextlab.simulation.window import KEY, PERCENT, VARIABLE, after_command, checked_window, resolve_window

CLIENT = facts.client("2.1.358")
OPUS = models.model("opus")


def window(version="2.1.358", **settings):
    return resolve_window(OPUS, Settings(**settings), facts.client(version))


def per_model(tokens, name=OPUS.id):
    return {"modelSettings": {name: {KEY: tokens}}}


def test_each_place_beats_all_after_it():
    places = {"env": {VARIABLE: "110000"}, "flag": "120k", "managed": {KEY: 130_000}, "local": {KEY: 140_000}}
    places |= {"project": {KEY: 150_000}, "user": per_model(160_000)}
    for first in range(len(places)):
        found = window(**dict(list(places.items())[first:]))
        assert found.tokens == 110_000 + 10_000 * first
        assert len(found.others) == len(places) - first - 1


@pytest.mark.parametrize(
    ("written", "tokens"),
    [(100_000, 100_000), (250_000.0, 250_000), (2_000_000, 1_000_000)]
    + [
        (ignored, 300_000) for ignored in (99_999, 250_000.5, "250000", "auto", True, None, [1], float("inf"))
    ],
)
def test_a_value_in_settings(written, tokens):
    assert window(project={KEY: written}, user={KEY: 300_000}).tokens == tokens


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        (OPUS.id, True),
        (f"{OPUS.id}[1m]", True),
        ("opus", True),
        (OPUS.id.removeprefix("claude-"), False),
        ("sonnet", False),
    ],
)
def test_the_names_of_a_model_in_settings(name, counts):
    assert (window(user=per_model(250_000, name)).tokens == 250_000) == counts


def test_an_old_client_ignores_a_window_above_the_range():
    assert window("2.1.311", project={KEY: 2_000_000}, user={KEY: 300_000}).tokens == 300_000


def test_an_old_client_has_no_value_per_model():
    assert window("2.1.287", user={**per_model(250_000), KEY: 300_000}).tokens == 300_000


@pytest.mark.parametrize("auto", [{"flag": "auto"}, {"project": per_model("auto")}])
def test_auto_brings_the_default_back(auto):
    assert window(user={KEY: 300_000}, **auto).tokens == CLIENT.default_window_tokens


@pytest.mark.parametrize(("written", "tokens"), [(250_000, 250_000), ("abc", 300_000), ("", 300_000)])
def test_env_in_settings_overwrites_the_shell_even_with_junk(written, tokens):
    assert window(env={VARIABLE: "600000"}, flag="300k", user={"env": {VARIABLE: written}}).tokens == tokens


@pytest.mark.parametrize(
    ("percent", "flag", "trigger"),
    [("50", "200k", 90_000), ("99", "200k", 167_000), ("50", None, 490_000), ("half", None, 367_000)],
)
def test_the_percent_override(percent, flag, trigger):
    assert window(env={PERCENT: percent}, flag=flag).trigger_tokens == trigger


@pytest.mark.parametrize(
    "off", [{"env": {"DISABLE_AUTO_COMPACT": "1"}}, {"user": {"autoCompactEnabled": False}}]
)
def test_with_compaction_off_the_window_is_the_models_context(off):
    assert (window(**off).tokens, window(**off).trigger_tokens) == (OPUS.context_tokens, None)


def test_the_command_sets_the_flag_aside_but_loses_to_the_project():
    changed = after_command(Settings(flag="120k", project={KEY: 150_000}), "500k", OPUS, CLIENT)
    found = resolve_window(OPUS, changed, CLIENT)
    assert (found.tokens, [other.tokens for other in found.others]) == (150_000, [500_000])


@pytest.mark.parametrize("size", ["99k", "2M", "large", -1])
def test_our_own_options_refuse_an_impossible_size(size):
    with pytest.raises(InputError, match="100,000 to 1,000,000"):
        checked_window("window", size, CLIENT)


def test_disable_compact_turns_every_compaction_off():
    session = Session(settings=Settings({"DISABLE_COMPACT": "1"}))
    session.work(3, tokens=200_000)
    session.compact()
    assert session.window.trigger_tokens is None
    assert (len(session.ledger), session.context.tokens > 600_000) == (3, True)


@pytest.mark.parametrize(
    ("subagent", "variable", "key"),
    [
        (False, "CLAUDE_CODE_PROMPT_CACHE_TTL", "promptCacheTtl"),
        (True, "CLAUDE_CODE_SUBAGENT_PROMPT_CACHE_TTL", "subagentPromptCacheTtl"),
    ],
)
def test_each_switch_for_the_caches_lifetime_beats_the_one_before(subagent, variable, key):
    def minutes(env, **user):
        return Settings(env, user=user).cache_minutes(facts.client(), subscription=False, subagent=subagent)

    long, short = {"ENABLE_PROMPT_CACHING_1H": "1"}, {key: "5m"}
    assert [minutes({}), minutes(long), minutes(long, **short)] == [5, 60, 5]
    assert minutes({variable: "1h"}, **short) == 60
    assert minutes({variable: "1h", "FORCE_PROMPT_CACHING_5M": "1"}) == 5
