import bz2
import gzip
import hashlib
import lzma
import shutil
from collections import namedtuple

import pytest
from dumps import dump, ingest, named, page, tables
from real_data import data
from web_server import WebServer

import relatum
from relatum.core.errors import InputError, StoreError
from relatum.ingest.wikipedia import dump as dump_module
from relatum.ingest.wikipedia import sql
from relatum.ingest.wikipedia.job import job
from relatum.ingest.wikipedia.pages import MALFORMED, NO_TEXT, OVERSIZED

PAGES = [
    page(
        "Sea otter",
        "{{Speciesbox|prey=[[Urchin]]|food=[[urchin]]s|home=[[Kelp]]}}"
        "Eats [[urchins]] in [[kelp]], [[Kelp|weed]]. "
        "[[Sea otter]] [[Enhydra]] [[Loop]] [[Away]][[Category:Otters]][[Category:Otter stubs]]",
    ),
    page("Kelp", "Home of [[Enhydra|otters]] and [[sea_otter#Diet|otters]].[[Category:Old life]]"),
    page("Otter", "[[Sea otter]] {{dab}}"),
    page("List of weeds", ""),
    page("Enhydra", "#redirect[[E. lutris]]"),
    page("E. lutris", "#REDIRECT [[sea otter#Name]]"),
    page("Urchins", "#REDIRECT [[Urchin]]"),
    page("Loop", "#REDIRECT [[Loop 2]]"),
    page("Loop 2", "#REDIRECT [[Loop]]"),
    page("Away", "#REDIRECT [[Category:Otters]]"),
    page("Category:Otters", "See [[Unseen]]. [[Category:Mammals]][[Category:Upkeep]]"),
    page("Category:Mammals", "[[Category:Life]][[Category:Otters]][[Category:Mammals]]"),
    page("Category:Upkeep", "__HIDDENCAT__"),
    page("Category:Old life", "#REDIRECT [[:Category:Life]]"),
    page("Talk:Kelp", "[[Unseen]]"),
]


