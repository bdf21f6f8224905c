"""Compaction: one of them step by step, what it costs warm and cold, and a summary of only a part."""

from typing import Any

import altair as alt

from contextlab.charts.common import category_bars, category_rows, cost_bars, cost_rows
from contextlab.course.controls import buttons, named, slider
from contextlab.course.parts import Exercise, Explorer, LessonPart, Panel, Verdict, View
from contextlab.formats import duration, short, usd
from contextlab.simulation import Category, Session
from contextlab.simulation.clauses import wording
from contextlab.simulation.real import real_session
from contextlab.simulation.session import Rewind

from . import model, reading, timing
from .model import ERROR, LUNCH_MINUTES, TILLS, When, afternoon, budget_usd, morning, walk

STEPS = ("Before", "The summary is written", "It replaces the history", "Your next prompt", "Back at work")
REQUESTS = (
    "A tool round before",
    "The summary",
    "Your next prompt",
    "Reading files again",
    "A tool round after",
)


def steps_view(step: int, pause_minutes: int) -> View:
    contexts, requests = walk(pause_minutes)
    before, now = contexts[0], contexts[step]
    old, summary, prompt, reread, new = requests
    headline = (
        f"The context holds {short(before.tokens)} tokens, and a tool round costs {usd(old.cost_usd)}.",
        f"The cache is cold. So the request for the summary pays the full input price for all "
        f"{short(summary.context_tokens)} tokens, and costs {usd(summary.cost_usd)}."
        if summary.miss
        else f"The summary is a request. It reads all {short(summary.context_tokens)} tokens from the warm cache, "
        f"writes {short(summary.output_tokens)} tokens of output, and costs {usd(summary.cost_usd)}.",
        f"The context drops to {short(now.tokens)} tokens. Claude now knows the morning only from the summary.",
        f"The cache does not have the new, short history yet. Your prompt writes {short(prompt.cache_write_tokens)} "
        f"tokens to it, and costs {usd(prompt.cost_usd)}.",
        f"Claude reads some files again, for {usd(reread.cost_usd)}. "
        f"From now on a tool round costs {usd(new.cost_usd)} and not {usd(old.cost_usd)}.",
    )[step]
    sent = (1, 2, 2, 3, 5)[step]
    return View(
        headline,
        {
            "categories": category_rows({"Before": before.by_category, "Now": now.by_category}),
            "costs": cost_rows({name: requests[n : n + 1] for n, name in enumerate(REQUESTS[:sent])}),
        },
    )


def context_chart() -> alt.LayerChart:
    return category_bars(most_tokens=1.1 * morning().context.tokens)


def steps_chart() -> alt.VConcatChart:
    costs = cost_bars(most_usd=1.1 * walk(LUNCH_MINUTES).requests[1].cost_usd)
    slim = (chart.properties(height=alt.Step(22)) for chart in (context_chart(), costs))
    both: alt.VConcatChart = alt.vconcat(*slim).resolve_scale(color="independent")
    return both


FOCUSES = {
    named("none", "None"): "",
    named("vague", "What is important"): wording("vague"),
    named("error", "The exact error"): wording("findings"),
    named("both", "The exact error, and my rules"): wording("findings", "rules"),
}


def check_lunch(when: When, focus: str) -> Verdict:
    day, requests = afternoon(when, focus)
    is_cheap = requests.cost_usd <= budget_usd()
    sentences = [f"It costs {usd(requests.cost_usd)}, and the budget is {usd(budget_usd())}."]
    if not requests.compactions:
        sentences.append(
            f"At {short(morning().context.tokens)} tokens, Claude Code does not compact by itself. "
            "So after lunch the whole morning was written to the cache again."
        )
    elif not is_cheap:
        sentences.append(f"The summary alone cost {usd(requests[0].cost_usd)}.")
    losses = {
        ERROR: "Nothing told the summary to keep the exact error message.",
        TILLS: "Nothing told the summary to keep the rule about the tills.",
    }
    lost = [sentence for text, sentence in losses.items() if not day.sees(text)]
    sentences += lost or ["Claude has both things that it needs."]
    return Verdict(
        is_cheap and not lost,
        " ".join(sentences),
        [Panel("You typed", f"/compact {focus}")] * (when != "never"),
    )


