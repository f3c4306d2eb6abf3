import bz2
import gzip
import json

import pandas
import pytest
from corpora import open_corpus
from dumps import dump, page

import relatum

TEXTS = ["Otters eat urchins in the kelp.", "A café plays violins."]
LINES = "\n".join(TEXTS)
RECORDS = "\n".join(json.dumps({"id": i, "text": text}) for i, text in enumerate(TEXTS))


def ingested(tmp_path, files, given=None, **options):
    for name, data in files.items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    kb = relatum.open(tmp_path / "store")
    kb.ingest_corpus(tmp_path / "in" / (next(iter(files)) if given is None else given), **options)
    return next(iter(kb._workspace.store.sources.values()))


@pytest.mark.parametrize(
    ("files", "given", "options"),
    [
        ({"a.txt": LINES}, None, {}),
        ({"a.txt": "\ufeff" + "\r\n\r\n".join(TEXTS) + " \r\n"}, None, {}),
        ({"a.txt": LINES.encode("utf-16")}, None, {"encoding": "utf-16"}),
        ({"a.txt.gz": gzip.compress(LINES.encode())}, None, {}),
        ({"a.JSONL.bz2": bz2.compress(RECORDS.encode())}, None, {}),
        ({"a.jsonl": RECORDS.replace('"text"', '"body"') + '\n{"body": null}'}, None, {"field": "body"}),
        (
            {"1.txt": TEXTS[0].replace(" in", "\nin"), "b/2.md": TEXTS[1], ".git/x": "no", "p.png": b"\0"},
            "",
            {},
        ),
        ({"a.txt": LINES}, "", {"lines": True}),
    ],
)
def test_every_form_gives_the_same_documents(tmp_path, files, given, options):
    assert ingested(tmp_path, files, given, **options).table("text")["text"].to_pylist() == TEXTS


def test_names_titles_and_what_was_skipped(tmp_path):
    source = ingested(
        tmp_path, {"a.txt": LINES, "b.jsonl": '{"title": "T", "text": "\\ud800x"}', "c.pdf": ""}, ""
    )
    assert source.key == "corpus:in" and source.table("text")["title"].to_pylist() == ["a.txt", "T"]
    assert list(source.details["skipped"].values()) == [1]


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a.txt": " \n"}, {}, "no text"),
        ({"a.txt": LINES.encode("cp1252")}, {}, "`encoding="),
        ({"a.txt": "otter".encode("utf-16-le")}, {}, "NUL"),
        ({"a.zip": "PK"}, {}, "Unpack"),
        ({"a.txt.gz": gzip.compress(LINES.encode())[:-9]}, {}, "Cannot read"),
        ({"a.jsonl": RECORDS + "\n{"}, {}, "Line 3 .* not a JSON object"),
        ({"a.jsonl": RECORDS}, {"field": "body"}, "`field=`: it has id, text"),
        ({"a.jsonl": RECORDS}, {"field": "id"}, "no string"),
        ({"a.txt": LINES}, {"name": "a,b=c"}, "`name=`"),
        ({"a.txt": LINES}, {"language": "english"}, "code such as"),
        ({"a.txt": "x" * 101}, {}, "at most 100 characters"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(tmp_path, monkeypatch, files, options, message):
    monkeypatch.setattr("relatum.files.texts.MAX_DOCUMENT_LENGTH", 100)
    with pytest.raises(relatum.InputError, match=message):
        ingested(tmp_path, files, **options)
    assert not relatum.open(tmp_path / "store").info()["sources"]


def test_choosing_the_source(tmp_path):
    with pytest.raises(relatum.RelatumError, match=r"relatum ingest wikipedia.*relatum ingest corpus"):
        relatum.open(tmp_path / "empty").score("otter", "kelp", "esa")
    kb = open_corpus(tmp_path, TEXTS, name="sea")
    assert kb.score("otter", "kelp", "ngd") == kb.score("otter", "kelp", "ngd:source=corpus") == 1
    (tmp_path / "wiki.xml").write_bytes(
        dump(page("Otter", "An otter."), page("Kelp", "Kelp is [[otter]] food."))
    )
    kb.ingest_wikipedia(tmp_path / "wiki.xml", text=False)
    with pytest.raises(relatum.RelatumError, match="without `text=False`"):
        kb.score("otter", "kelp", "esa:source=wikipedia")
    open_corpus(tmp_path, ["otter", "kelp"], name="apart")
    kb = relatum.open(tmp_path / "store")
    assert kb.score("otter", "kelp", "ngd", source="apart") == 0
    with pytest.raises(relatum.MeasureError, match="source=apart or source=sea"):
        kb.score("otter", "kelp", "ngd")
    with pytest.raises(relatum.MeasureError, match='`name="law"`'):
        kb.score("otter", "kelp", "ngd:source=law")
    kb.ingest_wikipedia(tmp_path / "wiki.xml", replace=True)
    assert [e.label for e in kb.explain("food", "kelp", "esa").evidence] == ["wiki:Kelp"]


@pytest.mark.parametrize(
    ("language", "texts", "a", "b"),
    [
        ("de", ["Die Häuser der Stadt", "Der Hund bellt"], "Haus", "Städte"),
        ("zh", ["北京大学的学生。", "小猫喜欢吃鱼。"], "北京大学", "学生"),
    ],
)
def test_other_languages(tmp_path, language, texts, a, b):
    kb = open_corpus(tmp_path, texts, language=language)
    assert kb.score(a, b, "esa") == kb.score(a, b, "ngd") == 1
    assert kb.score_texts(*texts, "bow") == 0


@pytest.mark.parametrize("suffix", ["csv", "tsv", "csv.gz", "parquet"])
def test_a_table_gives_one_column(tmp_path, suffix):
    texts = ["Otters eat urchins.", 'Seals hunt, dive, and "bark".\n# They sleep, too', "long " * 40_000]
    frame, path = (
        pandas.DataFrame({"id": [1, 2, 3], "author": "Lab", "body": texts}),
        tmp_path / f"t.{suffix}",
    )
    frame.to_parquet(path) if suffix == "parquet" else frame.to_csv(
        path, sep=",\t"[suffix == "tsv"], index=False
    )
    kb = relatum.open(tmp_path / "store")
    with pytest.raises(relatum.InputError, match=r"no field 'text'.*id, author, body"):
        kb.ingest_corpus(path)
    kb.ingest_corpus(path, field="body")
    rows = kb._workspace.store.source("corpus:t").table("text", "title", "id", "text").to_pydict()
    assert rows == {"title": ["1", "2", "3"], "id": ["1", "2", "3"], "text": [text.strip() for text in texts]}


def test_a_field_that_cannot_apply_is_an_error(tmp_path, write):
    with pytest.raises(relatum.InputError, match="`field=` is for"):
        relatum.open(tmp_path / "store").ingest_corpus(write("Otters.", "t.txt"), field="text")