@pytest.fixture
def write(tmp_path):
    def write(content, name="dump.xml"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [a] wiki")
    (folder / "dump.xml").write_bytes(dump(*PAGES))
    return ingest(folder / "store", folder / "dump.xml", infobox_fields=True)


def rows(source, table):
    return [tuple(row.values()) for row in source.table(table).to_pylist()]


def test_nodes(wiki):
    assert rows(wiki, "Article") == [
        ("Kelp", True, False, False),
        ("List of weeds", True, False, True),
        ("Otter", True, True, False),
        ("Sea otter", True, False, False),
        ("Urchin", False, False, False),
    ]
    assert rows(wiki, "Category") == [
        ("Life", 1, False),
        ("Mammals", 2, False),
        ("Otter stubs", 1, True),
        ("Otters", 3, False),
        ("Upkeep", 1, True),
    ]


def test_links_are_distinct_and_pass_through_redirects(wiki):
    assert named(wiki, "CONTENT_LINK") == [
        ("Kelp", "Sea otter"),
        ("Otter", "Sea otter"),
        ("Sea otter", "Kelp"),
        ("Sea otter", "Urchin"),
    ]
    assert named(wiki, "INFOBOX_LINK") == [
        ("Sea otter", "Kelp", ["home"]),
        ("Sea otter", "Urchin", ["food", "prey"]),
    ]
    assert named(wiki, "IN_CATEGORY") == [
        ("Kelp", "Life"),
        ("Sea otter", "Otter stubs"),
        ("Sea otter", "Otters"),
    ]
    assert named(wiki, "SUBCATEGORY_OF") == [
        ("Mammals", "Life"),
        ("Mammals", "Otters"),
        ("Otters", "Mammals"),
        ("Otters", "Upkeep"),
    ]


def test_anchors_count_uses_and_include_redirects(wiki):
    assert named(wiki, "REFERS_TO") == [
        ("E. lutris", "Sea otter", 0, True),
        ("Enhydra", "Sea otter", 1, True),
        ("Kelp", "Kelp", 1, False),
        ("Sea otter", "Sea otter", 2, False),
        ("Urchin", "Urchin", 1, False),
        ("Urchins", "Urchin", 0, True),
        ("kelp", "Kelp", 1, False),
        ("otters", "Sea otter", 2, False),
        ("urchins", "Urchin", 2, False),
        ("weed", "Kelp", 1, False),
    ]


def test_text_and_summary(wiki):
    assert rows(wiki, "text")[1:] == [
        ("Kelp", "Home of otters and otters."),
        ("Otter", "Sea otter"),
        ("List of weeds", ""),
    ]
    assert (wiki.name, wiki.details["articles"], wiki.details["redirects"]) == ("testwiki", 4, 4)
    assert wiki.details["skipped"] == {
        "pages in other namespaces": 1,
        "redirects that loop or leave their namespace": 3,
    }


def in_streams(xml):
    return b"".join(bz2.compress(xml[start : start + 97]) for start in range(0, len(xml), 97))


PACKINGS = {
    "plain": bytes,
    "bz2": bz2.compress,
    "streams": in_streams,
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bom": lambda xml: b"\xef\xbb\xbf<?xml version='1.0'?>\r\n" + xml.replace(b"\n", b"\r\n"),
    "utf-16": lambda xml: bz2.compress(xml.decode().encode("utf-16")),
}


@pytest.mark.parametrize("packing", PACKINGS)
def test_the_tables_do_not_depend_on_packing_pieces_or_batches(packing, wiki, write, tmp_path, monkeypatch):
    monkeypatch.setattr(dump_module, "PIECE_BYTES", (131, 131))
    monkeypatch.setattr(dump_module, "BATCH_BYTES", 50)
    monkeypatch.setattr(dump_module, "CHUNK_BYTES", 7)
    monkeypatch.setattr(sql, "BATCH_ROWS", 1)
    source = ingest(tmp_path / "store", write(PACKINGS[packing](dump(*PAGES))), infobox_fields=True)
    assert tables(source) == tables(wiki)
    assert source.details == wiki.details


def test_the_newest_revision_alone_counts_in_any_order_of_parts(write, tmp_path):
    history = page("B", "[[New]]").replace("</page>", page("", "[[Old]]", time="2001").split("</title>")[1])
    one = write(dump(page("A", "[[Old]]", time="2001"), history, page("C", "[[A]]")), "1.xml")
    two = write(dump(page("A", "[[New]]"), page("C", "#REDIRECT [[A]]", time="2001")), "2.xml")
    source = ingest(tmp_path / "a", one, two)
    assert named(source, "CONTENT_LINK") == [("A", "New"), ("B", "New"), ("C", "A")]
    assert sorted(rows(source, "text")) == [("A", "New"), ("B", "New"), ("C", "A")]
    assert tables(ingest(tmp_path / "b", two, one)) == tables(source)


def test_another_language_with_the_users_own_conventions(write, tmp_path):
    pages = [
        page("otter", "{{Steckbrief Tier|[[tang]]}}[[kategorie:marder]][[Bild:a.jpg|mini|Bild]]", ns=0),
        page("Lutra", "#WEITERLEITUNG [[otter]]"),
        page("de: Ein Titel", "{{Begriffsklärung}}", ns=0),
    ]
    path = write(dump(*pages, language="de", case="case-sensitive", category="Kategorie"))
    conventions = write(b'\xef\xbb\xbf[de]\r\ninfobox = ["steckbrief *"]', "words.toml")
    source = ingest(tmp_path / "store", path, conventions=conventions)
    assert named(source, "INFOBOX_LINK") == [("otter", "tang", [])]
    assert named(source, "IN_CATEGORY") == [("otter", "marder")]
    assert ("Lutra", "otter", 0, True) in named(source, "REFERS_TO")
    assert rows(source, "Article")[0] == ("de: Ein Titel", True, True, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"infobox = [", "not TOML"),
        (b"boxes = []", "unknown key 'boxes'"),
        (b'[de]\ninfobox = "a"', "a list"),
    ],
)
def test_bad_conventions(content, message, write, tmp_path):
    with pytest.raises(InputError, match=message):
        ingest(tmp_path / "store", write(dump(*PAGES)), conventions=write(content, "words.toml"))


def test_bad_pages_are_skipped_and_entities_are_not_expanded(write, tmp_path):
    secret = write(b"[[Secret]]", "secret.txt")
    pages = [
        page("Before", "[[Kept]]"),
        page("Entity", "X").replace("X", "&inner; &outer;"),
        page("Unclosed", "x").replace("</text>", ""),
        page("Bytes", "BAD"),
        page("Huge", "[[Lost]] " * 4_000_000),
        page("Stub", "").replace("<text>", '<text bytes="5">'),
        page("Bad|title", "x"),
        page("After", "[[Kept]]"),
    ]
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY inner "[[Inner]]"><!ENTITY outer SYSTEM "{secret.as_uri()}">]>'
    source = ingest(tmp_path / "store", write(doctype.encode() + dump(*pages).replace(b"BAD", b"\xff")))
    assert named(source, "CONTENT_LINK") == [("After", "Kept"), ("Before", "Kept")]
    assert source.details["skipped"] == {
        MALFORMED: 3,
        OVERSIZED: 1,
        NO_TEXT: 1,
        "pages with an invalid title": 1,
    }


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 0x55]) + content[at + 1 :]


