import json
import pickle
import random
from itertools import pairwise

import numpy as np
import pytest
from dask_cluster import dask_cluster
from real_data import data

import relatum
from relatum.evaluation import marked_texts
from relatum.text import passages

MONEY, RIVER = "depository_financial_institution.n.01", "bank.n.01"


def concepts(mentions):
    return {mention.text: mention.concept for mention in mentions}


def test_the_context_decides_and_says_how(kb):
    found = kb.annotate("The jaguar slept on the river bank", explain=True)
    assert concepts(found) == {
        "jaguar": "jaguar.n.01",
        "slept": "sleep.v.01",
        "river": "river.n.01",
        "bank": RIVER,
    }
    assert found[-1].clues[0] == "river" and found[-1].description.startswith("sloping land")
    assert concepts(kb.annotate("The bank refused her a loan."))["bank"] == MONEY
    assert concepts(kb.annotate("We will book two seats."))["book"].split(".")[1] == "v"


def test_names_get_their_articles_and_unknown_ones_none(full_kb):
    parked = concepts(full_kb.annotate("She parked her Jaguar outside the bank"))
    assert "car" in parked["Jaguar"].lower() and parked["bank"] == "depository_financial_institution.n.01"
    found = concepts(
        full_kb.annotate("Steve Jobs met Zorblax Smith in the United Kingdom. Jobs sold a Macintosh.")
    )
    assert found["Steve Jobs"] == found["Jobs"] == "wiki:Steve Jobs"
    assert found["United Kingdom"] == "wiki:United Kingdom"
    assert not {"Smith", "Zorblax Smith"} & found.keys()


def test_offsets_are_exact_in_any_text(wiki_kb, monkeypatch):
    monkeypatch.setattr(passages, "PASSAGE", 40)
    pieces = [
        "ice cream",
        "Algeria",
        "cafe\u0301",
        "İstanbul",
        "🦦",
        "dog's",
        "U.S.",
        "\r\n",
        "  ",
        "-",
        "ß",
        "\ud800",
        "sea\notter",
        "!",
    ]
    chance = random.Random(0)
    for _ in range(30):
        text = " ".join(chance.choices(pieces, k=chance.randrange(30)))
        found = wiki_kb.annotate(text)
        assert all(text[m.start : m.end] == m.text == m.text.strip() and 0 < m.confidence <= 1 for m in found)
        assert all(a.end <= b.start for a, b in pairwise(found))
    assert concepts(wiki_kb.annotate("🦦 İ ice cream")) == {"ice cream": "ice_cream.n.01"}


def test_given_spans_it_only_chooses(kb):
    text = "The geese fly to a qwxz!"
    found = kb.annotate(
        text, "wordnet", [(10, 13, "n"), (4, 9, "n", "goose"), (19, 23), (23, 24), (10, 13, "v")]
    )
    assert [mention.concept for mention in found] == ["fly.n.01", "goose.n.01", None, None, "fly.v.01"]
    assert kb.annotate([text, None], spans=[[(4, 9)], []]) == [kb.annotate(text, spans=[(4, 9)]), []]
    for spans in ([(3, 99)], [(5, 4)], [(0, 3, "x")], [(0.5, 2)], [4]):
        with pytest.raises(relatum.InputError, match=r"[Ss]pan"):
            kb.annotate(text, spans=spans)
    with pytest.raises(relatum.InputError, match="Did you mean 'wordnet'"):
        kb.annotate(text, "wordnt")


def test_an_ontologys_concepts_and_their_namesakes(tmp_path, write):
    kb = relatum.open(tmp_path / "store")
    rows = "id,parent,label\n1,,metal\n2,1,mercury\n3,1,white lead\n4,,planet\n5,4,mercury\n6,4,Venus\n"
    kb.ingest_ontology(write(rows, "things.csv"))
    assert concepts(kb.annotate("Mercury is 2 steps from Venus")) == {
        "Mercury": "things:5",
        "Venus": "things:6",
    }
    assert concepts(kb.annotate("Paint has white lead and mercury", "things"))["mercury"] == "things:2"


def test_it_shows_with_the_text_escaped(kb):
    found = kb.annotate('<script>alert("dog")</script> \x1b[31m cat', explain=True)
    assert "<script" not in found._repr_html_() and "&lt;" in found._repr_html_()
    assert "\x1b" not in str(found) and "dog.n.01" in str(found)
    assert [m.clues for m in pickle.loads(pickle.dumps(found))] == [m.clues for m in found]


def test_senses_beat_the_commonest_and_confidences_hold(kb):
    path = data("senses/senseval3.data.xml")
    ours, commonest = kb.evaluate(path, resamples=20)
    assert (round(commonest["f1"], 3), commonest["measure"]) == (0.662, "commonest sense")
    assert ours["f1_low"] < ours["f1"] > 0.685
    found = [
        (mention.confidence, mention.concept in {r.senses[0][0] for r in kb.lookup(terms) if r.senses})
        for text, spans, gold in marked_texts.load(path).texts
        for mention, terms in zip(kb.annotate(text, "wordnet", spans), gold, strict=True)
    ]
    assert np.mean([right for sure, right in found if 0.7 < sure < 0.9]) == pytest.approx(0.8, abs=0.06)


def test_articles_beat_the_commonest(full_kb):
    ours, commonest = full_kb.evaluate(data("entities/aquaint"), resamples=0)
    assert ours["recall"] > commonest["recall"] + 0.03


def test_the_model_takes_part(model_kb, wiki_kb):
    alone, helped = (
        engine.annotate("She cashed a cheque at the bank.", spans=[(27, 31)])[0]
        for engine in (wiki_kb, model_kb)
    )
    assert alone.concept == helped.concept == MONEY and helped.confidence > alone.confidence


def test_files_json_lines_and_a_cluster(cli, kb, wordnet_store, write, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"The\r\n\r\notter")
    lines = write('{"id": 7, "text": "A dog barks", "spans": [[2, 5]]}\n', "b.jsonl")
    done = cli("annotate", tmp_path / "a.txt", lines, "--format", "json", store=wordnet_store)
    assert [(row["document"][-5:], row["start"], row["text"]) for row in json.loads(done.stdout)] == [
        ("a.txt", 7, "otter"),
        ("7", 2, "dog"),
    ]
    assert "Cannot read" in cli("annotate", "missing.txt", store=wordnet_store).stderr
    texts = ["The bank refused her a loan.", "", "Otters swim."] * 10
    with dask_cluster(tmp_path) as running:
        assert kb.annotate(texts, cluster=running.address) == kb.annotate(texts)


def test_a_users_own_marked_mentions(kb, write):
    row = {"text": "The bank refused her a loan.", "mentions": [{"start": 4, "end": 8, "concept": MONEY}]}
    assert [own["f1"] for own in kb.evaluate(write(json.dumps(row), "own.jsonl"), resamples=0)] == [1, 0]
    with pytest.raises(relatum.InputError, match="not a set of marked mentions"):
        kb.evaluate(write('{"text": "a"}', "bad.jsonl"))
