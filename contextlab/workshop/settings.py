"""workshop.toml. A mistake names its line and the allowed values. docs/workshop.md lists the keys."""

import datetime
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar, get_args

from contextlab.course.catalogue import all_lessons
from contextlab.course.plan import MOST_MINUTES
from contextlab.room.model import OwnQuestion, OwnScenario
from contextlab.simulation.engine import Billing
from contextlab.simulation.errors import InputError, one_of, refusal, whole
from contextlab.simulation.facts import read_toml
from contextlab.simulation.quota import Quota
from contextlab.simulation.scenario import read_scenario

from .folder import SETTINGS

T = TypeVar("T")
Key = str | int
MOST_BYTES = 64_000
MOST_QUESTIONS, MOST_SCENARIOS, MOST_WRONG = 12, 6, 4
_CHARACTERS = {
    "title": 100,
    "ask": 300,
    "right": 120,
    "wrong": 120,
    "why": 300,
    "keep": 160,
}  # to fit a slide
_KEYS = (
    "title", "date", "start", "minutes", "lessons", "billing", "plan", "laptops", "repository", "shares",
    "question", "scenario",
)  # fmt: skip
_SPELLINGS = (
    (r"[\u2018-\u201e]", 'Use straight quotes, as in "text".'),
    (r"[^\S \t]", "The line has a no-break space; type its spaces again."),
    (r"\\", "In a path, write / in place of \\."),
    (r"^\s*start\b", 'Write it like start = "09:00".'),
    (r"^\s*date\b", "Write it like date = 2027-01-20."),
    (r"^\s*minutes\b", "Write it like minutes = 240."),
    (r"^\s*lessons\b|^\s*0\d", 'Write it like lessons = ["00", "03"].'),
    (r"=\s*[^\W\d]", "Put text in double quotes."),
)
_REQUIRED: Any = object()


class SettingsFile:
    """The file's table, and the line of each key."""

    def __init__(self, folder: Path) -> None:
        self.path = path = folder / SETTINGS
        if not path.is_file():
            raise InputError(f"{folder} has no {SETTINGS}; `contextlab workshop new DIR` writes one")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{SETTINGS} is larger than {MOST_BYTES:,} bytes")
        self._lines = path.read_text("utf-8-sig", "replace").split("\n")
        try:
            self._table = read_toml(path, dict[str, Any])
        except RecursionError:
            raise InputError(f"{SETTINGS} has too many lists inside one another") from None
        except InputError as error:
            found = re.search(r"at line (\d+)", str(error))
            line = self._lines[int(found[1]) - 1] if found else ""
            hints = [hint for pattern, hint in _SPELLINGS if re.search(pattern, line)]
            raise InputError(". ".join([str(error), *hints[:1]])) from None

    @contextmanager
    def at(self, *keys: Key) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            place = f", line {self._line_of(keys)}" if _holds(self._table, keys) else ""
            raise InputError(f"{SETTINGS}{place}: {error}") from None

    def get(self, keys: tuple[Key, ...], read: Callable[[str, Any], T], default: T = _REQUIRED) -> T:
        """`read` gets the key's name and its value."""
        name = next(key for key in reversed(keys) if isinstance(key, str))
        if _holds(self._table, keys):
            with self.at(*keys):
                return read(name, reduce(getitem, keys, self._table))  # type: ignore[arg-type]
        if default is _REQUIRED:
            with self.at(*keys[:-1]) if keys[1:] else self.at(name):
                raise InputError(f"{name} is missing")
        return default

    def allow(self, keys: tuple[Key, ...], allowed: Collection[str]) -> None:
        for key in reduce(getitem, keys, self._table):  # type: ignore[arg-type]
            with self.at(*keys, key):
                if keys and key in _KEYS:
                    raise InputError(
                        f"{key} stands below [[{keys[0]}]]; move it above the first line with [["
                    )
                one_of("a key", key, allowed)

    def _line_of(self, keys: tuple[Key, ...]) -> int:
        """TOML's parser tells no places. So it reads more and more lines, until it has the key."""
        first = 0
        for end in range(1, len(self._lines) + 1):
            with suppress(tomllib.TOMLDecodeError):
                if _holds(tomllib.loads("\n".join(self._lines[:end])), keys):
                    break
                first = end
        # Within a list of several lines
        value = reduce(getitem, keys, self._table)  # type: ignore[arg-type]
        word = rf"^[^#]*(?<!\w){re.escape(str(value))}(?!\w)"
        return next((at for at in range(first, end) if re.search(word, self._lines[at])), first) + 1


def _holds(table: Any, keys: tuple[Key, ...]) -> bool:
    try:
        reduce(getitem, keys, table)
    except (LookupError, TypeError):
        return False
    return True


@dataclass(frozen=True)
class WorkshopSettings:
    file: SettingsFile
    title: str
    date: datetime.date
    start: datetime.time
    minutes: int
    lessons: list[str]
    billing: Billing
    plan: str
    laptops: bool | None
    repository: Path | None
    shares: Path | None
    questions: list[OwnQuestion]
    scenarios: list[OwnScenario]


