import csv
import gzip
import itertools
import json
import subprocess
import sys

import pytest

from relatum.files.pairs import Layout, PairFile
from relatum.tasks import batch

PAIRS = """id;word1;word2;score;note
1;dog;wolf;8,5;=1+1
2;xqzt;dog;1;
3;ice cream;null;2;NA
4;dog;wolf;9;again
"""


@pytest.fixture
def score(cli, wordnet_store):
    return lambda *arguments, **options: cli("score", *arguments, store=wordnet_store, **options)


@pytest.fixture
def pairs(tmp_path):
    (tmp_path / "pairs.csv").write_text(PAIRS)
    return tmp_path / "pairs.csv"


def test_one_pair_under_several_measures(score, kb):
    rows = json.loads(score("dog", "wolf", "-m", "wup", "-m", "lin", "--format", "json").stdout)
    assert rows == [
        {"a": "dog", "b": "wolf", "measure": measure, "score": kb.score("dog", "wolf", measure)}
        for measure in ("wup", "lin")
    ]


def test_one_pair_imports_nothing_heavy(wordnet_store):
    command = [sys.executable, "-X", "importtime", "-m", "relatum.cli", "score", "dog", "wolf", "-m", "wup"]
    done = subprocess.run([*command, "--store", wordnet_store], capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "numba" in imported
    assert not imported & {"pyarrow", "duckdb", "nltk", "scipy.stats", "matplotlib", "relatum.evaluation"}


def test_a_file_keeps_its_order_and_its_other_columns(score, kb, pairs):
    done = score("--pairs", pairs, "-m", "wup", "--format", "json")
    rows = json.loads(done.stdout)
    assert rows[0] == {
        "a": "dog",
        "b": "wolf",
        "measure": "wup",
        "score": kb.score("dog", "wolf", "wup"),
        "id": "1",
        "input_score": "8,5",
        "note": "=1+1",
    }
    assert [(row["id"], row["score"] is None) for row in rows] == [(n, n == "2") for n in "1234"]
    assert done.stderr == "wup: scored 3 of 4 pairs; 1 unknown term ('xqzt').\n"


def test_standard_input_to_a_compressed_file(score, tmp_path):
    done = score("-m", "wup", "-o", tmp_path / "out.tsv.gz", stdin="dog.n.01 cat.n.01\n")
    assert done.stdout == ""
    assert gzip.decompress((tmp_path / "out.tsv.gz").read_bytes()).startswith(
        b"a\tb\tmeasure\tscore\ndog.n.01\tcat.n.01\twup\t0.857"
    )


def test_the_output_never_takes_the_place_of_the_input(score, pairs):
    before, link = pairs.read_bytes(), pairs.with_name("link.csv")
    link.hardlink_to(pairs)
    for output in (pairs, link):
        assert "is also an input" in score("--pairs", pairs, "-o", output, "-m", "wup").stderr
    assert pairs.read_bytes() == before


def test_the_output_holds_no_formula(score, pairs):
    output = pairs.with_name("out.csv")
    assert score("--pairs", pairs, "-o", output, "-m", "wup").returncode == 0
    assert [row["note"] for row in csv.DictReader(output.read_text().splitlines())] == [
        "'=1+1",
        "",
        "NA",
        "again",
    ]


def test_a_late_fault_leaves_the_output_as_it_was(score, pairs):
    text = PAIRS + "5;cup;tea;1;\n" * 1000 + '6;"cup;tea;1;\n'
    pairs.write_text("as it was")
    done = score("-o", pairs, "-m", "wup", stdin=text)
    assert done.returncode == 1
    assert "line 1006: a quote opens" in done.stderr
    assert pairs.read_text() == "as it was"
    assert list(pairs.parent.iterdir()) == [pairs]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ice", "cream", "dessert"], "quotes around a phrase"),
        (["dog", "cat", "--pairs", "x.csv"], "not both"),
        (["dog", "wolff", "-m", "wup", "-m", "wupp"], "Did you mean"),
        (["--pairs", "absent.csv"], "Cannot read absent.csv"),
        (["dog", "cat", "-o", "out.xlsx"], "Cannot write a .xlsx file"),
        (["dog", "cat", "-o", "absent/out.csv"], "folder that exists"),
    ],
)
def test_mistakes_get_one_message_and_no_rows(score, arguments, message):
    done = score(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr


def test_rows_stream_a_chunk_at_a_time(kb, pairs, monkeypatch):
    monkeypatch.setattr(batch, "PAIRS_AT_ONCE", 3)
    sizes = []

    def scores(measure, terms, left, right, real=batch.scoring.scores_at):
        sizes.append(len(left))
        return real(measure, terms, left, right)

    monkeypatch.setattr(batch.scoring, "scores_at", scores)
    measures = {name: kb._workspace.measure(name) for name in ("wup", "path")}
    chunks = batch.Batch(PairFile.open(pairs, Layout()), measures).chunks()
    rows = itertools.chain(next(chunks).rows(), (row for chunk in chunks for row in chunk.rows()))
    assert sizes == [3, 3]
    assert [(row[4], row[2]) for row in rows] == [(n, measure) for n in "1234" for measure in ("wup", "path")]
    assert sizes == [3, 3, 1, 1]
