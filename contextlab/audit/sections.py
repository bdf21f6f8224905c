"""An audit in words. The terminal, the page and the lessons all show these sections."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator

from contextlab.course.catalogue import number_of
from contextlab.formats import counted, extent, percent, short, usd
from contextlab.output import printable
from contextlab.simulation.facts import client
from contextlab.simulation.recording import is_heavy
from contextlab.transcripts import History, LoggedSession
from contextlab.transcripts.advice import NOISE_SHARE, model_changes, window_change
from contextlab.transcripts.breakdown import CostPart, miss_causes
from contextlab.transcripts.prices import shown_name
from contextlab.transcripts.rows import MOST_LINE_BYTES
from contextlab.transcripts.sessions import Call

from . import spans
from .layout import Bullets, Grid, Section, Tip
from .lock_outs import lock_out_section
from .report import Audit
from .words import largest, name_of, price_sentences, quota_sentence, saving_sentence, spread, tip

MEANINGS = {
    CostPart.STARTUP: "system prompt, tools, CLAUDE.md: in every request",
    CostPart.HISTORY: "the conversation so far, read from the cache",
    CostPart.NEW: "prompts and tool output, sent for the first time",
    CostPart.REBUILDS: "history written again, after a cache miss",
    CostPart.OUTPUT: "what the model wrote, thinking included",
    CostPart.SUBAGENTS: "all requests of subagents and forks",
    CostPart.COMPACTIONS: "summary requests, and caching the new history",
    CostPart.SEARCH: "the fee for each search",
    CostPart.OTHER: "the rest of the client's total: titles, recaps",
}
_DOMINANT_SHARE = 0.5
_SMALLEST_SHARE = 0.0005  # less would show as 0.0%
_LISTED_FILES = 10


def sections(audit: Audit, most_sessions: int | None, compare: datetime.date | None = None) -> list[Section]:
    """A lock-out comes first, and then whatever is far from usual."""
    if not audit.history.sessions:
        return list(filter(None, [lock_out_section(audit)]))
    is_priced = audit.history.totals.cost_with_unlogged_usd > 0
    found = [
        lock_out_section(audit),
        Section("first", "What stands out", list(_unusual(audit))),
        _comparison(audit.history, compare) if compare else None,
        *([_advice(audit), _what_if(audit), _parts(audit), _misses(audit)] if is_priced else []),
        _unpriced(audit.history),
        _sessions(audit, most_sessions),
        Section("notes", "Notes", [Bullets(notes(audit.history))]),
    ]
    return [section for section in found if section and section.pieces]


def headline(history: History) -> str:
    sessions, totals = history.sessions, history.totals
    if not sessions:
        return "No requests in that period."
    ends = [seconds for s in sessions if _is_dated(s) for seconds in (s.times[0], s.times[-1])]
    days = extent(ends, lambda seconds: str(datetime.date.fromtimestamp(seconds))) if ends else "with no date"
    counts = (
        f"{counted(len(sessions), 'session')}, {days}: "
        f"{counted(totals.requests, 'request')}, {counted(totals.compactions, 'compaction')}"
    )
    if not history.unpriced:
        return f"{counts}, {usd(totals.cost_with_unlogged_usd)}."
    if not totals.cost_usd:
        return f"{counts}. No price is known for their models."
    return (
        f"{counts}, {usd(totals.cost_with_unlogged_usd)}. That total leaves out models with no known price."
    )


def _is_dated(session: LoggedSession) -> bool:
    """Rows with no time count as early in 1970."""
    return session.day.year > 1970


def _by_model(priced: Iterable[tuple[Call, float]]) -> dict[str, float]:
    costs: dict[str, float] = defaultdict(float)
    for call, cost_usd in priced:
        costs[shown_name(call.usage.model)] += cost_usd
    return costs


def _unusual(audit: Audit) -> Iterator[str]:
    sessions, whole_usd = audit.history.sessions, sum(audit.parts.values()) or 1
    if (share := audit.parts[CostPart.SUBAGENTS] / whole_usd) >= _DOMINANT_SHARE:
        agents = [thread for session in sessions for thread in session.subagents]
        models = largest(_by_model((call, call.cost_usd) for thread in agents for call in thread.calls))
        yield f"Subagents are {percent(share)} of the cost: {counted(len(agents), 'agent')}, on {models}."
        cheaper = (audit.tried(change) for change in model_changes())
        yield from (saving_sentence(advice) for advice in cheaper if not advice.objection)
    skipping = [[t for t in (session.main, *session.subagents) if t.skips_cache] for session in sessions]
    if uncached := sum(call.usage.is_uncached for each in skipping for t in each for call in t.calls):
        yield (
            f"Caching is off in {counted(sum(map(bool, skipping)), 'session')}: {uncached:,} requests neither read "
            "nor write the cache, as behind some proxies. Each pays the full price for the whole history, and no "
            "cache lifetime can help."
        )
    if loads := list(filter(is_heavy, map(_startup_tokens, sessions))):
        sizes = extent(loads, short)
        yield (
            f"The start-up load is heavy in {counted(len(loads), 'session')}: {sizes} tokens. No compaction removes "
            f"it, so an auto-compact window of {short(max(loads) + client().reserve_tokens)} or less leaves no room. "
            f"`contextlab inspect` shows what loads (lesson {number_of('your_project')})."
        )


def _startup_tokens(session: LoggedSession) -> int:
    """A subagent's first request also holds its task, so only a compaction shows its load."""
    agents = (thread.startup_tokens for thread in session.subagents if thread.compactions)
    return max([session.recording.startup_tokens if session.recording else 0, *agents])


