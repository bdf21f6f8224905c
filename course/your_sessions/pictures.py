"""An audit of one session as the lesson's views."""

from typing import Any

from contextlab.audit.pictures import bars_note, course_of, saving_bars
from contextlab.audit.report import Audit
from contextlab.audit.sections import verdict
from contextlab.audit.words import saving_sentence
from contextlab.course.parts import View
from contextlab.formats import counted, percent, short, usd
from contextlab.transcripts.breakdown import CostPart, miss_causes


def session_view(audit: Audit, note: str) -> View:
    ((session, breakdown),) = audit.ranked
    totals, parts, course = session.totals, breakdown.parts, course_of(session, breakdown)
    whole, largest = sum(parts.values()), max(parts, key=parts.__getitem__)
    data: dict[str, list[dict[str, Any]]] = {
        "context": [{"hours": hours, "tokens": tokens} for hours, tokens in course.context],
        "events": [
            {"hours": hours, "event": str(mark), "detail": text} for hours, mark, text in course.events
        ],
        "parts": [
            {"part": str(part), "usd": cost, "label": f"{usd(cost)} · {percent(cost / whole)}"}
            for part, cost in parts.items()
            if part not in (CostPart.SUBAGENTS, CostPart.SEARCH, CostPart.OTHER)
        ],
    }
    table = [
        {"Why the cache missed": str(cause), "Requests": f"{count:,}", "Cost of the rebuilds": usd(cost)}
        for cause, count, cost in miss_causes(breakdown.misses)
    ]
    return View(
        f"{counted(totals.requests, 'request')}, a context of up to {short(session.peak_tokens)} tokens, "
        f"{usd(whole)}. The largest part, {percent(parts[largest] / whole)}, is {largest.lower()}.",
        data,
        table,
        note=note,
    )


def savings_view(audit: Audit) -> View:
    sentences = [saving_sentence(audit.update)] if audit.update else []
    sentences.append(saving_sentence(audit.advice[0]) if audit.advice else verdict(audit))
    rows = [bar._asdict() for bar in saving_bars(audit)]
    return View(" ".join(sentences), {"savings": rows}, note=bars_note(audit))
