"""Every request and reply of lesson 09, held to the SDK's own types: no coercion, and no unknown field."""

from collections.abc import Iterator

import pytest
from anthropic import types
from anthropic.types.beta import BetaMessage
from anthropic.types.beta.message_create_params import MessageCreateParamsNonStreaming
from contextlab.content.your_own_agent import model
from contextlab.content.your_own_agent.views import PARTS
from pydantic import TypeAdapter, ValidationError

from contextlab.agent import programs, refunds
from contextlab.course.controls import combinations
from contextlab.course.parts import Challenge, Explorer

STRICT = {"strict": True, "extra": "forbid"}
REQUEST = TypeAdapter(MessageCreateParamsNonStreaming)


def exhaust(value):
    """Pydantic validates an Iterable only as it is read."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | Iterator):
        for item in value:
            exhaust(item)


def validate_request(body):
    exhaust(REQUEST.validate_python(body, **STRICT))


def validate_reply(status, body):
    if status == 200:
        BetaMessage.model_validate(body, **STRICT)
        return
    error = dict(body["error"])
    if details := error.pop("details", None):  # the SDK types these apart, one class for each code
        name = details["error_code"].title().replace("_", "")
        getattr(types, f"{name}ErrorDetails").model_validate(details, **STRICT)
    types.ErrorResponse.model_validate({**body, "error": error}, **STRICT)


@pytest.fixture(scope="module")
def exchanges():
    found, run = [], programs.run

    def recorded(program, **given):
        outcome = run(program, **given)
        found.extend(outcome.stand_in.exchanges)
        return outcome

    model.day.cache_clear()
    model.swapped.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(programs, "run", recorded)
        for part in PARTS.values():
            if not isinstance(part, Challenge):
                for values in combinations(part.controls):
                    (part.view if isinstance(part, Explorer) else part.check)(**values)
    return found


def test_every_request_fits_the_sdks_types(exchanges):
    assert len(exchanges) > 500
    for exchange in exchanges:
        validate_request(exchange.request)


def test_every_reply_fits_the_sdks_types(exchanges):
    assert {exchange.reply.get("stop_reason") for exchange in exchanges} == {
        "compaction",
        "tool_use",
        "end_turn",
        None,
    }
    for exchange in exchanges:
        validate_reply(exchange.status, exchange.reply)


@pytest.mark.parametrize(
    "change",
    [
        {"max_tokens": "8000"},
        {"compact": True},
        {"compaction": {"type": "summarise"}},
        {"messages": [{"role": "assistant", "content": [{"type": "compaction", "summary": "x"}]}]},
        {"messages": [{"role": "user", "content": [{"type": "tool_result", "content": "x"}]}]},
        {"context_management": {"edits": [{"type": "compact_20260112", "trigger": 50_000}]}},
    ],
)
def test_a_wrong_request_would_be_noticed(change):
    body = {**refunds.common(), "messages": refunds.morning(1)}
    validate_request(body)
    with pytest.raises(ValidationError):
        validate_request({**body, **change})


@pytest.mark.parametrize(
    "change",
    [
        {"stop_reason": "summary"},
        {"content": [{"type": "compaction", "content": "x", "signed": True}]},
        {"usage": {"input_tokens": "0", "output_tokens": 0}},
        {"usage": {"input_tokens": 0, "output_tokens": 0, "iterations": [{"type": "compaction"}]}},
    ],
)
def test_a_wrong_reply_would_be_noticed(exchanges, change):
    with pytest.raises(ValidationError):
        validate_reply(200, {**exchanges[0].reply, **change})
