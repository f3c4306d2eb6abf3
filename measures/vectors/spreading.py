"""Rough walks, for a tenth of the work of a push.

Few nodes pass their mass on, but all that get enough count. A cosine of walks needs many entries far more
than precise ones.
"""

from typing import NamedTuple

import numpy as np

from relatum.core.arrays import NOTHING, Floats, Ints, Sparse, owners
from relatum.core.kernels import kernel, scratch
from relatum.graph.concepts.walkable import Walkable
from relatum.measures.vectors.pagerank import DAMPING

MOST_EDGES = 4_000  # Of a node without weights, an even sample of so many is followed.


class Thresholds(NamedTuple):
    """What a node needs to count, and to pass its mass on; and the least that an edge carries."""

    kept: float
    passed: float
    carried: float = 0.0


def by_degree(graph: Walkable) -> Walkable:
    """An undirected graph with each edge's weight over its target's degree, the heaviest first."""
    bits = 0xFFFF - ((graph.weights / graph.degree[graph.targets]).view(np.int32) >> 15)
    keys = np.sort(owners(graph.starts).astype(np.int64) << 40 | bits.astype(np.int64) << 24 | graph.targets)
    weights = ((0xFFFF - (keys >> 24 & 0xFFFF)) << 15 | 1 << 14).astype(np.int32).view(np.float32)
    return graph._replace(targets=(keys & 0xFFFFFF).astype(np.int32), weights=weights)


def rough_walk(graph: Walkable, seeds: Sparse, thresholds: Thresholds) -> Sparse:
    """The mass that reaches each node. On a graph from `by_degree`, it is for each unit of degree."""
    if not len(seeds[0]):
        return NOTHING
    size = len(graph.degree)
    floats, lists = scratch("spread", 2 * size, np.float32), scratch("spread lists", 2 * size + 2, np.int32)
    return walk_kernel(
        *graph, np.array(seeds[0], np.int32), np.array(seeds[1], np.float64), *thresholds, floats, lists
    )


@kernel
def walk_kernel(
    starts: Ints,
    targets: Ints,
    weights: Floats,
    degree: Floats,
    seeds: Ints,
    amounts: Floats,
    kept: float,
    passed: float,
    carried: float,
    floats: Floats,
    lists: Ints,
) -> Sparse:
    """`got` only grows. `active` lists the nodes where it is high, and `sent` what those have passed on."""
    size, weighted = len(degree), len(weights) > 0
    got, sent, touched, active = floats[:size], floats[size:], lists[: size + 1], lists[size + 1 :]
    reached, busy, strongest = np.uint64(0), np.uint64(0), 0.0
    for i in range(len(seeds)):
        strongest = max(strongest, amounts[i] / degree[seeds[i]])
    scale = min(strongest / (4 * passed), 1.0)  # A walk from a hub must still get going.
    limit, least = np.float32(passed * scale), np.float32(kept * scale)
    for i in range(len(seeds)):
        node = seeds[i]
        before = got[node]
        got[node] += np.float32(amounts[i] / degree[node] if weighted else amounts[i])
        touched[reached], active[busy] = node, node
        reached += np.uint64((before == 0) & (got[node] > 0))
        busy += np.uint64((before <= limit) & (got[node] > limit))
    moved = True
    while moved:
        moved, k = False, np.uint64(0)
        while k < busy:
            node = active[k]
            share, first, last = got[node] - sent[k], starts[node], starts[node + 1]
            step = 1 if weighted else (last - first) // MOST_EDGES + 1
            share = share if weighted else share / degree[node]
            if share > limit:
                moved, sent[k], share = True, got[node], np.float32(DAMPING * share)
                lightest = np.float32(carried * scale / share)
                for edge in range(np.uint64(first), np.uint64(last), np.uint64(step)):
                    weight = weights[edge] if weighted else np.float32(1)
                    if weight < lightest:
                        break
                    target = np.uint32(targets[edge])
                    before = got[target]
                    after = before + share * weight
                    got[target], touched[reached], active[busy] = after, target, target
                    reached += np.uint64(before == 0)
                    busy += np.uint64((before <= limit) & (after > limit))
            k += np.uint64(1)
    for j in range(busy):
        sent[j] = 0
    ids = np.empty(reached + np.uint64(1), np.int32)
    values = np.empty(reached + np.uint64(1))
    count = np.uint64(0)
    for j in range(reached):
        at = np.uint32(touched[j])
        ids[count], values[count], got[at] = at, got[at], 0
        count += np.uint64(values[count] > least)
    return ids[:count], values[:count]
