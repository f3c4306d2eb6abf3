"""From words to articles, through anchors, redirects, titles and disambiguation pages."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    WeightedRows,
    group,
    offsets,
    owners,
    select,
    sums,
    totals,
)
from relatum.core.kernels import in_threads
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.wikipedia.loose_index import LooseIndex
from relatum.graph.wikipedia.pages import Pages
from relatum.text.forms import base_forms, fold, inflections, loosen
from relatum.text.languages import rule_mark

# A sense with a smaller share of a word's uses is dropped.
LEAST_COMMONNESS = 0.01
# Taken off the count of each anchor and article, since a label that is used once is often a mistake.
DISCOUNT = 0.7

# How a spelling differs from the word as typed, and what one use of it is worth.
EXACT, CASE, LOOSE, INFLECTED, ENDING = range(5)
WORTH = np.array([1.0, 0.03, 0.03, 0.03])
# The uses of any other kind of spelling weigh at most this share of those of the closest kind.
CEILING = 0.5

# `nearest` offers words with this many uses; in a small wiki, the commonest words of this many articles.
LEAST_ANCHOR_USES = 5
SMALLEST_VOCABULARY = 10_000

QUALIFIER = r" \([^()]*\)$"


class Uses(NamedTuple):
    """How often a text, by its place in the query, links to an article in one of its spellings."""

    texts: Ints
    articles: Ints
    counts: Floats
    spellings: Ints


class Dictionary:
    """Anchors and titles, indexed by a hash that ignores case, accents, spaces and hyphens.

    A title is also indexed without its qualifier: "Mercury (planet)" is a sense of "mercury".
    """

    def __init__(self, wiki: Pages) -> None:
        self.wiki = wiki
        cache = wiki.store.cached(f"dictionary-2{rule_mark(wiki.language)}", ["wikipedia"], self._build)
        self.anchors = cache.load("anchors", Strings)
        self.targets = cache.load("targets", WeightedRows)
        self._redirects = cache["redirects"]
        self._forms = cache.load("forms", LooseIndex)  # An anchor's id, or ~article for a title.
        self._listed = lru_cache(1 << 14)(self._listed_on)

    def redirected(self, titles: Sequence[str]) -> Ints:
        """The article that each title redirects to, or -1."""
        found = self.anchors.find(titles)
        found[found >= 0] = self._redirects[found[found >= 0]]
        return found

    def senses(self, words: Sequence[str], *, lenient: bool = True) -> WeightedRows:
        """Each word's articles, commonest first, with their commonness.

        If `lenient`, other inflections count too, and a word that is still unknown stands for the
        titles that end with it: "Maradona" for "Diego Maradona".
        """
        word, article, weight, _ = self.evidence(words, lenient=lenient)
        return commonest(word, article, weight, len(words))

    def evidence(self, words: Sequence[str], *, lenient: bool = True) -> Uses:
        """The uses behind `senses`, weighted by their spelling and not yet added up."""
        others = [self._inflections(word) for word in words] if lenient else []
        word_of = np.concatenate([np.arange(len(words)), owners(offsets([len(forms) for forms in others]))])
        uses = self.uses([*words, *(form for forms in others for form in forms)])
        word, spelling = word_of[uses.texts], np.where(uses.texts < len(words), uses.spellings, INFLECTED)
        article, weight = uses.articles, _weigh(word, spelling, uses.counts * WORTH[spelling], len(words))
        if lenient and len(unknown := np.flatnonzero(np.bincount(word, minlength=len(words)) == 0)):
            text, ending = self.endings.find([words[i] for i in unknown.tolist()], self.wiki.language)
            word, article = np.append(word, unknown[text]), np.append(article, ending)
            weight = np.append(weight, self.wiki.inlinks(ending) + 1)
            spelling = np.append(spelling, np.full(len(ending), ENDING))
        return self._disambiguated(Uses(word, article, weight, spelling))

    @cached_property
    def lower_case(self) -> Floats:
        """The share of the links to each article that are labelled in lower case. A name has next to none."""

        def build(out: CacheWriter) -> None:
            anchors, (starts, articles, counts) = self.anchors, self.targets
            initials = np.append(anchors.data, np.uint8(0))[anchors.starts[:-1]]
            is_lower = np.repeat((initials >= ord("a")) & (initials <= ord("z")), np.diff(starts))
            lower, every = (sums(articles, uses, self.wiki.size) for uses in (counts * is_lower, counts))
            out["shares"] = lower / np.maximum(every, 1)

        return self.wiki.store.cached("dictionary-case-1", ["wikipedia"], build)["shares"]

    @cached_property
    def endings(self) -> LooseIndex:
        """Articles by the last word of their titles."""

        def build(out: CacheWriter) -> None:
            import pyarrow.compute as pc

            titles = self.wiki.source.table("Article", "title")["title"]
            last = pc.list_flatten(
                pc.list_slice(pc.split_pattern(titles, " ", max_splits=1, reverse=True), 1)
            )
            phrases = np.flatnonzero(pc.match_substring(titles, " ").to_numpy())
            out.save("endings", LooseIndex.of((last, phrases), language=self.wiki.language))

        cache = self.wiki.store.cached(
            f"dictionary-endings-1{rule_mark(self.wiki.language)}", ["wikipedia"], build
        )
        return cache.load("endings", LooseIndex)

    def uses(self, texts: Sequence[str]) -> Uses:
        """Every use of the texts in any spelling. A title counts as one use of itself."""
        text, form = self._forms.find(texts, self.wiki.language)
        is_title, sizes = form < 0, np.array([len(t.encode(errors="replace")) for t in texts], np.int64)
        spelling = np.empty(len(form), np.int64)
        for strings, chosen in ((self.wiki.titles, is_title), (self.anchors, ~is_title)):
            ids = np.maximum(form[chosen], ~form[chosen])
            # Of two spellings with the same hash, those of one length differ only in case or hyphens.
            alike = strings.starts[ids + 1] - strings.starts[ids] == sizes[text[chosen]]
            exact = strings.find(texts)[text[chosen]] == ids
            spelling[chosen] = np.where(exact, EXACT, np.where(alike, CASE, LOOSE))
        starts, entries = select(self.targets.starts, form[~is_title])
        match = np.concatenate([np.flatnonzero(is_title), np.flatnonzero(~is_title)[owners(starts)]])
        return Uses(
            text[match],
            np.concatenate([~form[is_title], self.targets.ids[entries]]),
            np.concatenate([np.ones(is_title.sum()), self.targets.weights[entries].astype(float) - DISCOUNT]),
            spelling[match],
        )

    def holds(self, texts: Sequence[str]) -> Bools:
        """Which texts, in any spelling, are an anchor or a title."""
        return np.bincount(self._forms.find(texts, self.wiki.language)[0], minlength=len(texts)) > 0

    def frequencies(self, texts: Sequence[str]) -> Floats:
        """How often each text, in any spelling, is an anchor."""
        text, form = self._forms.find(texts, self.wiki.language)
        starts, entries = select(self.targets.starts, form[form >= 0])
        return sums(text[form >= 0][owners(starts)], self.targets.weights[entries], len(texts))

    def words(self, articles: Ints, *, unlike: str) -> list[str]:
        """The vocabulary's words that can mean these articles, less the spellings of `unlike`."""
        anchors = self._vocabulary.ids[select(self._vocabulary.starts, articles)[1]]
        anchors = anchors[
            ~np.isin(anchors, self._forms.find([unlike, *self._inflections(unlike)], self.wiki.language)[1])
        ]
        return [self.anchors.at(anchor) for anchor in dict.fromkeys(anchors.tolist())]

    @cached_property
    def _vocabulary(self) -> Rows:
        """For each article, its anchors that are the commonest of some article, and are not rare."""

        def build(out: CacheWriter) -> None:
            (starts, articles, counts), size = self.targets, self.wiki.size
            anchors, most = owners(starts), np.zeros(size, np.float32)
            np.maximum.at(most, articles, counts)
            least = min(LEAST_ANCHOR_USES, np.sort(most)[-SMALLEST_VOCABULARY:][0])
            is_word = np.zeros(self.anchors.size, bool)
            is_word[anchors[(counts == most[articles]) & (counts >= least)]] = True
            keep = is_word[anchors] & (
                counts >= LEAST_COMMONNESS * sums(anchors, counts, len(is_word))[anchors]
            )
            out.save("words", group(articles[keep], anchors[keep], size))

        return self.wiki.store.cached("dictionary-vocabulary-1", ["wikipedia"], build).load("words", Rows)

    def _inflections(self, word: str) -> list[str]:
        """The other forms that the word may have as an English noun or verb."""
        if self.wiki.language != "en":
            return []
        word = fold(word)
        return list(
            dict.fromkeys([*base_forms(word, "nv"), *inflections(word, "n"), *inflections(word, "v")])
        )

    def _disambiguated(self, uses: Uses) -> Uses:
        """Share the uses of each disambiguation page among the articles that it lists."""
        pages = np.flatnonzero(self.wiki.disambiguation[uses.articles])
        if not len(pages):
            return uses
        listed = [self._listed(page) for page in uses.articles[pages].tolist()]
        lengths = np.array([len(articles) for articles in listed])
        texts, _, counts, spellings = (np.repeat(column[pages], lengths) for column in uses)
        shared = texts, np.concatenate(listed), counts / np.repeat(lengths, lengths), spellings
        return Uses(*(np.append(np.delete(old, pages), new) for old, new in zip(uses, shared, strict=True)))

    def _listed_on(self, page: int) -> Ints:
        """A disambiguation page's links that bear its name; else all those of an acronym; else itself."""
        titles, links = self.wiki.titles, self.wiki.links("content").outgoing.row(page)
        links, name = links[~self.wiki.disambiguation[links]], loosen(titles.at(page).partition(" (")[0])
        namesakes = [link for link in links.tolist() if name in loosen(titles.at(link))]
        return np.array(
            namesakes or links.tolist() * titles.at(page).partition(" (")[0].isupper() or [page], np.int32
        )

    def _build(self, out: CacheWriter) -> None:
        texts = self.wiki.source.table("Anchor", "text")["text"]
        in_threads(lambda save: save(out, texts), [self._save_forms, self._save_anchors])

    def _save_forms(self, out: CacheWriter, texts: Any) -> None:
        import pyarrow.compute as pc

        titles = self.wiki.source.table("Article", "title")["title"]
        qualified = pc.ends_with(titles, ")")
        bare = pc.replace_substring_regex(titles.filter(qualified), QUALIFIER, "")
        forms = LooseIndex.of(
            (texts, np.arange(len(texts))),
            (titles, ~np.arange(len(titles))),
            (bare, ~np.flatnonzero(qualified.to_numpy())),
            language=self.wiki.language,
        )
        out.save("forms", forms)

    def _save_anchors(self, out: CacheWriter, texts: Any) -> None:
        out.save("anchors", Strings.of(texts))
        size, at = self.wiki.source.counts.get("REFERS_TO", 0), 0
        ids = out.create("targets.ids", np.int32, size)
        counts = out.create("targets.weights", np.float32, size)
        lengths, redirects = np.zeros(len(texts), np.int64), np.full(len(texts), -1, np.int32)
        for batch in self.wiki.source.batches("REFERS_TO", "src", "dst", "count", "redirect"):
            src, dst, count, redirect = (column.to_numpy(zero_copy_only=False) for column in batch.columns)
            ids[at : at + len(src)], counts[at : at + len(src)] = dst, np.maximum(count, 1)
            np.add.at(lengths, src, 1)
            redirects[src[redirect]] = dst[redirect]
            at += len(src)
        out["targets.starts"], out["redirects"] = offsets(lengths), redirects


