"""A real model, alone and in the hybrids; and short texts without one."""

import os
import shutil
from itertools import product

import numpy as np
import pytest

import relatum
from relatum.graph.vectors.encoder import Encoder
from relatum.measures.pretrained.embeddings import Embeddings

TERMS = ["dog", "Cats", "covid", "ice cream", "bank.n.01", "wiki:Algeria", "unaffordable", "dog.n.99", ""]
TEXTS = ["The dog chased a cat.", "Wolves hunt deer.", "Banks lend money to firms. " * 150, "the of", ""]
MEASURES = ["embedding", "hybrid", "hybrid-sim"]


@pytest.mark.parametrize("measure", MEASURES)
def test_a_score_does_not_depend_on_its_batch(model_kb, model_store, measure):
    matrix, texts = model_kb.matrix(TERMS, measure=measure), model_kb.text_matrix(TEXTS, measure=measure)
    assert np.isfinite(matrix[:-2, :-2]).all() and np.isnan(matrix[-2:]).all() and np.isnan(texts[-1]).all()
    np.testing.assert_array_equal(matrix, matrix.T)
    with relatum.open(model_store) as fresh:
        singles = [fresh.scores([pair], measure)[0] for pair in product(TERMS, TERMS)]
        np.testing.assert_array_equal(matrix.ravel(), singles)
        singles = [fresh.text_scores([pair], measure)[0] for pair in product(TEXTS, TEXTS)]
        np.testing.assert_array_equal(texts.ravel(), singles)


@pytest.mark.parametrize(("measure", "cue"), [*product(MEASURES, ["covid", "dog.n.01", "wiki:Algeria"])])
def test_nearest_keeps_to_its_kind_with_true_scores(model_kb, measure, cue):
    terms, scores = zip(*model_kb.nearest(cue, 5, measure), strict=True)
    assert list(scores) == [model_kb.score(cue, term, measure) for term in terms]
    assert {("." in term[-5:], ":" in term) for term in terms} == {("." in cue, ":" in cue)}


def test_embedding_is_the_models_own_cosine(model_kb, minilm):
    import onnxruntime
    import tokenizers

    padded = tokenizers.Tokenizer.from_file(minilm / "tokenizer.json").compile().encode_batch(TEXTS[:2])
    ids, mask = np.array([e.ids for e in padded]), np.array([e.attention_mask for e in padded])
    given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
    a, b = (
        onnxruntime.InferenceSession(minilm / "onnx/model.onnx").run(None, given)[0] * mask[..., None]
    ).sum(1)
    assert model_kb.score_texts(*TEXTS[:2], "embedding") == pytest.approx(
        a @ b / np.sqrt(a @ a * (b @ b)), abs=1e-4
    )


def test_the_end_of_a_long_text_counts(model_kb):
    otters = "Sea otters eat urchins among the kelp. " * 100
    assert (
        model_kb.score_texts(TEXTS[2] + otters, otters, "embedding")
        > 0.5
        > model_kb.score_texts(TEXTS[2], otters, "embedding")
    )


def test_the_model_brings_new_words_but_no_gibberish(model_kb):
    assert model_kb.score("covid", "influenza") > model_kb.score("covid", "banana") + 0.25
    assert [r.status for r in model_kb.lookup(["covid", "pilllow", "qwxz"])] == [
        "guessed",
        "corrected",
        "unknown",
    ]
    assert model_kb.known(["covid", "pilllow", "qwxz"]).tolist() == [True, False, False]
    assert not model_kb.known(["covid"], model=0)[0]


def test_an_explanation_gives_the_models_share_and_the_graphs_reasons(model_kb):
    for why in (model_kb.explain("coffee", "cup"), model_kb.explain_texts(*TEXTS[:2])):
        assert "% from the model" in why.summary
        assert 0 < sum(item.weight for item in why.evidence) < why.score
    assert "sloping land" in model_kb.explain("bank.n.01", "river", "embedding").summary


def test_each_text_is_encoded_once(model_store, monkeypatch):
    kb, seen, encode = relatum.open(model_store), [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: (seen.extend(texts), encode(self, texts))[1])
    for measure in MEASURES:
        kb.text_matrix(TEXTS[:3] * 2, measure=measure), kb.explain_texts(*TEXTS[:2], measure)
    assert sorted(seen) == sorted(TEXTS[:3])


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_can_encode(model_kb):
    model_kb.text_matrix(TEXTS, measure="embedding")
    if not (child := os.fork()):
        os._exit(int(not model_kb.score_texts("Otters swim. " * 9000, "Seals dive.", "embedding") > 0))
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.usefixtures("gold")
def test_the_model_makes_hybrid_better(model_kb):
    for name in ("ws353", "semrel"):
        without, alone, both = (
            run.value for run in model_kb.evaluate(name, ["hybrid:model=0", *MEASURES[:2]], resamples=0).runs
        )
        assert both > max(without + 0.02, alone - 0.005)


@pytest.mark.usefixtures("gold")
def test_a_models_scale_does_not_matter_and_a_useless_one_weighs_nothing(
    model_kb, kb, wordnet_store, tmp_path
):
    words, rows = model_kb._workspace.store.view(Embeddings).common
    other, found = relatum.open(shutil.copytree(wordnet_store, tmp_path / "store")), []
    for vectors in (rows, rows + 6000.0, np.random.default_rng(0).normal(size=rows.shape)):
        entries = (
            words.at(i).replace(" ", "_").encode() + b" " + row.tobytes()
            for i, row in enumerate(vectors.astype("<f4"))
        )
        (tmp_path / "v.bin").write_bytes(b"%d %d\n" % rows.shape + b"".join(entries))
        other.ingest_vectors(tmp_path / "v.bin", replace=True)
        found.append(other.matrix(["dog", "cat", "car", "river", "music", "piano"]))
    alone = kb.matrix(["dog", "cat", "car", "river", "music", "piano"])
    assert np.abs(found[0] - found[1]).max() < 0.03 < np.abs(found[0] - alone).max()
    assert np.abs(found[2] - alone).max() < 0.01


def test_short_texts_are_aligned_word_by_word(kb):
    first, same, other = "A man buys a car.", "A guy purchases an automobile.", "A man buys a horse."
    assert kb.score_texts(first, same) > kb.score_texts(first, other)
    assert "car ~ automobile" in [item.label for item in kb.explain_texts(first, same).evidence]
    texts = [first, same, other, *TEXTS]
    np.testing.assert_array_equal(kb.text_matrix(texts).ravel(), kb.text_scores(product(texts, texts)))


@pytest.mark.parametrize(
    "layout", ["{},{},{}\n", "{}\t{}\t{}\n", 'x,"{}\n{}",{}\n'], ids=["commas", "tabs", "stacked"]
)
def test_a_users_own_sentence_pairs_are_scored_as_texts(kb, write, layout):
    rows = [
        ("A man is buying a car.", "A man is purchasing an automobile.", 5),
        ("A dog runs in the park.", "A cat runs in the garden.", 3),
        ("She plays the piano at night.", "The bank raised its rates again.", 0),
    ]
    (run,) = kb.evaluate(write("".join(layout.format(*row) for row in rows)), resamples=0).runs
    assert run.scores.tolist() == [kb.score_texts(a, b) for a, b, _ in rows]
    assert run.value == pytest.approx(1)
