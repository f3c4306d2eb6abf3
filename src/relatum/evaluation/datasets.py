"""Gold sets in memory, from the catalogue or from a user's file."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from relatum.core.arrays import Floats, Ints
from relatum.core.errors import InputError, LimitError, choices
from relatum.core.progress import log
from relatum.evaluation import catalogue
from relatum.evaluation.catalogue import GoldSet
from relatum.files.cells import number
from relatum.files.opening import digest, read_text
from relatum.files.pairs import MARK, Layout, PairFile, open_pairs
from relatum.files.tabular import DelimitedFile, on_lines

MIN_PAIRS = 3
MAX_PAIRS = 2_000_000


@dataclass(eq=False)
class Dataset:
    """Pairs, and people's judgement of each: a rating or, for relations, 1 if related and 0 if not."""

    name: str
    pairs: list[tuple[str, str]]
    gold: Floats
    marks: Sequence[str] = ()  # The part of speech that both words of a pair are marked with, or "".
    groups: Ints | None = None  # Each pair's seed entity or concept, in sets that rank within those.
    relations: Sequence[str] = ()
    documents: Sequence[str] = ()  # If there are any, the pairs hold their numbers, from 1.
    articles: bool = False
    sentences: bool = False  # Whether the pairs are texts, and not terms.
    languages: tuple[str, str] = ("en", "en")  # Of each pair's first term, and of its second.
    title: str = ""
    credit: str = ""
    files: dict[str, str | None] = field(default_factory=dict)  # The SHA-256 of each.

    @property
    def statistic(self) -> str:
        """The figure that papers report for this set."""
        return "f1" if self.relations else "pearson" if self.documents else "spearman"

    @property
    def document_pairs(self) -> Ints:
        """Two rows: the index of each pair's first document, and of its second."""
        return np.array(self.pairs).astype(np.int64).T - 1


def load(given: str | os.PathLike[str], layout: Layout) -> Dataset:
    """The set with this name, or else in this file."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"A dataset is a name such as 'ws353', or a file, not {given!r:.80}.")
    if isinstance(given, str) and (entry := catalogue.find(given)):
        dataset = _READERS[entry.format](entry, [catalogue.fetch(file) for file in entry.files])
        dataset.title, dataset.credit, dataset.articles = entry.title, entry.credit, entry.terms == "articles"
        dataset.sentences = entry.terms == "sentences"
        dataset.languages = entry.language.partition("-")[0], entry.language.rpartition("-")[2]
        dataset.files = {file: catalogue.contents()["files"][file].get("sha256") for file in entry.files}
        return dataset
    name, path = os.fspath(given), Path(given).expanduser()
    if name != "-" and not path.exists():
        names = [entry.name for entry in catalogue.entries()]
        raise InputError(f"There is no dataset or file {name!r}. {choices(name, names)}")
    table = open_pairs(path, layout)
    labelled = table.width == 4 and not layout.keys and any(map(is_random, table.values(2)))
    if labelled:
        dataset = _labelled(name, table)
    elif not layout.keys and _stacked_columns(table):
        dataset = _stacked(name, [table])
    else:
        file = PairFile(table, layout)
        dataset = _rated(name, file)
        dataset.sentences = file.holds_sentences
    dataset.title, dataset.files = path.name, {name: digest(path) if path.is_file() else None}
    return dataset


def is_random(relation: str) -> bool:
    return relation.partition("-")[0] == "random"


def _rated(name: str, file: PairFile, mark_columns: Sequence[int] = ()) -> Dataset:
    pairs, gold, marks, incomplete = [], [], [], []
    for line, cells, value in islice(file.scored(), MAX_PAIRS + 1):
        if math.isnan(value) or not all(pair := file.pair(cells)):
            incomplete.append(line)
            continue
        pairs.append(pair)
        gold.append(value)
        given = [cells[file.a], cells[file.b]] if file.marked else [cells[i - 1] for i in mark_columns]
        marks.append(_shared_mark(given))
    _check_size(name, len(pairs) + len(incomplete))
    if incomplete:
        log.warning("%s: left out rows that lack a term or a score (%s).", name, on_lines(incomplete))
    if len(pairs) < MIN_PAIRS:
        raise InputError(
            f"{name} has {len(pairs)} rows with two terms and a score, and a correlation needs {MIN_PAIRS}."
        )
    if len(set(gold)) == 1:
        raise InputError(f"Every score in {name} is {gold[0]:g}. Name the right column with `columns=`.")
    return Dataset(name, pairs, np.array(gold), marks)


def _shared_mark(cells: Sequence[str]) -> str:
    marks = {cell[-1:].lower().replace("j", "a") for cell in cells}
    return marks.pop() if len(marks) == 1 else ""


def _check_size(name: str, rows: int) -> None:
    if rows > MAX_PAIRS:
        raise LimitError(f"{name} has over {MAX_PAIRS:,} pairs, the most that a set may have. Take a sample.")


def _labelled(name: str, table: DelimitedFile) -> Dataset:
    """BLESS's format: concept, class, relation and relatum."""
    rows = [cells for _, cells in islice(table, MAX_PAIRS + 1)]
    _check_size(name, len(rows))
    concepts, _, relations, relata = zip(*rows, strict=True)
    if all(map(is_random, relations)):
        raise InputError(f"Every relation in {name} is random. Add the related pairs.")
    return Dataset(
        name,
        [(MARK.sub("", a), MARK.sub("", b)) for a, b in zip(concepts, relata, strict=True)],
        np.array([not is_random(relation) for relation in relations], float),
        [
            _shared_mark(pair) if all(map(MARK.search, pair)) else ""
            for pair in zip(concepts, relata, strict=True)
        ],
        groups=np.unique(concepts, return_inverse=True)[1],
        relations=relations,
    )


