"""Compaction: one of them step by step, what it costs warm and cold, and the ways to start one."""

from functools import cache
from typing import Any, NamedTuple

import altair as alt

from contextlab import story
from contextlab.charts.common import category_bars, category_rows, cost_bars, cost_rows
from contextlab.course.controls import buttons, named, slider
from contextlab.course.parts import Challenge, Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import duration, short, usd
from contextlab.simulation import Category, Ledger, Request, Session, Settings
from contextlab.simulation.blocks import PROMPT, REPLY
from contextlab.simulation.context import Context
from contextlab.simulation.real import real_session
from contextlab.simulation.session import Rewind

from . import compaction_timing, thrashing

LUNCH_MINUTES, AFTERNOON_ROUNDS = 90, 20
CAUSE = "the session cookie outlives the old password"
FOCUS = "keep the session cookie finding and the payments rule"
NEXT_PROMPT = "Now write a regression test."
STEPS = ("Before", "The summary is written", "It replaces the history", "Your next prompt", "Back at work")
IDLE_VARIABLE, SMALL_ROUNDS = "CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS", 70


@cache
def _morning() -> Session:
    return story.morning()


def morning() -> Session:
    return _morning().branch()


class Walk(NamedTuple):
    """One /compact: the context at each of STEPS, and the requests from the last one before it."""

    contexts: list[Context]
    requests: dict[str, Request]


@cache
def walk(pause_minutes: int = 0, focus: str = "") -> Walk:
    day = morning()
    contexts = [day.branch().context] * 2
    day.wait(pause_minutes)
    day.compact(focus)
    contexts.append(day.branch().context)
    day.ask(NEXT_PROMPT)
    contexts.append(day.branch().context)
    day.work(rounds=2)
    contexts.append(day.context)
    names = ("A tool round before", "The summary", "Your next prompt", "Reading again", "A tool round after")
    return Walk(contexts, dict(zip(names, day.ledger[-len(names) :], strict=True)))


def outline(context: Context) -> str:
    """A line per block that has a name of its own; plain replies and tool results are only counted."""
    lines, plain = [(context.startup_tokens, "System prompt, CLAUDE.md, memory")], []
    for block in context.messages:
        if block.name in (REPLY, "Tool result"):
            plain.append(block.tokens)
        elif block.name == PROMPT:
            lines.append((block.tokens, f"You: {block.text}"))
        elif block.name == "Summary":
            kept = [*block.text.splitlines(), "(and whatever else the model thought worth keeping)"]
            lines.append((block.tokens, "\n         ".join(["Summary:", *kept])))
        elif block.category is Category.TOOL_OUTPUT and block.text:
            lines.append((block.tokens, f"{block.name}: {block.text}"))
        elif block.category is Category.SKILLS:
            lines.append((block.tokens, f"The skill {block.name}"))
        else:
            lines.append((block.tokens, block.name))
    lines.append(
        (sum(plain), f"{len(plain)} replies and tool results" if len(plain) > 1 else "The last reply")
    )
    return "\n".join(f"{short(tokens):>5}  {text}" for tokens, text in lines)


def steps_view(step: int, pause_minutes: int, focus: str) -> View:
    contexts, requests = walk(pause_minutes, focus)
    before, now = contexts[0], contexts[step]
    old, summary, prompt, reread, new = requests.values()
    price = "at the full input price, as the cache is cold" if summary.miss else "from the warm cache"
    headline = (
        f"The context holds {short(before.tokens)} tokens, and a tool round costs {usd(old.cost_usd)}.",
        f"The summary is a request. It takes in all {short(summary.context_tokens)} tokens {price}, "
        f"puts out {short(summary.output_tokens)} and costs {usd(summary.cost_usd)}.",
        f"The context drops to {short(now.tokens)} tokens. "
        + (
            "The focus has carried the finding and the rule across."
            if focus
            else "The finding and your rule now depend on what the summary kept."
        ),
        f"The short history is new to the cache: your prompt writes {short(prompt.cache_write_tokens)} tokens "
        f"and costs {usd(prompt.cost_usd)}.",
        f"Claude reads some files again, for {usd(reread.cost_usd)}. "
        f"From here a tool round costs {usd(new.cost_usd)} in place of {usd(old.cost_usd)}.",
    )[step]
    sent = list(requests.items())[: (1, 2, 2, 3, 5)[step]]
    return View(
        headline,
        {
            "categories": category_rows({"Before": before.by_category, "Now": now.by_category}),
            "costs": cost_rows({name: [request] for name, request in sent}),
        },
        panels=[Panel("What the model gets now, in tokens", outline(now), CAUSE)],
        note="Our summary is a worst case: it keeps only what the focus names. "
        "A real one keeps more, and promises nothing.",
    )


