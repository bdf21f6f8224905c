"""The frame of a lesson's Markdown. It is found by its structure, so that any heading can be reworded."""

import re
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt().disable("inline")


class Frame(NamedTuple):
    """What stands above the first `##` heading, and under each of the three."""

    opening: str
    core: str = ""
    key_points: str = ""
    deeper: str = ""

    @property
    def goals(self) -> str:
        """The opening's first list."""
        start, end = next((t.map for t in _BLOCKS.parse(self.opening) if t.map and t.tag == "ul"), (0, 0))
        return "\n".join(self.opening.split("\n")[start:end]).strip()

    @property
    def points(self) -> str:
        """The key points, up to the next heading or the task, whose paragraph opens in bold."""
        return re.split(r"\n\n(?:#|\*\*)", self.key_points.partition("\n")[2].strip())[0]


def frame_of(text: str) -> Frame:
    lines = text.split("\n")
    starts = [t.map[0] for t in _BLOCKS.parse(text) if t.map and t.markup == "##"][:3]
    return Frame(*("\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)])))
