import math
import random
from contextlib import nullcontext

import numpy as np
import pytest
from dask_cluster import dask_cluster
from real_data import data

import relatum
from relatum.core.arrays import unit_rows
from relatum.measures.vectors.memory import VectorCache
from relatum.measures.wordnet.rough_walks import RoughWalks
from relatum.tasks import cluster


@pytest.mark.parametrize(
    ("measure", "sets"),
    [
        ("walk", {"ws353": 0.74, "men-test": 0.81, "rg65": 0.86}),
        ("hybrid", {"ws353": 0.75, "men-test": 0.83, "rg65": 0.875}),
        ("hybrid-sim", {"simlex": 0.68}),
    ],
)
def test_accuracy_on_wordnet(kb, monkeypatch, measure, sets):
    monkeypatch.setenv("RELATUM_DATASETS", str(data("gold")))
    for row in kb.evaluate(list(sets), [measure], resamples=10):
        assert row["spearman"] >= sets[row["dataset"]], row["dataset"]


@pytest.mark.usefixtures("gold")
def test_accuracy_with_real_articles(full_kb):
    floors = {"ws353": 0.82, "men-test": 0.85, "rg65": 0.89, "bless": 0.84, "lee": 0.75, "semrel": 0.76}
    for run in full_kb.evaluate(list(floors), resamples=0).runs:
        assert run.value >= floors[run.dataset.name], run.dataset.name


def test_wikipedia_makes_hybrid_better(kb, full_kb, monkeypatch):
    monkeypatch.setenv("RELATUM_DATASETS", str(data("gold")))
    alone, helped = (engine.evaluate("men-dev", resamples=10)[0]["spearman"] for engine in (kb, full_kb))
    assert helped > alone + 0.015


def test_with_no_other_part_hybrid_is_a_rough_walk_on_a_log_scale(kb):
    walk, rough = kb._workspace.measure("walk"), kb._workspace.store.view(RoughWalks)
    senses = walk.senses(["dog", "wolf"])
    walks = rough.of(senses._replace(weights=walk.teleport(*senses[1:])), np.zeros(2, bool))
    u, v = unit_rows([np.bincount(*row, walk.dimensions) for row in walks.rows()])
    assert u @ v == pytest.approx(kb.score("dog", "wolf", "walk"), abs=0.02)
    mean = math.log1p(100 * u @ v) / math.log(101)
    expected = math.log1p(mean / 0.4) / math.log(3.5)
    assert kb.score("dog", "wolf", glosses=0, ancestors=0, stem=0, kinds=0) == pytest.approx(
        expected, abs=1e-4
    )  # Entries have 15 bits.
    assert kb.score("dog", "dog") == kb.score("hot", "hot", "hybrid-sim") == 1


@pytest.mark.parametrize(
    ("term", "near", "far"),
    [
        ("Harry Potter", "wizard", "kiln"),
        ("C++", "programming", "river"),
        ("Nintendo", "game", "river"),
        ("wiki:Albert Einstein", "physics", "banana"),
        ("dog.n.01", "wiki:Cat", "wiki:Algebra"),
    ],
)
def test_a_term_that_one_source_knows_meets_the_others(full_kb, term, near, far):
    assert full_kb.score(term, near) > full_kb.score(term, far) + 0.1


@pytest.mark.parametrize("name", ["wiki:Dog cat", "dog.n.99", "pets:dog", "dog#n#1", " ", "-", "the"])
def test_a_wrong_name_is_not_read_as_words(wiki_kb, name):
    with pytest.raises(relatum.UnknownTermError):
        wiki_kb.score(name, "dog")


@pytest.mark.parametrize(
    ("word", "alike", "opposed"),
    [
        ("hot", "warm", "cold"),
        ("allow", "permit", "ban"),
        ("car", "automobile", "gasoline"),
        ("not good", "bad", "good"),
        ("unaffordable", "expensive", "affordable"),
    ],
)
def test_opposites_and_associates_are_not_alike(kb, word, alike, opposed):
    assert kb.score(word, alike, "hybrid-sim") > 1.5 * kb.score(word, opposed, "hybrid-sim")


def test_a_wiki_in_another_language_needs_no_wordnet(tmp_path):
    kb = relatum.open(tmp_path)
    kb.ingest_wikipedia(data("dump-samples/ltgwiki-pages-articles.xml.bz2"))
    assert kb.score("Latveja", "Lītova") > kb.score("Latveja", "Saule")
    assert len(kb.nearest("Latveja", 3)) == 3
    assert list(kb.info()["sources"]) == ["wikipedia"]


def test_the_evidence_is_part_of_the_score(wiki_kb):
    why = wiki_kb.explain("coffee", "cup")
    assert 0 < sum(evidence.weight for evidence in why.evidence) < why.score
    assert [sense.concept for sense in why.senses] == ["coffee.n.01", "cup.n.01"]


def test_the_table_of_familiar_words_gives_the_pairs_own_scores(kb):
    hybrid = kb._workspace.measure("hybrid")
    for cue in ("violin", "geese", "unaffordable"):
        found = [*hybrid.familiar([cue], 10_000, None, np.ravel).items()][::100]
        assert len(found) > 50
        np.testing.assert_array_equal(
            kb.scores([(cue, word) for word, _ in found]), [score for _, score in found]
        )


@pytest.mark.parametrize("measure", ["hybrid", "walk"])
def test_a_batch_too_large_to_remember_makes_each_vector_about_once(kb, wordnet_store, monkeypatch, measure):
    chance, made, remember = random.Random(0), [], VectorCache._remember
    words = [word for word, _ in kb.nearest("thing", 299, "wup", rare=True, offensive=True)] + ["xqzzyk"]
    pairs = [chance.choices(words, k=2) for _ in range(2000)]
    expected = kb.scores(pairs, measure)
    monkeypatch.setattr(
        VectorCache, "_remember", lambda cache, terms: made.extend(terms) or remember(cache, terms)
    )
    np.testing.assert_array_equal(relatum.open(wordnet_store, memory="1MB").scores(pairs, measure), expected)
    assert len(words) <= len(made) < 1.2 * len(words)


def test_nearest_keeps_to_the_terms_sort(wiki_kb):
    assert all(".n." in term for term, _ in wiki_kb.nearest("dog.n.01", 5))
    assert all(term.startswith("wiki:") for term, _ in wiki_kb.nearest("wiki:Algeria", 5))
    assert "sea otter" in dict(wiki_kb.nearest("Otter", 20, rare=True, offensive=True))


def test_a_cluster_gives_the_same_scores_though_a_worker_is_killed(kb, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "PAIRS_PER_TASK", 50)
    words = ["dog", "cat", "river", "bank", "xqzzyk", "music", "piano", "run"]
    pairs = np.random.default_rng(0).choice(words, (2000, 2)).tolist()
    with dask_cluster(tmp_path) as running:

        def kill_a_worker(*_):
            return nullcontext(lambda amount: running.workers[0].kill())

        np.testing.assert_array_equal(
            kb.scores(pairs, "wup", cluster=running.address), kb.scores(pairs, "wup")
        )
        monkeypatch.setattr(cluster, "task", kill_a_worker)
        np.testing.assert_array_equal(kb.scores(pairs, cluster=running.address), kb.scores(pairs))