def steps_chart() -> alt.VConcatChart:
    most_usd = 1.1 * walk(LUNCH_MINUTES).requests["The summary"].cost_usd
    bars = category_bars(most_tokens=1.1 * morning().context.tokens)
    chart: alt.VConcatChart = alt.vconcat(bars, cost_bars(most_usd=most_usd)).resolve_scale(
        color="independent"
    )
    return chart


LEAVE, AFTER, BEFORE = (
    named("leave", "Leave it to Claude Code"),
    named("after", "After lunch"),
    named("before", "Before lunch"),
)


def afternoon(when: str, focus: str = "") -> tuple[Session, Ledger]:
    day = morning()
    sent = len(day.ledger)
    if when == BEFORE:
        day.compact(focus)
    day.wait(LUNCH_MINUTES)
    if when == AFTER:
        day.compact(focus)
    day.ask(NEXT_PROMPT)
    day.work(AFTERNOON_ROUNDS)
    return day, day.ledger[sent:]


def budget_usd() -> float:
    return round((afternoon(BEFORE)[1].cost_usd + afternoon(AFTER)[1].cost_usd) / 2, 1)


def check_lunch(when: str, focus: str) -> Verdict:
    day, requests = afternoon(when, focus)
    needed = {"the cause of the bug": CAUSE, "your rule about payments": story.RULE}
    lost = [name for name, text in needed.items() if not day.sees(text)]
    is_cheap = requests.cost_usd <= budget_usd()
    parts = [f"It costs {usd(requests.cost_usd)}; the budget is {usd(budget_usd())}."]
    if not requests.compactions:
        parts.append(
            f"Claude Code did nothing: at {short(morning().context.tokens)} tokens the context is too small for an "
            "automatic or an idle compaction, so all of it was written to the cache again."
        )
    elif not is_cheap:
        parts.append(f"The summary alone cost {usd(requests[0].cost_usd)}.")
    parts.append(
        f"Nothing told the summary to keep {' or '.join(lost)}."
        if lost
        else "Claude has both things that it needs."
    )
    return Verdict(is_cheap and not lost, " ".join(parts))


PROMPTS = {
    named("fix", "“Fix it by revoking…”"): "Fix it",
    named("review", "“Review the change.”"): "Review the change.",
}
REWINDS: dict[str, Rewind] = {
    named("up-to", "Summarise up to it"): "summarise up to",
    named("from", "Summarise from it"): "summarise from",
    "Just go back to it": "restore",
}


def rewind_view(prompt: str, action: Rewind) -> View:
    day, before = morning(), morning()
    day.rewind(prompt, action)
    after = day.branch().context
    day.ask(NEXT_PROMPT)
    requests = day.ledger[len(before.ledger) :]
    finding = {
        "summarise up to": "The earlier work becomes a summary, and the recent work stays word for word.",
        "summarise from": "The earlier work stays word for word, and the recent work becomes a summary.",
        "restore": "The recent work is dropped, with no summary.",
    }[action]
    return View(
        f"{finding} With your next prompt, which writes {short(requests[-1].cache_write_tokens)} tokens to the "
        f"cache, that costs {usd(requests.cost_usd)}.",
        {"categories": category_rows({"Before": before.context.by_category, "After": after.by_category})},
        panels=[Panel("What the model gets afterwards, in tokens", outline(after), CAUSE)],
    )


def small_session(settings: Settings | None = None) -> Session:
    day = Session(project=story.shop(), settings=settings)
    day.work(SMALL_ROUNDS)
    return day


def check_idle(settings: Any) -> Verdict:
    if not isinstance(settings, Settings):
        return Verdict(False, "Set answer to a Settings, such as Settings(env={...}).")
    outcomes, lines = [], []
    for day in (story.morning(settings=settings), small_session(settings)):
        if day.ledger.compactions:
            return Verdict(False, "That compacts in the middle of the work. It should happen during lunch.")
        tokens = day.context.tokens
        day.wait(LUNCH_MINUTES)
        outcomes.append(bool(day.ledger.compactions))
        lines.append(
            f"The session of {short(tokens)} tokens {'was compacted' if outcomes[-1] else 'was left alone'}."
        )
    return Verdict(
        outcomes == [True, False], f"{' '.join(lines)} The target is to compact only the larger one."
    )


_IDLE = f'from contextlab.simulation import Settings\n\nanswer = Settings(env={{"{IDLE_VARIABLE}": "SIZE"}})'


