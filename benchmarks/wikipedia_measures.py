"""wlm-in against Python sets, and wikiwalk against igraph, on a store with a wiki."""

import math

import igraph
import numpy as np
from harness import Timer, arguments, header, scaled, versus

import relatum
from relatum.core.arrays import best, owners
from relatum.graph.wikipedia.view import Wikipedia

PAIRS = scaled(1_000_000)


def wlm_in(kb: relatum.Engine, wiki: Wikipedia, rng: np.random.Generator) -> None:
    incoming, log_total = wiki.links("content").incoming, math.log(wiki.pages)
    most_linked = best(wiki.counts()[: wiki.articles], 5000)
    sets = {wiki.label(node): set(incoming.row(node).tolist()) for node in most_linked}
    titles = list(sets)
    pairs = [(titles[a], titles[b]) for a, b in rng.integers(len(titles), size=(PAIRS, 2)).tolist()]

    def by_sets(a: set[int], b: set[int]) -> float:
        if not (shared := len(a & b)):
            return float(a is b)
        more, fewer = max(len(a), len(b)), min(len(a), len(b))
        return max(0.0, 1 - math.log(more / shared) / (log_total - math.log(fewer)))

    kb.scores(pairs[:2], "wlm-in")
    with Timer() as ours:
        found = kb.scores(pairs, "wlm-in")
    with Timer() as theirs:
        expected = [by_sets(sets[a], sets[b]) for a, b in pairs]
    np.testing.assert_allclose(found, expected, atol=1e-9)
    work = f"wlm-in, {PAIRS:,} pairs among the 5,000 most-linked articles"
    versus(work, ours.seconds, "Python sets, already built", theirs.seconds)


def wikiwalk(kb: relatum.Engine, wiki: Wikipedia, rng: np.random.Generator, count: int) -> None:
    """Both sides walk from one word at a time."""
    measure, anchors = kb._workspace.measure("wikiwalk"), wiki.dictionary.anchors
    uses = np.bincount(owners(wiki.dictionary.targets.starts), wiki.dictionary.targets.weights)
    common = map(anchors.at, np.argsort(-uses, kind="stable")[:50_000])
    first, *words = rng.choice([word for word in common if word.isalpha()], count + 1, replace=False).tolist()
    graph = igraph.Graph(wiki.size, directed=True)
    graph.add_edges(np.column_stack([owners(measure.graph.starts), measure.graph.targets]))
    measure.cache.get([first])
    with Timer() as ours:
        vectors = [measure.cache.get([word])[0] for word in words]
    theirs, agreeing = 0.0, 0
    for vector, start in zip(vectors, measure.teleports(words), strict=True):
        reset = np.bincount(*start, wiki.size).tolist()
        with Timer() as timer:
            exact = graph.personalized_pagerank(reset=reset)
        exact, theirs = np.array(exact), theirs + timer.seconds
        hundredth = np.sort(exact)[-100] * (1 - 1e-6)  # Nodes that tie for the last places all count.
        top = vector.ids[np.argsort(-vector.values)[:100]]
        agreeing += np.mean(exact[top] >= hundredth)
    work = f"wikiwalk, per new word; top 100 nodes {agreeing / count:.1%} as in the exact walk"
    versus(work, ours.seconds / count, "igraph", theirs / count)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--words", type=int, default=30)
    options = parser.parse_args()
    kb, rng = relatum.open(options.store), np.random.default_rng(options.seed)
    wiki = kb._workspace.store.view(Wikipedia)
    header("Work", "relatum", "Peer", "Ratio")
    wlm_in(kb, wiki, rng)
    wikiwalk(kb, wiki, rng, options.words)


if __name__ == "__main__":
    main()
