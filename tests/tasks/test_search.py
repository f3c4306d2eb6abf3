import json
import shutil

import pytest

import relatum

PAPERS = [
    {"_id": "p-1", "title": "Kelp forests", "text": "Sea otters eat urchins, and so the seaweed grows back."},
    {"_id": "p-2", "title": "Road safety", "text": "An automobile crash injures drivers and passengers."},
    {"_id": 3, "title": "Interest rates", "text": "The central bank made loans dearer to slow inflation."},
    {"_id": "p-4", "title": "Urchin barrens", "text": "Without otters, urchins strip the sea floor."},
    {"_id": "p-5", "title": "Zymurgy", "text": ""},
]


def with_papers(store, folder):
    (folder / "papers.jsonl").write_text("\n".join(map(json.dumps, PAPERS)))
    kb = relatum.open(shutil.copytree(store, folder / "store"))
    kb.ingest_corpus(folder / "papers.jsonl")
    return kb


@pytest.fixture(scope="module")
def papers(wordnet_store, tmp_path_factory):
    return with_papers(wordnet_store, tmp_path_factory.mktemp("papers"))


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("inflation", "3"),
        ("KELP", "p-1"),
        ("car", "p-2"),
        ("inflaton", "3"),
        ("zymurgy", "p-5"),
        ("otter floor", "p-4"),
    ],
)
def test_a_document_is_found_by_its_words_its_title_a_synonym_or_a_slip(papers, query, first):
    assert papers.search(query, source="papers")[0] == (first, 1.0)


def test_many_queries_and_queries_that_find_nothing(papers):
    queries = ["otters", "qwxz", "", "the of", None]
    assert papers.search(queries, 2) == [papers.search("otters", 2), [], [], [], []]
    assert {name for name, _ in papers.search("otters", 2)} == {"p-1", "p-4"}


def test_a_document_finds_others_like_it(papers):
    assert [name for name, _ in papers.search(like="p-1")] == ["p-4"]
    with pytest.raises(relatum.UnknownTermError, match="No document of papers"):
        papers.search(like="p-9")


def test_the_words_and_concepts_that_matched(papers):
    name, score, reasons = papers.search("car crash", explain=True)[0]
    assert (name, score) == papers.search("car crash")[0]
    notes = {item.label: item.description for item in reasons}
    assert (notes["crash"], notes["automobile"]) == ("in the query", "related to the query, as car.n.01")
    assert sum(item.weight for item in reasons) == pytest.approx(score, abs=1e-4)


def test_bad_arguments(papers, kb):
    for arguments, message in (
        ({}, "Give a query"),
        ({"query": "x" * 100_001}, "at most"),
        ({"query": "a", "k": 0}, "k must"),
    ):
        with pytest.raises(relatum.InputError, match=message):
            papers.search(**arguments)
    with pytest.raises(relatum.MissingSourceError, match="no text"):
        kb.search("otter")


def test_the_model_finds_what_shares_no_word(model_store, tmp_path):
    kb = with_papers(model_store, tmp_path)
    assert kb.search("why mortgages cost more", source="papers")[0][0] == "3"
    assert kb.search("qwxz", source="papers") == []
    assert kb.search("algeria")[0][0] == "wiki:Algeria"


def test_real_articles(full_kb):
    assert full_kb.search("Einstein")[0][0] == "wiki:Albert Einstein"
    assert "wiki:Alexander Graham Bell" in dict(full_kb.search("who invented the telephone", 3))
    assert "wiki:Bletchley Park" in dict(full_kb.search("wiki:Alan Turing"))


def test_the_command(cli, papers):
    done = cli(
        "search",
        "--queries",
        "-",
        "-k",
        1,
        "--explain",
        "--format",
        "json",
        stdin="car\nqwxz\n",
        store=papers.info()["store"],
    )
    (row,) = json.loads(done.stdout)
    assert (row["query"], row["id"], row["matched"][0]["label"]) == ("car", "p-2", "automobile")
    assert "Nothing found for 'qwxz'" in done.stderr
