"""Real sessions, replayed under other windows. A replay that stopped has no cost: its work was not done."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from contextlab.charts.common import Rows
from contextlab.course.parts import View
from contextlab.formats import duration, percent, short, usd
from contextlab.simulation import Assumptions, Kind, Ledger, Miss, Replay
from contextlab.simulation.engine import Policy
from contextlab.simulation.facts import value
from contextlab.simulation.models import model
from contextlab.simulation.real import real_session

LARGEST: int = value("max_window_tokens")
WINDOWS = [k * 1_000 for k in (100, 110, 115, 120, 130, 150, 175, 200, 250, 300, 400, 500, 700, 1_000)]
REREAD_TOKENS: int = value("reread_tokens")
TRIAL_WINDOW: int = value("window_trial")["window_tokens"]
# Left out: a session with a recorded compaction, which hides what a larger window would have held.
SESSIONS = {
    "long-day": "A long day",
    "marathon": "Eight hours, no break",
    "steady": "Many prompts",
    "many-breaks": "Several days",
    "sprint": "A sprint",
    "short-cache": "A small session",
}
POLICIES: dict[str, Policy] = {"Summarising": "summary", "Sliding": "sliding"}


@cache
def replay(
    name: str,
    window: int,
    reread_tokens: int = REREAD_TOKENS,
    policy: Policy = "summary",
    today: bool = False,
) -> Ledger | None:
    """None if the replay stopped. `today` means the default model's prices, and idle compaction."""
    recording = real_session(name).recording
    if today:
        recording = replace(recording, steps=[step._replace(model=model().id) for step in recording.steps])
    assume = Assumptions(reread_tokens=reread_tokens)
    run = Replay(recording, window=window, assume=assume, policy=policy, idle_compaction=today)
    return None if run.stopped else run.ledger


def uncut(name: str, reread_tokens: int = REREAD_TOKENS, today: bool = False) -> Ledger:
    """The session under the largest window, which is how it was recorded."""
    ledger = replay(name, LARGEST, reread_tokens, today=today)
    assert ledger, "the session did take place"
    return ledger


class WindowResult(NamedTuple):
    window: int
    cost_usd: float
    saving: float
    compactions: int
    waiting_minutes: float


@cache
def sweep(name: str, reread_tokens: int = REREAD_TOKENS) -> dict[int, WindowResult]:
    """Each window under which the session gets to its end."""
    before_usd = uncut(name, reread_tokens).cost_usd
    return {
        window: WindowResult(
            window,
            run.cost_usd,
            1 - run.cost_usd / before_usd,
            run.compactions,
            run.summary_wait_seconds / 60,
        )
        for window in WINDOWS
        if (run := replay(name, window, reread_tokens))
    }


def cheapest(name: str, reread_tokens: int = REREAD_TOKENS) -> WindowResult:
    return min(sweep(name, reread_tokens).values(), key=lambda outcome: outcome.cost_usd)


def labelled(name: str) -> str:
    return f"{SESSIONS[name]} (up to {short(uncut(name).peak_tokens)})"


def _credit(name: str) -> str:
    real = real_session(name)
    models = " and ".join(sorted({row.model for row in uncut(name)}))
    return f"{real.credit}, at the list prices of {models}."


def less_or_more(saving: float) -> str:
    if abs(saving) < 0.001:
        return "no more"
    return f"{percent(abs(saving))} {'less' if saving > 0 else 'more'}"


def describe(name: str, window: int, reread_tokens: int = REREAD_TOKENS) -> str:
    outcome, opening = sweep(name, reread_tokens).get(window), f"With a window of {short(window)}"
    if outcome is None:
        return (
            f"{opening} it refills right after each summary, and the client stops. The work is not finished."
        )
    if not outcome.compactions:
        peak = short(uncut(name).peak_tokens)
        return f"{opening} this session never compacts: it peaks at {peak} tokens. It costs {usd(outcome.cost_usd)}."
    summaries = "one summary" if outcome.compactions == 1 else f"{outcome.compactions} summaries"
    return (
        f"{opening} it costs {usd(outcome.cost_usd)}, {less_or_more(outcome.saving)} than with {short(LARGEST)}. "
        f"You wait {duration(outcome.waiting_minutes)} for {summaries}."
    )


