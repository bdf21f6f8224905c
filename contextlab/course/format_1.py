"""The ids of what version 0.1 stored as numbers and sentences. What has no id is returned as it is."""

from functools import cache

import msgspec

from contextlab.simulation.facts import DATA, read_toml


class _Table(msgspec.Struct):
    lessons: dict[str, str]
    choices: dict[str, dict[str, dict[str, str]]]  # by lesson, question and sentence


@cache
def _table() -> _Table:
    return read_toml(DATA / "format-1.toml", _Table)


def lesson_id(number: str) -> str:
    return _table().lessons.get(number, number)


def option_id(lesson: str, question: str, sentence: str) -> str:
    return _table().choices.get(lesson, {}).get(question, {}).get(sentence, sentence)
