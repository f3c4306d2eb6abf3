"""What every measure promises, whatever it computes."""

import json
import math
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest

import relatum
from relatum.measures import registry

WORDS = ["dog", "Cats", "car", "music", "river", "ice cream", "anarchism", "run", "happy", "xqzzyk", ""]
TEXTS = ["The dog chased a cat across the garden.", "Wolves hunt deer.", "Banks lend money.", "the of", ""]
ON_WORDS = [name for name in registry.BUILT_IN if name not in ("profile", "embedding")]
VARIANTS = [
    "wup:over=wikipedia",
    "lin:over=wikipedia",
    "path:root=true",
    "res:ic=intrinsic",
    "wikiwalk:start=esa",
]


@pytest.fixture(scope="module")
def engine(wiki_store):
    return relatum.open(wiki_store)


@pytest.fixture(params=[*ON_WORDS, *VARIANTS])
def measure(request):
    return request.param


def test_pair_batch_and_matrix_agree(engine, measure):
    matrix = engine.matrix(WORDS, measure=measure)
    np.testing.assert_array_equal(matrix, matrix.T)
    np.testing.assert_array_equal(matrix.ravel(), engine.scores(product(WORDS, WORDS), measure))
    np.testing.assert_array_equal(matrix[::-1, :3], engine.matrix(WORDS[::-1], WORDS[:3], measure))
    known = np.flatnonzero(engine.known(WORDS, measure))
    singles = [engine.score(WORDS[i], WORDS[j], measure) for i, j in product(known, known)]
    np.testing.assert_array_equal(matrix[np.ix_(known, known)].ravel(), singles)


def test_scores_are_in_range_or_nan(engine, measure):
    matrix = engine.matrix(WORDS, measure=measure)
    low, high = registry.find(measure.partition(":")[0]).range
    scored = matrix[~np.isnan(matrix)]
    assert len(scored) >= 4 and np.isfinite(scored).all() and low <= scored.min() and scored.max() <= high
    assert np.isnan(matrix[-2:]).all()
    with pytest.raises(relatum.UnknownTermError, match="xqzzyk"):
        engine.score("music", "xqzzyk", measure)
    assert engine.scores([], measure).shape == (0,)
    assert engine.matrix([], ["dog"], measure).shape == (0, 1)


def test_threads_and_small_blocks_give_the_serial_result(engine, wiki_store, measure, monkeypatch):
    pairs = list(product(WORDS, WORDS))
    serial, fresh = engine.scores(pairs, measure), relatum.open(wiki_store)
    with ThreadPoolExecutor(4) as pool:
        shares = list(pool.map(lambda i: fresh.scores(pairs[i::4], measure), range(4)))
    for i, share in enumerate(shares):
        np.testing.assert_array_equal(share, serial[i::4])
    monkeypatch.setattr(fresh._workspace.measure(measure), "terms_at_once", 6)
    np.testing.assert_array_equal(fresh.scores(pairs, measure), serial)
    np.testing.assert_array_equal(fresh.matrix(WORDS, measure=measure).ravel(), serial)


def test_an_explanation_has_the_score_and_a_reason(engine, measure):
    why = engine.explain("algeria", "angola", measure)
    assert why.score == engine.score("algeria", "angola", measure) and not math.isnan(why.score)
    assert why.path or why.evidence or why.parts or why.summary
    assert json.loads(json.dumps(why.to_dict(), allow_nan=False))["measure"] == why.measure
    assert str(why).startswith(f"{why.measure}(algeria, angola)")


def test_nearest_scores_are_the_pairs_scores(engine, measure):
    found = engine.nearest("algeria", 5, measure)
    scores = [score for _, score in found]
    assert len(found) == 5 and scores == sorted(scores, reverse=True)
    assert scores == [engine.score("algeria", term, measure) for term, _ in found]


def test_documents(engine, measure):
    if not registry.find(measure.partition(":")[0]).describe()["documents"]:
        with pytest.raises(relatum.MeasureError, match="not documents"):
            engine.score_texts(*TEXTS[:2], measure)
        return
    matrix = engine.text_matrix(TEXTS, measure=measure)
    np.testing.assert_array_equal(matrix, matrix.T)
    assert matrix[0, 1] == engine.score_texts(*TEXTS[:2], measure)
    assert np.isfinite(matrix[:3, :3]).all() and np.isnan(matrix[3:]).all()


def test_the_contract_holds_on_real_articles(full_kb):
    for measure in (*ON_WORDS, *VARIANTS):
        test_pair_batch_and_matrix_agree(full_kb, measure)
        test_scores_are_in_range_or_nan(full_kb, measure)
        test_an_explanation_has_the_score_and_a_reason(full_kb, measure)
        test_nearest_scores_are_the_pairs_scores(full_kb, measure)
        test_documents(full_kb, measure)
