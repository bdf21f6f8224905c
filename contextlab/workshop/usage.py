"""A group's usage before and after the workshop, from share files."""

import datetime
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from contextlab.audit.spans import SpanUse
from contextlab.course.results import handed_in
from contextlab.simulation import InputError
from contextlab.transcripts import History, LoggedSession, share
from contextlab.transcripts.pooling import TELLING_REQUESTS, without_repeats

from .folder import SHARES, SHARES_AFTER, SHARES_BEFORE
from .privacy import SMALLEST_GROUP

_DAY = datetime.timedelta(days=1)
Shares = Mapping[str, list[LoggedSession]]  # by the file's path in the workshop's folder


class Span(NamedTuple):
    people: int
    use: SpanUse


class BeforeAndAfter(NamedTuple):
    before: Span
    after: Span
    last_day_before: datetime.date
    first_day_after: datetime.date
    has_unpriced: bool

    @property
    def may_be_shown(self) -> bool:
        return min(self.before.people, self.after.people) >= SMALLEST_GROUP


def read_shares(folder: Path) -> tuple[Shares, list[str]]:
    """Those in a workshop's folder. Also a sentence for each file that was left out, with its name."""
    found, refused = shares_in(folder / SHARES, f"{SHARES}/") if (folder / SHARES).exists() else ({}, [])
    astray = [
        name for name in found if not name.lower().startswith((f"{SHARES_BEFORE}/", f"{SHARES_AFTER}/"))
    ]
    refused += [f"{name}: it is in neither {SHARES_BEFORE} nor {SHARES_AFTER}" for name in astray]
    return {name: sessions for name, sessions in found.items() if name not in astray}, refused


def shares_in(folder: Path, prefix: str = "") -> tuple[Shares, list[str]]:
    shares, refused = {}, []
    for below, path in handed_in(folder).items():
        try:
            shares[prefix + below] = _sessions_in(path, prefix + below)
        except (InputError, OSError) as error:
            refused.append(f"{prefix}{below}: {error}")
    return shares, refused


def _sessions_in(path: Path, name: str) -> list[LoggedSession]:
    if (content := share.content_of(path)).startswith(b"PK"):
        raise InputError("it is a zip file; unpack it")
    if not share.is_share(content[: share.HEAD_BYTES]):
        raise InputError("it is no share file; `contextlab audit --share FILE` writes one")
    return share.read_share(content, name)


def compare(shares: Shares, workshop_day: datetime.date | None) -> BeforeAndAfter | None:
    """A later file often repeats the weeks before, so the day of a request decides, and not its file.

    None if there is nothing to tell the two spans apart by.
    """
    early = [s for name in shares if name.lower().startswith(f"{SHARES_BEFORE}/") for s in shares[name]]
    if workshop_day and any(shares.values()):
        day = datetime.date.fromtimestamp(share.midnight(workshop_day))  # within what a clock can handle
        last, first = day - _DAY, day + _DAY
    elif early:
        last = datetime.date.fromtimestamp(max(session.times[-1] for session in early))
        first = last + _DAY
    else:
        return None
    history = History(without_repeats([sessions for sessions in shares.values() if sessions]))
    owners = owners_of(shares)
    before, after = (
        Span(len({owners[s.source] for s in part.sessions if s.totals.requests}), SpanUse.of(part.sessions))
        for part in (history.until(last), history.since(first))
    )
    return BeforeAndAfter(before, after, last, first, bool(history.unpriced))


def owners_of(shares: Shares) -> dict[str, str]:
    """Files that have a run of requests in common are one person's, and count once towards the five."""
    owners = {name: name for name in shares}
    first_seen: dict[int, str] = {}
    for name, sessions in shares.items():
        same = {owners[first_seen.setdefault(run, name)] for session in sessions for run in _runs(session)}
        owners = {file: name if owner in same else owner for file, owner in owners.items()}
    return owners


def _runs(session: LoggedSession) -> Iterator[int]:
    figures = [(call.usage.context_tokens, call.usage.output_tokens) for call in session.calls()]
    for start in range(len(figures) - TELLING_REQUESTS + 1):
        yield hash(tuple(figures[start : start + TELLING_REQUESTS]))
