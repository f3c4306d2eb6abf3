"""The Open Multilingual Wordnet's .tab files, which give words for the synsets of WordNet 3.0."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from relatum.core.errors import InputError
from relatum.files.opening import open_text
from relatum.ingest.wordnet.lexicon import Lexicon, Synset, WordSense
from relatum.text.languages import language_tag

_ADDRESS = re.compile(r"(\d{1,8})-([nvasr])")
_GAPS = ("GAP!", "PSEUDOGAP!")  # They say that the language has no word.
_EXAMPLE = 'such as "02121620-n", "ita:lemma" and "gatto", with tabs between'


def read(path: Path, encoding: str = "utf-8") -> Lexicon:
    """The language is that of the rows, or else the second field of the first line."""
    header, rows = list[str](), list[tuple[str, int, str]]()
    languages = set[str]()
    with open_text(path, encoding) as file:
        for number, line in enumerate(file, 1):
            cells = [cell.strip().strip('"') for cell in line.split("\t")]
            if cells[0].startswith("#") or not any(cells):
                header = header or cells * any(cells)
                continue
            if len(cells) < 2 or not (address := _ADDRESS.fullmatch(cells[0])):
                raise InputError(f"{path}, line {number}: a row has a synset, a kind and a word, {_EXAMPLE}.")
            language, _, kind = cells[1].rpartition(":")
            if kind == "lemma" and any(cells[2:3]) and cells[2] not in _GAPS:
                rows.append((address[2], int(address[1]), re.sub(r"\+(?=\w)", "", cells[2])))
                languages.add(language_tag(language))
    languages = languages - {""} or {*map(language_tag, filter(None, header[1:2]))}
    if rows and len(languages) != 1:
        named = f"the languages {' and '.join(sorted(languages))}" if languages else "no language"
        raise InputError(f"{path} names {named}. Give each language a file of its own, with rows {_EXAMPLE}.")
    name = header[0].strip("# ") if header[1:] else ""
    return _lexicon(Lexicon(name or path.name, "".join(languages)), rows)


def _lexicon(lexicon: Lexicon, rows: Sequence[tuple[str, int, str]]) -> Lexicon:
    places, ranks = dict[tuple[str, int], int](), Counter[tuple[str, str]]()
    for pos, offset, word in rows:
        if (place := places.setdefault((pos.replace("s", "a"), offset), len(places))) == len(lexicon.synsets):
            lexicon.synsets.append(Synset(pos, offset, [], "", []))
        lexicon.synsets[place].lemmas.append(word)
        ranks[word, pos] += 1
        lexicon.senses.append(WordSense(word, place, ranks[word, pos], 0))
    return lexicon
