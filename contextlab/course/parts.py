"""The parts of a lesson. One declaration gives the live widget, the saved picture and the tests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from contextlab.charts.theme import specification
from contextlab.practice import Mission

from .controls import Control

if TYPE_CHECKING:
    import altair as alt


@dataclass(frozen=True)
class Panel:
    """Plain text in a fixed font, such as what the model gets. `highlight` marks a piece of it."""

    title: str
    text: str
    highlight: str = ""


@dataclass(frozen=True)
class View:
    """What an explorer shows for one setting. All of it is plain text; the headline states the finding."""

    headline: str
    data: Mapping[str, list[dict[str, Any]]] = field(default_factory=dict)
    table: Sequence[Mapping[str, str]] = ()
    panels: Sequence[Panel] = ()
    note: str = ""


@dataclass(frozen=True)
class Explorer:
    """`view` is a pure function of the controls' values. `chart` draws the view's datasets by name."""

    controls: Sequence[Control]
    view: Callable[..., View]
    chart: "Callable[[], alt.TopLevelMixin] | None" = None

    @cached_property
    def spec(self) -> dict[str, Any] | None:
        return specification(self.chart()) if self.chart else None


@dataclass(frozen=True)
class Verdict:
    """`message` is plain text, and gives the learner's result beside the target."""

    passed: bool
    message: str
    panels: Sequence[Panel] = ()


@dataclass(frozen=True)
class Exercise:
    """No code: set the controls, and the outcome is checked. Texts are Markdown with {{ figures }}.

    The tests hold that `right` passes, and that `wrong`, a plausible mistake, and the defaults fail.
    """

    task: str
    controls: Sequence[Control]
    check: Callable[..., Verdict]
    hint: str
    solution: str
    right: Mapping[str, Any]
    wrong: Mapping[str, Any]


@dataclass(frozen=True)
class Challenge:
    """The harder exercise, in code. `solution` and `wrong` are whole programs that define `answer`."""

    check: Callable[[Any], Verdict]
    hint: str
    solution: str
    wrong: str


LessonPart = Explorer | Exercise | Challenge | Mission
