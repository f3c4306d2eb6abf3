"""Files of words to tables, a source for each language."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from relatum.core.arguments import one_or_many
from relatum.core.arrays import Ints
from relatum.core.errors import InputError
from relatum.core.progress import log, task
from relatum.files.opening import File, absolute
from relatum.graph.store.snapshot import Source
from relatum.graph.store.transaction import Draft, Job, Transaction, checksum, joined_checksum
from relatum.graph.wordnet.addresses import PRINCETON, Addresses
from relatum.graph.wordnet.lexicon_tables import SENSES, senses_of, write_senses
from relatum.ingest.lexicon.download import download, is_code
from relatum.ingest.wordnet.borrowing import princeton
from relatum.ingest.wordnet.job import read_file
from relatum.ingest.wordnet.lexicon import Lexicon
from relatum.text.languages import language_tag

LEFT_OUT = "senses whose synset the wordnet lacks"


class WordFile(NamedTuple):
    path: Path
    digest: str
    lexicon: Lexicon


def read(given: File | Iterable[File], encoding: str) -> dict[str, list[WordFile]]:
    """The files of each language. A language's code stands for its published files."""
    paths = [
        path for one in one_or_many(given) for path in (download(one) if is_code(one) else [absolute(one)])
    ]
    if not paths:
        raise InputError("Give a .tab or WN-LMF file, or a language's code, such as it.")
    found = defaultdict(list)
    with task("Reading the words"):
        for path in paths:
            file = WordFile(path, checksum([path]), read_file(path, encoding))
            if not file.lexicon.senses:
                raise InputError(f"{path} has no words. Check that it is the file that you meant.")
            found[language_tag(file.lexicon.language)].append(file)
    return found


def add(change: Transaction, language: str, files: Sequence[WordFile], replace: bool) -> None:
    """The words join those that the store has of the language, unless they `replace` them."""
    wordnet, key = change.store.source("wordnet"), f"lexicon:{language}"
    if language == language_tag(wordnet.details.get("language", "en")):
        raise InputError(f"{files[0].path} is in the wordnet's own language. A lexicon adds another one.")
    old = None if replace else change.store.sources.get(key)
    held = old.details["files"] if old else {}
    if not (new := {file.digest: file for file in files if file.digest not in held}):
        log.warning("The store already holds these words of %s.", language)
        return
    names = held | {digest: file.lexicon.name for digest, file in new.items()}
    build = partial(_build, language, old, [*new.values()], dict(sorted(names.items())))
    change.add(Job(key, joined_checksum([*names]), build), replace=True)


def _build(
    language: str, old: Source | None, files: Sequence[WordFile], names: Mapping[str, str], draft: Draft
) -> None:
    tables, lost = [senses_of(old)] if old else [], old.details["skipped"].get(LEFT_OUT, 0) if old else 0
    for file in files:
        places, lexicon = _places(draft.store.source("wordnet"), file).tolist(), file.lexicon
        senses = {
            (lexicon.fold(own.lemma), places[own.synset]): own.lemma.replace("_", " ")
            for own in lexicon.senses
        }
        rows = [
            {"lemma": lemma, "dst": dst, "count": 1}
            for (form, dst), lemma in senses.items()
            if form and dst >= 0
        ]
        tables.append(pa.Table.from_pylist(rows, SENSES))
        lost += sum(places[sense.synset] < 0 for sense in lexicon.senses)
    draft.name = f"{', '.join(sorted({*names.values()}))} ({language})"
    draft.details = {"language": language, "files": names, "skipped": {LEFT_OUT: lost} if lost else {}}
    write_senses(draft, pa.concat_tables(tables), language)


def _places(wordnet: Source, file: WordFile) -> Ints:
    """The offsets of WordNet 3.0 reach another wordnet through the ILI, if it has that."""
    own, wanted = Addresses.in_store(wordnet), file.lexicon.addresses
    places = own.find(wanted)
    if (places < 0).all() and "ili" in wordnet.counts:
        english = princeton().addresses
        places = own.find(wanted._replace(ilis=np.append(english.ilis, 0)[english.find(wanted)]))
    if (places < 0).all():
        raise InputError(
            f"The synsets of {file.path} are not those of the store's {wordnet.name}, by offset or by "
            f"the ILI. Most lexicons are for {PRINCETON}, or for a WN-LMF wordnet that has the ILI."
        )
    return places
