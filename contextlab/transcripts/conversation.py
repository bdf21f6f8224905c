"""The prompts, edits and summaries of main conversations, as a tree of rows.

This is the only reader that keeps text. Plain `audit` never calls it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import BinaryIO

from msgspec import Struct

from .rows import Rows
from .scan import seconds_of

_EDITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# The client logs its own notices as the user's, in tags such as <command-name> or after these words.
_CLIENT_TAG = re.compile(
    r"(?:^|(?<=>))[ \t]*<((?:command|local-command|bash|task|teammate|agent|cross-session|system|ide"
    r"|user-prompt-submit|user-memory|session-start)[-_][\w-]+)\b[^<>]*>.*?</\1>",
    re.DOTALL | re.MULTILINE,
)
_NOT_TYPED = re.compile(
    r"\[Request interrupted by user|Implement the following plan:|Caveat: The messages below"
    r"|Another Claude session sent a message|[\w:]+ (?:operation blocked by hook|hook feedback:)"
)


class _Target(Struct):
    file_path: object = None
    notebook_path: object = None


class _Piece(Struct):
    type: str | None = None
    text: str | None = None
    id: str | None = None
    name: str | None = None
    input: _Target | str | None = None
    tool_use_id: str | None = None
    is_error: bool | None = None


_Content = list[_Piece | str] | str | None


class _Message(Struct):
    content: _Content = None


class _Origin(Struct):
    kind: str | None = None


class _Attachment(Struct, rename="camel"):
    type: str | None = None
    prompt: _Content = None
    command_mode: str | None = None
    origin: _Origin | str | None = None
    is_meta: bool | None = None


class _Preserved(Struct, rename="camel"):
    uuids: list[str] | None = None
    head_uuid: str | None = None
    tail_uuid: str | None = None


class _Metadata(Struct, rename="camel"):
    trigger: str | None = None
    preserved_messages: _Preserved | None = None
    preserved_segment: _Preserved | None = None


class _Row(Struct, rename="camel"):
    type: str | None = None
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = ""  # None says that there is no parent
    logical_parent_uuid: str | None = None
    timestamp: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    plan_content: object = None
    origin: _Origin | str | None = None
    message: _Message | None = None
    attachment: _Attachment | None = None
    compact_metadata: _Metadata | None = None

    @property
    def content(self) -> _Content:
        return self.message.content if self.message else None


@dataclass
class ConversationCut:
    """A compaction. `preserved` are the rows that the client kept beside the summary."""

    seconds: float
    session: str
    project: str
    trigger: str
    preserved: set[str]
    summary: str | None = None


@dataclass(slots=True)
class Node:
    """`before` is the row before this one in its file. It stands in for a parent that cannot be found."""

    parent: str
    before: str
    prompt: str = ""
    cut: ConversationCut | None = None


@dataclass(frozen=True)
class Edit:
    row: str
    path: str


@dataclass
class Tree:
    """Rows by their uuid, over all files: history that a fork or a resume has copied stands once."""

    nodes: dict[str, Node] = field(default_factory=dict)
    # By the prompt or compaction that they follow, and then by tool call: parallel calls are no straight line.
    edits: dict[str, dict[str, Edit]] = field(default_factory=dict)

    def read(self, file: BinaryIO, head: bytes) -> int:
        """Add a transcript's rows. Returns how many lines could not be read."""
        reader, rows = _Reader(self), Rows(file, head, _Row)
        for row, _ in rows:
            if not row.is_sidechain and (
                row.uuid or row.type in ("user", "assistant", "attachment", "system")
            ):
                reader.add(row)
        return rows.damaged_lines + rows.oversized_lines

    def ancestry(self, uuid: str) -> Iterator[tuple[str, Node]]:
        """From a row back to the start. What was rewound is on another branch."""
        seen = set()
        while uuid in self.nodes and uuid not in seen:
            seen.add(uuid)
            node = self.nodes[uuid]
            yield uuid, node
            uuid = node.parent if node.parent in self.nodes else node.before


