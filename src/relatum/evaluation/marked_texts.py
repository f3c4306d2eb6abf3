"""Texts in which people have marked mentions with their senses or articles."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from relatum.core.errors import InputError
from relatum.evaluation import catalogue
from relatum.files.opening import digest, read_text
from relatum.graph.terms import WIKI, is_page, split_prefix, synset_name
from relatum.tasks.annotate import Given

_PARTS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


class MarkedText(NamedTuple):
    """`gold` has, for each span, the terms that would be right."""

    text: str
    spans: list[Given]
    gold: list[list[str]]


class MarkedSet(NamedTuple):
    name: str
    texts: list[MarkedText]
    files: dict[str, str]

    @property
    def target(self) -> str:
        term = next(terms[0] for text in self.texts for terms in text.gold)
        return "wikipedia" if is_page(term) else "wordnet" if synset_name(term) else split_prefix(term)[0]


def load(given: object) -> MarkedSet | None:
    """None if it is another kind of set."""
    if isinstance(given, str) and (entry := catalogue.find(given)):
        if entry.format != "senses":
            return None
        name, (path, *others) = entry.name, map(catalogue.fetch, entry.files)
    elif isinstance(given, str | Path) and (path := Path(given).expanduser()).exists():
        name, path, others = str(given), next(path.glob("*.xml"), path) if path.is_dir() else path, []
        if path.suffix.lower() not in (".xml", ".jsonl"):
            return None
    else:
        return None
    try:
        if path.suffix.lower() == ".jsonl":
            texts = [*_json_lines(path)]
        elif path.name.endswith(".data.xml"):
            others = others or [path.with_name(path.name.replace(".data.xml", ".gold.key.txt"))]
            texts = [*_all_words(path, others[0])]
        else:
            texts = [*_linked(path)]
    except (KeyError, TypeError, ValueError, SyntaxError, OSError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            f"{path} is not a set of marked mentions: {error!r}. See docs/reference/evaluation.md."
        ) from None
    if not any(text.spans for text in texts):
        raise InputError(f"{path} has no marked mentions. docs/reference/evaluation.md has the formats.")
    return MarkedSet(name, texts, {file.name: digest(file) for file in (path, *others)})


def _xml(path: Path) -> Any:
    from lxml import etree

    return etree.parse(path, etree.XMLParser(resolve_entities=False))


def _json_lines(path: Path) -> Iterator[MarkedText]:
    for row in map(json.loads, filter(str.strip, read_text(path).split("\n"))):
        marked = [mention for mention in row["mentions"] if mention["concept"]]
        spans = [Given(own["start"], own["end"], own.get("pos"), own.get("lemma")) for own in marked]
        yield MarkedText(row["text"], spans, [[mention["concept"]] for mention in marked])


def _all_words(path: Path, keys: Path) -> Iterator[MarkedText]:
    """The format of Raganato, Camacho-Collados and Navigli (2017)."""
    answers = {line.split()[0]: line.split()[1:] for line in read_text(keys).splitlines() if line.strip()}
    for document in _xml(path).iter("text"):
        text, spans, gold = "", [], []
        for sentence in document:
            for token in sentence:
                if token.get("id") in answers:
                    lemma = token.get("lemma").replace("_", " ")
                    spans.append(
                        Given(len(text), len(text) + len(token.text), _PARTS.get(token.get("pos")), lemma)
                    )
                    gold.append([_sense_keys().get(key, key) for key in answers[token.get("id")]])
                text += f"{token.text} "
            text += "\n\n"
        yield MarkedText(text, spans, gold)


@cache
def _sense_keys() -> dict[str, str]:
    """A store has no sense keys, so they come from WordNet's own files."""
    from relatum.ingest.wordnet import finding
    from relatum.ingest.wordnet.princeton import PrincetonFiles

    return PrincetonFiles(finding.find() or finding.download()).sense_keys()


def _linked(path: Path) -> Iterator[MarkedText]:
    """The format of AQUAINT and ACE-2004, with the texts in RawText. Offsets may be a little off."""
    for document in _xml(path).iter("document"):
        text, spans, gold = read_text(path.parent / "RawText" / Path(document.get("docName")).name), [], []
        for mention in document:
            typed, title, offset = (
                (mention.findtext(name) or "").strip() for name in ("mention", "wikiName", "offset")
            )
            places = re.finditer(r"\s+".join(map(re.escape, typed.split())), text, re.IGNORECASE)
            found = min(places, key=lambda place: abs(place.start() - int(offset)), default=None)
            if found and typed and title not in ("", "NIL"):
                spans.append(Given(*found.span()))
                gold.append([WIKI + title])
        yield MarkedText(text, spans, gold)
