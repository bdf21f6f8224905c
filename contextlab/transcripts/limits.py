"""Requests that a usage limit refused. Only the client's own notices count, never text that quotes one."""

import datetime
import re
from contextlib import suppress
from enum import StrEnum
from typing import Any

from msgspec import DecodeError, Struct
from msgspec.json import decode

from contextlab.simulation.facts import value

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NOTICE = r"(hit|reached) your .{0,30}limit|(?<!context )(?<!rate )limit reached|out of (extra )?usage"
_API_KEY = r"^api error"  # a key's 429 is no limit of a plan
_RESET = (
    rf"resets? (?:at |on )?(?:(?P<weekday>{'|'.join(_WEEKDAYS)})[a-z]*(?:,| at)? )?"
    r"(?:(?P<month>[a-z]{3})[a-z]* (?P<day>\d{1,2})(?:,? \d{4})?(?:,| at)? )?"
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d))?\s?(?P<half>[ap]m)?(?: \((?P<zone>[\w/+-]+)\))?"
)
_CLOCK_SLACK_SECONDS = 120


class Limit(StrEnum):
    FIVE_HOUR = "five_hour"
    WEEKLY = "weekly"
    SPEND = "spend"
    OTHER = "other"


class Refusal(Struct, frozen=True, gc=False):
    seconds: float
    kind: Limit
    resets_at: float | None = None
    reset_words: str = ""  # with no zone they give no time, but they still tell a retry


class _Quota(Struct, rename="camel"):
    resets_at: float | None = None
    rate_limit_type: str | None = None


class _Parameters(Struct):
    rate_limit_info: _Quota | None = None


class _Text(Struct):
    text: str = ""


class _Message(Struct):
    content: list[_Text] | str = ""


class _Notice(Struct, rename="camel"):
    message: _Message
    error: Any = None
    is_api_error_message: bool | None = None
    quota_limits: _Quota | None = None
    api_error_params: _Parameters | None = None


def refusal_in(line: bytes, seconds: float) -> Refusal | None:
    """`line` is an assistant row that the client wrote itself."""
    try:
        row = decode(line.decode("utf-8-sig", "replace"), type=_Notice, strict=False)
    except (DecodeError, RecursionError):
        return None
    content = row.message.content
    text = (content if isinstance(content, str) else " ".join(block.text for block in content))[:500]
    quota = row.quota_limits or (row.api_error_params and row.api_error_params.rate_limit_info) or _Quota()
    is_refused = row.error == "rate_limit" or (
        row.is_api_error_message and row.error in (None, "billing_error")
    )
    is_notice = _says(_NOTICE, text) and not _says(_API_KEY, text)
    if not (seconds and is_refused and (quota.rate_limit_type or is_notice)):
        return None
    resets_at, words = quota.resets_at or _reset_in(text, seconds), _says(_RESET, text)
    if resets_at and not -_CLOCK_SLACK_SECONDS < resets_at - seconds < 32 * 86_400:
        resets_at = None
    kind = _kind(quota.rate_limit_type, text, resets_at and resets_at - seconds)
    return Refusal(seconds, kind, resets_at, words[0] if words else "")


def _says(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.IGNORECASE)


def _kind(logged: str | None, text: str, wait_seconds: float | None) -> Limit:
    """The logged type wins: "spend limit" is also what a full plan says once the credits are gone."""
    if logged == "five_hour":
        return Limit.FIVE_HOUR
    if logged and logged.startswith("seven_day"):
        return Limit.WEEKLY
    if _says("spend|credit", text):
        return Limit.SPEND
    if logged:
        return Limit.OTHER
    if _says("week|opus|sonnet|fable", text):
        return Limit.WEEKLY
    if _says("session|5-hour", text):
        return Limit.FIVE_HOUR
    if wait_seconds is not None:
        is_soon = wait_seconds <= value("quota_window_hours") * 3600 + _CLOCK_SLACK_SECONDS
        return Limit.FIVE_HOUR if is_soon else Limit.WEEKLY
    if reset := _says(_RESET, text):
        return Limit.WEEKLY if reset["month"] or reset["weekday"] else Limit.FIVE_HOUR
    return Limit.OTHER


def _reset_in(text: str, seconds: float) -> float | None:
    """A time of day with no zone is left out: the machine's zone may have changed since."""
    if epoch := re.search(r"\|(\d{10})\b", text):
        return float(epoch[1])
    found = _says(_RESET, text)
    if not (found and found["zone"]):
        return None
    from zoneinfo import ZoneInfo  # late: few transcripts need it

    with suppress(ValueError, LookupError, OSError):
        now = datetime.datetime.fromtimestamp(seconds - _CLOCK_SLACK_SECONDS, ZoneInfo(found["zone"]))
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"].lower() == "pm")
        reset = now.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
        if found["month"]:
            month, day = _MONTHS.index(found["month"].lower()) + 1, int(found["day"])
            return reset.replace(year=now.year + (month < now.month), month=month, day=day).timestamp()
        reset += datetime.timedelta(days=reset < now)
        days = (_WEEKDAYS.index(found["weekday"].lower()) - reset.weekday()) % 7 if found["weekday"] else 0
        return (reset + datetime.timedelta(days)).timestamp()
    return None