def rewind_view(prompt: str, action: Rewind) -> View:
    after, requests = model.rewound(prompt, action)
    finding = {
        "summarise up to": "The earlier work becomes a summary, and the later work stays word for word.",
        "summarise from": "The earlier work stays word for word, and the later work becomes a summary.",
        "restore": "The later work is dropped, with no summary.",
    }[action]
    return View(
        f"{finding} Your next prompt writes {short(requests[-1].cache_write_tokens)} tokens to the cache. "
        f"Together that costs {usd(requests.cost_usd)}.",
        {"categories": category_rows({"Before": morning().context.by_category, "After": after.by_category})},
        panels=[
            Panel("The conversation that Claude gets afterwards", reading.conversation(after.messages), ERROR)
        ],
    )


def figures() -> dict[str, Any]:
    warm, cold = (walk(minutes).requests[1] for minutes in (0, LUNCH_MINUTES))
    steps = real_session("compacted").recording.steps
    real = next(i for i, step in enumerate(steps) if step.after_compaction)
    return {
        "tokens": morning().context.tokens,
        "tokens_after": walk().contexts[2].tokens,
        "lunch": LUNCH_MINUTES,
        "warm": warm,
        "cold": cold,
        "cold_ratio": cold.cost_usd / warm.cost_usd,
        "afternoon_rounds": model.AFTERNOON_ROUNDS,
        "budget": budget_usd(),
        "afternoon_usd": lambda when: afternoon(when)[1].cost_usd,
        "real_before": steps[real - 1].context_tokens,
        "real_after": steps[real].context_tokens,
        "held_tokens": 360_000,
        "window": Session().window,
        "earlier_window": Session(version=model.EARLIER_RELEASE).window,
        "earlier_release": model.EARLIER_RELEASE,
        "large_tokens": model.worked(model.LARGE_ROUNDS).context.tokens,
        "small_tokens": model.worked(model.SMALL_ROUNDS).context.tokens,
        "task_files": model.TASK_FILES,
        "files": model.FILES,
        "cure_window": model.WINDOW_TOKENS,
        "cure_file_tokens": model.FILE_TOKENS,
        "cure_rules_tokens": model.stuck().context.by_category[Category.INSTRUCTIONS],
        "cure_teams": len(model.TEAMS),
        "cure_compactions": timing.MOST_COMPACTIONS,
    }


PARTS: dict[str, LessonPart] = {
    "steps": Explorer(
        [
            slider("step", "Step", range(len(STEPS)), show=lambda step: f"{step + 1} · {STEPS[step]}"),
            buttons(
                "pause_minutes", "When", {"Right now": 0, f"After {duration(LUNCH_MINUTES)}": LUNCH_MINUTES}
            ),
        ],
        steps_view,
        steps_chart,
    ),
    "reading": reading.READING,
    "missing": reading.MISSING,
    "lunch": Exercise(
        task="Lunch will take {{ lunch }} minutes. Afterwards Claude will write the clean-up script, in "
        "{{ afternoon_rounds }} tool rounds. It needs two things from the morning: the *exact error message*, "
        "and the *rule about the tills*. Get there for **{{ budget | usd }}** or less, counted from now.",
        controls=[
            buttons(
                "when",
                "Compact",
                {"Leave it to Claude Code": "never", "After lunch": "after", "Before lunch": "before"},
            ),
            buttons("focus", "The focus says to keep", FOCUSES),
        ],
        check=check_lunch,
        hint="One control decides the cost, and the other decides what Claude still knows. "
        "The model that writes the summary cannot know what *you* think is important.",
        solution="Compact **before lunch**, while the cache is warm, and **ask for both things**. That costs "
        "{{ afternoon_usd('before') | usd }}. After lunch it costs {{ afternoon_usd('after') | usd }}, and with no "
        "compaction {{ afternoon_usd('never') | usd }}. So if you forgot, a late compaction can still be cheaper "
        "than none. We assume here that the summary obeys your focus.",
        right={"when": "before", "focus": wording("findings", "rules")},
        wrong={"when": "after", "focus": wording("findings", "rules")},
    ),
    "trigger": timing.TRIGGER,
    "pause": timing.PAUSE,
    "idle": timing.IDLE,
    "threshold": timing.THRESHOLD,
    "rewind": Explorer(
        [
            buttons(
                "prompt",
                "Choose a prompt",
                {named("ticket", "The ticket"): model.TICKET, named("review", "The review"): model.REVIEW},
            ),
            buttons(
                "action",
                "Then",
                {
                    named("up-to", "Summarise up to it"): "summarise up to",
                    named("from", "Summarise from it"): "summarise from",
                    "Just go back to it": "restore",
                },
            ),
        ],
        rewind_view,
        context_chart,
    ),
    "thrashing": timing.THRASHING,
    "cure": timing.CURE,
}
