"""What a learner can type. A slash command is Claude Code's own; a colon command exists only in this terminal."""

import re
from collections.abc import Callable, Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from contextlab.formats import columns, short
from contextlab.simulation import Fate, InputError, Role, models
from contextlab.simulation.clauses import clauses
from contextlab.simulation.loading import Loads
from contextlab.simulation.session import Rewind
from contextlab.simulation.window import AUTO, checked_window

from . import reports
from .mission import NEXT, SUBAGENT, Action

if TYPE_CHECKING:
    from .moment import Moment

MAX_CHARACTERS = 2_000
MAX_BREAK_HOURS = 7 * 24
MISSION_BREAK_MINUTES = 90  # or waiting for the reset would win every mission about the limit
LOOKS = ("/context", "/usage", "/help")  # they change nothing
_FOLLOWED_CHARACTERS = 8  # shorter text turns up everywhere by chance
_FOLLOWED_SENTENCES = 20
_ALIASES = {"/reset": "/clear", "/new": "/clear", "/cost": "/usage", ":help": "/help"}
_OWN_FOCUS = (
    "A real summary understands a focus in your own words, but the simulation does not. "
    "Type /compact and a space to see the sentences that it knows."
)
_REWINDS: dict[str, Rewind] = {"": "restore", "from": "summarise from", "to": "summarise up to"}


class Command(NamedTuple):
    help: str
    run: Callable[["Moment", str], None]
    arguments: Callable[["Moment"], list[tuple[str, str]]] = lambda _: []


def obey(moment: "Moment", typed: str) -> None:
    """Play one command on a new moment, or raise an InputError that holds the hint."""
    if len(typed) > MAX_CHARACTERS:
        raise InputError(f"That is {len(typed):,} characters. This terminal takes up to {MAX_CHARACTERS:,}.")
    word, rest = (*typed.split(maxsplit=1), "", "")[:2]
    name = _ALIASES.get(word.lower(), word.lower())
    marked = {f"#{number}": sentence for number, sentence in enumerate(moment.mission.sentences, 1)}
    rest, typed = (re.sub(r"\S+", lambda word: marked.get(word[0], word[0]), text) for text in (rest, typed))
    if not moment.scene and moment.mission.scenes and name not in LOOKS:
        raise InputError("This mission is over. Choose Undo, What if… or Start again.")
    if name in COMMANDS:
        if name.startswith("/"):
            moment.play.tell("you", f"{word} {rest}".strip())
        COMMANDS[name].run(moment, rest.strip())
    elif word in _skills(moment):
        moment.play.tell("you", word)
        moment.play.use_skill(word)
    elif re.fullmatch(r"[/:\\][\w:-]*", word) or (not rest and {f"/{name}", f":{name}"} & set(COMMANDS)):
        known = {command[1:]: command for command in (*COMMANDS, *_skills(moment))}
        close = get_close_matches(name.lstrip("/:\\"), known, 1, 0.7)
        guess = f"Did you mean {known[close[0]]}?" if close else "Type /help for the list."
        raise InputError(f"This terminal has no command {word}. {guess}")
    elif not word:
        raise InputError("Type a sentence or a command first.")
    else:
        _follow(moment, typed.strip())
        moment.play.ask(typed.strip(), reply="(Claude would answer here.)")


def completions(moment: "Moment") -> Iterator[tuple[str, str]]:
    for name, command in COMMANDS.items():
        arguments = command.arguments(moment)
        yield f"{name} " if arguments else name, command.help
        yield from ((f"{name} {argument}", about) for argument, about in arguments)
    yield from ((skill, "Use this skill") for skill in _skills(moment))
    yield from ((f"#{number} ", text) for number, text in enumerate(moment.mission.sentences, 1))


def _follow(moment: "Moment", text: str) -> None:
    if any(sentence in text for sentence in moment.mission.sentences):
        return
    is_button = moment.scene and moment.line in (choice.line for choice in moment.scene.choices)
    if moment.mission.sentences and not is_button and text not in moment.own:
        moment.play.tell(
            "note", "The goals follow only the numbered sentences. Type #1 to use the first one."
        )
    if len(text) >= _FOLLOWED_CHARACTERS:
        moment.own = (*(earlier for earlier in moment.own if earlier != text), text)[-_FOLLOWED_SENTENCES:]


def _skills(moment: "Moment") -> list[str]:
    return [item.name for item in moment.play.inventory() if item.fate is Fate.HEAD]


