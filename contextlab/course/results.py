"""Results of the test before and after the course: the file that a learner hands in, and a group's tally."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Annotated

import msgspec

from contextlab.simulation import InputError

from . import format_1, progress
from .progress import TEST
from .questions import Option, Question, questions

FORMAT, VERSION = "contextlab-results", 2
SIGNATURE = f'{{\n  "format": "{FORMAT}"'
MOST_BYTES = 64 * 2**10
MOMENTS = ("before", "after")
_TOKEN = ("hand-in", "token")  # where the progress file keeps it


class _Header(msgspec.Struct):
    format: str
    version: Annotated[int, msgspec.Meta(ge=1)]


class Results(_Header):
    """Each question's id, and that of the option chosen. The random `token` makes a learner count once."""

    token: str
    before: dict[str, str]
    after: dict[str, str]

    @property
    def file_name(self) -> str:
        return f"results-{self.token}.json"

    @property
    def text(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self), indent=2).decode() + "\n"


def _options() -> dict[tuple[str, str], bool]:
    return {(q.id, option.id): option.correct for q in questions(TEST).quiz for option in q.option}


def own_results(file: Path = progress.FILE) -> Results:
    """Only the test's own ids get in."""
    options = list(_options())
    taken = {
        moment: {q: e.value for q, e in progress.first_try(moment, file).items() if (q, e.value) in options}
        for moment in MOMENTS
    }
    if not any(taken.values()):
        raise InputError("there are no results yet; take a test above first")
    token = next((e.value for e in progress.history(file) if (e.lesson, e.part) == _TOKEN), None)
    if not (isinstance(token, str) and token.isalnum()):
        token = secrets.token_hex(6)
        progress.record(*_TOKEN, token, file=file)
    return Results(FORMAT, VERSION, token, **taken)


def read_results(content: bytes, name: str) -> Results:
    if len(content) > MOST_BYTES:
        raise InputError(f"{name} is larger than the {MOST_BYTES >> 10} KiB that a results file may have")
    try:
        text = content.decode(json.detect_encoding(content))
        header = msgspec.json.decode(text, type=_Header)
        if header.format == FORMAT and header.version <= VERSION:
            return _with_ids(msgspec.json.decode(text, type=Results))
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{name} is no results file, or a damaged one ({error})") from None
    if header.format != FORMAT:
        raise InputError(f"{name} is no results file")
    raise InputError(f"{name} is a results file of version {header.version}; update contextlab to read it")


def _with_ids(results: Results) -> Results:
    if results.version > 1:
        return results
    before, after = (
        {question: format_1.option_id(TEST, question, sentence) for question, sentence in taken.items()}
        for taken in (results.before, results.after)
    )
    return Results(FORMAT, VERSION, results.token, before, after)


def files_in(path: Path) -> dict[str, bytes]:
    """A file, or a folder's JSON files, each read only as far as the limit."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    found = {}
    for file in sorted(path.glob("*.[jJ][sS][oO][nN]")) if path.is_dir() else [path]:
        if file.is_file() and not file.name.startswith("."):
            with file.open("rb") as opened:
                found[file.name] = opened.read(MOST_BYTES + 1)
    return found


@dataclass(frozen=True)
class Tally:
    """How often each option of a question was chosen at one moment."""

    question: Question
    chosen: Counter[str]

    @property
    def wrong(self) -> Counter[Option]:
        return Counter({o: self.chosen[o.id] for o in self.question.option if not o.correct})

    @property
    def wrong_share(self) -> float:
        return self.wrong.total() / (self.chosen.total() or 1)


@dataclass(frozen=True)
class Group:
    """A Results for each learner. `refused` says why each other file was left out."""

    learners: list[Results]
    repeated_files: int
    refused: list[str]

    def took(self, moment: str) -> int:
        return sum(bool(getattr(learner, moment)) for learner in self.learners)

    def tallies(self, moment: str) -> list[Tally]:
        options = _options()
        given = [pair for one in self.learners for pair in getattr(one, moment).items() if pair in options]
        return [
            Tally(question, Counter(choice for asked, choice in given if asked == question.id))
            for question in questions(TEST).quiz
        ]

    @property
    def unknown_answers(self) -> int:
        """From another edition of the test."""
        options = _options()
        return sum(
            pair not in options for one in self.learners for pair in [*one.before.items(), *one.after.items()]
        )

    @property
    def paired(self) -> list[Results]:
        """Those who took both tests: only their scores can be compared."""
        return [learner for learner in self.learners if learner.before and learner.after]


def mean_score(learners: Iterable[Results], moment: str) -> float:
    options = _options()
    return mean(sum(options.get(pair, False) for pair in getattr(one, moment).items()) for one in learners)


def read_group(files: Mapping[str, bytes]) -> Group:
    """One bad file does not hold up the rest. Of a learner's files, the fullest counts."""
    read, refused = [], []
    for name, content in files.items():
        try:
            read.append(read_results(content, name))
        except InputError as error:
            refused.append(str(error))
    if not read:
        raise InputError(refused[0] if refused else "there is no results file here")
    fullest = {one.token: one for one in sorted(read, key=lambda one: len(one.before) + len(one.after))}
    return Group(list(fullest.values()), len(read) - len(fullest), refused)
