"""Run the short programs that a lesson shows, so that the code in view is the code that ran."""

from typing import TYPE_CHECKING, Any, NamedTuple

from . import refunds
from .client import connect
from .server import StandIn

if TYPE_CHECKING:
    from anthropic import BadRequestError


class ProgramRun(NamedTuple):
    names: dict[str, Any]  # the program's variables at its end
    stand_in: StandIn
    error: "BadRequestError | None"

    @property
    def said(self) -> str:
        """The text of the last reply, or the exception as a traceback's last line gives it."""
        if self.error:
            return f"{type(self.error).__name__}: {self.error}"
        parts = self.stand_in.exchanges[-1].reply["content"]
        return "\n".join(part.get("text") or part.get("content", "") for part in parts)


def run(program: str, **given: Any) -> ProgramRun:
    """Only for the course's own programs. They find `client`, `COMMON`, `user` and whatever is given."""
    stand_in = StandIn()
    names = {"client": connect(stand_in), "COMMON": refunds.common(), "user": refunds.user, **given}
    from anthropic import BadRequestError

    try:
        exec(program, names)
    except BadRequestError as error:
        return ProgramRun(names, stand_in, error)
    return ProgramRun(names, stand_in, None)