def _prompts(moment: "Moment") -> list[str]:
    texts = [block.text for block in moment.play.context.messages if block.role is Role.PROMPT and block.text]
    # The engine goes back to the latest prompt that holds a text.
    return [
        text for place, text in enumerate(texts) if not any(text in later for later in texts[place + 1 :])
    ]


def _compact(moment: "Moment", focus: str) -> None:
    known = (*moment.followed, *(clause.text for clause in clauses().values()))
    if focus and not any(text in focus for text in known):
        if moment.mission.scenes:  # a good focus in other words must not lose a mission
            raise InputError(f"{_OWN_FOCUS} Or type /compact #1 to keep the first marked sentence.")
        moment.play.tell("note", _OWN_FOCUS)
    moment.play.compact(focus)


def _resume(moment: "Moment", name: str) -> None:
    saved = list(moment.play.conversations)
    if not saved:
        raise InputError("There is no earlier conversation yet. /clear leaves one on the disk.")
    if name not in saved:
        raise InputError(
            f"Add the name of a conversation, as in /resume {saved[-1]}. You have: {', '.join(saved)}."
        )
    moment.play.resume(name)


def _rewind(moment: "Moment", rest: str) -> None:
    prompts = {str(number): text for number, text in enumerate(_prompts(moment), 1)}
    if not prompts:
        raise InputError("The window holds no prompt to go back to.")
    how, _, number = rest.replace("last", str(len(prompts))).rpartition(" ")
    if not rest or number not in prompts or how not in _REWINDS:
        listed = "\n".join(f"{n}. {text[:70]}" for n, text in list(prompts.items())[-9:])
        raise InputError(
            f"Add the number of a prompt:\n{listed}\n/rewind {len(prompts)} goes back to just before that prompt. "
            f"/rewind from {len(prompts)} and /rewind to {len(prompts)} summarise one part."
        )
    moment.play.rewind(prompts[number], *([_REWINDS[how]] if how else []))


def _aliases() -> list[tuple[str, str]]:
    return [(model.alias, model.name) for model in models.all_models() if model.alias]


def _model(moment: "Moment", name: str) -> None:
    if not models.find_model(name):
        names = ", ".join(alias for alias, _ in _aliases())
        raise InputError(f"You are on {moment.play.model.name}. To switch, add one of these: {names}.")
    moment.play.switch_model(name)
    moment.play.tell("note", f"The model is now {moment.play.model.name}.")


def _autocompact(moment: "Moment", size: str) -> None:
    play = moment.play
    try:
        play.autocompact(AUTO if size.lower() == AUTO else checked_window("size", size, play.client))
    except InputError:
        low, high = short(play.client.min_window_tokens), short(play.client.max_window_tokens)
        raise InputError(f"Add a size from {low} to {high}, as in /autocompact 200k. Or add auto.") from None
    play.tell("note", f"The auto-compact window is now {short(play.window.tokens)} tokens.")


def _btw(moment: "Moment", question: str) -> None:
    if not question:
        raise InputError("Add a question, as in /btw what does this error mean?")
    moment.play.btw(question)
    moment.play.tell("claude", "(Claude would answer here.)")


def _rename(moment: "Moment", name: str) -> None:
    if not name:
        raise InputError("Add a name for this conversation, as in /rename login.")
    moment.play.rename(name)


def _break(moment: "Moment", length: str) -> None:
    found = re.fullmatch(r"([0-9]{1,6}(?:[.,][0-9]{1,2})?) ?(m|mins?|minutes?|h|hours?)?", length.lower())
    minutes = found and float(found[1].replace(",", ".")) * (60 if (found[2] or "").startswith("h") else 1)
    if not minutes or not 1 <= minutes <= MAX_BREAK_HOURS * 60:
        raise InputError(
            f"Add a length from 1 minute to {MAX_BREAK_HOURS} hours, as in :break 75 or :break 2h."
        )
    moment.break_minutes += round(minutes)
    if moment.mission.scenes and moment.break_minutes > MISSION_BREAK_MINUTES:
        raise InputError(
            f"The work has a deadline. A mission allows {MISSION_BREAK_MINUTES} minutes of extra breaks in all."
        )
    moment.play.tell("world", "You take a break.")
    moment.play.wait(round(minutes))
    moment.is_work = not moment.mission.scenes