def _weigh(word: Ints, spelling: Ints, weights: Floats, size: int) -> Floats:
    """Scale the uses of each kind of spelling so that the closest kind that a word has leads."""
    cell = word * len(WORTH) + spelling
    mass = sums(cell, weights, size * len(WORTH)).reshape(size, len(WORTH))
    closest = np.argmax(mass > 0, axis=1)[word]
    ceiling = np.where(spelling == closest, np.inf, CEILING * mass[word, closest])
    scaled: Floats = weights * np.minimum(1, ceiling / mass[word, spelling])
    return scaled


def commonest(word: Ints, article: Ints, weight: Floats, size: int) -> WeightedRows:
    """Add up each word's weight for each article, and drop the rare senses, though never the commonest."""
    pairs, weight = totals(word.astype(np.int64) << 32 | article, weight)
    word = pairs >> 32
    order = np.lexsort((-weight, word))
    word, article, weight = word[order], (pairs[order] & 0xFFFFFFFF).astype(np.int32), weight[order]
    keep = (weight >= LEAST_COMMONNESS * sums(word, weight, size)[word]) | (np.diff(word, prepend=-1) > 0)
    word, article, weight = word[keep], article[keep], weight[keep]
    starts = offsets(np.bincount(word, minlength=size))
    return WeightedRows(starts, article, weight / sums(word, weight, size)[word])
