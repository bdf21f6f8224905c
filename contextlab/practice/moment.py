"""A terminal's history, as a tree of moments. Undo is a step to the parent, and "what if" a second child."""

from collections.abc import Iterable
from contextlib import suppress

from contextlab.simulation import InputError, models

from . import commands, source
from .mission import Mission, Scene, Story
from .play import Play

MAX_LINES = 1_000
_OPENING = "Every request carries all of these blocks. Click a block to open it."


class Moment:
    """The state after some lines. It never changes: `after` gives the next one."""

    def __init__(self, mission: Mission, parent: "Moment | None" = None, line: str = "") -> None:
        self.mission: Mission = mission
        self.parent, self.line = parent, line
        self.label = line
        self.is_work = False  # is it part of the story, which a "what if" plays again?
        self._children: dict[str, Moment] = {}
        self.depth: int = parent.depth + 1 if parent else 0
        self.scenes_done: int = parent.scenes_done if parent else 0
        self.break_minutes: int = parent.break_minutes if parent else 0
        self.own: tuple[str, ...] = parent.own if parent else ()  # the learner's sentences
        if parent:
            self.play: Play = parent.play.branch()
            self.start: Play = parent.start
            for command in line.split("\n"):
                commands.obey(self, command)
            offered = parent.scene.choices if parent.scene else mission.choices
            self.label = next((one.label for one in offered if one.line == line and one.label), self.label)
        else:
            self.play = self.start = Play(project=mission.project(), **mission.options)
            self.play.record.python += _opening_python(mission)
            if mission.opening:
                mission.opening(self.play)
            self.play.record.shots.clear()
            self.play.record.shown_requests = len(self.play.ledger)
        self.play.finish(_OPENING)

    def after(self, line: str) -> "Moment":
        """Raises an InputError, whose message is the hint, if the line cannot be played."""
        if self.depth >= MAX_LINES:
            raise InputError(f"This terminal keeps up to {MAX_LINES:,} commands. Choose Start again.")
        if line not in self._children:
            self._children[line] = Moment(self.mission, self, line)
        return self._children[line]

    def played(self, lines: Iterable[str]) -> "Moment":
        """After all the lines. As in the terminal, one that gets a hint changes nothing."""
        moment = self
        for line in lines:
            with suppress(InputError):
                moment = moment.after(line)
        return moment

    @property
    def history(self) -> list["Moment"]:
        """From the start to this moment."""
        path = [self]
        while parent := path[-1].parent:
            path.append(parent)
        return path[::-1]

    @property
    def python(self) -> str:
        """A program that leaves the same ledger in `session`."""
        return "\n".join(line for moment in self.history for line in moment.play.record.python)

    @property
    def scene(self) -> Scene | None:
        return next(iter(self.mission.scenes[self.scenes_done :]), None)

    @property
    def followed(self) -> dict[str, str]:
        """The sentences that the picture follows, each with its mark."""
        numbered = {text: str(number) for number, text in enumerate(self.mission.sentences, 1)}
        return {**numbered, **dict.fromkeys(self.own, "★")}

    def clock(self, seconds: float) -> str:
        days, minutes = divmod(round(self.mission.start_hour * 60 + seconds / 60), 24 * 60)
        time = f"{minutes // 60:02}:{minutes % 60:02}"
        return f"day {days + 1}, {time}" if days else time

    # For the commands, while the moment is being made.

    def go_on(self, story: Story) -> None:
        assert self.scene
        if self.scene.needs_opus and self.play.model.id != models.model("opus").id:
            raise InputError("This step is hard, and the team wants Opus for it. Type /model opus first.")
        story(self.play)
        self.scenes_done, self.is_work = self.scenes_done + 1, True

    def open_project(self, folder: str) -> None:
        from contextlab.inspection import session_options

        quota = self.mission.options.get("quota")
        try:
            self.play = self.start = Play(**session_options(folder), quota=quota)
        except OSError as error:
            raise InputError(f"{folder} could not be read: {error.strerror}.") from None
        self.own = ()
        self.play.record.python += [
            "from contextlab.inspection import session_options",
            f"session = Session(**session_options({folder!r}), quota={source.literal(quota)})",
        ]
        self.play.tell(
            "world", f"A new session starts in {folder}. Nothing in that folder is changed or saved."
        )


def _opening_python(mission: Mission) -> list[str]:
    project = mission.project
    options = "".join(f", {name}={source.literal(value)}" for name, value in mission.options.items())
    return [
        "from contextlab.simulation import Hook, Quota, Session, filler",
        mission.project_source or f"from {project.__module__} import {project.__name__}",
        "",
        f"session = Session(project={'project' if mission.project_source else f'{project.__name__}()'}{options})",
    ]
