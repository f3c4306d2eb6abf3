"""Which article a mention means, and which phrases are worth a link (Milne and Witten 2008)."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, groupby

import numpy as np

from relatum.core.arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    best,
    enumerate_distinct,
    offsets,
    owners,
    select,
    sums,
)
from relatum.graph.corpus.index import TextIndex
from relatum.graph.reading.reader import Reader
from relatum.graph.reading.senses import COMMON_NOUN
from relatum.graph.reading.wording import lead
from relatum.graph.store.snapshot import Store
from relatum.graph.wikipedia.view import LONGEST_PHRASE, Wikipedia
from relatum.measures import scoring
from relatum.measures.context.choices import NONE, Candidates, Span, strongest
from relatum.measures.wikipedia.wlm import WlmIn
from relatum.measures.wordnet.walks import Walk
from relatum.text.forms import fold, squash
from relatum.text.passages import Passage, without_overlaps
from relatum.text.stems import stems
from relatum.text.tokens import stop_words, words

LEAST_LINK_PROBABILITY, LEAST_FOR_NAMES = 0.15, 0.08
MOST_CANDIDATES, MOST_CONTEXT, NEAR_WORDS = 8, 24, 6
LONGEST_NAME = 10
SAMPLE = 40  # Of a phrase's rarest word, the uses that are read to estimate those of the phrase.

_AROUND = re.compile(r"^\W+|^the\s+|['’]s?$|[^\w.)+#]+$", re.IGNORECASE)


class Articles:
    """`store.view(Articles)`."""

    def __init__(self, store: Store) -> None:
        self._store, self.wiki, self._reader = store, store.view(Wikipedia), store.view(Reader)
        self._wlm, self._stops = WlmIn.of(store), stop_words(self.wiki.language)
        self._index = store.view(TextIndex, "wikipedia") if "text" in self.wiki.source.counts else None
        self._uses = lru_cache(1 << 16)(self._documents_with)

    def find(self, passage: Passage) -> list[Span]:
        """Phrases that are often links, and names. A part of an unknown name is no mention."""
        found = passage.phrases(
            self._stops, LONGEST_PHRASE + 1, lambda texts: self.wiki.dictionary.holds(texts) - 1
        )
        found = [(a, b) for a, b in found if not passage.words[a].isdecimal() or b - a > 2]
        runs = self._names(passage)
        named = {token: run for run in runs for token in range(*run)}
        found = [*dict.fromkeys(found + runs)]
        shares = self.link_probabilities([passage.slice(*tokens) for tokens in found]).tolist()
        surnames = {passage.words[last - 1] for first, last in runs if last - first > 1}
        kept = []
        for (first, last), share in zip(found, shares, strict=True):
            start, end = named.get(last - 1, (first, last))
            is_name = first in named and last - 1 in named
            is_part = is_name and last - first == 1 and end - start > 1 and share < 2 * LEAST_LINK_PROBABILITY
            is_repeat = is_name and end - start == 1 and passage.words[first] in surnames
            if is_repeat or (
                not is_part and share >= (LEAST_FOR_NAMES if is_name else LEAST_LINK_PROBABILITY)
            ):
                kept.append((first, last))
        return [Span(*tokens) for tokens in without_overlaps(sorted(kept, key=lambda t: t[0] - t[1]))]

    def link_probabilities(self, texts: Sequence[str]) -> Floats:
        """About what share of the articles that have each text make it a link."""
        distinct, codes = enumerate_distinct(texts)
        uses = self.wiki.dictionary.uses(distinct)
        # A title or a label in another case is little evidence for a phrase in lower case.
        worth = np.where(
            uses.spellings == 0,
            1,
            np.array([0.3 if text.islower() else 0.6 for text in distinct])[uses.texts],
        )
        links = sums(uses.texts, uses.counts * worth, len(distinct))
        if not self._index:
            return np.asarray(
                links / (links + np.array([100 if text.islower() else 10 for text in distinct]))
            )[codes]
        held = np.array(
            [self._uses(text.lower()) if count else 0 for text, count in zip(distinct, links, strict=True)]
        )
        return np.asarray(links / (np.maximum(held, links) + 2))[codes]

    def candidates(self, passage: Passage, spans: Sequence[Span]) -> Candidates:
        texts = [span.lemma or passage.slice(span.first, span.last) for span in spans]
        texts = [text if passage.is_cased or len(text) < 5 else text.title() for text in texts]
        distinct, codes = enumerate_distinct(texts)
        longer = self._in_full(passage, distinct)
        asked = [*distinct, *self._bare(distinct), *longer]
        shares = [
            dict(zip(ids.tolist()[:MOST_CANDIDATES], weights.tolist(), strict=False))
            for ids, weights in self.wiki.dictionary.senses(asked).rows()
        ]
        typed, bare, full = (shares[i * len(distinct) : (i + 1) * len(distinct)] for i in range(3))
        options = [[NONE, *dict.fromkeys([*a, *b, *c])] for a, b, c in zip(typed, bare, full, strict=True)]
        starts = offsets([*map(len, options)])
        nodes = np.array([node for some in options for node in some], np.int32)
        text, is_article = owners(starts), nodes != NONE
        entries = [*zip(text.tolist(), nodes.tolist(), strict=True)]
        common = np.array(
            [
                (typed[i].get(node, 0) + bare[i].get(node, 0)) / (bool(typed[i]) + bool(bare[i]) or 1)
                for i, node in entries
            ]
        )
        repeated = np.array([full[i].get(node, 0) for i, node in entries])
        titles = [self.wiki.titles.at(max(node, 0)) for _, node in entries]
        inlinks = self.wiki.inlinks(np.maximum(nodes, 0))
        first = np.unique(codes, return_index=True)[1].tolist()
        capitals = np.array([passage.capital(spans[i].first) for i in first], int)[text]
        is_name = self.wiki.dictionary.lower_case[nodes] < COMMON_NOUN
        related, sources = self._coherence(
            nodes, text, np.maximum(common, repeated), self.link_probabilities(distinct)
        )
        extras = [
            [word for word in words(title) if word not in self._stops and word not in words(distinct[i])]
            for title, (i, _) in zip(titles, entries, strict=True)
        ]
        in_passage = {*stems([*map(fold, passage.words)], self.wiki.language)}
        features = {
            "commonness": np.log(np.maximum(common, repeated) + 0.01),
            "repeats a longer name": repeated,
            "is the title": np.array(
                [
                    squash(title) == squash(_AROUND.sub("", distinct[i]))
                    for title, (i, _) in zip(titles, entries, strict=True)
                ],
                float,
            ),
            "in-links": np.log1p(inlinks),
            "related to the others": related.sum(axis=1),
            "title's words are there": np.array(
                [
                    np.mean([stem in in_passage for stem in stems(some, self.wiki.language)] or [False])
                    for some in extras
                ]
            ),
            "name with a capital": 1.0 * (is_name & (capitals > 0)),
            "common noun with a capital": 1.0 * (self._is_common(nodes) & (capitals > 0)),
            "has no page": 1.0 * ~self.wiki.has_page[nodes],
            "name without": 1.0 * (is_name & (capitals < 0)),
        }
        features = {name: values * is_article for name, values in features.items()}
        features["none"] = 1.0 * ~is_article
        features["none, for part of an unknown name"] = (
            1.0
            * ~is_article
            * np.array([bool(name and not own) for name, own in zip(longer, full, strict=True)], bool)[text]
        )
        rows, places = select(starts, codes)
        features = {name: values[places] for name, values in features.items()}
        near, neighbours = self._near(
            passage, spans, rows, [extras[i] if is_article[i] else [] for i in places.tolist()], nodes[places]
        )
        features["related to near words"] = near

        def clues(span: int, chosen: int, other: int) -> list[str]:
            gains = related[places[chosen]] - related[places[other]]
            own = [longer[codes[span]]] * bool(repeated[places[chosen]]) + [neighbours[chosen]] * bool(
                near[chosen] > near[other]
            )
            return [*dict.fromkeys(own + strongest([distinct[i] for i in sources], gains))][:5]

        return Candidates(spans, Rows(rows, nodes[places]), features, clues)

    def describe(self, node: int) -> str:
        """An article's first words, or else the gloss of its synset."""
        wordnet, alignment = self._reader.wordnet, self._reader.alignment
        same = int(alignment.synset_of[node]) if alignment else -1
        return lead(self._store, node) or (
            wordnet.describe(same) if wordnet and same >= 0 else self.wiki.describe(node)
        )

    def _is_common(self, nodes: Ints) -> Bools:
        """Which articles are about what the wordnet lists in lower case."""
        wordnet, alignment = self._reader.wordnet, self._reader.alignment
        if not (wordnet and alignment):
            return np.zeros(len(nodes), bool)
        return np.asarray((alignment.synset_of[nodes] >= 0) & ~wordnet.is_name[alignment.synset_of[nodes]])

    def _coherence(self, nodes: Ints, text: Ints, priors: Floats, linked: Floats) -> tuple[Floats, list[int]]:
        """Each node's weighted relatedness to the surest articles of other mentions; and whose those are."""
        weights = (
            priors**2
            * np.sqrt(linked[text])
            * (nodes != NONE)
            * (self.wiki.inlinks(np.maximum(nodes, 0)) > 1)
        )
        context = [i for i in best(weights, MOST_CONTEXT).tolist() if weights[i] > 0]
        related, open_rows = np.zeros((len(nodes), len(context))), np.flatnonzero(nodes != NONE)
        scores = self._wlm.relate(
            np.repeat(nodes[open_rows], len(context)), np.tile(nodes[context], len(open_rows))
        )
        related[open_rows] = np.nan_to_num(scores).reshape(len(open_rows), len(context))
        counted = weights[context] * (text[:, None] != text[context]) * (nodes[:, None] != nodes[context])
        return related * counted / (counted.sum(axis=1, keepdims=True) + 0.2), text[context].tolist()

    def _near(
        self, passage: Passage, spans: Sequence[Span], starts: Ints, extras: Sequence[list[str]], nodes: Ints
    ) -> tuple[Floats, list[str]]:
        """How related a title's other words are to the words near the mention: "Cars" to "parked"."""
        found, neighbours, wordnet = np.zeros(len(nodes)), [""] * len(nodes), self._reader.wordnet
        pairs, rows = list[str](), list[int]()
        for i, span in enumerate(spans) if wordnet else ():
            if starts[i + 1] - starts[i] > 2:
                tokens = (
                    *range(max(span.first - NEAR_WORDS, 0), span.first),
                    *range(span.last, min(span.last + NEAR_WORDS, len(passage.words))),
                )
                near = [
                    word
                    for token in tokens
                    if (word := passage.words[token]) not in self._stops and word.islower()
                ]
                for row in range(starts[i], starts[i + 1]):
                    for word in extras[row][-1:]:
                        pairs += [term for other in near for term in (word, other)]
                        rows += [row] * len(near)
        if rows:
            scores = np.nan_to_num(
                scoring.scores(Walk.of(self._store, lookup="inflected", threshold=25.0), pairs)
            )
            for place in np.argsort(scores).tolist():
                found[rows[place]], neighbours[rows[place]] = np.sqrt(scores[place]), pairs[2 * place + 1]
        return found, neighbours

    def _names(self, passage: Passage) -> list[tuple[int, int]]:
        """Runs of capitalised words. One that starts a sentence counts if it has a capital elsewhere too."""
        marks = [passage.capital(i) >= 0 and word not in self._stops for i, word in enumerate(passage.words)]
        runs = (
            [*tokens]
            for (_, marked), tokens in groupby(range(len(marks)), lambda i: (passage.clauses[i], marks[i]))
            if marked
        )
        found = [(run[0], run[-1] + 1) for run in runs]
        sure = {passage.words[last - 1] for _, last in found if passage.capital(last - 1) > 0}
        return [(first, last) for first, last in found if passage.words[last - 1] in sure]

    def _bare(self, texts: Sequence[str]) -> list[str]:
        """Without "the" and punctuation; and, if the wiki still lacks it, the longest part that it has."""
        found, holds = [_AROUND.sub("", text) for text in texts], self.wiki.dictionary.holds
        for i in np.flatnonzero(~holds(found)).tolist():
            tokens = found[i].split()[:LONGEST_NAME]
            sizes = range(len(tokens) - 1, 1, -1)
            parts = [" ".join(part) for size in sizes for part in (tokens[-size:], tokens[:size])]
            found[i] = next(compress(parts, holds(parts)), found[i])
        return found

    def _in_full(self, passage: Passage, texts: Sequence[str]) -> list[str]:
        """For a surname or an acronym, the name in the passage that it is short for; else ""."""
        names = [passage.slice(*run) for run in self._names(passage) if run[1] - run[0] > 1]
        names += [text for text in texts if " " in text and text[0].isupper()]
        endings = [
            " ".join(name.split()[i:])
            for name in names
            for i in range(max(len(name.split()) - 5, 0), len(name.split()) - 1)
        ]
        known = [
            name for name, held in zip(endings, self.wiki.dictionary.holds(endings), strict=True) if held
        ]
        short: dict[str, str] = {}
        for name in (*known, *names):
            short.setdefault(name.split()[-1], name)
            short.setdefault("".join(word[0] for word in name.split() if word[0].isupper()), name)
        return [short.get(text.replace(".", ""), "") if len(text) > 1 else "" for text in texts]

    def _documents_with(self, text: str) -> float:
        assert self._index
        index, (phrase,) = self._index, self._index.phrases([text])
        if not len(phrase):
            return 0
        return float(index.document_counts[phrase.max()]) * (
            index.share_in_phrase(phrase, SAMPLE) if len(phrase) > 1 else 1
        )
