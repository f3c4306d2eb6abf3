"""The syntax of terms.

A term is a word or phrase, perhaps with its language ("gatto@it"); a synset ("dog.n.01"); an article or
category ("wiki:Kelp"); or a concept of an ontology ("go:nucleus").
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from relatum.text.forms import fold
from relatum.text.languages import language_tag

T = TypeVar("T")
PartOfSpeech: TypeAlias = Literal["n", "v", "a", "s", "r"]

WIKI = "wiki:"
CATEGORY = f"{WIKI}Category:"

_SYNSET = re.compile(r"(.+)\.([nvasr])\.(\d+)")
_LANGUAGE = re.compile(r"\s*([^@]*[^@\s])\s*@([a-z]{2,3}(?:[-_][a-z]{2,4})?)\s*", re.IGNORECASE)
_CODE = re.compile(r"^[^\s:]+:.|^\d{8}-[nvasr]$|[+#@$%*=<>|^~]", re.IGNORECASE)


class SynsetName(NamedTuple):
    lemma: str
    pos: str
    number: int


def synset_name(term: str) -> SynsetName | None:
    """The parts of a term that is written like a synset's name.

    >>> synset_name("Sea_otter.n.1"), synset_name("otter")
    (SynsetName(lemma='sea otter', pos='n', number=1), None)
    """
    found = "." in term and _SYNSET.fullmatch(fold(term))
    return SynsetName(found[1], found[2], int(found[3])) if found else None


def is_page(term: str) -> bool:
    """Whether a term names an article or a category."""
    return term.startswith(WIKI)


def page_title(term: str) -> str:
    """The title that a term names. Any other term comes back as it is."""
    return term.removeprefix(WIKI)


def split_prefix(term: str) -> tuple[str, str]:
    """The ontology that a term may name, or "", and the rest.

    >>> split_prefix("go:GO:0005634"), split_prefix("nucleus")
    (('go', 'GO:0005634'), ('', 'nucleus'))
    """
    prefix, colon, rest = term.partition(":")
    return (prefix, rest) if colon else ("", term)


def is_prose(term: str) -> bool:
    """Whether a term is plain words, unlike "dog.n.01", "wiki:Kelp", "go:nucleus" or "C++"."""
    return not synset_name(term) and not _CODE.search(term.strip())


def is_qualified(term: str) -> bool:
    """Whether a term starts with the name of a source, as "wiki:Kelp" and "go:nucleus" do."""
    return re.match(r"\w[^\s:]*:\S", term) is not None or is_page(term)


def split_language(term: str) -> tuple[str, str]:
    """A term's words, and its language's tag or "".

    >>> split_language("gatto@ita"), split_language("ada@example.org")
    (('gatto', 'it'), ('ada@example.org', ''))
    """
    found = "@" in term and not is_page(term) and _LANGUAGE.fullmatch(term)
    return (found[1], language_tag(found[2])) if found else (term, "")


def in_language(term: str, language: str | None) -> str:
    """Plain words with this language's tag, unless they have one. Any other term stays as it is."""
    is_plain = language and term.strip() and not (synset_name(term) or is_qualified(term) or "@" in term)
    return f"{term}@{language}" if is_plain else term


def has_languages(terms: Iterable[str]) -> bool:
    """A quick test that any of the terms may have a language's tag."""
    return "@" in "".join(terms)


def by_language(
    terms: Sequence[str], tagged: Callable[[int], T], untagged: Callable[[list[str]], Iterable[T]]
) -> list[T]:
    """A result for each term: from its place if it has a language's tag, and for all the others at once."""
    has_tag = [bool(split_language(term)[1]) for term in terms]
    others = iter(untagged([term for term, flag in zip(terms, has_tag, strict=True) if not flag]))
    return [tagged(i) if flag else next(others) for i, flag in enumerate(has_tag)]
