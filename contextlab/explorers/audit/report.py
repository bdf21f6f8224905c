"""An audit in words. The terminal, the page and lesson 10 all show these same rows."""

import datetime
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from contextlab.formats import percent, short, usd
from contextlab.output import printable
from contextlab.simulation import Assumptions
from contextlab.simulation.facts import value
from contextlab.transcripts import History, LoggedSession
from contextlab.transcripts.advice import Advice, best_changes, counted, window_change
from contextlab.transcripts.breakdown import Part, cost_parts, miss_causes, misses
from contextlab.transcripts.prices import priced_as
from contextlab.transcripts.reading import Progress, quietly
from contextlab.transcripts.rows import MOST_LINE_BYTES
from contextlab.transcripts.whatif import Habits, Outcome, Saving, WhatIf

Table = list[dict[str, str]]
MEANINGS = {
    Part.STARTUP: "system prompt, tools and CLAUDE.md, in every request",
    Part.HISTORY: "the conversation so far, from the cache",
    Part.NEW: "prompts, replies and tool output, sent for the first time",
    Part.REBUILDS: "history sent at the full price again, after a miss",
    Part.OUTPUT: "what the model wrote, thinking included",
    Part.SUBAGENTS: "all of their requests",
    Part.COMPACTIONS: "summary requests, and caching the short history",
    Part.OTHER: "the rest of the client's own total: titles, recaps",
}
OVERLAP = "Each saving is for that change alone: they overlap, and do not add up."
PRICES = "Costs are at API list prices. A subscription pays in quota, whose formula is not published."
_LISTED_SESSIONS, _COLUMNS = 10, 100


def name_of(session: LoggedSession) -> str:
    project = session.project or session.source.replace("\\", "/").rpartition("/")[2]
    return " ".join(filter(None, [_clipped(project, 28), printable(session.id[:8])])) or "unnamed"


def session_labels(sessions: Iterable[LoggedSession]) -> list[str]:
    return [
        f"{rank}. {session.day} {name_of(session)}, {usd(session.totals.cost_with_unlogged_usd)}"
        for rank, session in enumerate(sessions, 1)
    ]


def _clipped(name: str, most: int) -> str:
    shown = printable(name[: most + 1])
    return shown if len(shown) <= most else shown[: most - 3] + "..."


def saving_text(saving: Saving) -> str:
    if max(abs(saving.least_usd), abs(saving.most_usd)) < 0.005:
        return "changes nothing"
    sign, verb = (1, "saves") if saving.usd > 0 else (-1, "adds")
    low, high = sorted(end * sign for end in (saving.least_usd, saving.most_usd))
    ends = [percent(end / saving.before.cost_usd) for end in (low, high)]
    spread = "" if ends[0] == ends[1] else f"; {ends[0]} to {ends[1]} over the assumptions"
    return f"{verb} {usd(abs(saving.usd))} ({percent(abs(saving.share))}{spread})"


def replay_caveats(outcome: Outcome) -> list[str]:
    caveats = []
    if outcome.hidden_compactions:
        caveats.append(
            "The log hides what this window would have held past "
            f"{counted(outcome.hidden_compactions, 'recorded compaction')}, so the replay compacts there too."
        )
    if outcome.stopped_sessions:
        caveats.append(
            f"{counted(outcome.stopped_sessions, 'session')} would have stopped, because the window refills at "
            "once. No saving is counted there."
        )
    return caveats


