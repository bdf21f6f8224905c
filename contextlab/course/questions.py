"""Guesses and quiz questions, from each lesson's questions.toml, and the test, from course/test.toml."""

import random
from functools import cache
from pathlib import Path

import msgspec

from contextlab.simulation.errors import InputError
from contextlab.simulation.facts import read_toml

from .catalogue import COURSE, find_lesson
from .figures import evaluate, fill
from .progress import TEST


class Option(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`text` is plain; `reply` is Markdown, and speaks to the person who chose this option.

    Learners' files store `id`: keep it when you reword an option, and change it when its meaning changes.
    """

    id: str
    text: str
    reply: str
    correct: bool = False


class Question(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """`holds` is an expression that must be true for the marked option to be the right one."""

    id: str
    ask: str
    option: list[Option]
    reveal: str = ""
    holds: str = "true"


class Questions(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    guess: list[Question] = []
    quiz: list[Question] = []


def questions_file(name: str) -> Path:
    return COURSE / "test.toml" if name == TEST else find_lesson(name).folder / "questions.toml"


def written_questions(name: str) -> Questions:
    """With their figures still to be computed."""
    return read_toml(questions_file(name), Questions)


@cache
def questions(name: str) -> Questions:
    """Those of a lesson, or of the test."""
    written = written_questions(name)
    filled = Questions([_filled(q, name) for q in written.guess], [_filled(q, name) for q in written.quiz])
    for question in filled.quiz:  # so that the right answer's place gives nothing away
        random.Random(question.id).shuffle(question.option)
    return filled


def _filled(question: Question, name: str) -> Question:
    lesson, file = None if name == TEST else name, questions_file(name).relative_to(COURSE)
    if sum(option.correct for option in question.option) != 1:
        raise InputError(f"{file}: {question.id} needs exactly one correct option")
    if len({option.id for option in question.option}) < len(question.option):
        raise InputError(f"{file}: two options of {question.id} have the same id")
    if not evaluate(question.holds, lesson):
        raise InputError(f"{file}: the answer to {question.id} is stale; {question.holds} no longer holds")
    options = [Option(o.id, fill(o.text, lesson), fill(o.reply, lesson), o.correct) for o in question.option]
    return Question(question.id, fill(question.ask, lesson), options, fill(question.reveal, lesson))
