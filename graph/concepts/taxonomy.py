"""A hierarchy as arrays: cycles broken, depths, ancestors and information content."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, Rows, frozen, group, offsets, owners
from relatum.core.errors import LimitError
from relatum.core.kernels import kernel, scratch
from relatum.graph.store.cache import Cache, CacheWriter

# All nodes' ancestors are stored if they are at most this many. Otherwise each batch finds its own.
MAX_STORED_ANCESTORS = 20_000_000
MAX_DEPTH = 1_000  # Of an ontology or a wordnet. Time and memory grow with the square of a chain's length.


class Hierarchy(NamedTuple):
    """An acyclic graph of parents. `depth` counts the nodes on the longest path from a root, which has 1."""

    starts: Ints
    parents: Ints
    depth: Ints


class Ancestry(NamedTuple):
    """Rows of ancestors, each node among its own, sorted by id, with the fewest edges up to each."""

    starts: Ints
    ids: Ints
    hops: Ints


def hierarchy(children: Ints, parents: Ints, size: int) -> tuple[Hierarchy, Ints]:
    """The hierarchy of these edges less those that close a cycle, and the edge behind each of its entries.

    Which edge of a cycle goes depends on the graph alone: one that does not lead nearer to a root.
    """
    edges = np.lexsort((parents, children))
    rows = Rows(offsets(np.bincount(children, minlength=size)), parents[edges].astype(np.int32))
    depth = _depths(*rows)
    if not depth.all():
        edges = edges[_acyclic(rows)]
        rows = group(children[edges], parents[edges], size)
        depth = _depths(*rows)
    return Hierarchy(*rows, depth), edges


def check_depth(graph: Hierarchy) -> None:
    if (depth := graph.depth.max(initial=0)) > MAX_DEPTH:
        raise LimitError(
            f"A hierarchy has at most {MAX_DEPTH:,} levels, and this one has {depth:,}. "
            "Check that each edge leads to a parent, and not to the row before it."
        )


def _acyclic(rows: Rows) -> Bools:
    """Which edges to keep: within a cycle's component, those that lead to a node ranked before their own."""
    from scipy.sparse import csgraph, csr_array

    size, child, parent = len(rows.starts) - 1, owners(rows.starts), rows.ids
    graph = csr_array((np.ones(len(parent)), (child, parent)), (size, size))
    count, component = csgraph.connected_components(graph, connection="strong")
    leaves = component[child] != component[parent]
    topmost = np.ones(count, bool)
    topmost[component[child[leaves]]] = False
    # A topmost component's root is its node with the most children.
    by_children = np.argsort(-np.bincount(parent, minlength=size), kind="stable")
    roots = by_children[np.unique(component[by_children], return_index=True)[1]][topmost]
    distance = csgraph.dijkstra(graph.T, indices=roots, unweighted=True, min_only=True)
    # Ties go to the node nearer to an edge that leaves the component, so that each keeps a path up.
    exits = np.union1d(child[leaves], roots)
    inside = csr_array((np.ones((~leaves).sum()), (parent[~leaves], child[~leaves])), (size, size))
    to_exit = csgraph.dijkstra(inside, indices=exits, unweighted=True, min_only=True)
    rank = np.argsort(np.lexsort((to_exit, distance)))
    keep: Bools = leaves | (rank[parent] < rank[child])
    return keep


def information(graph: Hierarchy, counts: Floats | None = None, groups: Ints | None = None) -> Floats:
    """-ln P(c), where each node's count + 1 is credited once to each of its ancestors.

    Without counts this is the intrinsic content, from the number of descendants. Probabilities sum
    to 1 within each of `groups`, such as the parts of speech.
    """
    size = len(graph.depth)
    own = np.ones(size) if counts is None else counts + 1.0
    groups = np.zeros(size, np.int32) if groups is None else groups
    starts, parents, _ = map(frozen, graph)
    credited = _credit(starts, parents, own, np.zeros(size, np.int32), np.empty(size, np.int32))
    content: Floats = np.maximum(np.log(np.bincount(groups, own)[groups] / credited), 0.0)
    return content


def information_by_items(graph: Hierarchy, items: Rows) -> Floats:
    """-ln(items at or under a node / items under its root). A node with no item counts as having one."""
    size = len(graph.depth)
    starts, parents, _ = map(frozen, graph)
    work = np.zeros(size, np.int32), np.empty(size, np.int32)
    counts, totals = _count_items(starts, parents, frozen(items.starts), frozen(items.ids), *work)
    content: Floats = np.log(np.maximum(totals, 1) / np.maximum(counts, 1))
    return content


class Taxonomy:
    """A hierarchy in a cache.

    Nodes of different `groups` share no ancestor. `height` is each group's greatest depth in edges.
    """

    def __init__(self, cache: Cache) -> None:
        self.graph = cache.load("hierarchy", Hierarchy)
        self.groups, self.height = cache["groups"], cache["height"]
        self.weights = cache.get("weights")
        self.stored = cache.load("ancestry", Ancestry) if cache.get("ancestry.ids") is not None else None

    @staticmethod
    def save(
        out: CacheWriter,
        children: Ints,
        parents: Ints,
        size: int,
        *,
        groups: Ints | None = None,
        weights: Floats | None = None,
    ) -> None:
        """Build from edges. `weights` are the user's own lengths for them."""
        graph, edges = hierarchy(children, parents, size)
        groups = np.zeros(size, np.int32) if groups is None else groups.astype(np.int32)
        height = np.zeros(groups.max(initial=0) + 1, np.int32)
        np.maximum.at(height, groups, graph.depth - 1)
        out.save("hierarchy", graph)
        out["groups"], out["height"] = groups, height
        if weights is not None:
            out["weights"] = weights[edges].astype(np.float64)
        if graph.depth.sum() <= MAX_STORED_ANCESTORS:
            ancestry = _ancestry(graph, np.arange(size, dtype=np.int32), MAX_STORED_ANCESTORS)
            if len(ancestry.starts) > size:
                out.save("ancestry", ancestry)

    @property
    def size(self) -> int:
        return len(self.graph.depth)

    @cached_property
    def children(self) -> Rows:
        return group(self.graph.parents, owners(self.graph.starts), self.size)

    def parents(self, node: int) -> Ints:
        return self.graph.parents[self.graph.starts[node] : self.graph.starts[node + 1]]

    def ancestry(self, nodes: Ints) -> tuple[Ancestry, Ints]:
        """Rows of ancestors, and the row of each node."""
        if self.stored is not None:
            return self.stored, nodes
        distinct, rows = np.unique(nodes, return_inverse=True)
        return _ancestry(self.graph, distinct.astype(np.int32), 1 << 62), rows.astype(np.int32)


