"""The index of a wiki's or a corpus's text: its terms in order, and the sentences that hold each."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, Rows, WeightedRows, offsets, owners
from relatum.core.kernels import in_threads, kernel, scratch, spans
from relatum.core.strings import Strings
from relatum.graph.corpus import builder
from relatum.graph.corpus.scanner import scan
from relatum.graph.store.cache import Cache, CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import WIKI, page_title, synset_name
from relatum.text.languages import rule_mark
from relatum.text.spelling import similar
from relatum.text.stems import STOP, stemmer_version, stems
from relatum.text.tokens import words

UNKNOWN, UNSEEN_STOP = -1, -2

COMMON_WORDS = 50_000
LEAD = 140  # Characters.

_NOTE = re.compile(r"This (article|page) |For [^.]*, see |.*redirects here|.*\(disambiguation\)")
_SAYS = re.compile(r"(?=.{45}).{0,200}? (is|are|was|were|refers|means) ")  # A caption is shorter.
_NONE = np.empty(0, np.int32)


class TextIndex:
    """A source's text as terms, which are stems: `store.view(TextIndex, "wikipedia")`.

    The stop words have the ids below `stops`, and the other terms follow, the commonest first.

    - `sentences`: the terms of each sentence, in order.
    - `postings`: the sentence of each use of a term, in order; none for a stop word.
    - `documents`, `owners`: each document's first sentence, and each sentence's document.
    - `counts`, `document_counts`: how often each term is used, and in how many documents.
    - `stems`, `words`: each term's stem, and the word that it most often stands for.
    """

    def __init__(self, store: Store, key: str) -> None:
        self.store, self.key, self.source = store, key, store.source(key)
        self.language: str = self.source.details["language"]
        cache = self.cached("index-1", lambda out: builder.build(self.source, out))
        self.sentences, self.postings = cache.load("sentences", Rows), cache.load("postings", Rows)
        self.stems, self.words = cache.load("stems", Strings), cache.load("words", Strings)
        self.documents, self.owners = cache["documents"], cache["owners"]
        self.counts, self.document_counts = cache["counts"], cache["document_counts"]
        self.stops, self.size = int(cache["stops"][0]), self.source.counts["text"]

    def cached(self, name: str, build: Callable[[CacheWriter], None]) -> Cache:
        """A cache that is made from this text."""
        return self.store.cached(
            f"text-{name}-{stemmer_version()}{rule_mark(self.language)}", [self.key], build
        )

    def label(self, document: int) -> str:
        """A document's title; for an article, the term that names it."""
        return (WIKI if self.key == "wikipedia" else "") + self._titles.at(document)

    @cached_property
    def _titles(self) -> Strings:
        def build(out: CacheWriter) -> None:
            out.save("titles", Strings.of(self.source.table("text", "title")["title"]))

        return self.cached("titles-1", build).load("titles", Strings)

    def idf(self, terms: Ints) -> Floats:
        """ln((N + 1) / df). The added 1 leaves some weight to a word that is in every document."""
        return np.log((self.size + 1) / self.document_counts[terms])

    def terms(self, tokens: Sequence[str]) -> Ints:
        """The term of each word; `UNKNOWN` if it is not in the text, or `UNSEEN_STOP` for a stop word."""
        keys = stems(tokens, self.language)
        found = self.stems.find(keys)
        for i in np.flatnonzero(found < 0).tolist():
            found[i] = UNSEEN_STOP if keys[i][:1] == STOP else UNKNOWN
        return found

    def phrase_rows(self, texts: Sequence[str]) -> Rows:
        """The terms of each word or phrase; none if one is unknown, or if all are stop words.

        An article stands for its title. A synset is unknown, since text has no senses.
        """
        tokens = [[] if synset_name(text) else words(page_title(text), self.language) for text in texts]
        terms, starts = self.terms([word for some in tokens for word in some]), offsets([*map(len, tokens)])
        text, usable = owners(starts), np.zeros(len(texts), bool)
        usable[text[terms >= self.stops]] = True
        usable[text[terms == UNKNOWN]] = False
        return Rows(offsets(np.diff(starts) * usable), terms[usable[text]])

    def phrases(self, texts: Sequence[str]) -> list[Ints]:
        return [*map(self.phrase_rows(texts).row, range(len(texts)))]

    def bags(self, texts: Sequence[str]) -> WeightedRows:
        """The known content terms of each document, in the order of their first use, with their counts."""
        scanned = scan(texts, self.language)
        terms = self.terms(scanned.vocabulary.texts(np.arange(scanned.vocabulary.size)))
        return self.count(terms[scanned.tokens], scanned.sentences[scanned.documents])

    def count(self, tokens: Ints, starts: Ints) -> WeightedRows:
        """As `bags`, for the runs of terms `tokens[starts[i]:starts[i + 1]]`."""
        return WeightedRows(*_count(tokens, starts, self.stops, scratch("bag", len(self.counts), np.int32)))

    def document(self, number: int) -> Ints:
        """The terms of a document."""
        first, last = self.sentences.starts[self.documents[number : number + 2]]
        return self.sentences.ids[first:last]

    def lead(self, document: int) -> str:
        """The first words of a document's first real paragraph, after any caption or note."""
        return self._leads.at(document)

    @cached_property
    def _leads(self) -> Strings:
        def build(out: CacheWriter) -> None:
            import pyarrow as pa

            batches = (rows.to_pydict() for rows in self.source.batches("text", "title", "text", rows=2_000))
            leads = [pa.array(map(_lead, rows["title"], rows["text"]), pa.string()) for rows in batches]
            out.save("leads", Strings.of(pa.chunked_array(leads)))

        return self.cached("leads-2", build).load("leads", Strings)

    def sentences_with(self, phrase: Ints, most: int | None = None) -> Ints:
        """The sentences that hold a word or phrase, in order. One may be listed more than once.

        With `most`, an evenly spaced sample of no more than that, found in bounded time.
        """
        if not len(phrase):
            return _NONE
        found = self.postings.row(phrase.max())
        if len(phrase) > 1:
            found = _matching(*self.sentences, _spaced(found, most and 50 * most), phrase)
        return _spaced(found, most)

    def share_in_phrase(self, phrase: Ints, sample: int) -> float:
        """About what share of the uses of a phrase's rarest word are in the phrase."""
        uses = _spaced(self.postings.row(phrase.max()), sample)
        return len(_matching(*self.sentences, uses, phrase)) / len(uses)

    def occur(self, texts: Sequence[str]) -> Bools:
        """Which of the words and phrases the text holds."""
        return np.array([len(self.sentences_with(phrase)) > 0 for phrase in self.phrases(texts)], bool)

    def frequencies(self, phrases: Sequence[str]) -> Ints:
        """How often each word or phrase is used, in any inflection. The phrases take one pass in all."""
        scanned = scan([" ".join(words(phrase, self.language)) for phrase in phrases])
        terms = self.terms(scanned.vocabulary.texts(np.arange(scanned.vocabulary.size)))[scanned.tokens]
        starts = scanned.sentences[scanned.documents]
        lengths, counts = np.diff(starts), np.zeros(len(phrases), np.int64)
        lengths[owners(starts)[terms < 0]] = 0
        counts[lengths == 1] = self.counts[terms[starts[:-1][lengths == 1]]]
        if len(long := np.flatnonzero(lengths > 1)):
            counts[long] = self._count_phrases([terms[starts[i] : starts[i + 1]] for i in long.tolist()])
        return counts

    def _count_phrases(self, phrases: list[Ints]) -> Ints:
        """Walk a trie of the phrases from each place in the text."""
        edges: dict[int, int] = {}  # From (node << 32 | term) to the next node. The root is 0.
        ends = []
        for phrase in phrases:
            node = 0
            for term in phrase.tolist():
                node = edges.setdefault(node << 32 | term, len(edges) + 1)
            ends.append(node)
        keys = np.array(sorted(edges), np.int64)
        nodes = np.array([edges[key] for key in keys.tolist()], np.int32)
        rows, labels = offsets(np.bincount(keys >> 32, minlength=len(edges) + 1)), keys.astype(np.int32)
        first = np.zeros(len(self.counts), np.int32)
        first[labels[: rows[1]]] = nodes[: rows[1]]

        def walk(span: slice) -> Ints:
            bounds = self.sentences.starts[span.start : span.stop + 1]
            return _walk(bounds, self.sentences.ids, first, rows, labels, nodes)

        visits: Ints = np.sum(in_threads(walk, spans(len(self.owners), 1000)), axis=0)
        return visits[ends]

    @cached_property
    def common(self) -> Ints:
        """The terms that `nearest` searches among: the commonest, without numbers or rare words."""
        terms = np.arange(self.stops, min(self.stops + COMMON_WORDS, len(self.counts)), dtype=np.int32)
        terms = terms[: max(2_000, int((self.counts[terms] >= 5).sum()))]
        initials = self.words.data[self.words.starts[terms]]
        return terms[initials > ord("9")]

    def suggest(self, term: str) -> list[str]:
        """Words of the text that look like `term`."""
        if synset := synset_name(term):
            return [synset.lemma] if self.occur([synset.lemma])[0] else []
        return similar(term.lower(), self.words, accept=lambda i: i >= self.stops)