def sweep_view(name: str, window: int, reread_tokens: int) -> View:
    """The curve reaches only as far down as the slider, so that the learner draws it."""
    outcomes = sweep(name, reread_tokens)
    rows = [{"window": o.window, "usd": o.cost_usd, "minutes": o.waiting_minutes} for o in outcomes.values()]
    return View(
        describe(name, window, reread_tokens),
        {
            "rows": [row for row in rows if row["window"] >= window],
            "extent": [{field: max(row[field] for row in rows) for field in ("usd", "minutes")}],
            "now": [{"window": window}],
            "stops": [{"window": size} for size in WINDOWS if size >= window and size not in outcomes],
            "hint": [{"text": "← Make the window smaller, and the curves appear"}]
            if window == LARGEST
            else [],
        },
        note=f"A × marks a window under which the replay stops. {_credit(name)}",
    )


def trial_savings(reread_tokens: int = REREAD_TOKENS, today: bool = False) -> dict[str, float]:
    """What the reported trial's window saves in each session that gets to its end."""
    return {
        name: 1 - run.cost_usd / uncut(name, reread_tokens, today).cost_usd
        for name in SESSIONS
        if (run := replay(name, TRIAL_WINDOW, reread_tokens, today=today))
    }


def long_sessions() -> list[str]:
    """Those that outgrew the trial's window."""
    return [name for name in SESSIONS if uncut(name).peak_tokens > TRIAL_WINDOW]


def share_above_trial_window() -> float:
    rows = [row for name in long_sessions() for row in uncut(name)]
    return Ledger(row for row in rows if row.context_tokens > TRIAL_WINDOW).cost_usd / Ledger(rows).cost_usd


def trial_view(reread_tokens: int, today: bool) -> View:
    savings, reported = trial_savings(reread_tokens, today), value("window_trial_replay")
    long = [savings[name] for name in long_sessions()]
    band = f"{percent(reported['least'])} to {percent(reported['most'])}"
    return View(
        f"In our {len(long)} sessions that outgrew it, a window of {short(TRIAL_WINDOW)} saves "
        f"{min(long):z.0%} to {max(long):z.0%}. The reported replay saved {band}.",
        {
            "rows": [
                {"case": labelled(n), "saving": share, "label": f"{share:z.0%}"}
                for n, share in savings.items()
            ],
            "band": [{"saving": reported["least"], "end": reported["most"], "label": f"Reported: {band}"}],
        },
        note=f"Each saving is against the same session under a window of {short(LARGEST)}. "
        "These sessions were picked for their shapes, and are no sample.",
    )


def _outline(case: str, ledger: Ledger) -> Rows:
    """Every tenth request, and those on either side of a drop."""
    sizes = [row.context_tokens for row in ledger if row.kind is not Kind.SUMMARY]
    drops = {index for index in range(1, len(sizes)) if sizes[index] < sizes[index - 1]}
    kept = {*range(0, len(sizes), 10), *drops, *(index - 1 for index in drops), len(sizes) - 1}
    return [{"case": case, "request": index + 1, "tokens": sizes[index]} for index in sorted(kept)]


def sliding_change(name: str, window: int) -> float | None:
    """Sliding's cost against summarising; None if either replay stopped."""
    summarised, slid = (replay(name, window, policy=policy) for policy in POLICIES.values())
    return slid.cost_usd / summarised.cost_usd - 1 if summarised and slid else None


def sliding_view(name: str, window: int) -> View:
    runs = {case: replay(name, window, policy=policy) for case, policy in POLICIES.items()}
    finished = {case: run for case, run in runs.items() if run}
    change = sliding_change(name, window)
    if change is None:
        headline = f"With a window of {short(window)} a replay stops, so there is nothing to compare."
    else:
        summarising, sliding = (duration(run.summary_wait_seconds / 60) for run in finished.values())
        headline = (
            f"Sliding costs {less_or_more(-change)} than summarising here. "
            f"You wait {sliding} for summaries, against {summarising}."
        )
    return View(
        headline,
        {"rows": [row for case, run in finished.items() for row in _outline(case, run)]},
        table=[
            {
                "Way": case,
                "Cost": usd(run.cost_usd),
                "Summaries": str(run.compactions),
                "Slides": str(sum(row.miss is Miss.SLIDING for row in run)),
            }
            for case, run in finished.items()
        ],
        note=f"{_credit(name)} When and how much to slide is our assumption.",
    )