def _ancestry(graph: Hierarchy, nodes: Ints, limit: int) -> Ancestry:
    """The ancestors of `nodes`, or of as many as reach `limit` entries."""
    size = len(graph.depth)
    seen, queue = scratch("ancestors", size, np.int32), np.empty(size, np.int32)
    starts, parents, _ = map(frozen, graph)
    lengths = _count_ancestors(starts, parents, nodes, seen, queue, limit)
    found = Ancestry(offsets(lengths), np.empty(lengths.sum(), np.int32), np.empty(lengths.sum(), np.int32))
    _list_ancestors(starts, parents, nodes[: len(lengths)], seen, queue, found.ids, found.hops)
    order = np.argsort(owners(found.starts).astype(np.int64) * size + found.ids, kind="stable")
    return Ancestry(*map(frozen, (found.starts, found.ids[order], found.hops[order])))


@kernel
def _depths(starts: Ints, parents: Ints) -> Ints:
    """Each node's depth, by a depth-first search upwards; all zeros if there is a cycle."""
    size = len(starts) - 1
    depth, stack, cursor = np.zeros(size, np.int32), np.zeros(size, np.int32), starts.copy()
    for first in range(size):
        top = 0
        if depth[first] == 0:
            stack[0], depth[first], top = first, -1, 1
        while top:
            node = stack[top - 1]
            if cursor[node] < starts[node + 1]:
                parent = parents[cursor[node]]
                cursor[node] += 1
                if depth[parent] < 0:
                    return np.zeros(size, np.int32)
                if depth[parent] == 0:
                    stack[top], depth[parent], top = parent, -1, top + 1
            else:
                depth[node], top = 1, top - 1
                for edge in range(starts[node], starts[node + 1]):
                    depth[node] = max(depth[node], depth[parents[edge]] + 1)
    return depth


@kernel
def _climb(starts: Ints, parents: Ints, node: np.intp, seen: Ints, queue: Ints) -> int:
    """Put a node's ancestors in `queue`, nearest first, and hops + 1 in `seen`. Returns their number."""
    queue[0], seen[node], head, tail = node, 1, 0, 1
    while head < tail:
        child = queue[head]
        head += 1
        for edge in range(starts[child], starts[child + 1]):
            if seen[parents[edge]] == 0:
                queue[tail], seen[parents[edge]], tail = parents[edge], seen[child] + 1, tail + 1
    return tail


@kernel
def _count_ancestors(starts: Ints, parents: Ints, nodes: Ints, seen: Ints, queue: Ints, limit: int) -> Ints:
    """How many ancestors each node has, for as long as the total is within `limit`."""
    lengths = np.zeros(len(nodes), np.int32)
    for i in range(len(nodes)):
        lengths[i] = _climb(starts, parents, np.intp(nodes[i]), seen, queue)
        for j in range(lengths[i]):
            seen[queue[j]] = 0
        limit -= lengths[i]
        if limit < 0:
            return lengths[:0]
    return lengths


@kernel
def _list_ancestors(
    starts: Ints, parents: Ints, nodes: Ints, seen: Ints, queue: Ints, ids: Ints, hops: Ints
) -> None:
    """Fill `ids` and `hops` with each node's ancestors in turn."""
    at = 0
    for node in nodes:
        for j in range(_climb(starts, parents, np.intp(node), seen, queue)):
            ids[at], hops[at], seen[queue[j]] = queue[j], seen[queue[j]] - 1, 0
            at += 1


@kernel
def _credit(starts: Ints, parents: Ints, counts: Floats, seen: Ints, queue: Ints) -> Floats:
    """The sum of `counts` over each node's descendants, itself included."""
    total = np.zeros(len(counts))
    for node in range(len(counts)):
        for j in range(_climb(starts, parents, np.intp(node), seen, queue)):
            total[queue[j]] += counts[node]
            seen[queue[j]] = 0
    return total


@kernel
def _count_items(
    starts: Ints, parents: Ints, bounds: Ints, concepts: Ints, seen: Ints, queue: Ints
) -> tuple[Floats, Floats]:
    """How many items are at or under each node, and how many under the fullest of its ancestors."""
    counts, totals, last = np.zeros(len(seen)), np.zeros(len(seen)), np.full(len(seen), -1)
    for item in range(len(bounds) - 1):
        for node in concepts[bounds[item] : bounds[item + 1]]:
            for above in queue[: _climb(starts, parents, np.intp(node), seen, queue)]:
                counts[above] += last[above] != item
                last[above], seen[above] = item, 0
    for node in range(len(seen)):
        for above in queue[: _climb(starts, parents, np.intp(node), seen, queue)]:
            totals[node], seen[above] = max(totals[node], counts[above]), 0
    return counts, totals
