"""`annotate`: its accuracy and speed beside NLTK's Lesk, its confidences, and its links in raw text."""

import bz2
import re
import shutil
import tempfile
from itertools import pairwise
from pathlib import Path
from xml.sax.saxutils import unescape

import mwparserfromhell
import numpy as np
from harness import DATA, Timer, arguments, header, row, scaled

import relatum
from relatum.evaluation import marked_texts
from relatum.graph.store.transaction import transaction
from relatum.graph.wikipedia.view import Wikipedia

DEVELOPMENT = ["senses/semeval2007.data.xml", "senses/senseval3.data.xml", "entities/aquaint"]
HELD_OUT = ["senses/senseval2.data.xml", "entities/ace"]
LEFT_OUT = 100  # One page in this many.


def accuracy(kb: relatum.Engine, names: list[str]) -> None:
    header("Set", "Commonest sense", "`annotate`")
    for name in names:
        if "senses" in name or "wikipedia" in kb.info()["sources"]:
            ours, commonest = kb.evaluate(DATA / name, resamples=0)
            row(name, *(f"{own['recall']:.3f}" for own in (commonest, ours)))


def confidences(kb: relatum.Engine) -> None:
    bounds = [0, 0.3, 0.5, 0.7, 0.9, 1.01]
    header("Share right, at a confidence from", *bounds[:-1])
    for name in DEVELOPMENT[: 2 + ("wikipedia" in kb.info()["sources"])][: scaled(3)]:
        marked, found = marked_texts.load(DATA / name), []
        for text, spans, gold in marked.texts:
            for mention, terms in zip(kb.annotate(text, marked.target, spans), gold, strict=True):
                right = {reading.senses[0][0] for reading in kb.lookup(terms) if reading.senses}
                found += [(mention.confidence, mention.concept in right)] * bool(mention.concept)
        sure, right = np.array(found).T
        bins = [(sure >= low) & (sure < high) for low, high in pairwise(bounds)]
        row(
            name, *(f"{right[own].mean():.2f} at {sure[own].mean():.2f}" if own.any() else "" for own in bins)
        )


def speed(store: str | None) -> None:
    """Lesk is given each word's sentence, and for F1 its lemma and part of speech too."""
    from nltk.corpus import wordnet
    from nltk.wsd import lesk

    files = sorted(DATA.glob("entities/*/RawText/*"))
    text = "\n\n".join(file.read_text("utf-8") for file in files[: scaled(len(files))])
    size, kb = len(text.split()), relatum.open(store)
    kb.annotate("Jaguar sold the bank."), lesk(["a"], "bank")
    header("Work", "Words a second")
    for to in ("wordnet", *[None] * ("wikipedia" in kb.info()["sources"])):
        kb.close(), kb.annotate("Jaguar sold the bank.", to)
        for work, times in (("new to the process", 1), ("again", 1), ("four times as long", 4)):
            with Timer() as timer:
                kb.annotate(text * times, to)
            row(f"`to={to}`, {size * times:,} words, {work}", f"{size * times / timer.seconds:,.0f}")
    with Timer() as timer:
        for sentence in map(str.split, re.split(r"(?<=[.!?])\s", text)):
            for word in sentence:
                lesk(sentence, word)
    row("NLTK's Lesk", f"{size / timer.seconds:,.0f}")
    right = []
    for text, spans, gold in marked_texts.load(DATA / HELD_OUT[0]).texts[: scaled(3)]:
        for (start, end, pos, lemma), terms in zip(spans, gold, strict=True):
            sentence = text[:start].rpartition("\n")[2] + text[start:].partition("\n")[0]
            found = lesk(sentence.split(), "", synsets=wordnet.synsets(lemma.replace(" ", "_"), pos))
            right.append(found in map(wordnet.synset, terms) and end > start)
    print(f"\nLesk's F1 on Senseval-2 is {np.mean(right):.3f}.\n")


