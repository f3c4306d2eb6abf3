"""Wordnets in the Global WordNet Association's XML format, WN-LMF, read with the `wn` package."""

import re
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from relatum.core.errors import InputError, MissingExtraError
from relatum.core.progress import log
from relatum.files.opening import open_text
from relatum.ingest.wordnet.lexicon import Lexicon, Pointer, Synset, WordSense

Element: TypeAlias = dict[str, Any]

# wn takes no other opening than this. The newest version of the format includes the older ones.
_PROLOG = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE LexicalResource SYSTEM "https://globalwordnet.github.io/schemas/WN-LMF-1.4.dtd">\n'
)
_DOWNWARDS = {"hyponym": "hypernym", "instance_hyponym": "instance_hypernym"}
_KINDS = {
    "holo_member": "member_holonym",
    "holo_substance": "substance_holonym",
    "holo_part": "part_holonym",
    "mero_member": "member_meronym",
    "mero_substance": "substance_meronym",
    "mero_part": "part_meronym",
    "domain_topic": "topic_domain",
    "has_domain_topic": "topic_member",
    "domain_region": "region_domain",
    "has_domain_region": "region_member",
    "exemplifies": "usage_domain",
    "is_exemplified_by": "usage_member",
    "entails": "entailment",
    "causes": "cause",
    "also": "also_see",
    "similar": "similar_to",
}
_ILI = re.compile(r"i(\d{1,9})")
_OFFSET = re.compile(r"(\d{8})-[a-z]$")


def read(path: Path) -> Lexicon:
    """The file's wordnet. Several lexicons of one language, such as one and its extensions, are joined."""
    parts = _load(path)
    _check(parts, path)
    first = parts[0]
    lexicon = Lexicon(f"{first['label']} {first['version']}", first["language"])
    entries, synsets = (_joined(parts, key) for key in ("entries", "synsets"))
    own = [synset for synset in synsets if not synset.get("external")]
    places = {synset["id"]: place for place, synset in enumerate(own)}
    members = _add_senses(lexicon, entries, places, path)
    lexicon.synsets = [_synset(synset, place, members[place], lexicon) for place, synset in enumerate(own)]
    lexicon.pointers = list(_pointers([*synsets, *_joined(entries, "senses")], places))
    return lexicon


def _load(path: Path) -> list[Element]:
    try:
        from wn import lmf
    except ImportError as error:
        raise MissingExtraError("lmf") from error

    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder, "wordnet.xml")
        with open_text(path) as file, plain.open("w", encoding="utf-8") as copy:
            prolog, root, rest = file.read(1 << 16).partition("<LexicalResource")
            if not root:
                raise InputError(f"{path} is not a WN-LMF file: it has no <LexicalResource>. Check the path.")
            copy.write(_PROLOG + "\n" * (prolog.count("\n") - 2) + root + rest)  # Lines keep their numbers.
            shutil.copyfileobj(file, copy)
        try:
            return [dict(part) for part in lmf.load(plain, progress_handler=None)["lexicons"]]
        except (lmf.LMFError, AssertionError, KeyError, ValueError) as error:
            why = str(error.__cause__ or error) or "an element lacks a required attribute"
            raise InputError(
                f"{path} is not valid WN-LMF: {why}. Download it again, or check it against the format's DTD."
            ) from error


def _check(parts: Sequence[Element], path: Path) -> None:
    if not parts:
        raise InputError(f"{path} holds no <Lexicon>. Check that it is the file that you meant.")
    if len(languages := sorted({part["language"] for part in parts})) > 1:
        raise InputError(
            f"{path} holds wordnets of several languages ({', '.join(languages)}), and a store holds one. "
            "Put the <Lexicon> that you want in a file of its own."
        )
    for part in parts:
        if "extends" in part and part["extends"]["id"] not in [other["id"] for other in parts]:
            raise InputError(
                f"{path} only extends the wordnet {part['extends']['id']}. Put both in one file."
            )


def _joined(elements: Sequence[Element], key: str) -> list[Element]:
    return [child for element in elements for child in element.get(key, ())]


def _add_senses(
    lexicon: Lexicon, entries: Sequence[Element], places: dict[str, int], path: Path
) -> dict[int, list[tuple[Element, Element]]]:
    """Add the senses and inflected forms. Returns each synset's (sense, lemma); `places` gains the senses."""
    lemmas = {entry["id"]: entry["lemma"] for entry in entries if not entry.get("external")}
    members, lost = defaultdict(list), []
    ranks: Counter[tuple[str, str]] = Counter()
    for entry in (entry for entry in entries if entry["id"] in lemmas):
        lemma = lemmas[entry["id"]]
        word, pos = lemma["writtenForm"], lemma["partOfSpeech"].replace("s", "a")
        forms = (form["writtenForm"] for form in entry.get("forms", ()) if not form.get("external"))
        lexicon.irregular += [(form, word, pos) for form in forms if lexicon.fold(form) != lexicon.fold(word)]
        for sense in (sense for sense in entry.get("senses", ()) if not sense.get("external")):
            if sense["synset"] not in places:
                lost.append(sense["id"])
            elif key := lexicon.fold(word):
                place = places[sense["id"]] = places[sense["synset"]]
                ranks[key, pos] += 1
                uses = sum(count["value"] for count in sense.get("counts", ()))
                lexicon.senses.append(WordSense(word, place, sense.get("n") or ranks[key, pos], uses))
                members[place].append((sense, {**lemma, "id": entry["id"]}))
    if lost:
        log.warning(
            "%s: left out %d senses, such as %s, whose synset is not in it.", path, len(lost), lost[0]
        )
    return members


def _synset(synset: Element, place: int, members: list[tuple[Element, Element]], lexicon: Lexicon) -> Synset:
    order = {member: i for i, member in enumerate(synset.get("members", ()))}  # Of senses, or of entries.
    members.sort(key=lambda pair: order.get(pair[0]["id"], order.get(pair[1]["id"], len(order))))
    definitions = sorted(
        synset.get("definitions", ()),
        key=lambda text: text.get("language", lexicon.language) != lexicon.language,
    )
    offset = _OFFSET.search(synset["id"])
    return Synset(
        synset.get("partOfSpeech") or (members[0][1]["partOfSpeech"] if members else "n"),
        int(offset[1]) if offset else place + 1,
        [lemma["writtenForm"] for _, lemma in members],
        definitions[0]["text"] if definitions else "",
        [example["text"] for example in _joined([synset, *(sense for sense, _ in members)], "examples")],
        int(ili[1]) if (ili := _ILI.fullmatch(synset.get("ili") or "")) else 0,
    )


def _pointers(elements: Sequence[Element], places: dict[str, int]) -> Iterator[Pointer]:
    """The relations of synsets and of senses, all as pointers between synsets."""
    for element in elements:
        for relation in element.get("relations", ()):
            src, dst, kind = places.get(element["id"]), places.get(relation["target"]), relation["relType"]
            if src is None or dst is None:
                continue
            yield ((dst, src, _DOWNWARDS[kind]) if kind in _DOWNWARDS else (src, dst, _KINDS.get(kind, kind)))
