"""One moment of a session, and five ways to go on from it."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache

from contextlab.simulation import Assumptions, Ledger, Session, facts
from contextlab.simulation.context import Context
from contextlab.story import RULE, shop


class Choice(StrEnum):
    CONTINUE = "Continue"
    COMPACT = "/compact + focus"
    CLEAR = "/clear"
    NOTE = "/clear + note"
    SUBAGENT = "Subagent"


HANDOVER = "HANDOVER.md"
DECISION = "Decision: a reset revokes all logins."
STEPS = "Open steps: mail template, admin page."
DEAD_END = "A shorter cookie life did not help."
ERROR = "AssertionError: 200 != 401 in line 88."


@dataclass(frozen=True)
class Situation:
    """What has happened, and the work that lies ahead. The defaults are the shop's login fix, half done."""

    prompt: str = "Carry on."
    history_tokens: int = 180_000
    requests: int = 40
    same_task: bool = True  # if so, a fresh start has to read files again
    said: tuple[str, ...] = (DEAD_END, DECISION, STEPS)
    focus: str = "the decision and the open steps"
    note: tuple[str, ...] = (DECISION, STEPS, DEAD_END)
    round_tokens: int | None = None  # of tool output; None is the measured mean
    requests_afterwards: int = 0  # back on the main task, if the work ahead is only a side job
    break_minutes: int = 0
    model: str = "opus"


@dataclass(frozen=True)
class Outcome:
    ledger: Ledger  # from the moment of choice
    wait_seconds: float  # before the work can begin
    briefing: Context  # what whoever does the work starts with
    main: Context  # your own conversation at the end


@cache
def _moment(history_tokens: int, said: tuple[str, ...], model: str) -> Session:
    # No compaction of the client's own, so that the branches differ by the learner's choice alone.
    session = Session(model, shop(), window=facts.value("max_window_tokens"), idle_compaction=False)
    session.ask(f"Login fails after a password reset.\n{RULE}")
    session.run("pytest", tokens=4_000, output=ERROR)
    session.ask(reply="\n".join(said))
    while session.context.tokens + facts.value("growth_tokens") <= history_tokens:
        session.work(1)
    return session


def _hand_over(session: Session, note: str) -> None:
    usual = session.assume
    session.assume = replace(usual, request_seconds=facts.value("handover_seconds"))
    session.ask(f"Write a handover note to {HANDOVER}.", reply_tokens=facts.value("handover_tokens"))
    session.assume = usual
    session.edit(HANDOVER, note)
    session.clear()


def _work(session: Session, situation: Situation, *, is_fresh: bool) -> None:
    """The requests after the prompt. After a compaction, the simulation adds the re-reads itself."""
    if situation.requests > 1:
        session.work(1, session.assume.reread_tokens if is_fresh else 0)
        session.work(situation.requests - 2, situation.round_tokens)


@cache
def outcome(situation: Situation, choice: Choice) -> Outcome:
    session = _moment(situation.history_tokens, situation.said, situation.model).branch()
    session.assume = Assumptions() if situation.same_task else Assumptions(reread_tokens=0)
    session.wait(situation.break_minutes)
    first_row, chosen_at = len(session.ledger), session.seconds
    note = "\n".join(situation.note)
    if choice is Choice.COMPACT:
        session.compact(situation.focus)
    elif choice is Choice.CLEAR:
        session.clear()
    elif choice is Choice.NOTE:
        _hand_over(session, note)
    wait_seconds = session.seconds - chosen_at

    if choice is Choice.NOTE:
        tokens = facts.value("handover_tokens") + session.model.tokens_in(situation.prompt)
        session.ask(f"{situation.prompt} @{HANDOVER}\n{session.project.files[HANDOVER]}", tokens)
    else:
        session.ask(situation.prompt)
    if choice is Choice.SUBAGENT:
        brief = f"{situation.prompt}\n{note}" if situation.same_task else situation.prompt
        with session.subagent(brief) as agent:
            wait_seconds = agent.ledger[-1].seconds - chosen_at
            briefing = agent.branch().context
            _work(agent, situation, is_fresh=True)
    else:
        briefing = session.branch().context
        _work(session, situation, is_fresh=choice in (Choice.CLEAR, Choice.NOTE))
    session.work(situation.requests_afterwards)
    return Outcome(session.ledger[first_row:], wait_seconds, briefing, session.context)
