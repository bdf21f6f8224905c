"""Import a lesson without importing Altair, which takes a second and which only the build needs."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


def _real(name: str) -> Any:
    if isinstance(sys.modules.get("altair"), _StandIn):
        del sys.modules["altair"]
    return getattr(import_module("altair"), name)


class _Mention:
    """`alt.Chart` outside a function. That is nearly always an annotation; any other use imports Altair."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return _real(self._name)(*arguments, **named)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # typing looks for these
            raise AttributeError(name)
        return getattr(_real(self._name), name)

    def __or__(self, _other: object) -> Any:
        return Any

    __ror__ = __or__


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        is_in_function = sys._getframe(1).f_code.co_flags & inspect.CO_OPTIMIZED
        return _real(name) if is_in_function or name == "Undefined" else _Mention(name)


@contextmanager
def altair_later() -> Iterator[None]:
    """A module that is imported in here gets a stand-in, which imports Altair when a chart is made."""
    stand_in = _StandIn("altair")
    sys.modules.setdefault("altair", stand_in)
    try:
        yield
    finally:
        if sys.modules.get("altair") is stand_in:
            del sys.modules["altair"]
