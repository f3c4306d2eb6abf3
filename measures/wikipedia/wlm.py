"""The Wikipedia link-based measure (Milne and Witten 2008): in-links, out-links, and their mean."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, WeightedRows, best, frozen, largest, offsets, owners
from relatum.core.errors import MeasureError
from relatum.core.kernels import in_threads, kernel, spans
from relatum.graph.reading.meaning import Lookup
from relatum.graph.store.cache import CacheWriter
from relatum.graph.terms import is_page
from relatum.graph.wikipedia.links import Links, shared_links, spread
from relatum.graph.wikipedia.pages import KINDS
from relatum.graph.wikipedia.view import Wikipedia
from relatum.measures.base import ONE_PAIR, PAIRS_AT_ONCE, Prior
from relatum.measures.explanation import Evidence, Reasons, Sense
from relatum.measures.reading import ReadingMeasure

# `nearest` follows at most this many links from a term, in each direction.
SEARCH_BUDGET = 1_000_000


def link_kinds(option: str, measure: str) -> list[str]:
    """Read the option `links`, such as "content+infobox"."""
    kinds = [kind.strip() for kind in option.lower().split("+")]
    if not set(kinds) <= {*KINDS, "all"}:
        raise MeasureError(
            f"The option links of {measure} must be all, or any of {', '.join(KINDS)} joined by +, "
            f"not {option!r}."
        )
    return list(KINDS) if "all" in kinds else kinds


class InLinks:
    """Relatedness of nodes by the pages that link to both, out of `total`."""

    name, verb, least_shared = "in-links", "links to both", 3

    def __init__(self, links: Links, total: int) -> None:
        self.links, self.total, self.rows = links, total, links.incoming

    def relate(self, a: Ints, b: Ints) -> Floats:
        return self._score(a, b, shared_links(self.rows, a, b))

    def around(self, node: int, budget: int) -> tuple[Ints, Floats]:
        """The nodes that share a link with `node`, and their scores: estimates, if `node` is a hub."""
        sources, starts = self.rows.row(node), self.links.outgoing.starts
        step = int((starts[sources + 1] - starts[sources]).sum()) // budget + 1
        sample = sources[::step]
        others, shared = spread(self.links.outgoing, sample, np.full(len(sample), float(step)), 2 * budget)
        return others, self._score(np.full(len(others), node), others, shared)

    def shared(self, a: int, b: int, score: float) -> tuple[Ints, Floats]:
        """The shared in-links, those with the fewest links of their own first, and each one's part."""
        sources, starts = np.intersect1d(self.rows.row(a), self.rows.row(b)), self.links.outgoing.starts
        order = np.argsort(starts[sources + 1] - starts[sources], kind="stable")
        return sources[order], np.full(len(sources), score / max(len(sources), 1))

    def _score(self, a: Ints, b: Ints, shared: Floats) -> Floats:
        return _by_in_links(self.rows.starts, a.astype(np.int32), b.astype(np.int32), shared, self.total)


@kernel
def _by_in_links(starts: Ints, a: Ints, b: Ints, shared: Floats, total: int) -> Floats:
    """The formula of `wlm-in`. It has no value where all pages link to both, and 1 is its limit."""
    scores = np.zeros(len(a))
    for i in range(len(a)):
        if shared[i] > 0 or a[i] == b[i]:
            one, two = starts[a[i] + 1] - starts[a[i]], starts[b[i] + 1] - starts[b[i]]
            more, fewer = max(one, two), min(one, two)
            if shared[i] >= more or a[i] == b[i]:
                scores[i] = 1
            elif fewer < total:
                scores[i] = max(0.0, 1 - np.log(more / shared[i]) / np.log(total / fewer))
    return scores


