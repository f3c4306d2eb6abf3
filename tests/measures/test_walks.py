import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from tiny_wordnet import write_wordnet

import relatum
from relatum.graph.concepts.walkable import walkable
from relatum.measures.vectors import cosine as vectors
from relatum.measures.vectors import pagerank
from relatum.measures.vectors.memory import VectorCache


def dense(sparse, size):
    return np.bincount(sparse[0], sparse[1], size)


def random_graph(seed, directed, weighted):
    graph, rng = nx.gnm_random_graph(60, 110, seed, directed), np.random.default_rng(seed)
    nx.set_edge_attributes(graph, {e: rng.integers(1, 5) if weighted else 1 for e in graph.edges}, "weight")
    return graph, walkable(nx.to_scipy_sparse_array(graph, dtype=float), weighted=weighted)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_both_solvers_equal_networkx(seed, directed, weighted):
    graph, arrays = random_graph(seed, directed, weighted)
    seeds, teleport = np.array([3, 7, 11]), np.array([0.5, 0.3, 0.2])
    theirs = nx.pagerank(
        graph, personalization=dict(zip(seeds, teleport, strict=True)), tol=1e-14, max_iter=999
    )
    theirs = np.array([theirs[node] for node in range(60)])
    np.testing.assert_allclose(dense(pagerank.exact(arrays, seeds, teleport), 60), theirs, atol=1e-9)
    np.testing.assert_allclose(dense(pagerank.push(arrays, seeds, teleport, 1e-9), 60), theirs, atol=1e-6)
    if not directed and all(graph.degree[node] for node in seeds):
        shortfall = theirs - dense(pagerank.push(arrays, seeds, teleport, 1e-3), 60)
        assert (shortfall > -1e-6).all() and (shortfall <= 1e-3 * arrays.degree + 1e-6).all()


def test_exact_ppr_is_the_cosine_of_networkx_pageranks(tmp_path):
    tree = nx.random_labeled_tree(40, seed=1)
    parents = {f"w{child}": [f"w{parent}"] for child, parent in nx.bfs_predecessors(tree, 0)}
    kb = relatum.open(tmp_path / "store")
    kb.ingest_wordnet(write_wordnet(tmp_path / "dict", parents))
    ranks = [nx.pagerank(tree, personalization={node: 1}, tol=1e-14, max_iter=999) for node in range(8)]
    p = np.array([list(rank.values()) for rank in ranks])
    p /= np.linalg.norm(p, axis=1, keepdims=True)
    np.testing.assert_allclose(
        kb.matrix([f"w{i}" for i in range(8)], measure="ppr:exact=true"), p @ p.T, atol=1e-7
    )


def test_cosines_equal_dense_ones():
    rng = np.random.default_rng(0)
    plain = rng.random((30, 50)) * (rng.random((30, 50)) < 0.3) * (np.arange(30) > 0)[:, None]
    rows = csr_array(plain)
    joined = vectors.join([vectors.unit((rows[[i]].indices[::-1], rows[[i]].data[::-1])) for i in range(30)])
    with np.errstate(invalid="ignore"):
        plain /= np.linalg.norm(plain, axis=1, keepdims=True)
    every = np.arange(30, dtype=np.int32)
    grid = vectors.cosines(joined, every[:, None], every, 50)
    np.testing.assert_allclose(grid, plain @ plain.T, atol=1e-8)
    np.testing.assert_array_equal(
        grid.ravel(), vectors.cosines(joined, every.repeat(30), np.tile(every, 30), 50)
    )


def test_the_vector_cache_is_bounded_and_keeps_the_newest(tmp_path):
    made = []

    def make(terms):
        made.extend(terms)
        return [vectors.unit((np.arange(100), np.ones(100))) for _ in terms]

    store = relatum.open(tmp_path)._workspace.store
    store.memory = 3000
    cache = VectorCache(store, make)
    for term in "abacab":
        cache.get([term])
    assert made == list("abcb")


@pytest.mark.parametrize("term", ["unaffordable", "self-driving car", "smartphones"])
def test_unlisted_terms_are_scored_by_their_parts(kb, term):
    near = {"unaffordable": "expensive", "self-driving car": "vehicle", "smartphones": "telephone"}[term]
    assert kb.score(term, near, "walk") > 3 * kb.score(term, "lichen", "walk")


def test_the_explanation_picks_senses_by_the_other_word(kb):
    assert kb.explain("bank", "river", "walk").senses[0].concept == "bank.n.01"
    assert kb.explain("bank", "loan", "walk").senses[0].concept == "depository_financial_institution.n.01"
