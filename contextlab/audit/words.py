"""Names and sentences that several sections share."""

import datetime
from collections.abc import Iterable, Mapping

from contextlab.course.catalogue import number_of
from contextlab.formats import counted, duration, extent, percent, usd
from contextlab.output import printable
from contextlab.transcripts import LoggedSession
from contextlab.transcripts.advice import Advice
from contextlab.transcripts.whatif import Saving

from .layout import Tip
from .report import QUOTA_ENDS

_LONGEST_NAME = 255  # that of a folder


def name_of(session: LoggedSession) -> str:
    project = session.project or session.source.replace("\\", "/").rpartition("/")[2]
    return printable(" ".join(filter(None, [project[:_LONGEST_NAME], session.id[:8]]))) or "unnamed"


def moment(seconds: float) -> str:
    """In the machine's time zone."""
    return f"{datetime.datetime.fromtimestamp(seconds):%a %Y-%m-%d %H:%M}"


def spread(shares: Iterable[float]) -> str:
    return extent(list(shares), "{:z.0%}".format)


def largest(amounts: Mapping[str, float], most: int = 3) -> str:
    """Such as "Opus 5.6 (80%), Haiku 5.5 (20%)"."""
    whole = sum(amounts.values()) or 1
    ranked = sorted((item for item in amounts.items() if item[1]), key=lambda item: -item[1])
    named = [f"{name} ({percent(amount / whole)})" for name, amount in ranked[:most]]
    return ", ".join(named + ([f"and {len(ranked) - most:,} more"] if ranked[most:] else []))


def saving_sentence(advice: Advice) -> str:
    title, saving = advice.change.title, advice.saving
    if saving.after.stopped_sessions:
        return (
            f"{title} would stop {counted(saving.after.stopped_sessions, 'session')}: the context is full again "
            "right after each summary. Claude Code calls that thrashing."
        )
    if max(abs(saving.least_usd), abs(saving.most_usd)) < 0.005:
        return f"{title} changes nothing."
    shares = saving.shares() if saving.usd > 0 else [-share for share in saving.shares()]
    amount, share = usd(abs(saving.usd)), percent(shares[0])
    if len({f"{each:z.0%}" for each in shares}) == 1:
        return f"{title} saves {amount} ({share})." if saving.usd > 0 else f"{title} adds {amount} ({share})."
    if saving.usd > 0:
        return f"{title} saves {amount} ({share}; {spread(shares)} over the assumptions)."
    return (
        f"{title} adds {amount} ({share}; {spread(shares)} over the assumptions)."
        if saving.usd > 0
        else f"{title} adds {amount} ({share})."
    )


def price_sentences(advice: Advice) -> list[str]:
    """What the change costs other than money."""
    before, after = advice.saving.before, advice.saving.after
    more, minutes = after.compactions - before.compactions, (after.wait_seconds - before.wait_seconds) / 60
    summaries = counted(more, "more summary", "more summaries")
    sentences = []
    if more > 0 and minutes >= 0.5:
        sentences.append(
            f"It means {summaries}, up to {duration(minutes)} of waiting, and the detail that a summary drops."
        )
    elif more > 0:
        sentences.append(f"It means {summaries} during breaks, and the detail that a summary drops.")
    if after.clears:
        sentences.append(f"It means {counted(after.clears, 'fresh start')}.")
    if after.hidden_compactions:
        sentences.append(
            f"It would have delayed {counted(after.hidden_compactions, 'automatic compaction')}."
        )
    if stopped := advice.saving.stopped_sessions:
        sentences.append(
            f"If summaries are large or much is read again, it stops {counted(stopped, 'session')}."
        )
    return [*sentences, advice.change.risk] if advice.change.risk else sentences


def quota_sentence(saving: Saving) -> str:
    if saving.before.cost_usd and not saving.before.plan_usd:
        return "On a subscription, usage credits paid for all of this work."
    shares = [share for quota in QUOTA_ENDS for share in saving.shares(quota)]
    if round(min(shares), 2) >= 0:
        return f"On a subscription it saves {spread(shares)} of the quota."
    if round(max(shares), 2) <= 0:
        return f"On a subscription it uses {spread(-share for share in shares)} more quota."
    return (
        f"On a subscription it saves up to {max(shares):.0%} of the quota, but uses up to {-min(shares):.0%} more "
        "if cache reads count for nothing."
    )


def tip(advice: Advice) -> Tip:
    change = advice.change
    lines = [quota_sentence(advice.saving), *price_sentences(advice)]
    return Tip(
        saving_sentence(advice), lines, change.paste, f"{change.where} Lesson {number_of(change.lesson)}."
    )
