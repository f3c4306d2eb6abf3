import gzip
import lzma
import sys

import pytest

import relatum
from relatum import InputError, MissingExtraError
from relatum.ingest.wordnet import lmf

PROLOG = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.1.dtd">
"""
GERMAN = """
<LexicalEntry id="tier"><Lemma writtenForm="Tier" partOfSpeech="n"/>
  <Sense id="t1" synset="animal"/></LexicalEntry>
<LexicalEntry id="koeter"><Lemma writtenForm="Köter" partOfSpeech="n"/>
  <Sense id="k1" synset="dog"/></LexicalEntry>
<LexicalEntry id="hund"><Lemma writtenForm="Hund" partOfSpeech="n"/><Form writtenForm="Hunde"/>
  <Sense id="h1" synset="dog"><Count>3</Count><SenseRelation relType="antonym" target="c1"/></Sense>
  <Sense id="h2" synset="cart"><Example>der Hund rollt</Example></Sense></LexicalEntry>
<LexicalEntry id="katze"><Lemma writtenForm="Katze" partOfSpeech="n"/>
  <Sense id="c1" synset="cat"/></LexicalEntry>
<Synset id="animal" ili="" partOfSpeech="n"><SynsetRelation relType="hyponym" target="cat"/></Synset>
<Synset id="dog" ili="" partOfSpeech="n" members="h1 k1">
  <Definition language="en">it barks</Definition><Definition>ein Tier, das bellt</Definition>
  <SynsetRelation relType="hypernym" target="animal"/><SynsetRelation relType="holo_member" target="pack"/>
  <SynsetRelation relType="similar" target="elsewhere"/></Synset>
<Synset id="cat" ili="" partOfSpeech="n"/><Synset id="cart" ili=""/>
<Synset id="pack" ili="" partOfSpeech="n"/>
"""
EXTENSION = """<Extends id="de" version="1"/>
<LexicalEntry id="pudel"><Lemma writtenForm="Pudel" partOfSpeech="n"/>
  <Sense id="p1" synset="poodle"/></LexicalEntry>
<ExternalLexicalEntry id="katze"><Sense id="c2" synset="cart"/></ExternalLexicalEntry>
<Synset id="poodle" ili="" partOfSpeech="n"/>
<ExternalSynset id="dog"><SynsetRelation relType="hyponym" target="poodle"/></ExternalSynset>
"""


def lexicon(body, language="de", tag="Lexicon"):
    head = f'id="{language}" label="Test" language="{language}" email="" license="" version="1"'
    return f"<{tag} {head}>{body}</{tag}>".replace('Extension id="de"', 'Extension id="more"')


def document(*lexicons):
    return f"{PROLOG}<LexicalResource>{''.join(lexicons)}</LexicalResource>"


def saved(tmp_path, text, name="de.xml"):
    pack = {"gz": gzip.compress, "xz": lzma.compress}.get(name[-2:], bytes)
    (tmp_path / name).write_bytes(pack(text.encode()))
    return tmp_path / name


def translation(offsets):
    entries = "".join(
        f'<LexicalEntry id="{word}"><Lemma writtenForm="{word}" partOfSpeech="{key[-1]}"/>'
        f'<Sense id="{word}-1" synset="omw-fr-{key}"/></LexicalEntry>'
        for word, key in offsets.items()
    )
    synsets = "".join(
        f'<Synset id="omw-fr-{key}" ili="" partOfSpeech="{key[-1]}"/>' for key in offsets.values()
    )
    return document(lexicon(f'<Requires id="omw-en" version="1.4"/>{entries}{synsets}', "fr"))


def test_everything_is_read(tmp_path):
    read = lmf.read(saved(tmp_path, document(lexicon(GERMAN))))
    assert (read.name, read.language) == ("Test 1", "de")
    assert read.synsets[1] == ("n", 2, ["Hund", "Köter"], "ein Tier, das bellt", [], 0)
    assert read.synsets[3] == ("n", 4, ["Hund"], "", ["der Hund rollt"], 0)
    assert [sense for sense in read.senses if sense.lemma == "Hund"] == [("Hund", 1, 1, 3), ("Hund", 3, 2, 0)]
    assert set(read.pointers) == {
        (2, 0, "hypernym"),
        (1, 0, "hypernym"),
        (1, 4, "member_holonym"),
        (1, 2, "antonym"),
    }
    assert read.irregular == [("Hunde", "Hund", "n")]


@pytest.mark.parametrize(
    ("prolog", "name"),
    [
        (PROLOG, "de.xml.gz"),
        (PROLOG, "de.xml.xz"),
        ("", "de.xml"),
        ("\ufeff<?xml version='1.0'?>\r\n<!-- c -->", "de.xml"),
    ],
    ids="abcd",
)
def test_compression_and_prolog_make_no_difference(tmp_path, prolog, name):
    text = document(lexicon(GERMAN))
    assert lmf.read(saved(tmp_path, text.replace(PROLOG, prolog), name)) == lmf.read(
        saved(tmp_path, text, "plain.xml")
    )


def test_a_german_wordnet_with_an_extension_scores(tmp_path):
    kb = relatum.open(tmp_path / "store")
    kb.ingest_wordnet(saved(tmp_path, document(lexicon(GERMAN), lexicon(EXTENSION, tag="LexiconExtension"))))
    assert kb.score("Hunde", "katze.n.01", "wup") == 0.5
    assert kb.score("Pudel", "koter", "path") == 0.5
    assert kb.score("hund.n.02", "Katze", "path") == 1


def test_a_translation_of_wordnet_takes_its_relations(tmp_path, kb):
    french = relatum.open(tmp_path / "store")
    words = {"chien": "02084071-n", "chat": "02121620-n", "courir": "01926311-v", "marcher": "01904930-v"}
    french.ingest_wordnet(saved(tmp_path, translation(words)))
    assert french.score("chien", "chat", "wup") == kb.score("dog.n.01", "cat.n.01", "wup")
    assert french.score("courir", "marcher", "path") == kb.score("run.v.01", "walk.v.01", "path")
    assert "carnivore.n." in french.explain("chien", "chat", "wup").summary
    assert not french.known(["dog"], "wup")[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<mediawiki/>", "not a WN-LMF file"),
        (document(), "no <Lexicon>"),
        (document(lexicon(GERMAN)).partition("koeter")[0], "not valid WN-LMF.*line 6"),
        (document(lexicon(GERMAN.replace('writtenForm="Tier"', ""))), "lacks a required attribute"),
        (document(lexicon(GERMAN), lexicon("", "fr")), "several languages"),
        (document(lexicon(EXTENSION, tag="LexiconExtension")), "only extends"),
        (translation({"chien": "99999999-n"}), "its synsets are not those"),
    ],
    ids=lambda value: value[:15],
)
def test_a_bad_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        relatum.open(tmp_path / "store").ingest_wordnet(saved(tmp_path, text))


def test_without_wn_the_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wn", None)
    with pytest.raises(MissingExtraError, match="lmf"):
        lmf.read(saved(tmp_path, document(lexicon(GERMAN))))