def left_out(store: str | None, dumps: list[Path], folder: Path, offset: int) -> tuple[relatum.Engine, list]:
    """A store without some articles; and those, as plain text with the places and targets of their links."""
    folder.mkdir(parents=True, exist_ok=True)
    kept, articles = [folder / f"{i}.xml" for i in range(len(dumps))], []
    for dump, part in zip(dumps, kept, strict=True):
        head, *pages = re.split(
            rb"(?=<page>)", bz2.decompress(dump.read_bytes()).replace(b"</mediawiki>", b"")
        )
        articles += [page for page in pages[offset::LEFT_OUT] if len(page) > 3000]
        part.write_bytes(
            b"".join([head, *(page for i, page in enumerate(pages) if i % LEFT_OUT > 1), b"</mediawiki>"])
        )
    if not (folder / "store").exists():
        with transaction(shutil.copytree(relatum.open(store).info()["store"], folder / "store")) as change:
            change.drop("vectors")
        relatum.open(folder / "store").ingest_wikipedia(kept, replace=True)
    return relatum.open(folder / "store"), [*map(linked_text, articles)]


def linked_text(page: bytes) -> tuple[str, list[tuple[int, int, str]]]:
    markup = unescape(re.search(r"<text[^>]*>(.*)</text>", page.decode(), re.DOTALL)[1], {"&quot;": '"'})
    prose = "\n\n".join(line for line in markup.split("\n") if len(line) > 150 and line[0] not in "*#|{!:[")
    text, links = "", []
    for node in mwparserfromhell.parse(prose[:10_000].replace("''", "")).nodes:
        if isinstance(node, mwparserfromhell.nodes.Text):
            text += str(node)
        elif isinstance(node, mwparserfromhell.nodes.Wikilink) and ":" not in node.title:
            label = (node.text or node.title).strip_code().strip()
            links += [(len(text), len(text) + len(label), str(node.title))] * bool(
                re.search("[a-zA-Z]", label)
            )
            text += label
    return text, links


def raw_text(kb: relatum.Engine, articles: list) -> None:
    """Authors link an article once, so each text's sets of articles are compared. Dates are left out."""
    wiki, counts = kb._workspace.store.view(Wikipedia), np.zeros(3)
    for text, links in articles:
        titles = [title for *_, title in links if not re.search(r"^\w+ \d+$|^\d", title)]
        gold = {
            wiki.label(node) if node >= 0 else title
            for title, node in zip(titles, wiki.find(titles).tolist(), strict=True)
        }
        found = {mention.concept for mention in kb.annotate(text, "wikipedia")}
        counts += len(found & gold), len(found), len(gold)
    precision, recall = counts[0] / np.maximum(counts[1:], 1)
    print(
        f"In {len(articles)} articles left out of the ingest: precision {precision:.3f}, recall {recall:.3f}."
    )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["accuracy", "confidences", "speed", "raw"], action="append")
    parser.add_argument("--dump", type=Path, action="append", help="default: the sample of Wikipedia")
    parser.add_argument("--folder", type=Path, help="where to keep the store that lacks some articles")
    parser.add_argument("--development", action="store_true", help="use the sets that may be tuned on")
    given = parser.parse_args()
    wanted = given.only or ["accuracy", "confidences", "speed", "raw"]
    if "accuracy" in wanted:
        accuracy(relatum.open(given.store), [*DEVELOPMENT, *HELD_OUT * (not given.development)][: scaled(5)])
    if "confidences" in wanted:
        confidences(relatum.open(given.store))
    if "speed" in wanted:
        speed(given.store)
    with tempfile.TemporaryDirectory() as temporary:
        if "raw" in wanted:
            dumps = given.dump or sorted(DATA.glob("wikipedia/*.xml.bz2"))
            raw_text(*left_out(given.store, dumps, given.folder or Path(temporary), int(given.development)))
