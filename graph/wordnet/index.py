"""Looking up a wordnet's words and synsets."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice, product

import numpy as np

from relatum.core.arrays import NOTHING, Bools, Floats, Ints, Rows, WeightedRows, group
from relatum.core.kernels import kernel
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import synset_name
from relatum.text.forms import base_forms, fold, loosen, squash
from relatum.text.languages import rule_mark

PARTS_OF_SPEECH = "nvar"
MAX_PHRASE_READINGS = 64


class WordIndex:
    """`forms` holds every spelling, as `spelling_table` lays them out, and `meanings` their senses."""

    def __init__(self, store: Store) -> None:
        self._store, self._source = store, store.source("wordnet")
        self.language: str = self._source.details.get("language", "en")
        self.word_count = self._source.counts["Word"]
        self._cache = store.cached(f"lexicon-4{rule_mark(self.language)}", ["wordnet"], self._build)
        self.names, self.forms = self._cache.load("names", Strings), self._cache.load("forms", Strings)
        self.meanings = self._cache.load("meanings", WeightedRows)
        self.pos, self.offsets = self._cache["pos"], self._cache["offsets"]
        self.lemmas = self._cache.load("lemmas", Rows)  # Each synset's words, as ids in `forms`.
        self.is_name = self._cache["is_name"]  # The synsets whose lemmas all have capitals.
        self._ranked = self._cache.load("ranked", Rows)
        self._glosses = self._cache.load("glosses", Strings)
        self.bases = lru_cache(1 << 16)(self._bases)

    def senses(self, terms: Sequence[str], pos: str | None = None) -> WeightedRows:
        part = -1 if pos is None else PARTS_OF_SPEECH.index(pos.replace("s", "a"))
        return WeightedRows(*_gather(*self.meanings, self.spellings(terms), self.pos, part))

    def fold(self, text: str) -> str:
        return fold(text, self.language)

    def spellings(self, terms: Sequence[str]) -> Ints:
        """Each term's id in `forms`, or -1."""
        found = self.forms.find(terms, self.fold)
        if -1 in found.tolist():
            for i in np.flatnonzero(found < 0).tolist():
                found[i] = self._variant(terms[i])
        return found

    def own_senses(self, term: str) -> Ints:
        """The senses that a term has as it is written, and not as an inflection of another word."""
        spelling = int(self.spellings([term])[0])
        nodes = self.meanings.row(spelling)[0] if spelling >= 0 else NOTHING[0]
        if self.is_synset(spelling):
            return nodes
        word = squash(self.fold(term))
        return nodes[[word in map(squash, self.words_of(node)) for node in nodes.tolist()]]

    def are_lemmas(self, terms: Sequence[str]) -> Bools:
        """Which terms are words that have senses of their own, just as they are spelt."""
        found = self.forms.find(terms, self.fold)
        words = np.where(found < self.word_count, found, -1)
        return np.asarray(self._ranked.starts[words + 1] > self._ranked.starts[words])

    def words_of(self, node: int) -> list[str]:
        return [*map(self.forms.at, self.lemmas.row(node).tolist())]

    def base_form(self, term: str, node: int) -> str:
        """The word of a synset that `term` is a form of."""
        term, words = self.fold(term), self.words_of(node)
        if term in words:
            return term
        bases = {loosen(term), *self.bases(term)}
        likely = [word for word in words if word in bases] or words
        return (
            likely[0]
            if len(likely) == 1
            else max(likely, key=lambda word: SequenceMatcher(None, loosen(term), word).ratio())
        )

    def is_synset(self, spelling: int) -> bool:
        """Whether this id in `forms` is a synset's name rather than a word."""
        return 0 <= spelling - self.word_count < self.names.size

    def label(self, node: int) -> str:
        return self.names.at(node)

    def describe(self, node: int) -> str:
        return self._glosses.at(node)

    def counts(self) -> Floats:
        return self._cache["counts"]

    def _build(self, out: CacheWriter) -> None:
        import pyarrow.compute as pc

        from relatum.graph.concepts.derived import parts_of_speech
        from relatum.graph.wordnet.spellings import spelling_table

        tables = {name: self._source.table(name) for name in ("Synset", "Word", "SENSE", "FORM_OF")}
        synsets, size = tables["Synset"], len(tables["Synset"])
        word, synset, count = (tables["SENSE"][column].to_numpy() for column in ("src", "dst", "count"))
        forms, meanings = spelling_table(tables, self.language)
        out.save("forms", Strings.of(forms))
        out.save("meanings", meanings)
        out.save("names", Strings.of(synsets["name"]))
        out.save("glosses", Strings.of(synsets["gloss"].fill_null("")))
        by_use = np.argsort(-count, kind="stable")
        out.save("lemmas", group(synset[by_use], word[by_use], size))
        by_rank = np.argsort(tables["SENSE"]["rank"].to_numpy(), kind="stable")
        out.save("ranked", group(word[by_rank], synset[by_rank], self.word_count))
        form, base = self._source.arrays("FORM_OF", "src", "dst")
        out.save("bases", group(form, base, self.word_count))
        out["pos"] = parts_of_speech(synsets["pos"]).astype(np.int8)
        out["offsets"] = synsets["offset"].fill_null(-1).to_numpy()
        lemmas = tables["SENSE"]["lemma"].fill_null("")
        out["is_name"] = np.bincount(synset, pc.equal(lemmas, pc.utf8_lower(lemmas)).to_numpy(), size) == 0
        out["counts"] = np.bincount(synset, count, size)

    def _variant(self, term: str) -> int:
        """The id in `forms` of a term that is not there as it stands."""
        if name := synset_name(term):
            return self._by_sense_number(*name)
        loose = loosen(self.fold(term))
        words = loose.split()
        tries = [fold(term), loose]
        if 1 < len(words) <= 6:  # "attorneys general", "kicked the bucket", "base ball"
            readings = product(*([word, *self.bases(word)] for word in words))
            tries += [*map(" ".join, islice(readings, MAX_PHRASE_READINGS)), "".join(words)]
        if loose.endswith(("'s", "s'")):
            tries.append(loose.removesuffix("'s").removesuffix("'"))
        return next((spelling for spelling in self.forms.find(tries).tolist() if spelling >= 0), -1)

    def _bases(self, word: str) -> Sequence[str]:
        """What `word` may be a form of."""
        spelling = int(self.forms.find([word])[0])
        bases = base_forms(word) if spelling >= 0 else []
        if 0 <= spelling < self.word_count:
            return [*map(self.forms.at, self._cache.load("bases", Rows).row(spelling)), *bases]
        return bases

    def _by_sense_number(self, lemma: str, pos: str, number: int) -> int:
        """NLTK also names a synset by its other lemmas, and by an unpadded number: "domestic_dog.n.1"."""
        spelling = int(self.forms.find([f"{lemma}.{pos}.{number:02}"])[0])
        word = int(self.forms.find([lemma])[0])
        if spelling >= 0 or not 0 <= word < self.word_count:
            return spelling
        senses = self._ranked.row(word)
        part = PARTS_OF_SPEECH.index(pos.replace("s", "a"))
        nodes = [n for n in senses.tolist() if self.pos[n] == part and (pos != "s" or ".s." in self.label(n))]
        return self.word_count + nodes[number - 1] if 0 < number <= len(nodes) else -1


@kernel
def _gather(
    starts: Ints, ids: Ints, weights: Floats, rows: Ints, pos: Ints, part: int
) -> tuple[Ints, Ints, Floats]:
    """The given rows (-1 is an empty one), kept to one part of speech if `part` is not -1."""
    most = 0
    for row in rows:
        most += starts[row + 1] - starts[row] if row >= 0 else 0
    ends, nodes, priors = np.zeros(len(rows) + 1, np.int64), np.empty(most, np.int32), np.empty(most)
    for i, row in enumerate(rows):
        end, total = ends[i], 0.0
        for entry in range(starts[row], starts[row + 1] if row >= 0 else 0):
            if part < 0 or pos[ids[entry]] == part:
                nodes[end], priors[end], end, total = (
                    ids[entry],
                    weights[entry],
                    end + 1,
                    total + weights[entry],
                )
        for entry in range(ends[i], end):
            priors[entry] /= total
        ends[i + 1] = end
    return ends, nodes[: ends[-1]], priors[: ends[-1]]