def read_settings(folder: Path) -> WorkshopSettings:
    def path(name: str, written: Any) -> Path:
        if not isinstance(written, str) or not written.strip() or not written.isprintable():
            raise refusal(name, written, "a path in quotes, with / between its parts")
        found = folder / os.path.expanduser(written.strip())  # noqa: PTH111 (it never raises)
        if not os.path.exists(found):  # noqa: PTH110 (it never raises)
            raise InputError(f"{found} does not exist; a path starts at the folder of {SETTINGS}")
        return found

    def scenario(at: tuple[Key, ...]) -> OwnScenario:
        file.allow(at, ("file", "decide_at", "keep"))
        return OwnScenario(
            file.get((*at, "file"), path).name,
            file.get((*at, "file"), lambda name, written: read_scenario(path(name, written))),
            file.get((*at, "decide_at"), lambda name, step: whole(name, _number(step), 1), 0),
            file.get((*at, "keep"), _text, ""),
        )

    file = SettingsFile(folder)
    file.allow((), _KEYS)
    # These two first: a key that slipped below them would otherwise be called missing.
    questions, scenarios = own_questions(file), list(map(scenario, _tables(file, "scenario", MOST_SCENARIOS)))
    return WorkshopSettings(
        file,
        file.get(("title",), _text),
        file.get(("date",), _date),
        file.get(("start",), _time),
        file.get(("minutes",), lambda name, minutes: whole(name, _number(minutes), 15, MOST_MINUTES)),
        _lessons(file),
        file.get(
            ("billing",), lambda name, word: one_of(name, _lower(word), get_args(Billing)), "subscription"
        ),
        file.get(("plan",), lambda _, word: Quota(_lower(word)).plan, Quota().plan),
        file.get(("laptops",), _switch, None),
        file.get(("repository",), path, None),
        file.get(("shares",), path, None),
        questions,
        scenarios,
    )


def own_questions(file: SettingsFile) -> list[OwnQuestion]:
    questions: list[OwnQuestion] = []
    for at in _tables(file, "question", MOST_QUESTIONS):
        file.allow(at, ("ask", "right", "wrong", "why"))
        places = file.get(
            (*at, "wrong"), lambda name, texts: _places(name, texts, MOST_WRONG, '["One", "Two"]')
        )
        question = OwnQuestion(
            file.get((*at, "ask"), _text),
            file.get((*at, "right"), _text),
            [file.get((*at, "wrong", place), _text) for place in places],
            file.get((*at, "why"), lambda name, text: "" if text == "" else _text(name, text), ""),
        )
        with file.at(*at, "wrong"):
            if len(question.options) <= len(question.wrong):
                raise InputError("two answers of this question are the same; change one")
        with file.at(*at, "ask"):
            if question.id in (earlier.id for earlier in questions):
                raise InputError("an earlier question has the same words; change one")
        questions.append(question)
    return questions


def _tables(file: SettingsFile, name: str, most: int) -> list[tuple[Key, ...]]:
    def places(name: str, tables: Any) -> list[tuple[Key, ...]]:
        if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
            raise InputError(f"start each {name} with the line [[{name}]], in double brackets")
        if len(tables) > most:
            raise InputError(f"there are {len(tables)} of [[{name}]]; a workshop may have {most}")
        return [(name, place) for place in range(len(tables))]

    return file.get((name,), places, [])


def _places(name: str, entries: Any, most: int, example: str) -> range:
    if not isinstance(entries, list) or not 1 <= len(entries) <= most:
        raise refusal(name, entries, f"a list of 1 to {most}, like {example}")
    return range(len(entries))


def _lessons(file: SettingsFile) -> list[str]:
    """In the order of the course, on which each lesson builds."""

    def lesson(_: str, written: Any) -> str:
        name = str(written).strip().lower().replace("-", "_").zfill(2)
        for one in all_lessons().values():
            if name in (one.id, one.number, f"{one.number}_{one.id}"):
                return one.id
        known = ", ".join(f"{one.number} or {one.id}" for one in all_lessons().values())
        raise refusal("a lesson", written, f"one of: {known}")

    most = 2 * len(all_lessons())
    places = file.get(("lessons",), lambda name, names: _places(name, names, most, '["00", "compaction"]'))
    chosen = [file.get(("lessons", place), lesson) for place in places]
    return [name for name in all_lessons() if name in chosen]


def _text(name: str, written: Any) -> str:
    is_number = isinstance(written, int) and not isinstance(written, bool)  # an answer such as 5
    text = " ".join(str(written).split()) if isinstance(written, str) or is_number else ""
    if not text or re.search(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", text):
        raise refusal(name, written, "some text in quotes, with no control characters")
    if len(text) > _CHARACTERS[name]:
        raise InputError(
            f"{name} has {len(text):,} characters; use up to {_CHARACTERS[name]}, to fit a slide"
        )
    return text


def _number(written: Any) -> Any:
    return int(written) if isinstance(written, str) and re.fullmatch(r"[0-9]{1,6}", written) else written


def _lower(word: Any) -> Any:
    return word.strip().lower() if isinstance(word, str) else word


def _switch(name: str, written: Any) -> bool:
    if not isinstance(written, bool):
        raise refusal(name, written, "true or false, without quotes")
    return written


def _date(name: str, written: Any) -> datetime.date:
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", str(written)):
            return datetime.date.fromisoformat(str(written))
    raise refusal(name, str(written), "year, month and day, like 2027-01-20")


def _time(name: str, written: Any) -> datetime.time:
    with suppress(ValueError):
        if found := re.fullmatch(r"(\d\d?)[:.](\d\d)(:00)?", str(written).strip()):
            return datetime.time(int(found[1]), int(found[2]))
    raise refusal(name, str(written), 'a time from "00:00" to "23:59", in quotes')
