"""The wordnet as a `Space` of synsets."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from relatum.core.arrays import NOTHING, Bools, Ints, Sparse, WeightedRows, stack
from relatum.graph.concepts.space import Space, WalkPurpose
from relatum.graph.concepts.taxonomy import Taxonomy
from relatum.graph.concepts.walkable import Walkable
from relatum.graph.store.cache import CacheWriter
from relatum.graph.terms import has_languages, split_language, synset_name
from relatum.graph.wordnet import guessing
from relatum.graph.wordnet.foreign import ForeignWords
from relatum.graph.wordnet.index import PARTS_OF_SPEECH, WordIndex
from relatum.graph.wordnet.walk_graphs import WalkGraphs
from relatum.text.forms import fold
from relatum.text.spelling import similar


class WordNet(WordIndex, Space):
    """`store.view(WordNet)`."""

    keys = ("wordnet",)

    def lexicon(self, language: str) -> ForeignWords | None:
        """The words of another language, if the store has them."""
        return (
            self._store.view(ForeignWords, self, language)
            if f"lexicon:{language}" in self._store.sources
            else None
        )

    def senses(self, terms: Sequence[str], pos: str | None = None) -> WeightedRows:
        found = super().senses(terms, pos)
        if not (self._has_lexicons and has_languages(terms)):
            return found
        rows = found.rows()
        for i, (word, language) in enumerate(map(split_language, terms)):
            if lexicon := self.lexicon(language):
                rows[i] = lexicon.senses(word, pos)
        return stack(rows)

    def own_senses(self, term: str) -> Ints:
        word, language = split_language(term)
        if lexicon := self.lexicon(language):
            return lexicon.senses(word)[0] if lexicon.is_listed(word) else NOTHING[0]
        return super().own_senses(term)

    def base_form(self, term: str, node: int) -> str:
        word, language = split_language(term)
        lexicon = self.lexicon(language)
        return f"{lexicon.base_form(word)}@{language}" if lexicon else super().base_form(term, node)

    @cached_property
    def _has_lexicons(self) -> bool:
        return bool(self._store.named("lexicon"))

    def terms_for(self, nodes: Ints, like: str) -> list[str]:
        """The names of `nodes` if `like` is a synset's name, and otherwise their words but for `like`."""
        own = int(self.spellings([like])[0])
        if self.is_synset(own):
            return [self.label(node) for node in nodes.tolist() if node != own - self.word_count]
        words = dict.fromkeys(word for node in nodes.tolist() for word in self.lemmas.row(node).tolist())
        return [self.forms.at(word) for word in words if word != own]

    def suggest(self, term: str) -> list[str]:
        word, language = split_language(term)
        if lexicon := self.lexicon(language):
            return [f"{other}@{language}" for other in similar(fold(word, language), lexicon.forms)]
        if name := synset_name(term):
            return [self.label(node) for node in self.senses([name.lemma]).ids[:3]] or self.suggest(
                name.lemma
            )
        return similar(
            self.fold(term), self.forms, sorted_count=self.word_count, accept=self.word_count.__gt__
        )

    @cached_property
    def taxonomy(self) -> Taxonomy:
        def build(out: CacheWriter) -> None:
            children, parents = self._source.arrays("HYPERNYM", "src", "dst")
            Taxonomy.save(out, children, parents, self.names.size, groups=self.pos)

        return Taxonomy(self._store.cached("taxonomy-1", ["wordnet"], build))

    def walk_graph(self, purpose: WalkPurpose, one_sense: bool = False) -> Walkable:
        return self._store.view(WalkGraphs).graph(purpose, one_sense)

    def text_senses(self, text: str) -> Sparse:
        return guessing.text_senses(self, text)

    def is_verb(self, nodes: Ints) -> Bools:
        return np.asarray(self.pos[nodes] == PARTS_OF_SPEECH.index("v"))
