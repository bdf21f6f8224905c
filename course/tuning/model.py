"""Real sessions, replayed under other windows. A replay that stopped has no cost: its work was not done."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

from contextlab.simulation import Assumptions, Ledger, Replay, Session, Settings
from contextlab.simulation.engine import Policy
from contextlab.simulation.facts import client, value
from contextlab.simulation.models import model
from contextlab.simulation.real import real_session
from contextlab.simulation.window import Window, after_command, resolve_window

LARGEST: int = value("max_window_tokens")
WINDOWS = [k * 1_000 for k in (100, 110, 115, 120, 130, 150, 175, 200, 250, 300, 400, 500, 700, 1_000)]
REREAD_TOKENS: int = value("reread_tokens")
TRIAL_WINDOW: int = value("window_trial")["window_tokens"]
# Left out: a session with a recorded compaction, which hides what a larger window would have held.
SESSIONS = ("long-day", "marathon", "steady", "many-breaks", "sprint", "short-cache")
POLICIES: tuple[Policy, ...] = ("summary", "sliding")
FLAG, COMMAND = "claude --autocompact ", "/autocompact "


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


def sliding_change(name: str, window: int) -> float | None:
    """Sliding's cost against summarising; None if either replay stopped."""
    summarised, slid = (replay(name, window, policy=policy) for policy in POLICIES)
    return slid.cost_usd / summarised.cost_usd - 1 if summarised and slid else None


def window_after(settings: Settings, typed: str = "") -> Window:
    """The window in force after starting with the flag, or typing the command."""
    if typed.startswith(FLAG):
        settings = replace(settings, flag=typed.removeprefix(FLAG))
    elif typed:
        settings = after_command(settings, typed.removeprefix(COMMAND), model(), client())
    return resolve_window(model(), settings, client())


def subagent_usd(window: int | None) -> float:
    """A session whose subagent does a long job."""
    session = Session()
    with session.subagent("Migrate every test file", window=window) as agent:
        agent.work(rounds=200)
    return session.ledger.cost_usd
