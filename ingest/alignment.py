"""`SAME_AS` edges: the article that is about the same thing as a noun synset.

A synset's lemmas name its candidate articles. Each candidate gets a score from how well the names agree
and how well the contexts do, and a pair is kept if neither of its two ends has a close rival.
"""

import hashlib
import re
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from relatum.core.arrays import Bools, Floats, Ints, WeightedRows, owners, select, sums
from relatum.core.progress import task
from relatum.graph.store.snapshot import Store
from relatum.graph.store.transaction import Draft, Job
from relatum.graph.wikipedia.dictionary import QUALIFIER
from relatum.graph.wikipedia.links import shared_links
from relatum.graph.wikipedia.view import Wikipedia
from relatum.graph.wordnet.spellings import sense_weights
from relatum.graph.wordnet.view import WordNet
from relatum.text.forms import loosen
from relatum.text.languages import language_code
from relatum.text.tokens import stop_words, words

LEAST_CONFIDENCE = 0.5
PAIRS_AT_ONCE = 50_000

# What each kind of evidence adds to the log-odds of a pair. All are from 0 to 1.
BIAS = -5.0
WEIGHTS = {
    "title": 2.5,  # The title, less its qualifier, is one of the lemmas.
    "commonness": 1.5,  # A lemma usually links to the article.
    "synonyms": 1.5,  # Several lemmas do.
    "sense": 2.0,  # The lemma usually means the synset.
    "links": 4.0,  # The articles of the synset's neighbours are linked together with this one.
    "kind": 3.0,  # The qualifier or a category names a neighbour or an ancestor of the synset.
    "other kind": -3.0,  # There is a qualifier, and it does not.
    "other case": -3.0,  # A common noun against a name, or the reverse.
}


def job(store: Store) -> Job:
    """Align the store's wordnet with its wiki. Sources in different languages get no edges."""
    sources = store.source("wordnet"), store.source("wikipedia")

    def build(draft: Draft) -> None:
        draft.name = " with ".join(source.name for source in sources)
        edges: dict[str, Any] = {"src": [], "dst": [], "confidence": []}
        if len({language_code(source.details.get("language", "en")) for source in sources}) == 1:
            with task("Aligning synsets with articles"):
                edges = dict(zip(edges, align(store), strict=True))
        draft.write("SAME_AS", edges)

    return Job("alignment", hashlib.sha256("".join(s.checksum for s in sources).encode()).hexdigest(), build)


def align(store: Store) -> tuple[Ints, Ints, Floats]:
    """Synsets, their articles, and the confidence of each pair. Neither end occurs twice."""
    candidates = CandidatePairs(store)
    synset, article = candidates.synset, candidates.article
    evidence = candidates.evidence()
    odds = np.exp(BIAS + sum(weight * evidence[name] for name, weight in WEIGHTS.items()))
    rivals = sum(sums(end, odds, end.max(initial=0) + 1)[end] - odds for end in (synset, article))
    confidence = odds / (1 + odds + rivals)
    kept = confidence > LEAST_CONFIDENCE
    return synset[kept], article[kept], confidence[kept].round(3)