def _layout(entry: GoldSet) -> Layout:
    return Layout(entry.columns, entry.header, entry.separator, entry.encoding)


def _pairs(entry: GoldSet, paths: Sequence[Path]) -> Dataset:
    parts = [_rated(entry.name, PairFile.open(path, _layout(entry)), entry.marks) for path in paths]
    return Dataset(
        entry.name,
        [pair for part in parts for pair in part.pairs],
        np.concatenate([part.gold for part in parts]),
        [mark for part in parts for mark in part.marks],
    )


def _relations(entry: GoldSet, paths: Sequence[Path]) -> Dataset:
    return _labelled(entry.name, open_pairs(paths[0], _layout(entry)))


def _stacked_columns(table: DelimitedFile) -> list[int]:
    """As in SemRel: the column whose cells each hold both sentences, a line each, and that of the score."""
    columns = range(table.width)
    both = [i for i in columns if table.values(i) and all("\n" in cell for cell in table.values(i))]
    scores = [i for i in columns if table.numeric(i)]
    return [both[0], scores[-1]] if len(both) == 1 and scores else []


def _stacked(name: str, tables: Sequence[DelimitedFile]) -> Dataset:
    pairs, gold = [], []
    for table in tables:
        both, score = _stacked_columns(table)
        for line, cells in islice(table, MAX_PAIRS + 1):
            texts, value = cells[both].split("\n"), number(cells[score])
            if len(texts) != 2 or value is None:
                raise table.error(line, "a row needs two sentences, a line each, and a score.")
            pairs.append((texts[0].strip(), texts[1].strip()))
            gold.append(value)
    _check_size(name, len(pairs))
    return Dataset(name, pairs, np.array(gold), sentences=True)


def _aligned(entry: GoldSet, paths: Sequence[Path]) -> Dataset:
    """Pairs in one file and their scores in another."""
    pairs = [(cells[0], cells[1]) for _, cells in open_pairs(paths[0], _layout(entry))]
    return Dataset(entry.name, pairs, np.array(read_text(paths[1]).split(), float))


def _rankings(entry: GoldSet, paths: Sequence[Path]) -> Dataset:
    """Seeds, each followed by indented candidates, best first."""
    pairs, seed = [], ""
    for line in filter(str.strip, read_text(paths[0], entry.encoding).splitlines()):
        if line[0].isspace():
            pairs.append((seed, line.strip()))
        else:
            seed = line.strip()
    groups = np.unique([seed for seed, _ in pairs], return_inverse=True)[1]
    gold = [np.count_nonzero(groups[i:] == group) for i, group in enumerate(groups)]
    return Dataset(entry.name, pairs, np.array(gold, float), groups=groups)


def _matrix(entry: GoldSet, paths: Sequence[Path]) -> Dataset:
    """A document on each line of one file, and their scores in the upper triangle of another."""
    documents = [line.strip() for line in read_text(paths[0], entry.encoding).split("\n") if line.strip()]
    left, right = np.triu_indices(len(documents), 1)
    pairs = [(str(i + 1), str(j + 1)) for i, j in zip(left, right, strict=True)]
    return Dataset(entry.name, pairs, np.loadtxt(paths[1])[left, right], documents=documents)


_READERS: dict[str, Callable[[GoldSet, Sequence[Path]], Dataset]] = {
    "pairs": _pairs,
    "stacked": lambda entry, paths: _stacked(
        entry.name, [open_pairs(path, _layout(entry)) for path in paths]
    ),
    "aligned": _aligned,
    "rankings": _rankings,
    "matrix": _matrix,
    "relations": _relations,
}
