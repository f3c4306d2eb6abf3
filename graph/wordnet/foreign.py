"""Looking up the words of a lexicon: another language's, for the wordnet's synsets."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from relatum.core.arrays import (
    NOTHING,
    Rows,
    Sparse,
    WeightedRows,
    best,
    group,
    offsets,
    owners,
    select,
    sums,
    totals,
)
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.index import PARTS_OF_SPEECH, WordIndex
from relatum.text.forms import fold, loosen
from relatum.text.stems import stemmer_version, stems
from relatum.text.tokens import stop_words, words

# Lexicons give no counts, and those made by machine have many wrong senses. So a sense's prior is 1 + its
# synset's tag count to the power TAGS, times the number of files that list it to the power FILES.
TAGS, FILES = 0.65, 3.0
LEAST_PRIOR = 0.02
LETTER = 0.25  # What each letter of an ending multiplies a base form's weight by.


class ForeignWords:
    """`forms` holds the words without their tag, and `meanings` their senses."""

    def __init__(self, store: Store, wordnet: WordIndex, language: str) -> None:
        self._wordnet, self.language, self._source = wordnet, language, store.source(f"lexicon:{language}")
        cache = store.cached(f"foreign-2-{stemmer_version()}", ["wordnet", self._source.key], self._build)
        self.forms, self._written = cache.load("forms", Strings), cache.load("written", Strings)
        self.meanings, self.lemmas = cache.load("meanings", WeightedRows), cache.load("lemmas", Rows)
        self.uses = cache["uses"]  # A guess at how often each word is used, from its synsets' tags.
        self._variants = {
            name: (cache.load(name, Strings), cache.load(f"by_{name}", Rows)) for name in ("loose", "stems")
        }
        self.entries = lru_cache(1 << 16)(self._entries)

    def senses(self, word: str, pos: str | None = None) -> Sparse:
        (ids, weights), _ = self.entries(word)
        starts, places = select(self.meanings.starts, ids)
        nodes, priors = totals(
            self.meanings.ids[places], self.meanings.weights[places] * weights[owners(starts)]
        )
        if pos:
            priors = priors * (self._wordnet.pos[nodes] == PARTS_OF_SPEECH.index(pos.replace("s", "a")))
        order = best(priors, int(np.count_nonzero(priors)))
        return nodes[order].astype(np.int32), priors[order] / (priors.sum() or 1)

    def is_listed(self, word: str) -> bool:
        """Whether it has the word as it is, but for case, accents and hyphens."""
        return self.entries(word)[1]

    def base_form(self, word: str) -> str:
        return "".join(map(self.forms.at, self.entries(word)[0][0][:1].tolist()))

    def written(self, word: int) -> str:
        return self._written.at(word)

    def _entries(self, word: str) -> tuple[Sparse, bool]:
        """The words that it may be a form of, likeliest first; and whether it is one of them."""
        from rapidfuzz.distance import Prefix

        word = fold(word, self.language)
        if (found := self.forms.find([word]))[0] >= 0:
            return (found, np.ones(1)), True
        for name, key in (("loose", loosen(word)), ("stems", self._stem_keys([word])[0])):
            keys, rows = self._variants[name]
            if key and (row := int(keys.find([key])[0])) >= 0:
                ids, forms = rows.row(row), [*map(self.forms.at, rows.row(row).tolist())]
                endings = np.array([len(form) - Prefix.similarity(form, word) for form in forms])
                weights = np.sqrt(self.uses[ids]) * LETTER ** (endings * (name == "stems"))
                if name == "stems" and self._wordnet.spellings([word])[0] >= 0:  # "dog" is no short "doge".
                    weights[[form.startswith(word) for form in forms]] = 0
                order = best(weights, int(np.count_nonzero(weights > weights.max() / 4)))
                return (ids[order], weights[order]), name == "loose"
        return NOTHING, False

    def _stem_keys(self, phrases: Sequence[str]) -> list[str]:
        """The stems of each one's words, less its stop words and elisions."""
        stops = stop_words(self.language)
        tokens = [
            [
                word
                for word in words(phrase)
                if word not in stops and (len(word) > 1 or not word.isascii() or word.isdecimal())
            ]
            for phrase in phrases
        ]
        stemmed = iter(stems([word for some in tokens for word in some], self.language))
        return [loosen(" ".join(next(stemmed) for _ in some)) for some in tokens]

    def _build(self, out: CacheWriter) -> None:
        forms = [form.rpartition("@")[0] for form in self._source.arrays("Word", "form")[0]]
        word, synset, files, lemmas = self._source.arrays("SENSE", "src", "dst", "count", "lemma")
        files = np.maximum(files, 1.0)
        weights = (1 + self._wordnet.counts()[synset]) ** TAGS * files**FILES
        priors = weights / sums(word, weights, len(forms))[word]
        order = np.lexsort((-priors, word))
        order = order[(priors[order] >= LEAST_PRIOR) | (np.diff(word[order], prepend=-1) > 0)]
        word, synset, priors = word[order], synset[order], priors[order]
        starts = offsets(np.bincount(word, minlength=len(forms)))
        out.save("meanings", WeightedRows(starts, synset, priors / sums(word, priors, len(forms))[word]))
        claims = priors * files[order] ** FILES
        out["uses"] = sums(
            word,
            claims
            / sums(synset, claims, synset.max(initial=0) + 1)[synset]
            * (1 + self._wordnet.counts()[synset]),
            len(forms),
        )
        by_claim = np.argsort(-claims, kind="stable")
        out.save("lemmas", group(synset[by_claim], word[by_claim], self._wordnet.names.size))
        out.save("forms", Strings.of(forms))
        written = np.array(forms, object)
        written[word[::-1]] = lemmas[order][::-1]
        out.save("written", Strings.of(written.tolist()))
        for name, keys in (("loose", [*map(loosen, forms)]), ("stems", self._stem_keys(forms))):
            table = Strings.of([*dict.fromkeys(keys)])
            out.save(name, table)
            out.save(f"by_{name}", group(table.find(keys), np.arange(len(keys), dtype=np.int32), table.size))