class CandidatePairs:
    """Every pair of a noun synset and an article that one of its lemmas refers to."""

    def __init__(self, store: Store) -> None:
        self.wordnet = store.view(WordNet)
        self.wiki = store.view(Wikipedia)
        self._source = store.source("wordnet")
        senses = self._source.table("SENSE")
        senses = senses.filter(self.wordnet.pos[senses["dst"].to_numpy()] == 0)
        word, synset, rank, count = (senses[name].to_numpy() for name in ("src", "dst", "rank", "count"))
        lemmas = senses["lemma"].combine_chunks().dictionary_encode()
        lemma, self._lemmas = lemmas.indices.to_numpy(), lemmas.dictionary.to_pylist()
        prior = sense_weights(count, rank)
        prior /= sums(word, prior, self.wordnet.word_count)[word]
        referred = self.wiki.dictionary.senses(self._lemmas, lenient=False)
        starts, entries = select(referred.starts, lemma)
        sense, article = owners(starts), referred.ids[entries]
        keep = ~self.wiki.disambiguation[article] & ~self.wiki.is_list[article]
        sense, article = sense[keep], article[keep]
        # A mention is one lemma of a pair.
        self._lemma = lemma[sense]
        self._prior = prior[sense]
        self._commonness = referred.weights[entries][keep]
        pairs, self._pair = np.unique(synset[sense].astype(np.int64) << 32 | article, return_inverse=True)
        self.synset, self.article = pairs >> 32, pairs & 0xFFFFFFFF

    def evidence(self) -> dict[str, Floats]:
        """For each name in `WEIGHTS`, its value for every pair."""
        articles, place = np.unique(self.article, return_inverse=True)
        titles = [self.wiki.titles.at(article) for article in articles.tolist()]
        names = [re.sub(QUALIFIER, "", title) for title in titles]
        qualifiers = [title[len(name) :] for title, name in zip(titles, names, strict=True)]
        is_title = _loosened(names)[place][self._pair] == _loosened(self._lemmas)[self._lemma]
        neighbours = self._neighbours()
        kinds = neighbours + self._ancestors()
        qualified = self._names_a_kind(self._synsets_named(qualifiers), place, kinds)
        return {
            "title": self._best(is_title),
            "commonness": self._best(self._commonness),
            "synonyms": np.clip(
                sums(self._pair, self._commonness, len(self.synset)) - self._best(self._commonness), 0, 1
            ),
            "sense": self._best(self._prior * np.where(is_title, 1, self._commonness)),
            "links": self._linked_alike(neighbours),
            "kind": np.maximum(qualified, self._names_a_kind(self._categories(articles), place, kinds)),
            "other kind": np.array(list(map(bool, qualifiers)), bool)[place] * (1 - qualified),
            "other case": 1 - self._best(self._case_agreement()),
        }

    def _best(self, of_mentions: Floats | Bools) -> Floats:
        """Each pair's highest value over its mentions."""
        best = np.zeros(len(self.synset))
        np.maximum.at(best, self._pair, of_mentions.astype(np.float64))
        return best

    def _case_agreement(self) -> Floats:
        """How well each lemma's first letter agrees with those of the article's anchors.

        Sentences start with capitals, so it takes few anchors in lower case to show a common noun.
        """
        is_common = np.minimum(3 * self.wiki.dictionary.lower_case[self.article[self._pair]], 1)
        is_lower = np.array([lemma[:1].islower() for lemma in self._lemmas], bool)[self._lemma]
        agreement: Floats = np.where(is_lower, is_common, 1 - is_common**4 / 2)
        return agreement

    def _neighbours(self) -> Any:
        """Each synset's hypernyms, hyponyms, other relatives and gloss words, as a matrix of weights."""
        size = len(self.wordnet.pos)

        def edges(table: str, *weight: str) -> Any:
            src, dst, *weights = self._source.arrays(table, "src", "dst", *weight)
            return _matrix(src, dst, weights[0] if weight else 1, size)

        up = edges("HYPERNYM")
        return up + 0.5 * up.T + edges("RELATED") + edges("GLOSS", "weight")

    def _ancestors(self) -> Any:
        """Each synset's ancestors up to four edges away, as a matrix."""
        size = len(self.wordnet.pos)
        ancestry, _ = self.wordnet.taxonomy.ancestry(np.arange(size, dtype=np.int32))
        near = (ancestry.hops > 0) & (ancestry.hops <= 4)
        return _matrix(owners(ancestry.starts)[near], ancestry.ids[near], 1, size)

    def _synsets_named(self, texts: list[str]) -> Any:
        """The synsets that each text's words can mean, as a matrix of their priors."""
        stops, vocabulary = stop_words(self.wiki.language), dict[str, int]()
        found = [
            (i, vocabulary.setdefault(word, len(vocabulary)))
            for i, text in enumerate(texts)
            for word in words(text)
            if word not in stops
        ]
        text, word = np.array(found, np.int32).reshape(-1, 2).T
        senses = _as_matrix(self.wordnet.senses(list(vocabulary)), len(self.wordnet.pos))
        return _matrix(text, word, 1, len(texts), len(vocabulary)) @ senses

    def _categories(self, articles: Ints) -> Any:
        """The synsets that the titles of each article's categories name."""
        rows = self.wiki.parents.outgoing
        starts, entries = select(rows.starts, articles)
        categories, place = np.unique(rows.ids[entries] - self.wiki.articles, return_inverse=True)
        named = self._synsets_named([self.wiki.categories.at(category) for category in categories.tolist()])
        return _matrix(owners(starts), place, 1, len(articles), len(categories)) @ named

    def _names_a_kind(self, named: Any, place: Ints, kinds: Any) -> Floats:
        """How surely the synsets `named` for each pair's article are among the `kinds` of its synset."""
        pairs, found = np.flatnonzero(np.diff(named.indptr)[place]), np.zeros(len(place))
        for some in _pieces(pairs):
            found[some] = (named[place[some]] * kinds[self.synset[some]]).sum(axis=1)
        return np.minimum(3 * found, 1)

    def _linked_alike(self, neighbours: Any) -> Floats:
        """How often the pages that link to the article also link to those of the synset's neighbours."""
        context, rows = self._context(neighbours), self.wiki.links("content").incoming
        support = np.zeros(len(self.synset))
        for some in _pieces(np.arange(len(self.synset))):
            starts, entries = select(context.indptr, self.synset[some])
            article, other = self.article[some][owners(starts)], context.indices[entries]
            shared = shared_links(rows, article, other) * (article != other)
            sizes = np.maximum([self.wiki.inlinks(article), self.wiki.inlinks(other)], 1)
            above_chance = np.log(np.maximum(shared * self.wiki.pages / sizes.prod(axis=0) / 4, 1))
            amounts = (
                np.minimum(context.data[entries], 1) * np.sqrt(shared / sizes.min(axis=0)) * above_chance
            )
            support[some] = sums(owners(starts), amounts, len(some))
        return 1 - np.exp(-support / 4)

    def _context(self, neighbours: Any) -> Any:
        """The articles that each synset's neighbours have by their names alone, as a matrix of weights."""
        size = len(self.wordnet.pos)
        naming, best = self._best(self._commonness * self._prior), np.zeros(size, np.int64)
        np.maximum.at(best, self.synset, (naming * 1000).astype(np.int64) << 32 | self.article)
        edges = neighbours.tocoo()
        weights = np.minimum(edges.data, 1) * np.sqrt((best >> 32) / 1000)[edges.col]
        keep = weights > 0.2
        return _matrix(
            edges.row[keep], best[edges.col[keep]] & 0xFFFFFFFF, weights[keep], size, self.wiki.size
        )


def _pieces(pairs: Ints) -> list[Ints]:
    return np.array_split(pairs, len(pairs) // PAIRS_AT_ONCE + 1)


def _loosened(texts: list[str]) -> Any:
    return np.array([loosen(text) for text in texts], object)


def _matrix(rows: Ints, columns: Ints, values: Any, height: int, width: int | None = None) -> Any:
    values = np.broadcast_to(np.asarray(values, np.float64), len(rows))
    return csr_array((values, (rows, columns)), (height, height if width is None else width))


def _as_matrix(rows: WeightedRows, width: int) -> Any:
    return csr_array((rows.weights, rows.ids, rows.starts), (len(rows.starts) - 1, width))