def _comparison(history: History, day: datetime.date) -> Section:
    rows = spans.side_by_side(*spans.split(history, day), (f"Before {day}", "From then on"))
    return Section("comparison", "Two spans", [Grid(rows, (1, 2, 3)), spans.DIFFERENT_WORK])


def verdict(audit: Audit) -> str:
    if audit.advice:
        return "Each saving is for that change alone. They overlap, and do not add up."
    if audit.update:
        return f"After that, no setting, model or habit is sure to save {percent(NOISE_SHARE)} of the cost."
    return (
        f"Nothing worth changing: no setting, model or habit is sure to save {percent(NOISE_SHARE)} "
        "of the cost."
    )


def _advice(audit: Audit) -> Section:
    pieces: list[str | Tip] = []
    tips = list(map(tip, audit.advice))  # first: it replays for the update too, and in parallel
    if (update := audit.update) and update.saving.stopped_sessions:
        pieces.append(" ".join([saving_sentence(update), *price_sentences(update)]))  # nothing to paste
    elif update:
        pieces += [
            tip(update),
            f"Today's Claude Code has an auto-compact window of {short(client().default_window_tokens)} by "
            "default (a subscription may differ), and compacts in a long break. The next savings come on top of "
            f"that, and are shares of the remaining {usd(update.saving.after.cost_usd)}.",
        ]
    return Section("advice", "What would have saved most", [*pieces, *tips, verdict(audit)])


def _what_if(audit: Audit) -> Section | None:
    if not audit.window:
        return None
    advice = audit.tried(window_change(audit.window))
    after = advice.saving.after
    sentences = [saving_sentence(advice)]
    if after.stopped_sessions:
        sentences.append(
            "Unfinished work is no saving, so such a session counts at its cost without the change."
        )
    else:
        sentences += [quota_sentence(advice.saving), *price_sentences(advice)]
    sentences.append(f"In all: {usd(after.cost_usd)} and {counted(after.compactions, 'compaction')}.")
    return Section("what-if", "What if", [" ".join(sentences)])


def _parts(audit: Audit) -> Section:
    whole = sum(audit.parts.values())
    by_cost = sorted(audit.parts.items(), key=lambda item: -item[1])
    ranked = [(part, cost) for part, cost in by_cost if cost >= _SMALLEST_SHARE * whole]
    rows = [
        {
            "Part": str(part),
            "Cost": usd(cost),
            "Share": percent(cost / whole),
            "Of a quota": spread(audit.quota_shares[part]),
            "What it is": MEANINGS[part],
        }
        for part, cost in ranked
    ]
    each = (zip(session.calls(), session.priced_calls, strict=True) for session in audit.history.sessions)
    models = largest(_by_model((call, cost_usd) for pairs in each for call, (_, cost_usd) in pairs), 5)
    grid = Grid(rows, (1, 2, 3), [cost / ranked[0][1] for _, cost in ranked], ends_in_words=True)
    return Section("parts", "Where the cost went", [grid, f"By model: {models}."])


