import csv
import hashlib
import re

import pytest
from web_server import WebServer

from relatum import DownloadError, InputError
from relatum.evaluation import catalogue, marked_texts
from relatum.evaluation.datasets import load
from relatum.files.pairs import Layout

SIZES = {
    "rg65": 65,
    "stsb": 1379,
    "stsb-dev": 1500,
    "semrel": 250,
    "semrel-train": 5500,
    "mc30": 30,
    "yp130": 130,
    "simlex": 999,
    "gur65": 65,
    "rg65-fr": 65,
    "rg65-es": 65,
    "rg65-en-fr": 100,
    "rg65-en-es": 126,
    "ws353-it": 350,
    "simlex-it": 999,
    "ws353-de": 350,
    "ws353-ru": 350,
    "ws353": 353,
    "ws353-set1": 153,
    "ws353-sim": 203,
    "ws353-rel": 252,
    "ws353-agreed": 352,
    "simverb": 3500,
    "simverb-dev": 500,
    "simverb-test": 3000,
    "men": 3000,
    "men-lemma": 3000,
    "men-dev": 2000,
    "men-test": 1000,
    "kore": 420,
    "wire": 503,
    "lee": 1225,
    "bless": 26554,
}

# Pairs of our own, in the formats of the sets that the test data lacks.
LIKENESSES = {
    "mturk771": ["dog,cat,4.5\r\nnull,zero,3\r\nice cream,sun,1.25\r\n"],
    "mturk287": ["dog\tcat\t4.5\nnull\tzero\t3\nice cream\tsun\t1.25\n"],
    "rw": ["dog\tcat\t4.5\t4\t5\nnull\tzero\t3\t3\t2\t4\t3\nice cream\tsun\t1.25\t1\t2\t1\t\n"],
    "semeval17": ["dog\tcat\nnull\tzero\nice cream\tsun\n", "4.5\n3\n1.25\n"],
    "wikisrs": [
        "EntID1\tEntID2\tTerm1\tTerm2\tMean\tStdDev\tScores\n"
        "x\ty\tdog\tcat\t4.5000\t0.5\t[4, 5]\nx\ty\tnull\tzero\t3.0000\t0\t[3, 3, 3]\n"
        "x,_z\ty\tice cream\tsun\t1.2500\t0.4\t[1, 2, 1, 1]\n"
    ],
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Points a file of the catalogue at a local server, which holds the given text."""
    monkeypatch.delenv("RELATUM_DATASETS", raising=False)
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    with WebServer() as server:

        def publish(file, text):
            server.files[f"/{file}"] = text.encode()
            pinned = {"url": f"{server.url}/{file}", "sha256": hashlib.sha256(text.encode()).hexdigest()}
            monkeypatch.setitem(catalogue.contents()["files"], file, pinned)
            return server

        yield publish


SENSES = {"senseval2": 2282, "senseval3": 1850, "semeval2007": 455, "semeval2013": None, "semeval2015": None}


def test_the_sets_of_senses_are_read_whole_by_name(gold, monkeypatch):
    """The last two have the same format, and are not among the test data."""
    monkeypatch.setenv("RELATUM_DATASETS", str(gold.parent))
    for name in filter(SENSES.get, SENSES):
        terms = [terms for text in marked_texts.load(name).texts for terms in text.gold]
        assert len(terms) == SENSES[name]
        assert sum("%" in some[0] for some in terms) <= 2


def test_every_set_is_tried_below():
    """SemEval-2017's sets in other languages have the format of its English one."""
    assert {re.sub("(?<=semeval17)-.*", "", entry.name) for entry in catalogue.entries()} == {
        *SIZES,
        *LIKENESSES,
        *SENSES,
    }


def test_addresses_and_hashes_are_the_published_ones(gold):
    with (gold / "catalogue.tsv").open(encoding="utf-8") as file:
        rows = {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}
    del rows["men/licence.txt"], rows["ws353/combined.tab"]  # The second is combined.csv with tabs.
    for line in (gold.parent / "SOURCES.tsv").read_text("utf-8").splitlines():
        if re.match(r"gold/(stsb|semrel|crosslingual)/|senses/|not here: semeval201[35]\.", line):
            name, url, sha256 = line.removeprefix("gold/").replace("not here: ", "senses/").split("\t")
            rows[name] = {"url": url, "sha256": sha256}
    files = catalogue.contents()["files"]
    unhashed = {name for name in files if "sha256" not in files[name]}
    assert all(
        name.startswith("semeval17/") and re.search("/[0-9a-f]{40}/", files[name]["url"]) for name in unhashed
    )
    assert {name: files[name] for name in files.keys() - unhashed} == {
        name: {"url": row["url"], "sha256": row["sha256"]} for name, row in rows.items()
    }


@pytest.mark.parametrize("name", SIZES)
def test_a_real_set_is_read_whole_and_without_doubts(gold, caplog, name):
    dataset = load(name, Layout())
    assert len(dataset.pairs) == len(dataset.gold) == SIZES[name]
    assert not any(term.endswith(("-n", "-j")) for pair in dataset.pairs for term in pair)
    assert not caplog.text


@pytest.mark.parametrize(
    "name", ["rg65", "yp130", "ws353-set1", "ws353-agreed", "simlex", "men-dev", "wire", "bless"]
)
def test_a_real_set_reads_the_same_as_a_users_file(gold, name):
    named, own = load(name, Layout()), load(gold / catalogue.find(name).files[0], Layout())
    assert (own.pairs, own.gold.tolist()) == (named.pairs, named.gold.tolist())


@pytest.mark.parametrize("name", LIKENESSES)
def test_a_set_is_downloaded_once(mirror, name):
    server, *_ = list(map(mirror, catalogue.find(name).files, LIKENESSES[name]))
    for _ in range(2):
        dataset = load(name, Layout())
        assert dataset.pairs == [("dog", "cat"), ("null", "zero"), ("ice cream", "sun")]
        assert dataset.gold.tolist() == [4.5, 3, 1.25]
    assert len(server.requests) == len(LIKENESSES[name])


def test_a_damaged_download_is_fetched_again_and_a_wrong_one_refused(mirror):
    server = mirror("rw/rw.txt", "right")
    catalogue.fetch("rw/rw.txt").write_text("damaged")
    assert catalogue.fetch("rw/rw.txt").read_text() == "right"
    catalogue.fetch("rw/rw.txt").unlink()
    server.files["/rw/rw.txt"] = b"wrong"
    with pytest.raises(DownloadError, match=r"rw/rw.txt in a folder that \$RELATUM_DATASETS names"):
        catalogue.fetch("rw/rw.txt")


def test_a_changed_file_in_the_users_folder_is_refused_and_left(mirror, tmp_path, monkeypatch):
    mirror("rw/rw.txt", "right")
    (tmp_path / "rw").mkdir()
    (tmp_path / "rw" / "rw.txt").write_text("edited")
    monkeypatch.setenv("RELATUM_DATASETS", str(tmp_path))
    with pytest.raises(InputError, match="SHA-256"):
        load("rw", Layout())
    assert (tmp_path / "rw" / "rw.txt").read_text() == "edited"


def test_names():
    assert catalogue.find("SimLex-999").name == "simlex"
    assert catalogue.find("WS-353").name == "ws353"
    with pytest.raises(InputError, match="Did you mean 'simlex'"):
        load("simlx", Layout())
