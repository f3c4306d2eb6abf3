"""What a wiki's own templates teach, and the markup of other languages."""

import pytest
from dumps import dump, page
from real_data import data

import relatum

TEMPLATES = {
    "Template:Box": '<includeonly>{| class="wikitable infobox"\n|{{{1}}}\n|}</includeonly>',
    "Template:Stadt": "{{Box|{{{Land|}}}}}",
    "Template:Ort": "#REDIRECT [[Template:Stadt]]",
    "Template:Berg": "{{#invoke:Tafel|main}}",
    "Module:Tafel": "local root = require('Module:Rahmen')",
    "Module:Rahmen": "root:addClass('infobox')",
    "Template:Notiz": "{{{1}}}<noinclude>{{Box}} __DISAMBIG__</noinclude><!-- {{Stadt}} -->",
    "Template:Rand": "{{#switch:{{{art|}}}|name|x={{#ifeq:{{NAMESPACE}}|{{ns:0}}|__DISAMBIG__}}|#default=}}",
    "Template:Nachname": "{{Rand|art=name}}",
    "Template:Hinweis": "{{Rand|art=anders}}",
    "Template:Kreis": "{{Kreis}}{{#if:{{{ja|}}}|{{Nachname}}}}",
    "Template:Pflege": "{{#if:{{{sichtbar|}}}||__VERSTECKTE_KATEGORIE__}}",
    "Template:Thema": "{{Pflege|sichtbar=ja}}",
}
PAGES = {
    "Bonn": "{{ort|Land={{nowrap|[[Deutschland]]}}}} am [[Rhein]] {{Notiz|[[Fluss]]}} {{Hinweis}} {{Kreis}}",
    "Eiger": "{{Template:Berg|Land=[[Schweiz]]}} {{Italic disambiguation}}",
    "Meier": "{{Nachname}}",
    "Category:Lücken": "{{Pflege}}",
    "Category:Berge": "{{Thema}}",
}


def pages(texts):
    spaces = {"Template": 10, "Module": 828, "Category": 14}
    return [page(title, text, ns=spaces.get(title.partition(":")[0], 0)) for title, text in texts.items()]


def ingested(folder, *parts, language="en", **options):
    for i, part in enumerate(parts):
        (folder / f"{i}.xml").write_bytes(dump(*pages(part), language=language))
    kb = relatum.open(folder / "store")
    kb.ingest_wikipedia(sorted(folder.glob("*.xml")), **options)
    return kb, kb._workspace.store.source("wikipedia")


def links(source, table):
    titles = source.arrays("Article", "title")[0]
    return {(titles[src], titles[dst]) for src, dst in zip(*source.arrays(table, "src", "dst"), strict=True)}


def flagged(source, table, flag):
    titles, flags = source.arrays(table, "title", flag)
    return set(titles[flags])


@pytest.mark.parametrize("parts", [[TEMPLATES | PAGES], [PAGES, TEMPLATES]])
def test_templates_teach_in_any_order(tmp_path, parts):
    _, source = ingested(tmp_path, *parts, infobox_fields=True)
    assert links(source, "INFOBOX_LINK") == {("Bonn", "Deutschland"), ("Eiger", "Schweiz")}
    assert source.table("INFOBOX_LINK")["fields"].to_pylist() == [["Land"], ["Land"]]
    assert links(source, "CONTENT_LINK") == {("Bonn", "Rhein"), ("Bonn", "Fluss")}
    assert flagged(source, "Article", "disambiguation") == {"Meier"}
    assert flagged(source, "Category", "maintenance") == {"Lücken"}
    assert {kind: own["commonest"] for kind, own in source.details["learnt"].items()} == {
        "infobox": ["Berg", "Ort"],
        "disambiguation": ["Nachname"],
        "hidden_category": ["Pflege"],
    }


def test_a_whole_wiki_in_a_language_without_lists(tmp_path):
    source = relatum.open(tmp_path).ingest_wikipedia(
        data("dump-samples") / "ltgwiki-pages-articles.xml.bz2", text=False
    )
    assert source["counts"]["INFOBOX_LINK"] > 300 and source["details"]["disambiguation_pages"] == 7
    assert source["details"]["learnt"]["disambiguation"]["commonest"] == ["Zeimeibu škiršona"]


def test_markup_that_needs_no_template(tmp_path):
    text = (
        "{{Nihongo|'''Edo'''|江戸}} has [[Frog{{!}}frogs]], {{ill|Kelp|de|Tang}} and "
        "{{annotated link|Otter}}.{{Broader|Japan}} [[भारत]]ीय। [[كتاب]]ها، [[ספר]]ים"
    )
    others = {"Ito": "{{Surname}}", "King": "[[Category:Disambiguation]]", "Category:A": "__CATCACHEE__"}
    _, source = ingested(tmp_path, {"Edo": text} | others)
    assert {dst for _, dst in links(source, "CONTENT_LINK")} == {
        *"Frog Kelp Otter Japan भारत كتاب ספר".split()
    }
    assert {"frogs", "भारतीय", "كتابها", "ספרים"} < set(source.arrays("Anchor", "text")[0])
    assert source.arrays("text", "text")[0][0].startswith("Edo has frogs, Kelp and Otter.")
    assert flagged(source, "Article", "disambiguation") == {"Ito", "King"}
    assert flagged(source, "Category", "maintenance") == {"A", "Disambiguation"}


def test_chinese_has_one_article_for_both_scripts(tmp_path):
    text = "车站在[[鐵路]]旁。-{zh-hans:出租车; zh-hant:計程車;}-很多。-{H|zh-cn:甲;zh-tw:乙}-[[圖片:a.jpg]]"
    kb, source = ingested(tmp_path, {"铁路": "运输方式。", "车站": text, "火车": "[[铁路]]"}, language="zh")
    assert links(source, "CONTENT_LINK") == {("车站", "铁路"), ("火车", "铁路")}
    assert source.arrays("text", "text")[0][1].strip() == "车站在鐵路旁。出租车很多。"
    assert kb.score("wiki:鐵路", "铁路", "wlm-in") == kb.score("車站", "车站", "bow") == 1


@pytest.mark.parametrize(
    ("language", "text", "same"),
    [("tr", "Irmak denize akar", ("IRMAK", "ırmak")), ("ru", "Ко́шка спит", ("Ко́шка", "кошка"))],
)
def test_case_and_stress_follow_the_language(tmp_path, write, language, text, same):
    kb = relatum.open(tmp_path / "store")
    kb.ingest_corpus(write(f"{text}\nx y\n", "texts.txt"), language=language)
    assert kb.score(*same, "bow") == kb.score_texts(*same, "bow") == 1


def test_a_7z_archive_is_to_be_unpacked(tmp_path):
    (tmp_path / "export.xml.7z").write_bytes(b"7z\xbc\xaf\x27\x1c" + bytes(40))
    with pytest.raises(relatum.InputError, match="Unpack"):
        relatum.open(tmp_path / "store").ingest_wikipedia(tmp_path / "export.xml.7z")
