import json
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import relatum
from relatum.tasks import label_scores, match

LABELS = ["Pets", "Musical Instruments", "Bedding & Linens", "Shoes", "Cosmetics", "Zorblax"]
CASES = [
    ("kittens", "Pets", "inflected"),
    ("Trumpett", "Musical Instruments", "corrected"),
    ("bed sheets 500g", "Bedding & Linens", "inflected"),
    ("#sneakers", "Shoes", "inflected"),
    ("hiking boots", "Shoes", "guessed"),
    ("lipstick.n.01", "Cosmetics", "exact"),
    ("zorblaks", None, "unknown"),
    ("zorblex", "Zorblax", "guessed"),
    *((blank, None, "unknown") for blank in ("N/A", "n.a.", "#N/A", "", " - ", None, "null", "qwxz")),
]
TERMS = [term for term, _, _ in CASES]


def test_each_term_gets_its_label_and_says_how_it_was_read(kb):
    found = kb.match(TERMS, LABELS)
    assert found.column_names == ["term", "label", "score", "status"]
    assert [(row["label"], row["status"]) for row in found.to_pylist()] == [case[1:] for case in CASES]
    assert found["score"].is_null() == found["label"].is_null()


def test_a_result_depends_on_neither_the_other_terms_nor_the_blocks(model_kb, monkeypatch):
    whole = model_kb.match(TERMS, LABELS, 3).to_pylist()
    assert [row for term in TERMS for row in model_kb.match([term], LABELS, 3).to_pylist()] == whole
    monkeypatch.setattr(label_scores, "CELLS_AT_ONCE", 20)
    monkeypatch.setattr(match, "TERMS_AT_ONCE", 3)
    assert model_kb.match(TERMS, LABELS, 3).to_pylist() == whole


def test_k_threshold_lookup_and_measure(kb):
    found = kb.match(["dog", "tea"], ["coffee", "wolf", "cat"], 2, 0.6).to_pylist()
    assert [(row["term"], row["label"]) for row in found] == [
        ("dog", "wolf"),
        ("dog", "cat"),
        ("tea", "coffee"),
    ]
    assert found[0]["score"] == pytest.approx(kb.score("dog", "wolf"))
    assert kb.match(["dog"], ["algebra"], threshold=0.5).to_pylist()[0]["label"] is None
    assert kb.match(["lipstik"], LABELS, lookup="guessed")["status"].to_pylist() == ["unknown"]
    assert kb.match(["dog"], ["wolf"], measure="wup")["score"][0].as_py() == kb.score("dog", "wolf", "wup")
    assert len(kb.match([], LABELS)) == len(kb.match([])) == 0


def test_a_list_against_itself_finds_duplicates(kb):
    twins = [
        ("sofa", "Sofas"),
        ("dog", "dog"),
        ("cable 2m", "Cable 2m"),
        ("cable 5m", "cable 5m "),
        ("recieve", "receive"),
    ]
    terms = [*(term for pair in twins for term in pair), "N/A", "N/A", "algebra"]
    expected = [*(term for pair in twins for term in pair[::-1]), None, None, None]
    assert kb.match(terms, threshold=0.95)["label"].to_pylist() == expected


def test_terms_are_matched_to_an_ontologys_concepts(tmp_path, write):
    kb = relatum.open(tmp_path / "store")
    obo = "[Term]\nid: X:1\nname: sign\n\n"
    obo += '[Term]\nid: X:2\nname: Macrocephaly\nsynonym: "Big head" EXACT []\nis_a: X:1\n'
    kb.ingest_ontology(write(obo, "signs.obo"))
    (row,) = kb.match(["big heads"], "signs").to_pylist()
    assert (row["label"], row["description"]) == ("signs:X:2", "Macrocephaly")
    with pytest.raises(relatum.InputError, match="Did you mean 'signs'"):
        kb.match(["head"], "sign")


def test_products_with_slips_find_their_categories(kb):
    words = ["violin", "trumpet", "clarinet", "sandal", "slipper", "mascara", "blanket"]
    slips = [word[:3] + word[4] + word[3] + word[5:] for word in words]
    assert kb.match(slips, LABELS)["label"] == kb.match(words, LABELS)["label"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames_go_in_wherever_lists_do(kb, frame):
    a, b = ["dog", None, "tea"], ["cat", "car", "milk"]
    one, two = frame({"a": a}), frame({"a": a, "b": b})
    for method in (kb.scores, kb.text_scores):
        np.testing.assert_array_equal(method(two), method(zip(a, b, strict=True)))
    for given in (one, one["a"]):
        for method in (kb.matrix, kb.known, kb.text_matrix):
            np.testing.assert_array_equal(method(given), method(a))
        assert kb.match(given, two["b"]) == kb.match(a, b)
        assert (kb.features(given) != kb.features(a)).nnz == 0
        assert kb.nearest("wolf", 1, among=given)[0][0] == "dog"


@pytest.mark.parametrize("measure", ["walk", "gloss-vector", "esa", "lsa", "embedding", "hybrid"])
def test_features_are_unit_rows_whose_products_are_the_scores(model_kb, measure):
    terms = ["algeria", "angola", "", "algeria"]
    rows = model_kb.features(terms, measure)
    products = (rows @ rows.T).toarray()
    np.testing.assert_allclose(products.diagonal(), [1, 1, 0, 1], atol=1e-5)
    assert (model_kb.features(terms[1:2], measure) != rows[[1]]).nnz == 0
    if measure != "hybrid":
        np.testing.assert_allclose(
            products, np.nan_to_num(model_kb.matrix(terms, measure=measure)), atol=1e-5
        )
    with pytest.raises(relatum.MeasureError, match="no features"):
        model_kb.features(terms, "wup")


def test_the_command_adds_its_columns_to_the_file(cli, wordnet_store, write):
    table = write("id;tag;score\n1;Trumpett;=1+1\n2;;x\n3;N/A;y\n")
    labels = write("\n".join(LABELS), "labels.txt")
    done = cli("match", table, "--labels", labels, "--format", "csv", store=wordnet_store)
    header, first, *rest = (line.split(",") for line in done.stdout.splitlines())
    assert header == ["id", "tag", "input_score", "label", "score", "status"]
    assert first[:4] == ["1", "Trumpett", "'=1+1", "Musical Instruments"]
    assert rest == [["2", "", "x", "", "", "unknown"], ["3", "N/A", "y", "", "", "unknown"]]
    assert "also an input" in cli("match", table, "--labels", labels, "-o", table, store=wordnet_store).stderr


@pytest.mark.parametrize(
    ("command", "lines", "key", "answers"),
    [
        ("score", ["dog,cat", "tea,milk", "qwxz,dog"], "a", ["dog", "tea", "qwxz"]),
        (
            "match",
            ["kitten", "Paris, France", "N/A", "violins"],
            "term",
            ["kitten", "Paris, France", "N/A", "violins"],
        ),
    ],
)
def test_on_a_pipe_each_line_is_answered_as_it_comes(wordnet_store, write, command, lines, key, answers):
    arguments = [command, "--format", "jsonl", "--store", wordnet_store]
    arguments += ["--labels", write("\n".join(LABELS), "labels.txt")] * (command == "match")
    with subprocess.Popen(
        [sys.executable, "-m", "relatum.cli", *arguments], stdin=-1, stdout=-1, text=True
    ) as process:
        (timer := threading.Timer(120, process.kill)).start()
        for line, answer in zip(lines, answers, strict=True):
            print(line, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())[key] == answer
        timer.cancel()
    assert process.returncode == 0
