"""Recordings: what a release of the client did. They hold outcomes only, and none of its text."""

import datetime
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from contextlab.simulation import InputError
from contextlab.simulation.facts import DATA, release

from .cases import CASE_LISTS, Case, name_of

FORMAT = 1
SIGNATURE = '{\n "client": '
Seen = Mapping[str, Mapping[str, Any]]  # section: name: value. A section of one value has the name "".


@dataclass(frozen=True)
class ProbeRecording:
    client: str
    date: datetime.date
    cases: Mapping[str, list[Case]]
    outcomes: Seen

    def as_json(self) -> str:
        """One case a line, so that the difference between two releases can be read."""
        header = {"client": self.client, "format": FORMAT, "date": self.date.isoformat()}
        parts = [f' "{key}": {json.dumps(given)}' for key, given in header.items()]
        for section, values in self.outcomes.items():
            if section in CASE_LISTS:
                key = CASE_LISTS[section].outcome_key
                lines = (json.dumps({**case, key: values[name_of(case)]}) for case in self.cases[section])
                body = "[\n  " + ",\n  ".join(lines) + "\n ]"
            elif "" in values:
                body = json.dumps(values[""])
            else:
                lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in values.items())
                body = "{\n  " + ",\n  ".join(lines) + "\n }"
            parts.append(f' "{section}": {body}')
        return "{\n" + ",\n".join(parts) + "\n}\n"


def read_recording(path: Path) -> ProbeRecording:
    try:
        sections = json.loads(path.read_text(encoding="utf-8-sig"))
        if sections.pop("format") != FORMAT:
            raise ValueError(f"only format {FORMAT} is known")
        client, date = sections.pop("client"), datetime.date.fromisoformat(sections.pop("date"))
        release(client)
        outcomes = {name: body if isinstance(body, dict) else {"": body} for name, body in sections.items()}
        for section, (key, _) in CASE_LISTS.items():
            values = [case.pop(key, None) for case in sections[section]]  # a new case has no outcome yet
            outcomes[section] = dict(zip(map(name_of, sections[section]), values, strict=True))
    except KeyError as error:
        raise InputError(f"{path.name} is not a recording: it lacks {error}") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path.name} is not a recording: {error}") from None
    return ProbeRecording(client, date, {section: sections[section] for section in CASE_LISTS}, outcomes)


@cache
def recordings() -> dict[str, ProbeRecording]:
    """Those of the course by release, oldest first."""
    found = map(read_recording, (DATA / "recordings").glob("[0-9]*.json"))
    return {one.client: one for one in sorted(found, key=lambda one: release(one.client))}


def nearest_recording(version: str) -> ProbeRecording:
    """The newest that is not newer than this release, or else the oldest."""
    known = list(recordings().values())
    return next((one for one in reversed(known) if release(one.client) <= release(version)), known[0])