class Report:
    def __init__(
        self,
        history: History,
        window: int | None = None,
        assume: Assumptions | None = None,
        progress: Progress = quietly,
    ) -> None:
        self.history, self.window, self.assume = history, window, assume or Assumptions()
        self.what_if = WhatIf(history.sessions, progress)

    @cached_property
    def parts(self) -> dict[Part, float]:
        return cost_parts(self.history.sessions)

    @cached_property
    def advice(self) -> list[Advice]:
        return best_changes(self.what_if, self.assume)

    @cached_property
    def dearest(self) -> list[LoggedSession]:
        return sorted(self.history.sessions, key=lambda session: -session.totals.cost_with_unlogged_usd)

    def replay(self) -> Outcome:
        return self.what_if.outcome(Habits(window=self.window), self.assume)

    def headline(self) -> str:
        sessions, totals = self.history.sessions, self.history.totals
        if not sessions:
            return "No requests in that period."
        ends = (call.seconds for session in sessions for call in session.calls())
        first = min(session.day for session in sessions)
        last = datetime.date.fromtimestamp(max(ends, default=sessions[-1].start_seconds))
        return (
            f"{counted(len(sessions), 'session')}, {first if first == last else f'{first} to {last}'}: "
            f"{counted(totals.requests, 'request')}, {counted(totals.compactions, 'compaction')}, "
            f"{usd(totals.cost_with_unlogged_usd)}."
        )

    def parts_table(self) -> Table:
        whole = sum(self.parts.values()) or 1
        return [
            {"Part": part, "Cost": usd(cost), "Share": percent(cost / whole), "What it is": MEANINGS[part]}
            for part, cost in sorted(self.parts.items(), key=lambda item: -item[1])
            if cost > 1e-6
        ]

    def misses_table(self) -> Table:
        return [
            {"Cause": cause, "Misses": f"{count:,}", "Cost": usd(cost)}
            for cause, count, cost in miss_causes(self.history.sessions)
        ]

    def sessions_table(self, most: int | None = None) -> Table:
        return [
            {
                "Day": str(session.day),
                "Session": name_of(session),
                "Requests": f"{session.totals.requests:,}",
                "Peak": short(session.peak_tokens),
                "Compactions": str(session.totals.compactions),
                "Misses": str(len(misses(session))),
                "Cost": usd(session.totals.cost_with_unlogged_usd),
            }
            for session in self.dearest[:most]
        ]

    def advice_table(self) -> Table:
        return [
            {
                "Change": advice.change.title,
                "Saving": saving_text(advice.saving),
                "Price": advice.price,
                "How": advice.change.how,
                "Lesson": advice.change.lesson,
            }
            for advice in self.advice
        ]

    def verdict(self) -> str:
        if self.advice:
            return OVERLAP
        least = percent(value("worthwhile_saving_share"))
        return (
            f"Nothing worth changing: no window, cache lifetime or habit is sure to save {least} of the cost."
        )

    def window_lines(self) -> list[str]:
        if not self.window:
            return []
        change = window_change(self.window)
        advice = Advice(change, self.what_if.saving(change.habits, self.assume))
        after = advice.saving.after
        return [
            f"{change.title} {saving_text(advice.saving)}: {usd(after.cost_usd)} and "
            f"{counted(after.compactions, 'compaction')} in all. Its price: {advice.price}.",
            *replay_caveats(after),
        ]

    def notes(self) -> list[str]:
        """What the figures rest on, and what could not be read."""
        history, totals = self.history, self.history.totals
        calls = [call for session in history.sessions for call in session.calls()]
        guesses = [
            c.unlogged_usd for s in history.sessions for c in s.compactions() if c.basis == "estimated"
        ]
        from_client = totals.cost_with_unlogged_usd - totals.cost_usd - sum(guesses)
        unfinished, fast = sum(not call.output_is_final for call in calls), sum(c.fast_mode for c in calls)
        limit, repeats = f"{MOST_LINE_BYTES >> 20} MiB", history.repeated_sessions
        damaged, oversized = history.damaged_lines, history.oversized_lines
        optional = [
            (guesses, f"{usd(sum(guesses))} is an estimate, for {counted(len(guesses), 'unlogged summary request')}."),
            (from_client >= 0.005, f"{usd(from_client)} has no usage row, and comes from the client's own total."),
            (unfinished, f"Output is a lower bound: its final count is missing in {counted(unfinished, 'request')}."),
            (fast, f"Fast mode costs more than is shown here; {counted(fast, 'request')} used it."),
            (damaged, f"Skipped {counted(damaged, 'damaged line')}."),
            (oversized, f"Skipped {counted(oversized, 'line')} past the limit of {limit}."),
            (repeats, f"{counted(repeats, 'session')} came twice, and counted once."),
        ]  # fmt: skip
        return [
            PRICES,
            *(text for applies, text in optional if applies),
            *(
                f"No price is known for the model {_clipped(name, 60)}; it is priced as {priced_as(name).name}."
                for name in history.unpriced_models
            ),
            *(f"Could not read {printable(reason)}." for reason in history.unreadable_files),
        ]

    def text(self) -> str:
        if not self.history.sessions:
            return self.headline()
        changes = [
            line
            for rank, row in enumerate(self.advice_table(), 1)
            for line in (
                *_wrapped([f"{row['Change']} {row['Saving']}"], f"{rank}. "),
                *_wrapped([f"Price: {row['Price']}.", f"How: {row['How']}. Lesson {row['Lesson']}."], "   "),
            )
        ]
        unlisted = len(self.dearest) - _LISTED_SESSIONS
        rest = [f"and {unlisted:,} more; --html and --json list them all"] if unlisted > 0 else []
        sections = {
            "Where the cost went": _aligned(self.parts_table()),
            "Why the cache missed": _aligned(self.misses_table()),
            "The dearest sessions": _aligned(self.sessions_table(_LISTED_SESSIONS)) + rest,
            "What would have saved most": changes + _wrapped([self.verdict()]),
            "What if": _wrapped(self.window_lines()),
            "Notes": _wrapped(self.notes(), "- "),
        }
        blocks = ["\n  ".join([title, *lines]) for title, lines in sections.items() if lines]
        return "\n\n".join([self.headline(), *blocks])


def _wrapped(paragraphs: Iterable[str], bullet: str = "") -> list[str]:
    wrapper = textwrap.TextWrapper(_COLUMNS - 2, bullet, " " * len(bullet))
    return [line for paragraph in paragraphs for line in wrapper.wrap(paragraph)]


def _aligned(table: Sequence[Mapping[str, str]]) -> list[str]:
    if not table:
        return []
    columns = []
    for name in table[0]:
        cells = [name, *(row[name] for row in table)]
        align = str.ljust if name in ("Part", "What it is", "Cause", "Day", "Session") else str.rjust
        columns.append([align(cell, max(map(len, cells))) for cell in cells])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]
