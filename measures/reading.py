"""The options `lookup` and `lang`, and what a guess may score."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from relatum.core.arrays import Floats, Ints
from relatum.core.errors import MissingSourceError
from relatum.graph.reading.meaning import Lookup, allows
from relatum.graph.reading.reader import Reader
from relatum.graph.reading.respelling import Respeller
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import in_language, split_language
from relatum.measures.base import Measure
from relatum.text.languages import language_code, language_tag

R = TypeVar("R")

GUESS = 0.75  # The highest score of a guessed term with any other.


class ReadingMeasure(Measure[R]):
    """A measure that reads terms as the store's `Reader` does, as far as `lookup` allows."""

    lookup: Lookup = "inflected"
    lang: str | None = None

    def __init__(self, store: Store, /, **options: object) -> None:
        self._reader, self._respeller = store.view(Reader), store.view(Respeller)
        super().__init__(store, **options)
        self.lang = self.lang and language_tag(self.lang)
        if self.lang and not self._reader.speaks(self.lang):
            raise MissingSourceError(f"lexicon:{self.lang}")

    @property
    def language(self) -> str | None:
        """The one language that it reads; None if it reads any that the store has."""
        return None

    def respell(self, terms: Sequence[str]) -> Sequence[str]:
        terms = [in_language(term, self.lang) for term in terms] if self.lang else terms
        language = self.language
        return (
            self._respeller.into(language, terms, self.lookup)
            if language
            else self._respeller.respell(terms, self.lookup)
        )

    def respell_texts(self, texts: Sequence[str]) -> Sequence[str]:
        return self._translated(texts, self.language)

    def _translated(self, texts: Sequence[str], language: str | None) -> Sequence[str]:
        """Documents in `lang`, put word by word into another language: by default the wordnet's."""
        translator = self._reader.translator
        if not (self.lang and translator) or language_code(language or translator.language) == language_code(
            self.lang
        ):
            return texts
        return [
            translator.translate_text(text, self.lang, language_tag(language or translator.language))
            for text in texts
        ]

    def hint(self, term: str) -> str:
        if (language := split_language(term)[1]) and not self._reader.speaks(language):
            return str(MissingSourceError(f"lexicon:{language}"))
        if self._reader.ontologies and (obsolete := self._reader.ontologies.hint(term)):
            return obsolete
        if self.lookup == "exact":
            return "It may be an inflected or untidy form, which lookup=exact does not read."
        if (
            allows(self.lookup, "guessed")
            and self._reader.parts(term.lower())
            and term != term.lower()
            and not language
        ):
            return (
                "Its capitals make it a name, which no source knows. If it is none, write it in lower case."
            )
        return super().hint(term)


def limited(scores: Floats, limits: Floats, left: Ints, right: Ints) -> Floats:
    """Scores from 0 to 1, held under the lower of their two terms' limits. Their order is kept.

    `left` and `right` may be a column and a row.
    """
    if not len(limits) or limits.min() == 1:
        return scores
    limit = np.where(left == right, 1, np.minimum(limits[left], limits[right]))
    return np.where(limit < 1, np.minimum(scores, limit * (0.6 + 0.4 * scores)), scores)