class OutLinks:
    """Relatedness of nodes by the cosine of their links, each weighed by how rare its target is."""

    name, verb, least_shared = "out-links", "both link to it", 1

    def __init__(self, links: Links, total: int) -> None:
        self.links, self.total, self.rows = links, total, links.outgoing
        cache = links.store.cached(f"wlm-{links.name}-1", ["wikipedia"], self._build)
        self._weights, self._squares = cache["weights"], cache["squares"]

    def relate(self, a: Ints, b: Ints) -> Floats:
        scores, defined = np.full(len(a), np.nan), (self._squares[a] > 0) & (self._squares[b] > 0)
        a, b = a[defined], b[defined]
        scores[defined] = self._score(a, b, shared_links(self.rows, a, b, self._weights))
        return scores

    def around(self, node: int, budget: int) -> tuple[Ints, Floats]:
        """The nodes that share a link with `node`, and their scores, less the part of the commonest links."""
        targets = self.rows.row(node)
        targets = targets[np.argsort(-self._weights[targets], kind="stable")]
        targets = targets[self._weights[targets] > 0]
        others, dots = spread(self.links.incoming, targets, self._weights[targets], budget)
        return others, self._score(np.full(len(others), node), others, dots)

    def shared(self, a: int, b: int, score: float) -> tuple[Ints, Floats]:
        """The shared out-links, rarest first, and each one's part of the score."""
        targets = np.intersect1d(self.rows.row(a), self.rows.row(b))
        targets = targets[np.argsort(-self._weights[targets], kind="stable")]
        return targets, score * self._weights[targets] / (self._weights[targets].sum() or 1)

    def _score(self, a: Ints, b: Ints, dots: Floats) -> Floats:
        scores: Floats = np.minimum(dots / np.sqrt(self._squares[a] * self._squares[b]), 1)
        return scores

    def _build(self, out: CacheWriter) -> None:
        inlinks = np.maximum(np.diff(self.links.incoming.starts), 1)
        weights = frozen(np.log(np.maximum(self.total / inlinks, 1)) ** 2)
        nodes, squares = np.flatnonzero(np.diff(self.rows.starts)), np.zeros(self.links.size)
        squares[nodes] = shared_links(self.rows, nodes, nodes, weights)
        out["weights"], out["squares"] = weights, squares


class Resolved(NamedTuple):
    terms: Sequence[str]
    senses: WeightedRows


