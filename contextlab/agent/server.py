"""A stand-in for POST /v1/messages, with compaction and the clearing of tool results.

It counts, caches, summarises and prices with the simulation. It has no clock, so its cache never expires.
"""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from contextlab.simulation import Block, Category, facts, models
from contextlab.simulation.blocks import Role
from contextlab.simulation.cache import CacheKey, PromptCache
from contextlab.simulation.compaction import slide
from contextlab.simulation.context import Context, tokens_of
from contextlab.simulation.models import Model

from . import rules, script
from .content import Json, all_parts, block_of, parts_of
from .rules import CLEARING_EDIT, THRESHOLD_EDIT, RefusalError

USAGE_FIELDS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")
_PARAMETERS = {
    "model", "max_tokens", "messages", "system", "tools", "tool_choice", "stop_sequences", "output_config",
    "cache_control", "compaction", "context_management",
}  # fmt: skip
_EDIT_OPTIONS = {THRESHOLD_EDIT: {"instructions", "pause_after_compaction"}, CLEARING_EDIT: {"keep"}}


def price_usd(model: Model, tokens: Sequence[int]) -> float:
    """`tokens` are in the order of USAGE_FIELDS."""
    uncached, read, written, output = tokens
    return sum(model.price(uncached, read, written, output, facts.value("short_write_factor")))


class Charge(NamedTuple):
    """One line of the bill: a summary or a reply."""

    is_summary: bool
    by_category: dict[Category, int]
    usd: float

    @property
    def context_tokens(self) -> int:
        return sum(self.by_category.values())


class Exchange(NamedTuple):
    request: Json
    status: int
    reply: Json


class StandIn:
    def __init__(self) -> None:
        self.exchanges: list[Exchange] = []
        self.charges: list[Charge] = []
        self._cache = PromptCache(facts.value("short_cache_minutes"))
        self._known: dict[Block, Block] = {}

    @property
    def bill_usd(self) -> float:
        return sum(charge.usd for charge in self.charges)

    def answer(self, path: str, betas: Collection[str], body: Json) -> tuple[int, Json]:
        try:
            status, reply = 200, self._message(path, betas, body)
        except RefusalError as refusal:
            status, reply = 400, _error(str(refusal), refusal.code)
        except NotImplementedError as missing:
            status, reply = 400, _error(f"The stand-in does not imitate {missing}.")
        except (KeyError, IndexError, TypeError, AttributeError) as error:  # the SDK checks no shapes
            status, reply = 400, _error(f"The request is malformed: {type(error).__name__} {error}.")
        self.exchanges.append(Exchange(body, status, reply))
        return status, reply

    def _message(self, path: str, betas: Collection[str], body: Json) -> Json:
        _refuse_what_is_not_imitated(path, body)
        rules.check(body, betas)
        model = models.find_model(body["model"])
        if model is None:
            raise NotImplementedError(f"the model {body['model']!r}")
        edits, parts = rules.edits_of(body), all_parts(body["messages"])
        summaries = [
            i for i, part in enumerate(parts) if part["type"] == "compaction" and part.get("content")
        ]
        preamble = parts_of(body.get("system", "")) + parts_of(json.dumps(body.get("tools", [])))
        system = tuple(block_of(part, model)._replace(category=Category.SYSTEM) for part in preamble)
        context = Context(system, (), (block_of(part, model) for part in parts[max(summaries, default=0) :]))
        context, applied = _cleared(context, edits.get(CLEARING_EDIT))

        content: list[Json] = []
        iterations: list[Json] = []
        usage, stop_reason = dict.fromkeys(USAGE_FIELDS, 0), "compaction"
        on_demand, threshold = body.get("compaction"), edits.get(THRESHOLD_EDIT)
        is_due = threshold is not None and context.tokens >= rules.trigger_tokens(threshold)
        wanted: Json = on_demand or (threshold if is_due else None) or {}
        if wanted:
            text = script.summary(context.messages, wanted.get("instructions"))
            signed = {"signature": rules.signature_of(text)} if on_demand else {}
            content.append({"type": "compaction", "content": text, **signed})
            iterations.append({"type": "compaction", **self._bill(body, model, context, content)})
            context = context.with_messages([block_of(content[0], model)])
        if not on_demand and not wanted.get("pause_after_compaction"):
            seen = [*context.messages, block_of(parts[-1], model)] if wanted else context.messages
            reply = script.reply(seen, parts[-1], body.get("tools", []), f"toolu_{len(self.exchanges)}")
            usage = self._bill(body, model, context, reply)
            content += reply
            iterations.append({"type": "message", **usage})
            stop_reason = "tool_use" if reply[-1]["type"] == "tool_use" else "end_turn"

        lists_iterations = any(beta.startswith("compact-") for beta in betas)
        return {
            "id": f"msg_{len(self.exchanges)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": content,
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "context_management": {"applied_edits": applied} if edits else None,
            "usage": {**usage, "iterations": iterations if lists_iterations else None},
        }

    def _bill(self, body: Json, model: Model, context: Context, output: list[Json]) -> dict[str, int]:
        is_summary = output[0]["type"] == "compaction"
        read = written = 0
        if body.get("cache_control"):
            # The simulation's cache knows a block by its identity, and a request brings new copies.
            context = context.with_messages(self._known.setdefault(b, b) for b in context.messages)
            read, _ = self._cache.look_up(CacheKey(model.id), context, now=0)
            if not is_summary:  # as in the simulation: nothing builds on it, so it writes nothing
                written = context.tokens - read
                self._cache.store(CacheKey(model.id), context, now=0)
        tokens = (
            context.tokens - read - written,
            read,
            written,
            tokens_of(block_of(p, model) for p in output),
        )
        self.charges.append(Charge(is_summary, context.by_category, price_usd(model, tokens)))
        return dict(zip(USAGE_FIELDS, tokens, strict=True))


def _refuse_what_is_not_imitated(path: str, body: Json) -> None:
    if path != "/v1/messages":
        raise NotImplementedError(path)
    unknown = {name for name, given in body.items() if given} - _PARAMETERS
    if (body.get("cache_control") or {}).get("ttl", "5m") != "5m":
        unknown.add("the one-hour cache")
    for kind, edit in rules.edits_of(body).items():
        unknown |= (
            edit.keys() - {"type", "trigger"} - _EDIT_OPTIONS[kind] if kind in _EDIT_OPTIONS else {kind}
        )
    if unknown:
        raise NotImplementedError(", ".join(sorted(unknown)))


def _cleared(context: Context, edit: Json | None) -> tuple[Context, list[Json]]:
    if edit is None or context.tokens < rules.trigger_tokens(edit):
        return context, []
    keeps = edit["keep"]["value"] if "keep" in edit else facts.value("api_clearing_keeps_uses")
    slid = context.with_messages(slide(context.messages, keeps))
    uses = sum(block.role is Role.CLEARED for block in slid.messages)
    saved = context.tokens - slid.tokens
    return slid, [
        {"type": CLEARING_EDIT, "cleared_tool_uses": uses, "cleared_input_tokens": saved}
    ] if uses else []


def _error(message: str, code: str = "") -> Json:
    details = {"details": {"error_code": code}} if code else {}
    return {"type": "error", "error": {"type": "invalid_request_error", "message": message, **details}}
