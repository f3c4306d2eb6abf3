"""What callers pass as terms, pairs and documents, checked and turned into lists of strings."""

from collections.abc import Iterable, Sequence, Set
from itertools import chain
from typing import Any, Protocol, TypeAlias

import numpy as np

from relatum.core.arrays import Ints, enumerate_distinct
from relatum.core.errors import InputError, LimitError
from relatum.graph.terms import is_qualified

MAX_TERM_LENGTH = 1_000
MAX_MEMBERS = 5_000
MAX_TEXT_LENGTH = 100_000_000


class Named(Protocol):
    """An NLTK synset or lemma."""

    def name(self) -> str: ...


Term: TypeAlias = str | Named | Set[str | Named]


class TermSet(str):
    """A set of terms as one term. Its text lists the members, as a file or the command line may.

    >>> as_term("{wolf | dog}"), as_term("{HP:2 HP:1}"), as_term({"dog", "wolf"})
    ('{dog|wolf}', '{HP:1|HP:2}', '{dog|wolf}')
    """

    members: tuple[str, ...]

    @classmethod
    def of(cls, terms: Iterable[object]) -> "TermSet":
        members = sorted({*chain.from_iterable(map(members_of, map(as_term, terms)))})
        if len(members) > MAX_MEMBERS:
            raise LimitError(f"A set has at most {MAX_MEMBERS:,} terms, and this one has {len(members):,}.")
        made = cls("{" + "|".join(members) + "}")
        made.members = (*(member if len(member) <= MAX_TERM_LENGTH else "" for member in members),)
        return made

    @classmethod
    def parse(cls, text: str) -> "TermSet":
        """Members are parted by bars, or else by semicolons or commas; ids also by spaces."""
        separator = next((mark for mark in "|;," if mark in text), "|")
        pieces = [piece.strip() for piece in text[1:-1].split(separator)]
        are_ids = all(map(is_qualified, " ".join(pieces).split()))
        return cls.of(" ".join(pieces).split() if are_ids else filter(None, pieces))


def members_of(term: str) -> Sequence[str]:
    return term.members if isinstance(term, TermSet) else (term,)


def as_term(term: object) -> str:
    """A string as it is, and an NLTK synset or lemma by its name. A missing value is the empty term."""
    if isinstance(term, str):
        is_written_set = term[:1] == "{" and term[-1] == "}" and not isinstance(term, TermSet)
        return TermSet.parse(term) if is_written_set else term
    if isinstance(term, Set):
        return TermSet.of(term)
    name = getattr(term, "name", None)
    if callable(name):
        return str(name())
    return str(int(term)) if isinstance(term, int | float | np.integer) and term % 1 == 0 else ""


def checked_term(term: object) -> str:
    """`as_term` for single calls, where a bad term is an error."""
    text = as_term(term)
    if not text and not isinstance(term, str):
        raise InputError(f"A term must be a string, an NLTK synset or a set of those, not {term!r}.")
    if len(text) > MAX_TERM_LENGTH and not isinstance(text, TermSet):
        raise LimitError(
            f"A term has at most {MAX_TERM_LENGTH:,} characters, and this one has {len(text):,}. "
            "For documents use score_texts or `relatum compare`."
        )
    return text


def flatten(pairs: Any) -> list[Any]:
    """The terms of 2-tuples, or of a two-column array or frame, one after another."""
    shape: tuple[int, ...] = getattr(pairs, "shape", ())
    if len(shape) == 2:
        if shape[1] != 2:
            raise InputError(f"A frame of pairs has two columns, not {shape[1]}. Select the two with terms.")
        return _cells(pairs)
    if isinstance(pairs, str) or not isinstance(pairs, Iterable):
        raise InputError(f"Give pairs as a list of (a, b) tuples, not as one {type(pairs).__name__}.")
    rows = pairs if isinstance(pairs, list) else list(pairs)
    if not set(map(type, rows)) <= {tuple, list} or not set(map(len, rows)) <= {2}:
        for number, row in enumerate(rows, 1):
            if isinstance(row, str | bytes | dict) or not hasattr(row, "__len__") or len(row) != 2:
                raise InputError(f"Each pair must be two terms, (a, b), but item {number} is {row!r:.80}.")
    return list(chain.from_iterable(rows))


def listed(items: Iterable[Any]) -> list[Any]:
    shape: tuple[int, ...] = getattr(items, "shape", ())
    if len(shape) == 2:
        if shape[1] != 1:
            raise InputError(f"Give one column of the frame, not {shape[1]}.")
        return _cells(items)
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InputError(f"Give a list here, not the one {type(items).__name__} {items!r:.40}.")
    return items.to_pylist() if hasattr(items, "to_pylist") else list(items)


def _cells(frame: Any) -> list[Any]:
    """Row by row. Arrow's and polars' columns are read one by one, so that whole numbers stay whole."""
    columns = getattr(frame, "itercolumns", None) or getattr(frame, "iter_columns", None)
    if columns:
        return [*chain.from_iterable(zip(*map(listed, columns()), strict=True))]
    return list(np.asarray(frame, object).ravel())


def documents(given: Iterable[Any]) -> list[str]:
    """A gap in a data frame is an empty document."""
    texts = ["" if _is_missing(text) else text for text in listed(given)]
    for text in texts:
        if not isinstance(text, str):
            raise InputError(f"A document must be a string, not {type(text).__name__}. Read files first.")
        if len(text) > MAX_TEXT_LENGTH:
            raise LimitError(f"A document has at most {MAX_TEXT_LENGTH:,} characters. Split this one.")
    return texts


def _is_missing(value: object) -> bool:
    """None, or one of the markers that a data frame has for a gap."""
    return value is None or isinstance(value, float) or type(value).__name__ == "NAType"


def encode(terms: Sequence[object]) -> tuple[list[str], Ints]:
    """The distinct terms, and each term's place among them. One that is too long counts as unknown."""
    try:
        distinct, codes = enumerate_distinct(terms)
    except (TypeError, AttributeError):  # Unhashable, or an NLTK object compared with a string.
        return enumerate_distinct([*map(_in_batch, terms)])
    is_text = set(map(type, distinct)) <= {str} and max(map(len, distinct), default=0) <= MAX_TERM_LENGTH
    if is_text and "{" not in "".join(distinct):
        return distinct, codes
    distinct, places = enumerate_distinct([*map(_in_batch, distinct)])
    return distinct, places[codes]


def _in_batch(term: object) -> str:
    if type(term) is str and 0 < len(term) <= MAX_TERM_LENGTH and term[0] != "{":
        return term
    text = as_term(term)
    return text if isinstance(text, TermSet) else str(text) if len(text) <= MAX_TERM_LENGTH else ""