LONG = dump(*(page(f"Page {i}", f"[[Page {i * i}]]") for i in range(3000)))
FIRST_STREAM = bz2.compress(LONG[:100_000])
STREAMS = FIRST_STREAM + bz2.compress(LONG[100_000:200_000], 1) + bz2.compress(LONG[200_000:], 1)
REFUSED = {
    "cut xml": ([LONG[:-100]], "cut off"),
    "cut after a page": ([LONG.removesuffix(b"</mediawiki>\n")], "cut off"),
    "cut bz2": ([STREAMS[:-100]], "cut off"),
    "cut in the last checksum": ([STREAMS[:-2]], "cut off"),
    "cut between streams": ([FIRST_STREAM], "cut off"),
    "cut gz": ([gzip.compress(LONG)[:-20]], "cut off"),
    "corrupt block": ([flipped(STREAMS, len(STREAMS) - 500)], "corrupt"),
    "corrupt mark": ([flipped(STREAMS, len(FIRST_STREAM) + 6)], "corrupt"),
    "corrupt gz": ([flipped(gzip.compress(LONG), -6)], "corrupt"),
    "empty": ([b""], "not a MediaWiki"),
    "html": ([b"<html>Not found</html>"], "not a MediaWiki"),
    "index": ([bz2.compress(b"1:2:Title\n")], "not a MediaWiki"),
    "no pages": ([dump()], "no articles"),
    "no articles": ([dump(*PAGES[4:])], "no articles; skipped 1 pages in other"),
    "same part": ([LONG, LONG], "twice"),
    "same part, repacked": ([LONG, STREAMS], "twice"),
    "two wikis": ([LONG, dump(*PAGES, wiki="dewiki")], "from testwiki, but .* from dewiki"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_bad_input_is_refused_and_the_store_stays_as_it_was(case, wiki, write, tmp_path):
    contents, message = REFUSED[case]
    store = shutil.copytree(wiki.folder.parents[1], tmp_path / "store")
    before = {path: path.is_file() and path.read_bytes() for path in store.rglob("*")}
    with pytest.raises(InputError, match=message):
        relatum.open(store).ingest_wikipedia([write(c, str(i)) for i, c in enumerate(contents)], replace=True)
    assert {path: path.is_file() and path.read_bytes() for path in store.rglob("*")} == before


def test_a_long_file_that_is_cut_off_is_refused_before_it_is_read(write, monkeypatch):
    monkeypatch.setattr(dump_module, "PIECE_BYTES", (1000, 1000))
    with pytest.raises(InputError, match="cut off"):
        job([path := write(STREAMS[:-100])], store=path.parent)


def test_a_wiki_is_downloaded_and_ingested(wiki, tmp_path):
    name, content = "testwiki-20260101-pages-articles-multistream.xml.bz2", in_streams(dump(*PAGES))
    with WebServer() as server:
        folder, checksum = "/testwiki/20260101", hashlib.sha1(content).hexdigest()
        server.files[f"{folder}/{name}"] = content
        server.files[f"{folder}/testwiki-20260101-sha1sums.txt"] = f"{checksum}  {name}\n".encode()
        source = ingest(tmp_path, wiki="testwiki", date="20260101", mirror=server.url, infobox_fields=True)
    assert tables(source) == tables(wiki)


def test_bad_arguments(wiki, write, tmp_path, monkeypatch):
    kb, path = relatum.open(wiki.folder.parents[1]), write(LONG)
    for paths, options, message in [
        ([], {}, "either"),
        (path, {"wiki": "simplewiki"}, "either"),
        (path, {"date": "20260101"}, "go with `wiki=`"),
        (tmp_path / "missing.xml", {}, "Cannot read"),
        (tmp_path, {}, "not a file"),
        (path, {}, "`replace=True`"),
    ]:
        with pytest.raises(relatum.RelatumError, match=message):
            kb.ingest_wikipedia(paths, **options)
    monkeypatch.setenv(sql.MEMORY_VARIABLE, "lots")
    with pytest.raises(InputError, match="Set it to a size"):
        kb.ingest_wikipedia(path)


def test_free_disk_is_checked_first(write, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(1000))
    with pytest.raises(StoreError, match=r"needs about .* of free disk"):
        ingest(tmp_path / "store", write(LONG))


SAMPLES = {
    "aawiki-20260101-pages-meta-current.xml.bz2": "aawiki",
    "bgwiki-latest-pages-articles-shortened.xml.bz2": "bgwiki",
    "enwiki-2013.xml": "enwiki",
    "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2": "enwiki",
    "enwiki-table-markup.xml.bz2": "enwiki",
    "ltgwiki-pages-articles.xml.bz2": "ltgwiki",
    "pages-articles-p2566p2583.multistream.xml.bz2": "elwikivoyage",
    "sample-pages-articles.xml.bz2": "elwikivoyage",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_real_dumps(name, tmp_path):
    source = ingest(tmp_path, data("dump-samples") / name, infobox_fields=True)
    assert source.name == SAMPLES[name]
    assert source.counts["text"] == source.details["articles"] > 0
    assert MALFORMED not in source.details["skipped"]


def test_a_real_stub_dump_is_refused(tmp_path):
    with pytest.raises(InputError, match="no text, as in a stub dump"):
        ingest(tmp_path, data("dump-samples") / "sample-stubs.gz")
