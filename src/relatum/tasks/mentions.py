"""What `annotate` returns."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Any, NamedTuple

from relatum.text.forms import printable


class _Fields(NamedTuple):
    start: int
    end: int
    text: str
    concept: str | None
    confidence: float
    description: str


class Mention(_Fields):
    """What `text[start:end]` means. `confidence` is about how often such a choice is right.

    With `explain=True`, `clues` has the words of the context that decided, the strongest first.
    """

    clues: Sequence[str] = ()


class Annotation(list[Mention]):
    """The mentions of one text. It prints as a table, and in a notebook as the marked text."""

    def __init__(self, text: str, mentions: Iterable[Mention]) -> None:
        super().__init__(mentions)
        self.text = text

    def __reduce__(self) -> tuple[Any, ...]:
        return Annotation, (self.text, list(self))

    def __str__(self) -> str:
        rows = [
            (
                f"{m.start}-{m.end}",
                printable(m.text),
                printable(m.concept or "-"),
                f"{m.confidence:.2f}",
                printable(_note(m)),
            )
            for m in self
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows) or "(no mentions)"

    __repr__ = __str__

    def _repr_html_(self) -> str:
        pieces, at = [], 0
        for mention in sorted(self, key=lambda mention: mention[:2]):
            if mention.concept and mention.start >= at:
                title = escape(f"{mention.concept} ({mention.confidence:.2f}): {_note(mention)}")
                style = (
                    f"background: rgba(255, 200, 0, {0.15 + 0.45 * mention.confidence:.2f}); color: inherit"
                )
                marked = f"{escape(mention.text)}<sub> {escape(mention.concept)}</sub>"
                pieces += [
                    escape(self.text[at : mention.start]),
                    f'<mark title="{title}" style="{style}">{marked}</mark>',
                ]
                at = mention.end
        body = "".join(pieces) + escape(self.text[at:])
        return f'<div style="white-space: pre-wrap; line-height: 1.8">{body}</div>'


def _note(mention: Mention) -> str:
    description = mention.description if len(mention.description) <= 70 else mention.description[:67] + "..."
    return description + f" (because of {', '.join(mention.clues)})" * bool(mention.clues)
