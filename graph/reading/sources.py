"""The store's sources, each opened when it is first needed."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from relatum.core.arrays import Floats
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.corpus.index import TextIndex
from relatum.graph.reading.alignment import Alignment
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import has_languages, split_language
from relatum.graph.vectors.model import Model, model_of
from relatum.graph.wikipedia.view import Wikipedia
from relatum.graph.wordnet.translation import Translator
from relatum.graph.wordnet.usage import Usage
from relatum.graph.wordnet.view import WordNet
from relatum.text.forms import fold
from relatum.text.languages import language_code
from relatum.text.tokens import words

# The log-odds for a word that is used once in a million, and for one that every article links with.
TEXT_ODDS, LINK_ODDS = -4.0, 1.5
FOREIGN_ODDS = -3.0  # For a word of a lexicon that has one untagged synset to itself.
# Words of a lower familiarity are rare. Above it, `nearest` adds this share of a score for each unit.
LEAST_FAMILIAR, MOST_FAMILIAR, FAMILIARITY_GAIN = -2.5, 2.5, 0.05


def familiarity_gain(familiarity: Floats) -> Floats:
    return np.asarray(
        FAMILIARITY_GAIN * (np.clip(familiarity, LEAST_FAMILIAR, MOST_FAMILIAR) - MOST_FAMILIAR)
    )


class Sources:
    def __init__(self, store: Store) -> None:
        self.store = store

    @cached_property
    def wordnet(self) -> WordNet | None:
        return self.store.view(WordNet) if "wordnet" in self.store.sources else None

    @cached_property
    def wiki(self) -> Wikipedia | None:
        return self.store.view(Wikipedia) if "wikipedia" in self.store.sources else None

    @cached_property
    def alignment(self) -> Alignment | None:
        aligned = "alignment" in self.store.sources and self.store.source("alignment").counts["SAME_AS"]
        return self.store.view(Alignment) if aligned else None

    @cached_property
    def ontologies(self) -> Ontologies | None:
        return self.store.view(Ontologies) if self.store.named("ontology") else None

    @cached_property
    def model(self) -> Model | None:
        return self.store.view(model_of) if "vectors" in self.store.sources else None

    @cached_property
    def texts(self) -> list[TextIndex]:
        held = self.store.sources
        return [self.store.view(TextIndex, key) for key in sorted(held) if "text" in held[key].counts]

    @cached_property
    def languages(self) -> set[str]:
        """Those of the sources that terms without a tag are looked up in."""
        sources = (source for source in self.store.sources.values() if source.kind != "lexicon")
        return {language_code(source.details.get("language", "")) for source in sources}

    @cached_property
    def translator(self) -> Translator | None:
        return self.store.view(Translator) if self.store.named("lexicon") else None

    def speaks(self, language: str) -> bool:
        """Whether any source has words of the language with this tag."""
        return (
            language in self.store.named("lexicon")
            or language_code(language) in self.languages
            or self.model_speaks(language)
        )

    def model_speaks(self, language: str) -> bool:
        own = self.model and self.store.source("vectors").details.get("language", "en")
        return bool(
            self.model
            and own
            and (self.model.is_multilingual or language_code(own) == language_code(language))
        )

    def uses(self, words: str, most: int, language: str = "") -> int:
        """In how many sentences the texts have a word or phrase, counting up to `most` in each."""
        texts = (text for text in self.texts if language_code(language) in ("", language_code(text.language)))
        return sum(len(text.sentences_with(text.phrases([words])[0], most)) for text in texts)

    def has_spelling(self, term: str) -> bool:
        """Whether a text has each word as it is spelt, and not just another word with the same stem."""
        return any((text.words.find(words(term, text.language)) >= 0).all() for text in self.texts)

    def familiarity(self, words: Sequence[str]) -> Floats:
        """The log-odds that people use each word or name, by the source that rates it highest; or -inf."""
        found = np.full(len(words), -np.inf)
        if self.wordnet:
            ids = self.wordnet.forms.find(words, self.wordnet.fold)
            listed = (ids >= 0) & (ids < self.wordnet.word_count)
            found[listed] = self.store.view(Usage).familiarity[ids[listed]]
        if self.wordnet and self.translator and has_languages(words):
            for i, (word, language) in enumerate(map(split_language, words)):
                if (lexicon := self.wordnet.lexicon(language)) and (
                    own := lexicon.forms.find([fold(word, language)])[0]
                ) >= 0:
                    found[i] = FOREIGN_ODDS + np.log(lexicon.uses[own])
        for text in self.texts:
            terms = text.words.find(words, partial(fold, language=text.language))
            per_million = 1e6 * text.counts[terms[terms >= text.stops]] / len(text.sentences.ids)
            found[terms >= text.stops] = np.maximum(
                found[terms >= text.stops], TEXT_ODDS + np.log(per_million) / 2
            )
        if self.wiki:
            links = self.wiki.dictionary.frequencies(words) / max(self.wiki.pages, 1)
            with np.errstate(divide="ignore"):
                found = np.maximum(found, LINK_ODDS + np.log(links) / 2)
        return found
