"""The sentences of a text that bind Claude, in English and German."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from contextlab.simulation import markup

_BINDING = re.compile(
    # An order opens its clause. "It never returns" and "if you do not know" only describe.
    r"(?:^|[:;,(–—]|\s-\s|\b(?:and|but|so|then|please|should)\b)\W{0,9}(?:(?:you|we)\s+)?"
    r"(?:never|always|do not|don['’]t|immer|niemals|nie)(?=\s+\w|:$)"
    r"|(?-i:\b(?:NEVER|ALWAYS|DO NOT|DON['’]T)(?=\s+\w))"
    r"|(?<!\ba )\b(?:must|mustn['’]t|shall not)(?=\s+\w)"
    r"|\b(?:muss|musst|müssen|niemals|nie)\s|\b(?:darf|darfst|dürfen)\b[^,]{0,80}\b(?:nicht|kein\w*)\b",
    re.IGNORECASE,
)
# "Must Have" and "Always On" name something. So does what stands in quotes or in code.
_NAMES = re.compile(
    r"\b(?:Must|MUST) (?:Have|HAVE)s?\b|^\W{0,9}Must haves?\b(?! \w)|(?<=[a-z] )(?:Must|Always|Never) [A-Z][a-z]+"
    r"|(?<=\w )\"[^\"]{1,200}\"|“[^”]{1,200}”|`[^`]*`|\b[Dd]o(?:['’]?s)? (?:and|&) [Dd]on['’]ts?"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)[*_]{0,2}\s+|\s\|\s|\n(?![ \t]*[a-z`(])")
_HINT = re.compile(r"must|never|always|not|don|muss|müssen|nie|immer|darf|dürfen", re.IGNORECASE)
QUOTE_CHARACTERS = 140


class Rule(NamedTuple):
    line: int
    last_line: int
    quote: str


def binding(text: str) -> Iterator[Rule]:
    """Outside code and comments, with the lines of the file."""
    document = markup.split_front_matter(text)
    for first, prose in markup.paragraphs(document.body):
        line, start = first + document.body_line - 1, 0
        for end in [*_SENTENCE_END.finditer(prose), None] if _HINT.search(prose) else []:
            sentence = prose[start : end.start() if end else None]
            plain = " ".join(sentence.replace("**", "").split()).strip("| ")
            masked = _NAMES.sub(lambda name: "x" * len(name[0]), plain)
            if not plain.endswith("?") and (found := _BINDING.search(masked)):
                yield Rule(line, line + sentence.count("\n"), _quote(plain, found.start()))
            if end:
                line, start = line + prose.count("\n", start, end.end()), end.end()


def _quote(sentence: str, order_at: int) -> str:
    """Of a long sentence, the part that gives the order."""
    if len(sentence) > QUOTE_CHARACTERS and order_at > QUOTE_CHARACTERS // 3:
        sentence = "…" + sentence[sentence.rfind(" ", 0, order_at - 20) + 1 :]
    return sentence if len(sentence) <= QUOTE_CHARACTERS else sentence[: QUOTE_CHARACTERS - 1] + "…"
