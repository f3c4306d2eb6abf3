"""From a word of one language to those of another, through their synsets."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from relatum.core.arrays import Ints, best, owners, select, sums
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import in_language, split_language
from relatum.graph.wordnet.usage import Usage
from relatum.graph.wordnet.view import WordNet
from relatum.text.cognates import skeleton
from relatum.text.languages import language_tag
from relatum.text.tokens import stop_words, words

USE = 0.15  # A translation's merit goes as how often it is used to this power.
SHORTEST_HALF, SHORTEST_STEM, LONGEST_ENDING = 4, 5, 3
MAX_WORD_LENGTH = 40


class Translator:
    """`store.view(Translator)`. Words of the wordnet's own language have no tag."""

    def __init__(self, store: Store) -> None:
        self._store, self._wordnet = store, store.view(WordNet)
        self.language = language_tag(self._wordnet.language)
        self.translations = lru_cache(1 << 16)(self._translations)

    def translate(self, term: str, language: str) -> str:
        """The best word of `language`, or else those for the term's parts; "" if there is none."""
        parts = [term] if self.translations(term, language) else self.parts(term)
        return " ".join(word for part in parts for word in self.translations(part, language)[:1])

    def translate_text(self, text: str, source: str, language: str) -> str:
        """Word by word, without the stop words. Names and numbers stay as they are."""
        tag = None if source == self.language else source
        tokens = (word for word in words(text, source) if word not in stop_words(source))
        return " ".join((self.translations(in_language(word, tag), language) or [word])[0] for word in tokens)

    def parts(self, term: str) -> list[str]:
        """The terms that an unlisted foreign one is made of, if most of its words are known."""
        text, language = split_language(term)
        if not self._wordnet.lexicon(language):
            return []
        tokens = [
            word
            for word in words(text, language)
            if word not in stop_words(language) and not (len(word) == 1 and word.isascii())
        ]
        found = [self._word_parts(word, language) for word in tokens]
        return [part for some in found for part in some] if 2 * sum(map(bool, found)) > len(found) else []

    def _word_parts(self, word: str, language: str) -> list[str]:
        """The word itself; a loan or a cognate; a compound's halves; or the word less its last letters."""
        lexicon, wordnet = self._wordnet.lexicon(language), self._wordnet
        assert lexicon
        if lexicon.base_form(word):
            return [f"{word}@{language}"]
        if len(word) > 2 and len(wordnet.senses([word]).ids):
            return [word]
        if len(word) > MAX_WORD_LENGTH:
            return []
        if (key := skeleton(word)) and (cognate := int(self._skeletons[0].find([key])[0])) >= 0:
            return [wordnet.forms.at(self._skeletons[1][cognate])]
        for cut in range(SHORTEST_HALF, len(word) - SHORTEST_HALF + 1):
            if lexicon.is_listed(word[cut:]) and lexicon.base_form(word[:cut].removesuffix("s")):
                return [f"{half}@{language}" for half in (word[:cut].removesuffix("s"), word[cut:])]
        starts = (
            word[:size]
            for size in range(len(word) - 1, max(len(word) - LONGEST_ENDING, SHORTEST_STEM) - 1, -1)
        )
        return [
            f"{lexicon.base_form(start)}@{language}"
            for start in starts
            if lexicon.base_form(start).startswith(start)
        ][:1]

    def _translations(self, term: str, language: str) -> Sequence[str]:
        """The words of `language` that share its synsets, by how well their senses overlap."""
        wordnet, lexicon = self._wordnet, self._wordnet.lexicon(language)
        (nodes, priors), target = wordnet.senses([term]).row(0), lexicon or wordnet
        if not len(nodes) or not (lexicon or language == self.language):
            return ()
        ids = np.array(
            [*dict.fromkeys(target.lemmas.ids[select(target.lemmas.starts, nodes)[1]].tolist())], int
        )
        starts, places = select(target.meanings.starts, ids)
        shared = (target.meanings.ids[places, None] == nodes) @ priors * target.meanings.weights[places]
        uses = lexicon.uses[ids] if lexicon else np.exp(self._store.view(Usage).familiarity[ids])
        merits = sums(owners(starts), np.sqrt(shared), len(ids)) * uses**USE
        ids = ids[best(merits, int(np.count_nonzero(merits >= merits.max(initial=0) / 2)))].tolist()
        return (
            [*map(lexicon.written, ids)]
            if lexicon
            else self._store.view(Usage).written([*map(wordnet.forms.at, ids)])
        )

    @cached_property
    def _skeletons(self) -> tuple[Strings, Ints]:
        """Those of the wordnet's single words, the most familiar first, and the words' ids."""

        def build(out: CacheWriter) -> None:
            order = np.argsort(-self._store.view(Usage).familiarity, kind="stable")
            forms = {i: form for i in order.tolist() if (form := self._wordnet.forms.at(i)).isalpha()}
            out.save("skeletons", Strings.of([*map(skeleton, forms.values())]))
            out["words"] = np.array([*forms], np.int32)

        cache = self._store.cached("skeletons-1", ["wordnet"], build)
        return cache.load("skeletons", Strings), cache["words"]
