"""Which of a wordnet's words most people know, and which give offence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from relatum.core.arrays import Floats, owners, sums
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wordnet.view import WordNet
from relatum.text.tokens import stop_words, words

# What each fact adds to the log-odds that people use a word. benchmarks/fit_hybrid.py fits these.
FAMILIARITY = {
    "bias": -4.06,
    "tags": 0.51,
    "definitions": 0.31,
    "examples": 0.71,
    "senses": 0.65,
    "letters": -0.29,
    "name": -1.11,
    "noun": 0.55,
}

_OFFENSIVE_DOMAIN = re.compile(r"(ethnic_slur|obscenity|disparagement|derogation)\.n\.")
_INSULT = "offensive|derogatory|disparaging|pejorative|obscene|vulgar|insulting|contemptuous|abusive"
_OFFENSIVE_GLOSS = re.compile(
    rf"\b({_INSULT})\)?( (and|or|but) \w+)? (terms?|names?|words?|slang|expression|reference)"
    r" (for|of|to|used)\b"
    rf"|\b(considered|used) (highly )?({_INSULT})"
    rf"|\((ethnic slur|({_INSULT})( slang)?)\)|\bterm of (abuse|contempt)"
)


class Usage:
    """`store.view(Usage)`. `familiarity` is log-odds by word. `of_synsets` and `offensive` are by synset."""

    def __init__(self, store: Store) -> None:
        self._source, self._wordnet = store.source("wordnet"), store.view(WordNet)
        cache = store.cached("usage-2", ["wordnet"], self._build)
        self.familiarity = cache["familiarity"]
        self.of_synsets = cache["synsets"]
        self.offensive = cache["offensive"]

        self._written = cache.load("written", Strings)

    def written(self, words: Sequence[str]) -> list[str]:
        """The words, with capitals for those that mostly have them: "London", "NASA"."""
        ids = self._wordnet.forms.find(words).tolist()
        return [
            (0 <= i < self._written.size and self._written.at(i)) or word
            for word, i in zip(words, ids, strict=True)
        ]

    def of(self, words: Sequence[str]) -> Floats:
        """The familiarity of each word, or of the word that it is a form of. A stop word's is 0."""
        forms = ([word, *self._wordnet.bases(word)] for word in words)
        ids = (self._wordnet.forms.find(some) for some in forms)
        found = [
            self.familiarity[some[(some >= 0) & (some < len(self.familiarity))]].max(initial=-np.inf)
            for some in ids
        ]
        return np.where([word in stop_words(self._wordnet.language) for word in words], 0, found)

    def is_slur(self, term: str) -> bool:
        """Whether a word or a synset is mostly meant to offend."""
        nodes, priors = self._wordnet.senses([term]).row(0)
        return bool(priors @ self.offensive[nodes] >= 0.5)

    def facts(self) -> dict[str, Floats]:
        """For each name in `FAMILIARITY`, its value for every word."""
        wordnet, size = self._wordnet, self._wordnet.word_count
        word, synset, count = self._source.arrays("SENSE", "src", "dst", "count")
        forms, senses = self._source.arrays("Word", "form")[0], np.bincount(word, minlength=size)
        glosses, examples = self._source.arrays("Synset", "gloss", "examples")

        def uses(texts: Iterable[str]) -> Floats:
            tokens = words(" ".join(texts))
            counts = Counter(tokens) + Counter(map(" ".join, pairwise(tokens)))
            return np.log1p([counts[form] + counts[form + "s"] for form in forms])

        return {
            "bias": np.where(senses > 0, 1.0, 100.0),  # An irregular form is no word of its own.
            "tags": np.log1p(sums(word, count, size)),
            "definitions": uses(filter(None, glosses)),
            "examples": uses(text for some in examples if some is not None for text in some),
            "senses": np.log1p(senses),
            "letters": np.array([abs(len(form) - 4.5) for form in forms]),
            "name": sums(word, wordnet.is_name[synset], size) / np.maximum(senses, 1),
            "noun": np.minimum(sums(word, wordnet.pos[synset] == 0, size), 1),
        }

    def _build(self, out: CacheWriter) -> None:
        familiarity = np.sum([FAMILIARITY[name] * values for name, values in self.facts().items()], axis=0)
        starts, synsets, priors = self._wordnet.meanings
        of_synsets = np.full(self._wordnet.names.size, -100.0)
        word = owners(starts[: len(familiarity) + 1])
        np.maximum.at(of_synsets, synsets[: len(word)], familiarity[word] + np.log(priors[: len(word)]))
        out["familiarity"], out["synsets"] = familiarity, of_synsets
        names, glosses = self._source.arrays("Synset", "name", "gloss")
        offensive = np.array([bool(_OFFENSIVE_GLOSS.search(gloss or "")) for gloss in glosses], bool)
        src, dst, kind = self._source.arrays("RELATED", "src", "dst", "kind")
        for synset, domain in zip(src[kind == "usage_domain"], dst[kind == "usage_domain"], strict=True):
            offensive[synset] |= bool(_OFFENSIVE_DOMAIN.match(names[domain]))
        out["offensive"] = offensive
        word, count, lemmas = self._source.arrays("SENSE", "src", "count", "lemma")
        cased = np.array([bool(lemma) and lemma != lemma.lower() for lemma in lemmas], bool)
        mostly = sums(word, (count + 1) * np.where(cased, 1, -3), len(familiarity)) > 0
        written = np.full(len(familiarity), "", object)
        for i in np.flatnonzero(cased & mostly[word])[::-1].tolist():
            written[word[i]] = lemmas[i].replace("_", " ")
        out.save("written", Strings.of(written.tolist()))
