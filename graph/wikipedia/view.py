"""The wiki as a `Space`: the terms that name its articles and categories."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from relatum.core.arrays import (
    Floats,
    Ints,
    Sparse,
    WeightedRows,
    offsets,
    owners,
    select,
    stack,
    totals,
)
from relatum.core.progress import task
from relatum.graph.concepts.space import Space
from relatum.graph.concepts.taxonomy import Taxonomy
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import CATEGORY, WIKI, is_page, page_title
from relatum.graph.wikipedia.dictionary import Dictionary
from relatum.graph.wikipedia.links import EDGES_AT_ONCE
from relatum.graph.wikipedia.pages import KINDS, Pages
from relatum.text.forms import fold
from relatum.text.phrases import spot
from relatum.text.spelling import similar
from relatum.text.titles import capitalise, normalise
from relatum.text.tokens import stop_words, words

LONGEST_PHRASE = 5
TOKENS_AT_ONCE = 1 << 17


class Wikipedia(Pages, Space):
    """`store.view(Wikipedia)`."""

    keys = ("wikipedia",)

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        details = self.source.details
        self._first_letter = details.get("case", "first-letter") == "first-letter"
        self._category_names = {"category", *map(fold, details.get("category_names", ()))}
        self._recent = lru_cache(1 << 14)(lambda term: self.senses_by([term], self.dictionary.senses).row(0))

    def prepare(self) -> None:
        """Build what the first score needs. A small wiki's other caches are quick to build at first use."""
        with task("Indexing anchors and titles"):
            _ = self.dictionary
        if len(self.links("content").incoming.ids) > EDGES_AT_ONCE:
            _ = (
                self.links(*KINDS).with_backlinks(self.articles, self.has_page).walkable,
                self.dictionary.endings,
            )

    @cached_property
    def dictionary(self) -> Dictionary:
        return Dictionary(self)

    def senses(self, terms: Sequence[str], pos: str | None = None) -> WeightedRows:
        """A look-up has a high fixed cost, so the terms of single calls are cached."""
        return (
            stack([self._recent(term) for term in terms])
            if len(terms) <= 2
            else self.senses_by(terms, self.dictionary.senses)
        )

    def senses_by(
        self, terms: Sequence[str], look_up: Callable[[Sequence[str]], WeightedRows]
    ) -> WeightedRows:
        """As `senses`, with `look_up` for the terms that are not titles."""
        is_title = np.array([is_page(term) for term in terms], bool)
        if not is_title.any():
            return look_up(terms)
        nodes = self.find([page_title(term) for term in terms if is_page(term)])
        titled = WeightedRows(
            offsets(np.sign(nodes + 1)), nodes[nodes >= 0], np.ones(np.count_nonzero(nodes >= 0))
        )
        if is_title.all():
            return titled
        plain = look_up([term for term in terms if not is_page(term)])
        starts = np.concatenate([plain.starts[:-1], plain.starts[-1] + titled.starts])
        starts, entries = select(starts, np.argsort(np.argsort(is_title, kind="stable")))
        ids, priors = np.concatenate([plain.ids, titled.ids]), np.concatenate([plain.weights, titled.weights])
        return WeightedRows(starts, ids[entries], priors[entries])

    def find(self, titles: Sequence[str]) -> Ints:
        """The node that each title names, as MediaWiki reads it and with redirects followed, or -1."""
        nodes = self.titles.find(titles)
        if len(missing := np.flatnonzero(nodes < 0)):
            names = [
                normalise(titles[i], first_letter=self._first_letter, language=self.language)
                for i in missing.tolist()
            ]
            articles = self.titles.find(names)
            categories = self.categories.find([*map(self._category, names)])
            articles = np.where(articles >= 0, articles, self.dictionary.redirected(names))
            nodes[missing] = np.where(categories >= 0, self.articles + categories, articles)
        return nodes

    def mentioned(self, text: str) -> Sparse:
        """The articles that a document's words and phrases refer to, with weights.

        At each word the longest phrase that is an anchor or a title counts, unless it starts or ends with a
        stop word.
        """
        tokens, stops = words(text, self.language), stop_words(self.language)
        found: Counter[str] = Counter()
        for start in range(0, len(tokens), TOKENS_AT_ONCE):
            found.update(self._phrases(tokens[start : start + TOKENS_AT_ONCE], stops))
        senses = self.dictionary.senses(list(found))
        weights = (1 + np.log(np.array(list(found.values()), float)))[owners(senses.starts)] * senses.weights
        return totals(senses.ids, weights)

    def _phrases(self, tokens: list[str], stops: frozenset[str]) -> Iterator[str]:
        lengths, free = np.zeros(len(tokens), int), 0
        for length, firsts, _ in spot(
            tokens, stops, LONGEST_PHRASE, lambda some: self.dictionary.holds(some) - 1
        ):
            lengths[firsts] = np.maximum(lengths[firsts], length)
        for i, length in enumerate(lengths.tolist()):
            if i >= free and (length or tokens[i] not in stops):  # A single word may be an inflected one.
                free = i + max(length, 1)
                yield " ".join(tokens[i:free])

    def label(self, node: int) -> str:
        if node < self.articles:
            return WIKI + self.titles.at(node)
        return CATEGORY + self.categories.at(node - self.articles)

    def describe(self, node: int) -> str:
        if node >= self.articles or self.has_page[node]:
            return "disambiguation page" if self.disambiguation[node] else ""
        return "no page in this dump"

    def suggest(self, term: str) -> list[str]:
        if not is_page(term):
            return similar(term, self.dictionary.anchors) or similar(capitalise(term), self.titles)
        title = normalise(page_title(term), first_letter=self._first_letter, language=self.language)
        if category := self._category(title):
            return [CATEGORY + found for found in similar(category, self.categories)]
        meant = map(self.label, self.dictionary.senses([title]).ids[:2].tolist())
        return list(dict.fromkeys([*meant, *(WIKI + found for found in similar(title, self.titles))]))[:3]

    def terms_for(self, nodes: Ints, like: str) -> list[str]:
        if not is_page(like):
            return self.dictionary.words(nodes, unlike=like)
        own = self.find([page_title(like)])[0]
        same_sort = (nodes < self.articles) == (own < self.articles)
        return [self.label(node) for node in nodes[same_sort & (nodes != own)].tolist()]

    @cached_property
    def taxonomy(self) -> Taxonomy:
        """Articles under their categories, and those under theirs."""

        def build(out: CacheWriter) -> None:
            blocks = [(np.empty(0, np.int32),) * 2, *self._memberships()]
            children, parents = (np.concatenate(ends) for ends in zip(*blocks, strict=True))
            Taxonomy.save(out, children, parents, self.size)

        return Taxonomy(self.store.cached("taxonomy-1", ["wikipedia"], build))

    def counts(self) -> Floats:
        """How many articles link to each node."""
        return np.diff(self.links("content").incoming.starts).astype(np.float64)

    def _category(self, title: str) -> str:
        """The title without its category prefix, or "" if it has none."""
        prefix, _, name = title.partition(":")
        if not name or fold(prefix) not in self._category_names:
            return ""
        return normalise(name, first_letter=self._first_letter, language=self.language)