class _Reader:
    """Follows one file."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._last = self._turn = self._cut_row = ""
        self._cut: ConversationCut | None = None
        self._awaits_summary = self._has_links = False

    def add(self, row: _Row) -> None:
        uuid = row.uuid or f"row {len(self._tree.nodes)}"
        known = self._tree.nodes.get(uuid)
        if known and self._cut and uuid in self._cut.preserved:
            return  # logged again after the compaction
        node = self._node(row)
        if known and not (known.parent or known.before):  # a copy that began here, and this file knows more
            known.parent, known.before = node.parent, node.before
        node = self._tree.nodes.setdefault(uuid, node)
        if node.cut:
            self._cut, self._cut_row, self._awaits_summary = node.cut, uuid, True
        if row.is_compact_summary and self._cut:
            self._cut.summary = self._cut.summary or _text(row.content)
        if row.is_compact_summary or row.type == "assistant":
            self._awaits_summary = False
        if node.cut or node.prompt:
            self._turn = uuid
        self._note_edits(row, uuid)
        self._last, self._has_links = uuid, self._has_links or bool(row.parent_uuid)

    def _node(self, row: _Row) -> Node:
        # The oldest clients log a summary with no boundary, and a boundary's line can be damaged.
        if row.subtype == "compact_boundary" or (row.is_compact_summary and not self._awaits_summary):
            return Node(row.logical_parent_uuid or row.parent_uuid or "", self._last, cut=self._new_cut(row))
        parent, prompt = row.parent_uuid or "", _typed(row)
        if self._cut and parent in self._cut.preserved:
            parent = self._cut_row
        # A rewind to the very first prompt leaves a second root.
        is_root = bool(prompt) and row.parent_uuid is None and self._has_links and not self._cut
        return Node(parent, "" if is_root else self._last, prompt)

    def _new_cut(self, row: _Row) -> ConversationCut:
        metadata = row.compact_metadata or _Metadata()
        preserved = set((metadata.preserved_messages and metadata.preserved_messages.uuids) or ())
        if (
            not preserved
            and (segment := metadata.preserved_segment)
            and segment.head_uuid in self._tree.nodes
        ):
            for uuid, _ in self._tree.ancestry(segment.tail_uuid or ""):
                preserved.add(uuid)
                if uuid == segment.head_uuid:
                    break
        project = PureWindowsPath(row.cwd or "").name  # it splits at both kinds of slash
        return ConversationCut(
            seconds_of(row.timestamp), row.session_id or "", project, metadata.trigger or "", preserved
        )

    def _note_edits(self, row: _Row, uuid: str) -> None:
        for piece in _pieces(row.content):
            if piece.type == "tool_use" and piece.name in _EDITING_TOOLS and isinstance(piece.input, _Target):
                path = piece.input.file_path or piece.input.notebook_path
                if path and isinstance(path, str):
                    edit = Edit(uuid, path.removeprefix(row.cwd + "/") if row.cwd else path)
                    self._tree.edits.setdefault(self._turn or uuid, {})[piece.id or uuid] = edit
            elif piece.is_error:  # refused or failed, so the file did not change
                self._tree.edits.get(self._turn, {}).pop(piece.tool_use_id or "", None)


def _pieces(content: _Content) -> list[_Piece]:
    pieces = content if isinstance(content, list) else [content or ""]
    return [_Piece("text", piece) if isinstance(piece, str) else piece for piece in pieces]


def _text(content: _Content) -> str:
    return "\n".join(piece.text for piece in _pieces(content) if piece.type == "text" and piece.text)


def _typed(row: _Row) -> str:
    """What the user typed in this row, at the prompt or while Claude was working."""
    queued = row.attachment
    if queued and queued.type == "queued_command" and queued.command_mode in (None, "prompt"):
        content, origin, is_meta = queued.prompt, queued.origin, queued.is_meta
    elif row.type == "user" and not (row.is_compact_summary or row.plan_content):
        content, origin, is_meta = row.content, row.origin, False
    else:
        return ""
    sender = origin.kind if isinstance(origin, _Origin) else origin
    is_result = any(piece.type == "tool_result" for piece in _pieces(content))
    if row.is_meta or is_meta or is_result or sender not in (None, "human"):
        return ""
    text = _CLIENT_TAG.sub("", _text(content)).strip()
    return "" if _NOT_TYPED.match(text) else text
