"""From what was typed to a form that the sources can look up."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from relatum.core.arrays import NOTHING, Floats
from relatum.graph.reading.correction import Speller
from relatum.graph.reading.reader import LEAST_USES, Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import by_language, has_languages, is_prose, is_qualified, split_language
from relatum.graph.wordnet.foreign import ForeignWords
from relatum.graph.wordnet.view import WordNet
from relatum.text.forms import fold
from relatum.text.languages import language_code, language_tag
from relatum.text.tidying import may_be_untidy, tidy

# How familiar a correction must be, unless a dictionary lists it. A short word is one slip from many.
LEAST_CORRECTION, LEAST_IF_SHORT = -4.0, -2.5


class Respeller:
    """`store.view(Respeller)`."""

    def __init__(self, store: Store) -> None:
        self._reader = store.view(Reader)

    @property
    def _wordnet(self) -> WordNet | None:
        return self._reader.wordnet

    def respell(self, terms: Sequence[str], lookup: str) -> Sequence[str]:
        """The terms without stray punctuation and sizes, and corrected if `lookup` allows.

        With "exact", those that are not known just as they are become empty.
        """
        if has_languages(terms) and any(split_language(term)[1] for term in terms):
            return by_language(
                terms, lambda i: self._foreign(terms[i], lookup), lambda some: self.respell(some, lookup)
            )
        if lookup == "exact":
            return [
                term if own.status == "exact" else ""
                for term, own in zip(terms, self._reader.read(terms), strict=True)
            ]
        if any(map(may_be_untidy, terms)):
            terms = [self._tidy(term) if may_be_untidy(term) else term for term in terms]
        if lookup == "corrected":
            listed = self._wordnet.spellings(terms) >= 0 if self._wordnet else [False] * len(terms)
            return [term if known else self._correct(term) for term, known in zip(terms, listed, strict=True)]
        return terms

    def into(self, language: str, terms: Sequence[str], lookup: str) -> Sequence[str]:
        """As `respell`, for a source in one language. Words of another are translated if they can be."""
        if not has_languages(terms):
            return self.respell(terms, lookup)
        found, translator = [], self._reader.translator
        for term in terms:
            word, own = split_language(term)
            if own and language_code(own) != language_code(language):
                (word,) = self.respell([term], lookup)
                is_name = own != (translator and translator.language) and not split_language(word)[1]
                word = (
                    word
                    if is_name
                    else translator.translate(word, language_tag(language))
                    if translator
                    else ""
                )
            found.append(word if word or not own else term)
        return [word if split_language(word)[1] else self.respell([word], lookup)[0] for word in found]

    def _foreign(self, term: str, lookup: str) -> str:
        """The store's own language needs no tag, and nor does a name that is spelt as in that."""
        (word, language), reader, wordnet = split_language(term), self._reader, self._wordnet
        if language_code(language) in ({language_code(wordnet.language)} if wordnet else reader.languages):
            return self.respell([word], lookup)[0]
        lexicon = wordnet.lexicon(language) if wordnet else None
        if lookup != "exact" and may_be_untidy(word) and not (lexicon and lexicon.is_listed(word)):
            word = tidy(word) or word
        if (
            (lexicon and lexicon.is_listed(word))
            or reader.uses(word, 1, language)
            or not reader.speaks(language)
        ):
            return f"{word}@{language}"
        if word != word.lower() and self._is_name(word, bool(lexicon and lexicon.base_form(word))):
            return word
        if lookup == "corrected" and lexicon and not lexicon.base_form(word):
            speller = reader.store.view(_foreign_speller, lexicon)
            is_loan = reader.parts(f"{word}@{language}") == [word.lower()]
            word = (
                word
                if is_loan
                else " ".join(
                    own if lexicon.base_form(own) else speller.correct(own) or own
                    for own in fold(word, language).split()
                )
            )
        return f"{word}@{language}"

    def _is_name(self, word: str, is_inflected: bool) -> bool:
        synsets = self._wordnet.senses([word]).ids if self._wordnet else NOTHING[0]
        if self._wordnet and self._wordnet.is_name[synsets].any():
            return True
        return (
            not is_inflected
            and self._reader.is_linked(word)
            and (not len(synsets) or self._reader.is_name(word))
        )

    def _is_listed(self, term: str) -> bool:
        """Whether a source that keeps punctuation has the term."""
        reader, spaces = self._reader, filter(None, (self._wordnet, self._reader.ontologies))
        is_title = reader.wiki is not None and reader.wiki.titles.find([term])[0] >= 0
        return is_title or any(len(space.senses([term]).ids) for space in spaces) or reader.is_linked(term)

    def _tidy(self, term: str) -> str:
        return term if is_qualified(term) or self._is_listed(term) else tidy(term) or term

    def _correct(self, term: str) -> str:
        """An unknown term with its spelling corrected, as a whole or else word by word."""
        words = fold(term).split()
        if not is_prose(term) or self._is_listed(term) or (len(words) == 1 and self._reader.parts(term)):
            return term
        corrected = " ".join(map(self._correct, words)) if len(words) > 1 else ""
        if corrected != fold(term):
            corrected = self._speller.correct(fold(term)) or corrected
        # A text has its own slips, but they are far rarer than the words that they stand for.
        uses = self._reader.uses(term, 1000) if self._reader.has_spelling(term) else 0
        if corrected in ("", fold(term)) or (
            uses >= LEAST_USES and self._reader.uses(corrected, 10 * uses) < 10 * uses
        ):
            return term
        return corrected.title() if term.istitle() else corrected

    @cached_property
    def _speller(self) -> Speller:
        def familiarity(texts: list[str]) -> Floats:
            found = self._reader.familiarity(texts)
            listed = np.zeros(len(texts), bool)
            if self._wordnet:
                listed |= self._wordnet.forms.find(texts) >= 0
            if self._reader.ontologies:
                listed |= np.diff(self._reader.ontologies.senses(texts).starts) > 0
            least = np.array([LEAST_IF_SHORT if len(text) < 8 else LEAST_CORRECTION for text in texts])
            found[~listed & (found < least)] = -np.inf
            return np.where(listed, np.maximum(found, LEAST_CORRECTION), found)

        def vocabulary() -> list[str]:
            found = (
                [self._wordnet.forms.at(i) for i in range(self._wordnet.word_count)] if self._wordnet else []
            )
            return found + [
                text.words.at(term) for text in self._reader.texts for term in text.common.tolist()
            ]

        return Speller(familiarity, vocabulary)


def _foreign_speller(store: Store, lexicon: ForeignWords) -> Speller:
    def familiarity(texts: list[str]) -> Floats:
        return store.view(Reader).familiarity([f"{text}@{lexicon.language}" for text in texts])

    return Speller(familiarity, lambda: [*map(lexicon.forms.at, range(lexicon.forms.size))])
