"""The pieces that a context is made of."""

from enum import StrEnum, auto
from typing import NamedTuple


class Category(StrEnum):
    SYSTEM = "System"
    MCP = "MCP tools"
    INSTRUCTIONS = "Instructions"
    MEMORY = "Memory"
    SKILLS = "Skills"
    CHAT = "Chat"
    TOOL_OUTPUT = "Tool output"
    SUMMARY = "Summary"


class Fate(StrEnum):
    """What a compaction does to a block."""

    UNCHANGED = "unchanged"
    RELOADED = "reloaded"
    HEAD = "cut to its head"
    ON_TOUCH = "back when touched"
    FILE = "named, if recently modified"
    SUMMARY = "up to the summary"
    GONE = "not restored"


class Role(StrEnum):
    """The part that a block plays in the conversation."""

    PROMPT = auto()
    REPLY = auto()
    PLAN = auto()
    SUMMARY = auto()
    ROUTINE = auto()  # a tool result of which only the size is known
    CLEARED = auto()  # the note that takes an old tool result's place
    SCHEMA = auto()
    TOOL_NAMES = auto()  # of an MCP server that was connected in mid-session
    REPORT = auto()  # of a subagent or a fork
    REREAD = auto()
    EDIT = auto()  # Claude has changed the file at `path`
    OTHER = auto()


class Origin(StrEnum):
    """Why a summary has a piece of text."""

    PROMPT = auto()
    EDIT = auto()
    OTHER = auto()  # it was asked for


class Quote(NamedTuple):
    text: str
    origin: Origin = Origin.OTHER


class Block(NamedTuple):
    """`name` is only shown. Logic goes by `role`, `category`, `fate` and `path`."""

    name: str
    category: Category
    tokens: int
    text: str = ""
    fate: Fate = Fate.SUMMARY
    path: str = ""
    role: Role = Role.OTHER
    quotes: tuple[Quote, ...] = ()  # what a summary has word for word


def prompt_block(tokens: int, text: str = "") -> Block:
    return Block("Prompt", Category.CHAT, tokens, text, Fate.SUMMARY, "", Role.PROMPT)


def reply_block(tokens: int, text: str = "") -> Block:
    return Block("Reply", Category.CHAT, tokens, text, Fate.SUMMARY, "", Role.REPLY)


def routine_block(tokens: int) -> Block:
    return Block("Tool result", Category.TOOL_OUTPUT, tokens, "", Fate.SUMMARY, "", Role.ROUTINE)


def summary_block(tokens: int, text: str = "", quotes: tuple[Quote, ...] = ()) -> Block:
    return Block("Summary", Category.SUMMARY, tokens, text, role=Role.SUMMARY, quotes=quotes)
