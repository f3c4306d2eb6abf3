"""`relatedness` and `relatedness_by`, as the embedded database's own process computes them."""

from collections import defaultdict
from collections.abc import Sequence

from relatum.graph.store.snapshot import Store, kept
from relatum.measures import registry, scoring


def score_calls(store: Store, memory: int, calls: Sequence[tuple[str, str, str | None]]) -> list[float]:
    """The score of each (a, b, measure)."""
    store, places, scores = kept(store), defaultdict[str | None, list[int]](list), [0.0] * len(calls)
    store.memory = memory
    for place, call in enumerate(calls):
        places[call[2]].append(place)
    for name, own in places.items():
        measure = registry.measure(store, registry.DEFAULT if name is None else name)
        found = scoring.scores(measure, [term for place in own for term in calls[place][:2]])
        for place, score in zip(own, found.tolist(), strict=True):
            scores[place] = score
    return scores