def _misses(audit: Audit) -> Section | None:
    if not (causes := miss_causes(audit.misses)):
        return None
    rows = [{"Cause": str(cause), "Misses": f"{count:,}", "Cost": usd(cost)} for cause, count, cost in causes]
    meaning = "A cache miss is a request of the main conversation that paid the full price for history again."
    bars = [cost / (causes[0][2] or 1) for _, _, cost in causes]
    return Section("misses", "Why the cache missed", [Grid(rows, (1, 2), bars), meaning])


def _unpriced(history: History) -> Section | None:
    rows = [
        {
            "Model": printable(use.model),
            "Requests": f"{use.requests:,}",
            "Uncached": f"{use.input_tokens:,}",
            "Cache read": f"{use.cache_read_tokens:,}",
            "Cache write": f"{use.cache_write_tokens:,}",
            "Output": f"{use.output_tokens:,}",
        }
        for use in history.unpriced
    ]
    how = (
        "These tokens are in no cost or saving. If you know the model, name it, as in `--unknown-as sonnet`."
    )
    return Section("unpriced", "Models with no known price", [Grid(rows, range(1, 6)), how]) if rows else None


def _sessions(audit: Audit, most: int | None) -> Section:
    rows = [
        {
            "Day": str(session.day) if _is_dated(session) else "unknown",
            "Session": name_of(session),
            "Cost": usd(cost) if (cost := session.totals.cost_with_unlogged_usd) else "unknown",
            "Requests": f"{session.totals.requests:,}",
            "Peak": short(session.peak_tokens),
            "Agents": f"{len(session.subagents):,}",
            "Compactions": str(session.totals.compactions),
            "Misses": str(len(breakdown.misses)),
        }
        for session, breakdown in audit.ranked[:most]
    ]
    meaning = "Peak is the largest context of the main conversation, in tokens."
    if unlisted := len(audit.ranked) - len(rows):
        meaning += f" There are {unlisted:,} more; --html and --json list them all."
    return Section("sessions", "The most expensive sessions", [Grid(rows, range(2, 8)), meaning])


def notes(history: History) -> list[str]:
    """What the figures rest on, and what could not be read."""
    totals, sessions = history.totals, history.sessions
    guesses = [c.unlogged_usd for s in sessions for c in s.compactions() if c.basis == "estimated"]
    from_client = totals.cost_with_unlogged_usd - totals.cost_usd - sum(guesses)
    unfinished = sum([not call.output_is_final for session in sessions for call in session.calls()])
    limit, repeats = f"{MOST_LINE_BYTES >> 20} MiB", history.repeated_sessions
    damaged, oversized, unread = history.damaged_lines, history.oversized_lines, history.unread
    dayless = history.uncut and any(not session.has_days for session in history.uncut.sessions)
    optional = [
        (sum(guesses), f"{usd(sum(guesses))} is an estimate, for {counted(len(guesses), 'unlogged summary request')}."),
        (from_client >= 0.005, f"{usd(from_client)} has no usage row, and comes from the client's own total."),
        (unfinished, f"Output is a lower bound: its final count is missing in {counted(unfinished, 'request')}."),
        (damaged, f"Skipped {counted(damaged, 'damaged line')}."),
        (oversized, f"Skipped {counted(oversized, 'line')} past the limit of {limit}."),
        (repeats, f"{counted(repeats, 'session')} came twice, and counted once."),
        (dayless, "A share file from contextlab 0.1 does not show where midnight fell, so work after midnight "
         "may count for the day before. Write it again for exact days."),
    ]  # fmt: skip
    return [
        "Costs are at API list prices. A subscription pays in quota, whose formula is not published. So a share of "
        "a quota is a range: from cache reads that count for nothing to cache reads that count as on the price list.",
        *(text for applies, text in optional if applies),
        *(printable(f"Left out {file.name}: {file.why}.") for file in unread[:_LISTED_FILES]),
        *([f"Left out {len(unread):,} files in all; --json lists them."] if unread[_LISTED_FILES:] else []),
    ]