class LinkMeasure(ReadingMeasure[Resolved]):
    """The mean of the `parts` that are defined, for the pair of senses that Milne and Witten choose.

    Of the pairs of senses whose relatedness is within `margin` of the best, it is the commonest.
    With `phrases`, ln(n) / 30 is added where the two words together are an anchor n times.
    """

    needs = ("wikipedia",)
    parts: ClassVar[tuple[type[InLinks | OutLinks], ...]]

    lookup: Lookup = "guessed"
    links: str = "content"
    margin: Annotated[float, 0, 1] = 0.4
    phrases: bool = False

    def setup(self) -> None:
        kinds = link_kinds(self.links, self.name)
        self.wiki = self.store.view(Wikipedia)
        total = self.wiki.pages + self.wiki.categories.size * ("category" in kinds)
        self._linkable = self.wiki.size if "category" in kinds else self.wiki.articles
        self._parts = [part(self.wiki.links(*kinds), total) for part in self.parts]

    @property
    def language(self) -> str:
        return self.wiki.language

    def resolve(self, terms: Sequence[str]) -> Resolved:
        return Resolved(terms, self._reader.articles(terms, self.lookup))

    def compare(self, resolved: Resolved, left: Ints, right: Ints) -> Floats:
        terms, senses = resolved
        scores, counts = np.full(len(left), np.nan), np.diff(senses.starts)
        if len(senses.ids) == len(terms) and counts.all():
            pieces: list[Any] = spans(len(left), PAIRS_AT_ONCE // 8)
        else:
            sizes = counts[left] * counts[right]
            pairs = np.flatnonzero(sizes)
            pieces = np.split(
                pairs, np.flatnonzero(np.diff(sizes[pairs].cumsum() // (PAIRS_AT_ONCE // 8))) + 1
            )

        def run(some: Any) -> None:
            scores[some] = self._choose(senses, left[some], right[some])[0]

        in_threads(run, pieces)
        return np.minimum(scores + self._bonus(terms, left, right), 1) if self.phrases else scores

    def relate(self, a: Ints, b: Ints) -> Floats:
        """The score of each pair of nodes."""
        scores = self._parts[0].relate(a, b)
        for part in self._parts[1:]:
            others = part.relate(a, b)
            scores = np.where(np.isnan(others), scores, (scores + others) / 2)
        scores[np.maximum(a, b) >= self._linkable] = np.nan
        return scores

    def known(self, terms: Sequence[str]) -> Bools:
        return np.diff(self._reader.articles(terms, self.lookup).starts) > 0

    def suggest(self, term: str) -> list[str]:
        return self.wiki.suggest(term)

    def explain(self, a: str, b: str, score: float) -> Reasons:
        _, first, second = self._choose(self._reader.articles((a, b), self.lookup), *ONE_PAIR)
        senses = [
            Sense(term, self.wiki.label(node), self.wiki.describe(node))
            for term, node in ((a, int(first[0])), (b, int(second[0])))
        ]
        explanation = Reasons(a, b, self.name, score, senses=senses)
        if np.isnan(score):
            return replace(explanation, summary=f"One of them has no {self.links} links to compare.")
        values = {part: float(part.relate(first, second)[0]) for part in self._parts}
        values = {part: value for part, value in values.items() if not np.isnan(value)}
        sentences, evidence = [], []
        for part, value in values.items():
            nodes, weights = part.shared(first[0], second[0], value / len(values))
            sizes = " and ".join(f"{len(part.rows.row(node[0])):,}" for node in (first, second))
            sentences.append(
                f"Of their {sizes} {part.name} they share {len(nodes):,}, which gives {value:.3f}."
            )
            shown = zip(nodes[: 8 // len(values)].tolist(), weights.tolist(), strict=False)
            evidence += [Evidence(self.wiki.label(node), weight, part.verb) for node, weight in shown]
        if self.phrases and (bonus := self._bonus((a, b), *ONE_PAIR)[0]):
            sentences.append(f"Together the words are an anchor, which adds {bonus:.3f}.")
        return replace(explanation, summary=" ".join(sentences), evidence=evidence)

    def shortlist(self, term: str, k: int, prior: Prior) -> Sequence[str]:
        """If there are enough, those that share links in every part. One in-link alone scores about 0.5."""
        found = self.candidates(term, 4 * k, sure=True)
        return found if np.isfinite(prior(found)).sum() >= 2 * k else super().shortlist(term, k, prior)

    def candidates(self, term: str, k: int, *, sure: bool = False) -> Sequence[str]:
        senses, width = self._reader.articles([term], self.lookup).ids, 20 * k + 300
        pool = [senses]
        for sense in senses.tolist():
            around = [part.around(sense, SEARCH_BUDGET // len(senses)) for part in self._parts]
            near = np.unique(
                np.concatenate([largest(nodes, scores, 4 * width)[0] for nodes, scores in around])
            )
            for part in self._parts if sure else ():
                if len(part.rows.row(sense)):
                    near = near[shared_links(part.rows, np.full(len(near), sense), near) >= part.least_shared]
            pool.append(near[best(np.fmax(self.relate(np.full(len(near), sense), near), -1), width)])
        return self.wiki.terms_for(np.concatenate(pool), term)

    def _choose(self, senses: WeightedRows, left: Ints, right: Ints) -> tuple[Floats, Ints, Ints]:
        """For pairs of known terms: the relatedness of the chosen senses, and those senses."""
        starts, ids, priors = senses
        i, j = starts[left], starts[right]
        if not len(left) or priors.min() == 1:
            a, b = ids[i], ids[j]
            return self.relate(a, b), a, b
        widths = starts[right + 1] - j
        bounds = offsets((starts[left + 1] - i) * widths)
        pair, firsts = owners(bounds), bounds[:-1]
        down, across = np.divmod(np.arange(bounds[-1]) - firsts[pair], widths[pair])
        i, j = i[pair] + down, j[pair] + across
        scores = np.fmax(self.relate(ids[i], ids[j]), -1)
        highest = np.maximum.reduceat(scores, firsts)[pair]
        commonness = np.where(
            (scores >= np.maximum(highest - self.margin, 0)) | (highest < 0), priors[i] * priors[j], -1
        )
        scores[commonness < np.maximum.reduceat(commonness, firsts)[pair] * (1 - 1e-12)] = -2
        winners = np.flatnonzero(scores == np.maximum.reduceat(scores, firsts)[pair])
        chosen = winners[np.searchsorted(winners, firsts)]
        return np.where(scores[chosen] < 0, np.nan, scores[chosen]), ids[i[chosen]], ids[j[chosen]]

    def _bonus(self, terms: Sequence[str], left: Ints, right: Ints) -> Floats:
        bonus, is_word = np.zeros(len(left)), np.array([not is_page(term) for term in terms], bool)
        pairs = np.flatnonzero(is_word[left] & is_word[right])
        for start in range(0, len(pairs), 1 << 16):
            some = pairs[start : start + (1 << 16)]
            both = zip(left[some].tolist(), right[some].tolist(), strict=True)
            phrases = [f"{terms[a]} {terms[b]}" for i, j in both for a, b in ((i, j), (j, i))]
            uses = self.wiki.dictionary.frequencies(phrases).reshape(-1, 2).sum(axis=1)
            bonus[some] = np.log(np.maximum(uses, 1)) / 30
        return bonus


class WlmIn(LinkMeasure):
    """How many articles link to both, against chance.

    max(0, 1 - ln(max(|A|, |B|) / |A ∩ B|) / ln(W / min(|A|, |B|))), where A and B are the articles that
    link to each, and W is the number with a page (Milne and Witten 2008).
    """

    name = "wlm-in"
    parts = (InLinks,)


class WlmOut(LinkMeasure):
    """The cosine of two articles' out-links.

    A link to t weighs ln(W / inlinks(t)). An article with no page has no score (Milne and Witten 2008).
    """

    name = "wlm-out"
    parts = (OutLinks,)


class Wlm(LinkMeasure):
    """The mean of `wlm-in` and `wlm-out`, with a bonus for two words that make an anchor.

    Where `wlm-out` has no score, `wlm-in` stands alone (Milne and Witten 2008).
    """

    name = "wlm"
    parts = (InLinks, OutLinks)
    phrases: bool = True
