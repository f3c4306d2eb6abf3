"""The documents that best fit a query: by BM25, widened by relatedness and by any model."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from relatum.core.arguments import check_k
from relatum.core.arrays import (
    NOTHING,
    Floats,
    Ints,
    Sparse,
    WeightedRows,
    best,
    largest,
    offsets,
    owners,
    totals,
)
from relatum.core.errors import InputError, LimitError, UnknownTermError
from relatum.graph.corpus.postings import K1, Postings, idf
from relatum.graph.corpus.sources import article_documents, document_articles, text_source
from relatum.graph.reading.reader import Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import WIKI, is_page
from relatum.measures.explanation import Evidence
from relatum.measures.inputs import documents
from relatum.measures.vectors.sparse import times
from relatum.tasks.document_vectors import DocumentVectors
from relatum.tasks.queries import Query, QueryReader

MAX_QUERY_LENGTH = 100_000
# What each kind of evidence weighs beside the query's own words in the text, each scaled by its best.
TITLES, RELATED, FEEDBACK, MODEL, MODEL_FEEDBACK, NAMED = 0.3, 0.2, 1.5, 1.0, 1.2, 2.0
SHORT, LONG = 3, 9  # A query of more words says what it wants, and is widened less and less.
FEEDBACK_DOCUMENTS, FEEDBACK_TERMS, FEEDBACK_WORDS, FEEDBACK_POWER = 10, 60, 1_000, 4
MOST_POSTINGS = 2_000_000  # That the terms of a widening may have, together.
STANDING = 0.08  # An article's score goes as its in-links to this power.

Hit = tuple[str, float] | tuple[str, float, list[Evidence]]


class Contribution(NamedTuple):
    """What one kind of evidence adds to each document. If it comes from terms, `query` has their weights."""

    description: str
    scores: Floats
    query: Sparse = NOTHING


class Search:
    """`store.view(Search, key)`."""

    def __init__(self, store: Store, key: str) -> None:
        self._store, self._postings, self._reader = store, store.view(Postings, key), store.view(Reader)
        self._index, self._queries = self._postings.index, QueryReader(store, self._postings)
        self._wiki = self._reader.wiki if key == "wikipedia" else None
        self._vectors = DocumentVectors(store, self._index) if "vectors" in store.sources else None

    def for_text(self, text: str, k: int, explain: bool) -> list[Hit]:
        if len(text) > MAX_QUERY_LENGTH:
            raise LimitError(f"A query has at most {MAX_QUERY_LENGTH:,} characters. Shorten this one.")
        if self._wiki and is_page(text):
            return self.like(text, k, explain)
        query, postings = self._queries.read(text), self._postings
        loose = float(np.clip((LONG - query.length) / (LONG - SHORT), 0, 1))
        own = postings.scores(postings.text, query.terms)
        titles = postings.scores(postings.titles, query.title_terms)
        scale = 1 / (float((own + TITLES * titles).max()) or 1)
        parts = [
            Contribution("in the query", own * scale, times(query.terms, scale)),
            Contribution("the title", titles * (TITLES * scale)),
        ]
        if loose:
            parts += [self._widened("related to the query", self._queries.related(query), RELATED * loose)]
            parts += self._named(text)
        if self._vectors and (query.length or self._vectors.model.can_guess(text)):
            parts.append(
                Contribution(
                    "the model", MODEL * (1 + loose) / 2 * self._vectors.scores(text, self._total(parts))
                )
            )
        if loose and query.length and (total := self._total(parts)).any():
            top = best(total, FEEDBACK_DOCUMENTS)
            parts += self._resembling(
                top, (total[top] / total[top[0]]) ** FEEDBACK_POWER, loose, "in the best results"
            )
        return self._hits(parts, k, query if explain else None)

    def like(self, name: str, k: int, explain: bool) -> list[Hit]:
        """The others that resemble one document."""
        document = self._document(name)
        parts = self._resembling(np.array([document]), np.ones(1), 1.0, "in both", least=2)
        for part in parts:
            part.scores[document] = 0
        return self._hits(parts, k, self._queries.read("") if explain else None)

    def _document(self, name: str) -> int:
        if self._wiki:
            found = article_documents(self._store, self._wiki.senses([WIKI + name.removeprefix(WIKI)]).ids)
        else:
            found = self._postings.ids.find([name])
        if not len(found) or found[0] < 0:
            raise UnknownTermError(name, "", hint=f"No document of {self._index.source.name} has that id.")
        return int(found[0])

    def _named(self, text: str) -> list[Contribution]:
        """The articles that the whole query is a name of."""
        if not self._wiki:
            return []
        articles, weights = self._reader.articles([text.strip()], "inflected").row(0)
        found, scores = article_documents(self._store, articles), np.zeros(self._index.size, np.float32)
        scores[found[found >= 0]] = NAMED * weights[found >= 0]
        return [Contribution("the article's name", scores)]

    def _resembling(
        self, chosen: Ints, weights: Floats, share: float, description: str, least: int = 1
    ) -> list[Contribution]:
        """The documents with the terms that mark some chosen ones (Rocchio 1971), or vectors like theirs.

        A term counts if at least `least` documents have it.
        """
        index = self._index
        texts = [index.document(i)[:FEEDBACK_WORDS] for i in chosen.tolist()]
        bags: WeightedRows = index.count(np.concatenate(texts), offsets([*map(len, texts)]))
        values = idf(index.document_counts[bags.ids], index.size) * bags.weights / (bags.weights + K1)
        document = owners(bags.starts)
        values *= (weights / np.sqrt(np.bincount(document, values**2, len(chosen)) + 1e-9))[document]
        terms, values = totals(bags.ids, values)
        query = largest(terms, values * (index.document_counts[terms] >= least), FEEDBACK_TERMS)
        parts = [self._widened(description, query, FEEDBACK * share)]
        if self._vectors:
            parts.append(
                Contribution("the model", MODEL_FEEDBACK * share * self._vectors.like(chosen, weights))
            )
        return parts

    def _widened(self, description: str, query: Sparse, weight: float) -> Contribution:
        """In a large source the commonest terms are left out, for they cost most and say least."""
        order = np.argsort(counts := self._index.document_counts[query[0]], kind="stable")
        kept = order[counts[order].cumsum() <= MOST_POSTINGS]
        query = query[0][kept], query[1][kept]
        scores = self._postings.scores(self._postings.text, query)
        scale = weight / (float(scores.max()) or 1)
        return Contribution(description, scores * scale, times(query, scale))

    def _total(self, parts: list[Contribution]) -> Floats:
        total = parts[0].scores.copy()
        for part in parts[1:]:
            total += part.scores
        return total * self._standing if self._wiki else total

    @cached_property
    def _standing(self) -> Floats:
        assert self._wiki
        return np.asarray(
            (self._wiki.inlinks(self._store.view(document_articles)) + 1.0) ** STANDING, np.float32
        )

    def _hits(self, parts: list[Contribution], k: int, query: Query | None) -> list[Hit]:
        total, hits = self._total(parts), list[Hit]()
        found = np.flatnonzero(total > 0)
        for document in (top := found[best(total[found], k)]).tolist():
            name = WIKI * bool(self._wiki) + self._postings.ids.at(document)
            score = float(total[document] / total[top[0]])
            hits.append(
                (name, score, self._reasons(parts, document, score, query)) if query else (name, score)
            )
        return hits

    def _reasons(
        self, parts: list[Contribution], document: int, score: float, query: Query
    ) -> list[Evidence]:
        scale, found = score / sum(float(part.scores[document]) for part in parts), dict[str, Evidence]()
        for part in parts:
            amounts = [] if len(part.query[0]) else [(part.description, float(part.scores[document]), "")]
            for term, weight in zip(*(side.tolist() for side in part.query), strict=True):
                held, values = self._postings.text.row(term)
                if (place := int(np.searchsorted(held, document))) < len(held) and held[place] == document:
                    note = part.description + self._queries.concept(
                        query, term
                    ) * part.description.startswith("related")
                    amounts.append((self._index.words.at(term), weight * float(values[place]), note))
            for label, amount, note in amounts:
                earlier = found.get(label, Evidence(label, 0, note))
                found[label] = Evidence(label, earlier.weight + amount * scale, earlier.description)
        return sorted((item for item in found.values() if item.weight > 0), key=lambda item: -item.weight)[:8]


def search(
    store: Store, query: str | Iterable[str] | None, like: object, k: int, source: str | None, explain: bool
) -> list[Hit] | list[list[Hit]]:
    check_k(k)
    if (query is None) == (like is None):
        raise InputError("Give a query, or the id of a document as `like=`, but not both.")
    found = store.view(Search, text_source(store, source))
    if query is None:
        return found.like(str(like), k, explain)
    if isinstance(query, str):
        return found.for_text(query, k, explain)
    return [found.for_text(text, k, explain) for text in documents(query)]
