"""Errors that name the place and the allowed values."""

import reprlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
LARGEST = 10**12  # no count of tokens, seconds or units comes near it
_WORDS: dict[type, str] = {str: "text in quotes", int: "a whole number", bool: "True or False"}


class InputError(ValueError):
    """Something a person typed or wrote cannot be used."""


@contextmanager
def at(place: str) -> Iterator[None]:
    """Puts the place in front of an InputError's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def refusal(name: str, value: object, wanted: str) -> InputError:
    if isinstance(value, int) and abs(value) > LARGEST**2:  # Python refuses to print the longest
        return InputError(f"{name} is far too large; use {wanted}")
    shown = repr(value) if isinstance(value, str) and len(value) < 200 else reprlib.repr(value)
    return InputError(f"{name} is {shown}; use {wanted}")


def one_of(name: str, value: T, allowed: Collection[object]) -> T:
    if value not in list(allowed):
        raise refusal(name, value, f"one of: {', '.join(map(str, allowed))}")
    return value


def within(name: str, value: float, low: float, high: float = LARGEST) -> float:
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and low <= value <= high:
        return value
    if high == LARGEST and not (is_number and value > high):
        raise refusal(name, value, f"a number of {low:,} or more")
    raise refusal(name, value, f"a number from {low:,} to {high:,}")


def whole(name: str, value: int, low: int = 0, high: float = LARGEST) -> int:
    if within(name, value, low, high) != int(value):
        raise refusal(name, value, "a whole number")
    return int(value)


def of_type(name: str, value: object, wanted: type[T]) -> T:
    if not isinstance(value, wanted):
        raise refusal(name, value, _WORDS.get(wanted, f"{wanted.__name__}(...)"))
    return value


def texts(**given: object) -> None:
    for name, value in given.items():
        of_type(name, value, str)


def list_of(name: str, value: Any, *wanted: type) -> list[Any]:
    """Text is no list: its letters would pass for the entries."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        entries = list(value)
        if all(isinstance(entry, wanted) for entry in entries):
            return entries
    raise refusal(name, value, f"a list of {' or '.join(kind.__name__ for kind in wanted)}")


def table_of(name: str, value: object, wanted: type) -> None:
    """A dictionary from names to values of one type."""
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise refusal(name, value, "a dictionary whose keys are text")
    for key, entry in value.items():
        if not isinstance(entry, wanted):
            raise refusal(f"{name}[{key!r}]", entry, _WORDS.get(wanted, wanted.__name__))
