"""Reading Princeton's database format, from a folder or a zip."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from relatum.core.errors import InputError
from relatum.ingest.wordnet.lexicon import POINTERS, Lexicon, Synset, WordSense

PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
REQUIRED = [f"{kind}.{part}" for part in PARTS.values() for kind in ("data", "index")]
OPTIONAL = [*(f"{part}.exc" for part in PARTS.values()), "cntlist.rev"]

_TYPES = {"n": 1, "v": 2, "a": 3, "r": 4, "s": 5}
_MARKER = re.compile(r"\((?:a|p|ip)\)")
_EXAMPLES = re.compile(r'(?:^|[;:]\s*|,\s+e\.g\.,?\s*)"')
_NAME = re.compile(r"((?:Open English )?Word[Nn]et [\d.]+) Copyright")


class PrincetonFiles:
    """The files of a WordNet database."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.files = _load(path)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(
                f"Cannot read {path} as a WordNet folder or zip: "
                f"{getattr(error, 'strerror', None) or error}. "
                "Check the path, and download the file again if it is cut off."
            ) from error
        if missing := [name for name in REQUIRED if name not in self.files]:
            raise InputError(
                f"{path} is no WordNet database: it lacks {missing[0]}. Give the folder or zip that holds "
                "data.noun and index.noun, or no path, to have WordNet found or downloaded."
            )
        self._place, self._wants_keys, self._keys = "", False, dict[str, str]()

    def checksum(self) -> str:
        """The same for a zip and for its unpacked folder."""
        digest = hashlib.sha256()
        for name in sorted(self.files):
            digest.update(self.files[name])
        return digest.hexdigest()

    def read(self) -> Lexicon:
        title = _NAME.search(self.files["data.noun"][:4000].decode(errors="replace"))
        lexicon = Lexicon(title[1] if title else self.path.stem, "en")
        try:
            self._fill(lexicon)
        except (ValueError, IndexError, KeyError) as error:
            raise InputError(
                f"The WordNet at {self.path} is cut off or damaged: {self._place}. Get a fresh copy."
            ) from error
        return lexicon

    def sense_keys(self) -> dict[str, str]:
        """Each as a term, such as "refer.v.1"."""
        self._wants_keys = True
        self.read()
        return self._keys

    def _lines(self, name: str) -> Iterator[str]:
        self._place = f"{name} is not text that ends with a whole line"
        lines = self.files.get(name, b"").decode().split("\n")
        if lines.pop():
            raise ValueError(name)
        for number, line in enumerate(lines, 1):
            if line.strip() and line[0] != " ":
                self._place = f"line {number} of {name} makes no sense"
                yield line

    def _fill(self, lexicon: Lexicon) -> None:
        index: dict[str, int] = {}
        fields: list[list[str]] = []
        for pos, part in PARTS.items():
            for line in self._lines(f"data.{part}"):
                head, _, gloss = line.partition("|")
                fields.append(head.split())
                index[fields[-1][0] + pos] = len(lexicon.synsets)
                lexicon.synsets.append(_synset(fields[-1], gloss.strip()))
        ranks = self._ranks(index)
        self._place = "a synset points to one that the data files lack"
        for src, row in enumerate(fields):
            first = 5 + 2 * int(row[3], 16)
            for i in range(first, first + 4 * int(row[first - 1]), 4):
                dst = index[row[i + 1] + row[i + 2].replace("s", "a")]
                if row[i][0] != "~":
                    lexicon.pointers.append((src, dst, POINTERS.get(row[i], row[i])))
        uses = {
            _MARKER.sub("", key): int(count) for key, _, count in map(str.split, self._lines("cntlist.rev"))
        }
        heads = {src: dst for src, dst, kind in reversed(lexicon.pointers) if kind == "similar_to"}
        self._place = "the data files have a word that the index files lack"
        counted = {key.partition("%")[0] for key in uses}
        for number, (synset, row) in enumerate(zip(lexicon.synsets, fields, strict=True)):
            head = ":"
            if synset.pos == "s" and number in heads:
                word, lex_id = fields[heads[number]][4:6]
                head = f"{_MARKER.sub('', word).lower()}:{int(lex_id, 16):02}"
            for lemma, lex_id in zip(synset.lemmas, row[5::2], strict=False):
                key, rank = "", ranks[word := lemma.lower(), number]
                if word in counted or self._wants_keys:
                    key = f"{word}%{_TYPES[synset.pos]}:{row[1]}:{int(lex_id, 16):02}:{head}"
                    self._keys[key] = f"{word}.{synset.pos.replace('s', 'a')}.{rank}"
                lexicon.senses.append(WordSense(lemma, number, rank, uses.get(key, 0)))
        for pos, part in PARTS.items():
            for form, *bases in map(str.split, self._lines(f"{part}.exc")):
                lexicon.irregular += [(form, base, pos) for base in bases]

    def _ranks(self, index: dict[str, int]) -> dict[tuple[str, int], int]:
        ranks = {}
        for pos, part in PARTS.items():
            for row in map(str.split, self._lines(f"index.{part}")):
                for rank, offset in enumerate(row[-int(row[2]) :], 1):
                    if offset + pos not in index:
                        self._place = f"data.{part} lacks synsets that index.{part} lists"
                    ranks[row[0].lower(), index[offset + pos]] = rank
        return ranks


def _load(path: Path) -> dict[str, bytes]:
    """The database's files, from the top of `path` or up to two folders down."""
    root = path if path.is_dir() else zipfile.Path(path)
    folders: list[Any] = [root]
    for _ in range(3):
        for folder in folders:
            if (folder / "data.noun").exists():
                return {
                    name: (folder / name).read_bytes()
                    for name in REQUIRED + OPTIONAL
                    if (folder / name).exists()
                }
        folders = [
            child for folder in folders for child in sorted(folder.iterdir(), key=str) if child.is_dir()
        ]
    return {}


def _synset(fields: list[str], gloss: str) -> Synset:
    lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
    if fields[2] in "as":
        lemmas = [_MARKER.sub("", lemma) if "(" in lemma else lemma for lemma in lemmas]
    if '"' not in gloss:
        return Synset(fields[2], int(fields[0]), lemmas, gloss.strip("; "), [])
    cut = found.start() if (found := _EXAMPLES.search(gloss)) else len(gloss)
    return Synset(
        fields[2], int(fields[0]), lemmas, gloss[:cut].strip("; "), re.findall('"([^"]+)"', gloss[cut:])
    )
