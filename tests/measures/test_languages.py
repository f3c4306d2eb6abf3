"""Terms of other languages, on the Open Multilingual Wordnet's own files."""

import numpy as np
import pytest

import relatum


@pytest.mark.parametrize(
    ("term", "status", "form", "sense"),
    [
        ("gatto@it", "exact", "gatto@it", "cat.n.01"),
        ("gatti@ita", "inflected", "gatto@it", "cat.n.01"),
        ("l'école@fr", "inflected", "école@fr", "school.n.01"),
        ("pommes de terre@fr", "inflected", "pomme de terre@fr", "potato.n.01"),
        ("Einstein@fr", "exact", "Einstein", "einstein.n.01"),
        ("dog@en", "exact", "dog", "dog.n.01"),
        ("dog@fr", "guessed", "dog@fr", "dog.n.01"),
        ("voitrue@fr", "corrected", "voiture@fr", "car.n.01"),
    ],
)
def test_readings(lexicon_kb, term, status, form, sense):
    (reading,) = lexicon_kb.lookup([term])
    assert (reading.status, reading.form, reading.senses[0][0]) == (status, form, sense)


@pytest.mark.parametrize("measure", ["hybrid", "hybrid-sim", "wup", "walk", "gloss-vector"])
def test_a_default_language_is_a_tag_on_each_term(lexicon_kb, kb, measure):
    score = lexicon_kb.score("gatto@it", "cane@it", measure)
    assert (
        score
        == lexicon_kb.score("gatto", "cane", measure, lang="it")
        == lexicon_kb.score({"gatto"}, "cane", measure, lang="ita")
    )
    assert score > lexicon_kb.score("gatto", "algebra@en", measure, lang="it")
    words = ["case", "dog", "pane", "Paris", "unaffordable", "la", "wiki:Kelp"]
    np.testing.assert_array_equal(lexicon_kb.matrix(words, None, measure), kb.matrix(words, None, measure))


def test_nearest_answers_in_the_language_asked_for(lexicon_kb):
    found = dict(lexicon_kb.nearest("médecin@fr"))
    assert found["docteur@fr"] == lexicon_kb.score("médecin@fr", "docteur@fr")
    assert "chitarra" in dict(lexicon_kb.nearest("guitar@en", lang="it"))
    assert {"dog", "puppy"} < dict(lexicon_kb.nearest("chien@fr", lang="en")).keys()


def test_lists_and_texts(lexicon_kb):
    rows = lexicon_kb.match(
        ["chatons", "pommes rouges", "N/A", "violin@en"], ["animaux", "musique", "fruits"], lang="fr"
    )
    assert rows["label"].to_pylist() == ["animaux", "fruits", None, "musique"]
    texts = ["Un chien se repose sur le lit.", "Les banques ont augmenté leurs taux."]
    ((near, far),) = lexicon_kb.text_matrix(["Le chat dort sur le canapé."], texts, lang="fr")
    assert near > 5 * far
    assert lexicon_kb.to_networkx("chats@fr", 1).has_edge("chat@fr", "cat.n.01")


def test_a_language_that_the_store_lacks_is_named(lexicon_kb):
    for call in (
        lambda: lexicon_kb.score("gato@pt", "dog"),
        lambda: lexicon_kb.score("gato", "cão", lang="pt"),
    ):
        with pytest.raises(relatum.RelatumError, match=r"language 'pt'.*ingest lexicon"):
            call()


def test_accuracy(lexicon_kb, gold):
    rows = lexicon_kb.evaluate(["rg65-fr", "rg65-en-fr", "ws353-it"], "hybrid", resamples=0)
    assert np.all(np.array([row["spearman"] for row in rows]) > [0.84, 0.88, 0.61])
