"""Which changes to a request count as a new start for the cache."""

import pytest

from contextlab.probe.requests import describe

CACHED = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
FIRST = {
    "model": "m",
    "output_config": {"effort": "high"},
    "tools": [{"name": "Read"}],
    "system": [{"text": "caller 1"}, {"text": "Be kind.", **CACHED}],
    "messages": [{"role": "user", "content": [{"type": "text", "text": "Hello.", **CACHED}]}],
}
LATER = [{"role": "user", "content": "Hello."}, {"role": "user", "content": "Go on."}]


@pytest.mark.parametrize(
    ("change", "continues"),
    [
        ({}, True),
        ({"system": [{"text": "caller 2"}, {"text": "Be kind."}]}, True),
        ({"system": [{"text": "caller 1"}, {"text": "Be brief."}]}, False),
        ({"model": "n"}, False),
        ({"output_config": {"effort": "low"}}, False),
        ({"tools": [{"name": "Read"}, {"name": "look_up"}]}, False),
        ({"messages": LATER[1:]}, False),
    ],
)
def test_a_request_continues_only_if_its_start_is_unchanged(change, continues):
    assert describe({**FIRST, "messages": LATER, **change}, FIRST).continues is continues


def test_the_lifetime_comes_from_the_cache_mark():
    systems = ([{**CACHED}], [{"cache_control": {"type": "ephemeral"}}], "No mark")
    assert [describe({**FIRST, "system": system}, None).cache_minutes for system in systems] == [60, 5, 0]