def _edit(moment: "Moment", rest: str) -> None:
    path, text = (*rest.split(maxsplit=1), "", "")[:2]
    if not text or not path.endswith(".md"):
        raise InputError(
            "Add a Markdown file and a line for its end, as in :edit CLAUDE.md Write dates as ISO 8601."
        )
    moment.play.tell("world", f"You add a line to {path}: {text}")
    _follow(moment, text)
    moment.play.change("with_line", path, text)


def _editable(moment: "Moment") -> list[tuple[str, str]]:
    paths = [item.path for item in moment.play.inventory() if item.loads is not Loads.NEVER]
    return [(f"{path} ", "") for path in dict.fromkeys(["CLAUDE.md", *paths[:20]])]


def _action(moment: "Moment", name: str, actions: dict[str, Action]) -> Action:
    if name not in actions:
        raise InputError(
            f"Add one of these: {', '.join(actions)}." if actions else "There is nothing for that here."
        )
    moment.label, moment.is_work = actions[name].label, actions[name].is_work
    return actions[name]


def _do(moment: "Moment", name: str) -> None:
    action = _action(moment, name, dict(moment.mission.actions))
    if not action.is_work:
        moment.play.tell("world", f"{action.label}.")
    action.play(moment.play)


def _delegable(moment: "Moment") -> dict[str, Action]:
    return {name: action for name, action in moment.mission.actions.items() if action.delegated}


def _subagent(moment: "Moment", name: str) -> None:
    if moment.scene:
        if not moment.scene.delegated:
            raise InputError("This step has no work to hand to a subagent.")
        moment.go_on(moment.scene.delegated)
    else:
        delegated = _action(moment, name, _delegable(moment)).delegated
        assert delegated
        moment.label = f"{SUBAGENT} {name}"
        delegated(moment.play)


def _next(moment: "Moment", _: str) -> None:
    if not moment.scene:
        raise InputError("This terminal has no mission. Type :do and a space to see its tasks.")
    moment.label = moment.scene.onward
    moment.go_on(moment.scene.then)


def _project(moment: "Moment", folder: str) -> None:
    if moment.mission.scenes:
        raise InputError("A mission has its own project. Use :project in the free terminal.")
    if not (folder := folder.strip("\"'")):  # "Copy as path" adds quotes
        raise InputError("Add the folder in which you start Claude Code, as in :project ~/code/shop.")
    moment.open_project(folder)


def _help(moment: "Moment", _: str) -> None:
    lines = columns((name, command.help) for name, command in COMMANDS.items())
    moment.play.tell(
        "tool", "\n".join([*lines, "Commands with a colon exist only here. Other text is a prompt."])
    )


def _named(actions: dict[str, Action]) -> list[tuple[str, str]]:
    return [(name, action.label) for name, action in actions.items()]


COMMANDS = {
    "/context": Command("Show what fills the window", lambda m, _: m.play.tell("tool", reports.context(m.play))),
    "/usage": Command("Show cost, cache and limits", lambda m, _: m.play.tell("tool", reports.usage(m.play, m.clock))),
    "/compact": Command("Summarise the conversation", _compact, lambda _: [(c.text, "") for c in clauses().values()]),
    "/clear": Command("Start a new conversation", lambda m, name: m.play.clear(*filter(None, [name]))),
    "/resume": Command("Open an earlier one", _resume, lambda m: [(name, "") for name in m.play.conversations]),
    "/rename": Command("Name this conversation", _rename),
    "/rewind": Command(
        "Go back to an earlier prompt", _rewind, lambda m: [(str(n), p[:70]) for n, p in enumerate(_prompts(m), 1)]
    ),
    "/model": Command("Switch the model", _model, lambda _: _aliases()),
    "/autocompact": Command("Set the auto-compact window", _autocompact, lambda _: [(s, "") for s in ("200k", AUTO)]),
    "/btw": Command("Ask a side question", _btw),
    "/help": Command("List the commands", _help),
    NEXT: Command("Go on with the mission", _next),
    ":do": Command("Do something from the story", _do, lambda m: _named(dict(m.mission.actions))),
    SUBAGENT: Command("Hand work to a subagent", _subagent, lambda m: _named(_delegable(m))),
    ":break": Command("Take a break", _break, lambda _: [("30", "minutes"), ("75", "minutes"), ("16h", "a night")]),
    ":edit": Command("Add a line to a file", _edit, _editable),
    ":project": Command("Start from your own project", _project),
}  # fmt: skip
