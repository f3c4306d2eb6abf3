"""Terms and short texts, as people type them into lists, taken apart into what they say."""

import re
from collections.abc import Container, Sequence
from itertools import chain, compress, pairwise
from typing import NamedTuple

from relatum.graph.reading.meaning import Lookup, allows
from relatum.graph.reading.reader import LEAST_LINKS, Reader
from relatum.graph.reading.respelling import Respeller
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import by_language, in_language, is_qualified, split_language, synset_name
from relatum.text.derivation import NEGATORS
from relatum.text.tidying import may_be_untidy, tidy
from relatum.text.tokens import stop_words, words

MOST_WORDS = 40
PHRASE, DETAIL, NEGATOR = 1.3, 0.15, 0.6  # Weights, where a word has 1.
LITERAL = "="  # Marks a unit that is met only by itself: a number, a size, a negation.

_BLANK = re.compile(
    r"[\W_]*|\W?n\W? ?a\W?|#[\w/]+[!?]|tb[acd]|nil|null|nan|none|undefined|not (applicable|available)",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+(?:\+\+|#)(?!\w)")  # As "C++" and "C#".


class Tag(NamedTuple):
    """`units` are words, phrases and names, with weights. `text` is the whole, tidied and corrected."""

    text: str
    units: dict[str, float]
    status: str = "exact"  # How far `text` is from what was typed.


def is_blank(term: str) -> bool:
    """Whether a cell only says that it has no value, as "N/A" does."""
    return bool(_BLANK.fullmatch(term.strip()))


class TagReader:
    def __init__(self, store: Store, language: str | None = None) -> None:
        self._language = language
        self._reader, self._respeller = store.view(Reader), store.view(Respeller)
        self._stops = frozenset(chain(*map(stop_words, self._reader.languages))) | {"s"}
        self._corrections: dict[str, str] = {}

    def read(self, terms: Sequence[str], lookup: Lookup, spelt_right: Container[str] = ()) -> list[Tag]:
        marked = [term if is_blank(term) else in_language(term, self._language) for term in terms]
        forms = [
            self._respeller.respell([term], lookup)[0] if split_language(term)[1] else term for term in marked
        ]
        return by_language(
            forms,
            lambda i: self._foreign(marked[i], forms[i]),
            lambda some: self._read(some, lookup, spelt_right),
        )

    def _foreign(self, term: str, form: str) -> Tag:
        """Whole if its language lists it, and otherwise word by word."""
        (text, language), wordnet = split_language(form), self._reader.wordnet
        tokens = [word for word in words(text, language)[:MOST_WORDS] if word not in stop_words(language)]
        is_whole = not tokens or (wordnet and len(wordnet.senses([form]).ids))
        units = (
            [form]
            if is_whole
            else [f"{word}@{language}" if word[0].isalpha() else LITERAL + word for word in tokens]
        )
        is_corrected = words(text, language) != words(tidy(split_language(term)[0]), language)
        return Tag(form, dict.fromkeys(units, 1.0), "corrected" if is_corrected else "exact")

    def _read(self, terms: Sequence[str], lookup: Lookup, spelt_right: Container[str]) -> list[Tag]:
        tidied = [(tidy(term) or term) if may_be_untidy(term) else term for term in terms]
        split = [_words(text) for text in tidied]
        if allows(lookup, "corrected"):
            new = [word for word in dict.fromkeys(chain(*split)) if word not in self._corrections]
            new = [
                word for word in new if word not in spelt_right and word not in self._stops and word.isalpha()
            ]
            self._corrections.update(zip(new, self._respeller.respell(new, "corrected"), strict=True))
        corrections = self._corrections if allows(lookup, "corrected") else {}
        fixed = [" ".join(corrections.get(word, word) for word in some).split() for some in split]
        phrases = {
            " ".join(pair) for some in fixed for pair in pairwise(some) if self._stops.isdisjoint(pair)
        }
        listed = self._listed([*phrases, *(" ".join(some) for some in fixed if len(some) > 2)])
        names = self._names([text for text, some in zip(tidied, split, strict=True) if len(some) > 1])
        tags = []
        for term, text, typed, own in zip(terms, tidied, split, fixed, strict=True):
            if is_blank(term):
                tags.append(Tag("", {}))
            elif is_qualified(term) or synset_name(term) or text in names:
                tags.append(Tag(text if text in names else term, {text if text in names else term: 1}))
            else:
                status = "corrected" if own != typed else "inflected" if text != term else "exact"
                details = {LITERAL + word: DETAIL for word in _words(term) if word not in typed}
                tags.append(Tag(" ".join(own), self._units(own, listed) | details, status))
        return [tag if allows(lookup, tag.status) else Tag("", {}) for tag in tags]

    def _units(self, tokens: list[str], listed: Container[str]) -> dict[str, float]:
        """The last is the head word, unless the whole is a phrase."""
        units = {LITERAL + word: NEGATOR for word in tokens if word in NEGATORS}
        content = [word for word in tokens if word not in self._stops and word not in NEGATORS]
        units |= {
            phrase: PHRASE
            for phrase in (*map(" ".join, pairwise(tokens)), " ".join(tokens))
            if phrase in listed
        }
        units |= {LITERAL * (not word[0].isalpha()) + word: 1.0 for word in content}
        return units or {LITERAL + word: 1.0 for word in tokens}

    def _listed(self, phrases: Sequence[str]) -> set[str]:
        wordnet = self._reader.wordnet
        return {*compress(phrases, wordnet.spellings(phrases) >= 0)} if wordnet else set()

    def _names(self, texts: Sequence[str]) -> set[str]:
        """Those that the wiki knows as names, and that so are not split."""
        wiki = self._reader.wiki
        linked = compress(texts, wiki.dictionary.frequencies(texts) >= LEAST_LINKS) if wiki and texts else ()
        return {*filter(self._reader.is_name, linked)}


def _words(text: str) -> list[str]:
    marked = {words(word)[0]: word.lower() for word in _WORD.findall(text) if words(word)}
    return [marked.get(word, word) for word in words(text)[:MOST_WORDS]]