def _lead(title: str, text: str) -> str:
    """The first line that says what the title is, or else the first long one.

    >>> _lead("Sea otter", "An otter, at rest.\\nThe sea otter is a marine mammal of the North Pacific.")
    'The sea otter is a marine mammal of the North Pacific.'
    """
    lines, name = text[:3_000].split("\n"), title.partition(" (")[0].rpartition(" ")[2].lower()
    defining = (line for line in lines if name in line[:150].lower() and _SAYS.match(line))
    long = (line for line in lines if len(line) > 100)
    line = next((line for line in chain(defining, long) if not _NOTE.match(line)), lines[0])
    return line if len(line) <= LEAD else line[:LEAD].rpartition(" ")[0] + "..."


def _spaced(items: Ints, most: int | None) -> Ints:
    return items if not most or len(items) <= most else items[np.arange(most) * len(items) // most]


@kernel
def _count(tokens: Ints, starts: Ints, least: int, tally: Ints) -> tuple[Ints, Ints, Floats]:
    """Count the terms from `least` up in each run of tokens."""
    ends, size = np.zeros(len(starts), np.int64), 0
    terms, counts = np.empty(len(tokens), np.int32), np.empty(len(tokens))
    for run in range(len(starts) - 1):
        for i in range(starts[run], starts[run + 1]):
            if tokens[i] >= least:
                terms[size] = tokens[i]
                size += tally[tokens[i]] == 0
                tally[tokens[i]] += 1
        for k in range(ends[run], size):
            counts[k], tally[terms[k]] = tally[terms[k]], 0
        ends[run + 1] = size
    return ends, terms[:size], counts[:size]


@kernel
def starts_phrase(tokens: Ints, at: int, phrase: Ints) -> bool:
    """Whether `phrase` stands at `tokens[at]`. The caller checks the bounds."""
    same = 0
    while same < len(phrase) and tokens[at + same] == phrase[same]:
        same += 1
    return same == len(phrase)


@kernel
def _matching(starts: Ints, tokens: Ints, sentences: Ints, phrase: Ints) -> Ints:
    """Those of the sentences that hold the phrase, each once."""
    found, size = np.empty(len(sentences), np.int32), 0
    for sentence in sentences:
        for at in range(starts[sentence], starts[sentence + 1] - len(phrase) + 1):
            if tokens[at] == phrase[0] and starts_phrase(tokens, at, phrase):
                found[size] = sentence
                size += size == 0 or found[size - 1] != sentence
                break
    return found[:size]


@kernel
def _walk(sentences: Ints, tokens: Ints, first: Ints, rows: Ints, labels: Ints, nodes: Ints) -> Ints:
    """How often each node of the trie is reached. `first` holds the root's children by term."""
    visits = np.zeros(len(rows), np.int64)
    for sentence in range(len(sentences) - 1):
        for at in range(sentences[sentence], sentences[sentence + 1]):
            node = first[tokens[at]]
            for i in range(at + 1, sentences[sentence + 1]):
                if node == 0:
                    break
                low, high = rows[node], rows[node + 1]
                while high - low > 1:
                    middle = (low + high) >> 1
                    low, high = (middle, high) if labels[middle] <= tokens[i] else (low, middle)
                node = nodes[low] if low < high and labels[low] == tokens[i] else 0
                visits[node] += 1
    return visits
