"""Ingesting the words of other languages."""

import shutil

import pytest
from real_data import data
from web_server import WebServer

import relatum
from relatum.graph.wordnet.addresses import Addresses
from relatum.ingest.wordnet.job import read_file

ESPERANTO = "# Tiny\tepo\thttp://example.org\tCC0\n02084071-n\tepo:lemma\thundo\n02121620-n\tlemma\tkato\n"
BY_ILI = """<LexicalResource><Lexicon id="x" label="Tiny" language="eo" email="" license="" version="1">
<Requires id="oewn" version="2021"/>
<LexicalEntry id="e1"><Lemma writtenForm="hundo" partOfSpeech="n"/>
<Sense id="s1" synset="x-02086723-n"/></LexicalEntry>
<LexicalEntry id="e2"><Lemma writtenForm="kato" partOfSpeech="n"/>
<Sense id="s2" synset="x-02124272-n"/></LexicalEntry>
<Synset id="x-02086723-n" ili="i46360" partOfSpeech="n"/>
<Synset id="x-02124272-n" ili="i46593" partOfSpeech="n"/>
</Lexicon></LexicalResource>"""


@pytest.fixture
def own(wiki_store, tmp_path):
    return relatum.open(shutil.copytree(wiki_store, tmp_path / "store"))


def test_files_add_up_and_a_refusal_changes_nothing(own, write):
    first = own.ingest_lexicon(write(ESPERANTO, "a.tab"))
    assert own.ingest_lexicon(write(ESPERANTO, "a.tab")) == first
    both = own.ingest_lexicon([write("02958343-n\tepo:lemma\taŭto\n", "b.tab"), write(BY_ILI, "c.xml")])
    assert both["counts"] == {"SENSE": 3, "Word": 3}
    assert own.score("hundo", "kato", "wup", lang="eo") == own.score("dog.n.01", "cat.n.01", "wup")
    assert own.score("hundo@eo", "dog", "esa") == pytest.approx(1)
    before, good = own.info(), write("02121620-n\tdeu:lemma\tKatze\n", "good.tab")
    for text, message in (
        ("02086723-n\tita:lemma\tcane\n02124272-n\tita:lemma\tgatto\n", "not those of the store's"),
        ("02084071-n\tlemma\tcane\n", "names no language"),
        ("02084071-n\teng:lemma\thound\n", "own language"),
        ("cane,dog\n", "line 1"),
    ):
        with pytest.raises(relatum.InputError, match=message):
            own.ingest_lexicon([good, write(text, "bad.tab")])
    assert own.info() == before
    assert own.ingest_lexicon(write(ESPERANTO, "a.tab"), replace=True)["counts"]["Word"] == 2


def test_a_real_wordnets_offsets_and_ilis_agree(kb):
    own, abui = (
        Addresses.in_store(kb._workspace.store.source("wordnet")),
        read_file(data("lexicons") / "abui.xml.gz").addresses,
    )
    by_offset, by_ili = (
        own.find(abui._replace(ilis=0 * abui.ilis)),
        own.find(abui._replace(keys=0 * abui.keys)),
    )
    assert (by_offset >= 0).mean() > 0.99 and (by_offset == by_ili).mean() > 0.99


def test_a_wordnet_without_relations_borrows_them_and_keeps_the_lexicons(tmp_path, write):
    kb = relatum.open(tmp_path / "store")
    kb.ingest_wordnet(write(ESPERANTO, "words.tab"))
    assert kb.score("hundo", "kato@eo", "wup") == pytest.approx(0.857, abs=1e-3)
    kb.ingest_lexicon(write("02121620-n\tdeu:lemma\tKatze\n", "german.tab"))
    kb.ingest_wordnet(write(BY_ILI.replace("hundo", "zz"), "words.xml"), replace=True)
    assert kb.score("Katze@de", "kato", "wup") == 1


def test_a_code_fetches_its_files(own, monkeypatch):
    with WebServer({"/wikt/wn-wikt-epo.tab": ESPERANTO.encode()}) as web:
        monkeypatch.setattr("relatum.ingest.lexicon.download.URL", web.url)
        assert own.ingest_lexicon("eo")["name"] == "Tiny (eo)"
    with pytest.raises(relatum.InputError, match="no file or language"):
        own.ingest_lexicon("zz")