def figures() -> dict[str, Any]:
    warm, cold = (walk(minutes).requests["The summary"] for minutes in (0, LUNCH_MINUTES))
    steps = real_session("compacted").recording.steps
    real = next(i for i, step in enumerate(steps) if step.after_compaction)
    return {
        "tokens": morning().context.tokens,
        "tokens_after": walk().contexts[2].tokens,
        "lunch": LUNCH_MINUTES,
        "warm": warm,
        "cold": cold,
        "cold_ratio": cold.cost_usd / warm.cost_usd,
        "afternoon_rounds": AFTERNOON_ROUNDS,
        "budget": budget_usd(),
        "afternoon_usd": lambda when: afternoon(when)[1].cost_usd,
        "when": {"leave": LEAVE, "after": AFTER, "before": BEFORE},
        "real_before": steps[real - 1].context_tokens,
        "real_after": steps[real].context_tokens,
        "status_share": 0.36,
        "window": Session().window,
        "earlier_window": Session(version=compaction_timing.EARLIER_RELEASE).window,
        "earlier_release": compaction_timing.EARLIER_RELEASE,
        "small_tokens": small_session().context.tokens,
        "task_files": compaction_timing.TASK_FILES,
        "files": thrashing.FILES,
        "cure_window": thrashing.WINDOW_TOKENS,
        "cure_file_tokens": thrashing.FILE_TOKENS,
        "cure_rules_tokens": thrashing.stuck().context.by_category[Category.INSTRUCTIONS],
        "cure_teams": len(thrashing.TEAMS),
        "cure_compactions": thrashing.MOST_COMPACTIONS,
    }


PARTS: dict[str, LessonPart] = {
    "steps": Explorer(
        [
            slider("step", "Step", range(len(STEPS)), show=lambda step: f"{step + 1} · {STEPS[step]}"),
            buttons(
                "pause_minutes",
                "When",
                {"Right now": 0, f"After {duration(LUNCH_MINUTES)}": LUNCH_MINUTES},
            ),
            buttons("focus", "You type", {"/compact": "", named("focus", f"/compact {FOCUS}"): FOCUS}),
        ],
        steps_view,
        steps_chart,
    ),
    "lunch": Exercise(
        task="Lunch will take {{ lunch }} minutes. Afterwards Claude is to write a regression test, in "
        "{{ afternoon_rounds }} tool rounds. It must be sure of two things from the morning: that a stale "
        "*session cookie* caused the bug, and that it must never touch the *payments table*. "
        "Get there for **{{ budget | usd }}** or less, counted from now.",
        controls=[
            buttons("when", "Compact", [LEAVE, AFTER, BEFORE]),
            buttons(
                "focus",
                "With the focus",
                {
                    "None": "",
                    named("vague", "what matters"): "keep what matters",
                    named("cause", "cookie bug"): "the cookie bug",
                    named(
                        "cause-and-rule", "cookie bug, payments rule"
                    ): "the cookie bug and the payments rule",
                },
            ),
        ],
        check=check_lunch,
        hint="One control decides the cost, and the other what Claude still knows. "
        "The summariser cannot know what *you* think matters.",
        solution="Compact **before lunch**, while the cache is warm, and **name both things**. That costs "
        "{{ afternoon_usd(when.before) | usd }}, against {{ afternoon_usd(when.after) | usd }} after lunch "
        "and {{ afternoon_usd(when.leave) | usd }} with no compaction. So if you forgot, "
        "compacting late can still beat carrying on. A rule that must always hold is safer in `CLAUDE.md`: "
        "that is the next lesson.",
        right={"when": BEFORE, "focus": "the cookie bug and the payments rule"},
        wrong={"when": AFTER, "focus": "the cookie bug and the payments rule"},
    ),
    "trigger": compaction_timing.TRIGGER,
    "pause": compaction_timing.PAUSE,
    "idle": compaction_timing.IDLE,
    "rewind": Explorer(
        [buttons("prompt", "Choose a prompt", PROMPTS), buttons("action", "Then", REWINDS)],
        rewind_view,
        lambda: category_bars(most_tokens=1.1 * morning().context.tokens),
    ),
    "thrashing": thrashing.SET_OFF,
    "cure": thrashing.CURE,
    "threshold": Challenge(
        check_idle,
        hint=f"`{IDLE_VARIABLE}` is the smallest context that gets compacted. Write it as a string of digits.",
        solution=_IDLE.replace("SIZE", "150000"),
        wrong=_IDLE.replace("SIZE", "100000"),
    ),
}
