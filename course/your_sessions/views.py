"""Your own sessions: what an audit shows, practised on real sessions first."""

from typing import Any

from contextlab.audit.pictures import bars_note, course_of, saving_bars
from contextlab.audit.sections import verdict
from contextlab.audit.words import saving_sentence
from contextlab.course.controls import menu
from contextlab.course.parts import Exercise, Explorer, LessonPart, Verdict, View
from contextlab.formats import counted, duration, percent, short, usd
from contextlab.simulation.real import real_session, real_sessions
from contextlab.transcripts.breakdown import CostPart, misses
from contextlab.transcripts.sample import sample_session

from .charts import savings_chart, session_chart
from .model import NAMES, SMALLER_WINDOW, cost_shares, report, saving

SESSIONS = {real_sessions()[name].title: name for name in NAMES}
TARGET_SHARE, ONE_LONG_TASK = 0.25, "many-breaks"
COLLEAGUES = {"a": "marathon", "b": ONE_LONG_TASK, "c": "compacted"}
ADVICE = {
    "Change nothing": "nothing",
    f"An auto-compact window of {short(SMALLER_WINDOW)}": "window",
    "Idle compaction": "idle",
    "/clear after each long break": "clear",
    "The short cache lifetime": "short-cache",
}
_NO_EFFECT = {
    "window": "That saves nothing, because the context never grows that large.",
    "idle": "That saves nothing, because there is no long break.",
    "clear": "That saves nothing, because there is no long break.",
    "short-cache": "That saves nothing, because the session already had it.",
}


def anatomy_view(name: str) -> View:
    ((session, breakdown),) = report(name).ranked
    totals, parts, course = session.totals, breakdown.parts, course_of(session, breakdown)
    whole, largest = sum(parts.values()), max(parts, key=parts.__getitem__)
    data: dict[str, list[dict[str, Any]]] = {
        "context": [{"hours": hours, "tokens": tokens} for hours, tokens in course.context],
        "events": [
            {"hours": hours, "event": str(mark), "detail": text} for hours, mark, text in course.events
        ],
        "rows": [
            {"case": str(part), "usd": cost, "label": f"{usd(cost)} · {percent(cost / whole)}"}
            for part, cost in parts.items()
            if part not in (CostPart.SUBAGENTS, CostPart.SEARCH, CostPart.OTHER)
        ],
    }
    return View(
        f"{counted(totals.requests, 'request')}, a context of up to {short(session.peak_tokens)} tokens, "
        f"{usd(whole)}. The largest part is “{largest}”, with {percent(parts[largest] / whole)}.",
        data,
        note=f"{real_session(name).credit}. Its cache lasted {duration(session.main.cache_minutes)}. "
        "Main conversation only.",
    )


def what_if_view(name: str) -> View:
    audit = report(name)
    sentences = [saving_sentence(audit.update)] if audit.update else []
    sentences.append(saving_sentence(audit.advice[0]) if audit.advice else verdict(audit))
    rows = [bar._asdict() for bar in saving_bars(audit)]
    return View(" ".join(sentences), {"rows": rows}, note=bars_note(audit))


def _objection(name: str, change: str) -> str:
    """Why this change is not the one for this session; empty if it is."""
    result = saving(name, change)
    share, minutes = percent(abs(result.share)), (result.after.wait_seconds - result.before.wait_seconds) / 60
    if result.usd < 0:
        return f"That adds {share}. With the short lifetime, every coffee break causes a cache miss."
    if not result.usd and change in _NO_EFFECT:
        return _NO_EFFECT[change]
    if result.share < TARGET_SHARE and report(name).advice:
        return f"There is a change that saves {percent(TARGET_SHARE)} or more."
    if name == ONE_LONG_TASK and result.after.clears:
        return f"That saves {share}, but the task would start from nothing after each break."
    if name == ONE_LONG_TASK and minutes:
        return f"That saves {share}, but the work stops for up to {duration(minutes)} of summaries."
    return ""


def check_prescription(**cures: str) -> Verdict:
    objections = [
        f"{letter.upper()}: {objection}"
        for letter, cure in cures.items()
        if (objection := _objection(COLLEAGUES[letter], cure))
    ]
    if objections:
        return Verdict(False, " ".join(objections))
    return Verdict(True, "History is the largest part of all three, and yet each needs different advice.")


def figures() -> dict[str, Any]:
    days = sample_session("many-breaks")
    return {
        "days": days,
        "days_misses": len(misses(days)),
        "days_shares": cost_shares("many-breaks"),
        "marathon_shares": cost_shares("marathon"),
        "small_shares": cost_shares("short-cache"),
        "target": TARGET_SHARE,
        "window": SMALLER_WINDOW,
        "cure": saving("marathon", "window"),
        "compacted": sample_session("compacted"),
        "days_idle": saving("many-breaks", "idle"),
    }


PARTS: dict[str, LessonPart] = {
    "anatomy": Explorer([menu("name", "Session", SESSIONS)], anatomy_view, session_chart),
    "what-if": Explorer([menu("name", "Session", SESSIONS)], what_if_view, savings_chart),
    "prescription": Exercise(
        task="Three colleagues show you a usual session. Each will change one thing, if it saves "
        "**{{ target | percent }}** or more of what that session cost. What do you tell them?\n\n"
        "- **A:** *Eight hours with no break*.\n"
        "- **B:** *One session over several days*. It is one long task, and B will neither explain it "
        "again nor wait for a summary.\n"
        "- **C:** *A session that was compacted*.",
        controls=[menu(letter, f"Advice for {letter.upper()}", ADVICE) for letter in COLLEAGUES],
        check=check_prescription,
        hint="Look at each session in the chart above. How large does its context grow, and does it "
        "have long breaks?",
        solution="- **A: an auto-compact window of {{ window | short }}.** It saves {{ cure.share | percent }}. "
        "The session has no long break, so advice about breaks saves nothing.\n"
        "- **B: idle compaction.** The summary is written during the break, and the task can continue.\n"
        "- **C: change nothing.** Its context peaks at {{ compacted.peak_tokens | short }}, and its cache "
        "hardly misses.",
        right={"a": "window", "b": "idle", "c": "nothing"},
        wrong=dict.fromkeys(COLLEAGUES, "window"),
    ),
}
