"""Cases to judge: continue, compact, clear or delegate? Each answer is played out, and judged on its outcome."""

from collections.abc import Sequence
from dataclasses import dataclass

from contextlab.course.controls import buttons
from contextlab.course.parts import Exercise, Panel, Verdict
from contextlab.formats import percent, short, usd

from .branches import DECISION, ERROR, STEPS, Choice, Situation, outcome

TOLERANCE = 0.1  # an answer may cost this share more than the cheapest sound one


@dataclass(frozen=True)
class Case:
    """All texts are plain. `advised` is the answer that the course teaches; `accepted` may allow others."""

    name: str
    title: str
    story: str
    situation: Situation
    advised: Choice
    why: str
    needs: tuple[str, ...] = ()
    misleads: tuple[str, ...] = ()
    is_steered: bool = False  # you want to talk to whoever does the work

    @property
    def figures(self) -> str:
        ahead = self.situation
        return f"{short(ahead.history_tokens)} in context, about {ahead.requests} requests ahead"


_ATTEMPTS = (
    "First login fix, a retry, failed.",
    "Second login fix, a longer retry, failed.",
    "Third login fix, two retries, failed.",
)
_LEARNED = "Do not retry: the old cookie is the cause."

CORE_CASES = (
    Case(
        "unrelated",
        "The README is next",
        "The login fix is committed. Now you want to rewrite the README's install section.",
        Situation("Rewrite the README's install section.", requests=15, same_task=False),
        Choice.CLEAR,
        "The README needs nothing from the login work, so even a summary is paid for in vain.",
    ),
    Case(
        "refactor",
        "In mid-refactor",
        "The design is agreed, though only in the chat. Two large steps are left, and you want to guide them.",
        Situation(history_tokens=250_000, requests=60),
        Choice.COMPACT,
        "The decision and the open steps must go along, and the old tool output need not. "
        "A focus and a note both do that.",
        needs=(DECISION, STEPS),
        is_steered=True,
    ),
    Case(
        "third_attempt",
        "The third failed attempt",
        "You have corrected Claude twice, and it has tried the same wrong fix again. You now know the cause, "
        "and want to watch the next try.",
        Situation(
            "Fix the login.", 120_000, 20, said=(*_ATTEMPTS, _LEARNED), focus="the login fix and its cause",
            note=(_LEARNED,),
        ),
        Choice.NOTE,
        "Leave the failed attempts behind, and take along what they taught you. The note can be a better prompt.",
        needs=(_LEARNED,),
        misleads=_ATTEMPTS,
        is_steered=True,
    ),
)  # fmt: skip

HARDER_CASES = (
    Case(
        "last_question",
        "One last question",
        "Before you stop, you want this morning's exact error message in the commit text.",
        Situation("Commit, and quote the error.", 300_000, 2, focus="the AssertionError", note=(ERROR,)),
        Choice.CONTINUE,
        "Two requests cannot repay a summary or a note, however large the context is.",
        needs=(ERROR,),
    ),
    Case(
        "logs",
        "A haystack of logs",
        "You need one answer from a week of large logs. After that, the login fix goes on for a good while.",
        Situation("Find the first failed login.", 90_000, 15, round_tokens=8_000, requests_afterwards=30),
        Choice.SUBAGENT,
        "The logs stay in the subagent's window, so the requests that follow do not carry them.",
        needs=(DECISION, STEPS),
    ),
    Case(
        "young",
        "A young session",
        "The design is agreed in the chat, and a colleague says to compact after each step.",
        Situation(history_tokens=45_000, requests=15),
        Choice.CONTINUE,
        "The summary and the re-reads are nearly as large as the history that they would replace.",
        needs=(DECISION, STEPS),
    ),
    Case(
        "next_morning",
        "The next morning",
        "You left the fix half done and wrote nothing down. Only the chat knows the open steps, and the cache is cold.",
        Situation(break_minutes=15 * 60),
        Choice.COMPACT,
        "The history must be read once more. A summary reads it at the input price; a prompt, even one that asks "
        "for a note, writes it to the cache at a higher one.",
        needs=(DECISION, STEPS),
    ),
)
CASES = CORE_CASES + HARDER_CASES


def fault(case: Case, choice: Choice) -> str:
    """What goes wrong with the work itself, whatever it costs; empty if nothing does."""
    result = outcome(case.situation, choice)
    text = (result.main if case.situation.requests_afterwards else result.briefing).text
    if choice is Choice.SUBAGENT and case.is_steered:
        return (
            "A subagent works from one brief and reports at the end. This job needs you in the conversation."
        )
    if lost := [line for line in case.needs if line not in text]:
        return f'Whoever does the work no longer has "{lost[0]}"'
    if carried := [line for line in case.misleads if line in text]:
        return f'Claude still reads "{carried[-1]}" The wrong idea stays in view.'
    return ""


def judge(case: Case, choice: Choice) -> Verdict:
    if problem := fault(case, choice):
        return Verdict(False, problem)
    costs = {
        other: outcome(case.situation, other).ledger.cost_usd for other in Choice if not fault(case, other)
    }
    cost, least = costs[choice], min(costs.values())
    if cost > least * (1 + TOLERANCE):
        return Verdict(False, f"It works, at {usd(cost)}. Another way works too, for {usd(least)}.")
    return Verdict(True, f"It works, at {usd(cost)}. {case.why}")


def accepted(case: Case) -> list[Choice]:
    return [choice for choice in Choice if judge(case, choice).passed]


def exercise(cases: Sequence[Case], hint: str, habit: Choice) -> Exercise:
    """`habit` is the plausible mistake: the same answer to every case."""

    def check(**answers: Choice) -> Verdict:
        verdicts = [judge(case, answers[case.name]) for case in cases]
        right = sum(verdict.passed for verdict in verdicts)
        shown = [
            Panel(f"{'✓' if verdict.passed else '✗'} {case.title}: {answers[case.name]}", verdict.message)
            for case, verdict in zip(cases, verdicts, strict=True)
        ]
        return Verdict(
            right == len(cases),
            f"{right} of your {len(cases)} choices keep what is needed at a low cost.",
            shown,
        )

    stories = (f'1. **{case.title}.** {case.story} *({{{{ "{case.figures}" }}}})*' for case in cases)
    return Exercise(
        task="**What would you do?** Each choice is played out. It must leave Claude what the work needs, and cost "
        f'at most {{{{ "{percent(TOLERANCE)}" }}}} more than the cheapest one that does. '
        "A *note* is anything that you carry over in writing: a file, or a better first prompt.\n\n"
        + "\n".join(stories),
        controls=[
            buttons(case.name, f"{n}. {case.title}", {str(choice): choice for choice in Choice})
            for n, case in enumerate(cases, 1)
        ],
        check=check,
        hint=hint,
        solution="\n".join(f"1. **{case.advised}.** {case.why}" for case in cases),
        right={case.name: case.advised for case in cases},
        wrong={case.name: habit for case in cases},
    )
