"""Lines of feedback. They may quote a learner's code, so they are cleaned before being shown."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from compmath.language import Lang, Text

Style = Literal["plain", "good", "bad", "key", "title", "dim", "item"]

WIDTH = 80
VERDICT_ROWS = 19
"""What is left of the smallest screen by the lines that `check` and `watch` put below a verdict."""


class Line(NamedTuple):
    text: str = ""
    style: Style = "plain"


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot command a terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in "\n\t\xa0" else ascii(c)[1:-1] for c in text)


def clipped(text: str, width: int = WIDTH) -> str:
    return text if len(text) <= width else f"{text[: width - 1]}…"


def line_of(source: str, number: int) -> str:
    """Counted from 1, and with no margin. It is empty if there is no such line."""
    return "".join(source.split("\n")[number - 1 : number]).strip()


def first_hints(hints: Sequence[Text], count: int, way_out: Text, lang: Lang) -> Iterator[Line]:
    """`count` of them, with the newest stressed. After the last comes the `way_out`."""
    for number, hint in enumerate(hints[:count], 1):
        text = Text("Pista {}/{}: {}", "Hint {}/{}: {}").format(number, len(hints), hint)
        yield Line(text.of(lang), "key" if number == count else "plain")
    if count >= len(hints):
        yield Line(way_out.of(lang), "dim")


def height(lines: Iterable[Line]) -> int:
    """The rows that they take on a screen, where prose is wrapped between words and code is not."""
    wrap = textwrap.TextWrapper(WIDTH, break_on_hyphens=False).wrap
    texts = (text.expandtabs() for line in lines for text in printable(line.text).split("\n"))
    return sum(max(-(-len(t) // WIDTH) if t[:1] == " " else len(wrap(t)), 1) for t in texts)


def fitted(lines: Sequence[Line], rows: int) -> list[Line]:
    """As many of the first `lines` as fit in `rows`, and always the first."""
    kept = list(lines)
    while len(kept) > 1 and height(kept) > rows:
        kept.pop()
    return kept


def as_text(lines: Iterable[Line]) -> str:
    return "".join(f"{printable(line.text)}\n" for line in lines)
