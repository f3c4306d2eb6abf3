"""What can be evaluated: a measure of the store, any function of two terms, or a file of scores."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from relatum.core.arrays import Floats
from relatum.core.errors import InputError, MeasureError
from relatum.core.progress import log
from relatum.evaluation.datasets import Dataset
from relatum.files.cells import missing, number
from relatum.files.opening import digest
from relatum.files.pairs import Layout, PairFile, open_pairs
from relatum.files.tabular import DelimitedFile
from relatum.graph.reading.reader import Reader
from relatum.graph.terms import WIKI, in_language, page_title
from relatum.measures import registry, scoring
from relatum.measures.base import Measure

Make = Callable[..., Measure[Any]]  # A measure from its name and further options.


@dataclass(frozen=True)
class Scorer:
    """`score` gives each pair's score, or NaN. `options` holds what is needed to make it again."""

    name: str
    score: Callable[[Dataset], Floats]
    options: dict[str, Any] = field(default_factory=dict)
    measure: Measure[Any] | None = None
    spec: str = ""

    @property
    def reads_text(self) -> bool:
        """Whether it reads only a corpus, which its option `source` names."""
        return self.measure is not None and self.measure.needs == ("text",) and "source" in self.options

    def takes(self, dataset: Dataset) -> bool:
        return (
            not (dataset.documents or dataset.sentences)
            or self.measure is None
            or bool(self.measure.describe()["documents"])
        )


def make_scorers(given: object, make: Make, *, pos: bool, encoding: str) -> list[Scorer]:
    """From measures' names, functions and paths, or mappings of labels to those. Their names all differ."""

    def each(item: object) -> Iterator[Scorer]:
        if isinstance(item, Mapping):
            for label, labelled in item.items():
                found = list(each(labelled))
                for one in found:
                    yield replace(one, name=str(label) if len(found) == 1 else f"{label}:{one.name}")
        elif isinstance(item, os.PathLike) or (isinstance(item, str) and _names_file(item)):
            yield from _from_file(Path(item).expanduser(), encoding)
        elif isinstance(item, str):
            yield from_measure(item, make, pos=pos)
        elif callable(item):
            yield _from_function(item)
        elif isinstance(item, Iterable):
            items = list(item)
            for place, inner in enumerate(items):
                if not isinstance(inner, str) or inner not in items[:place]:
                    yield from each(inner)
        else:
            raise MeasureError(
                f"A measure is a name, a function of two terms or a file of scores, not {item!r}."
            )

    named: dict[str, Scorer] = {}
    for scorer in each(given):
        names = chain([scorer.name], (f"{scorer.name} ({n})" for n in range(2, len(named) + 2)))
        name = next(name for name in names if name not in named)
        named[name] = replace(scorer, name=name)
    if not named:
        raise MeasureError("Name at least one measure.")
    return list(named.values())


def from_measure(spec: str, make: Make, *, pos: bool) -> Scorer:
    """With `pos`, a pair whose words are marked with one part of speech is scored within it."""
    measure = make(spec)

    def score(dataset: Dataset) -> Floats:
        if dataset.documents:
            matrix = scoring.text_matrix(measure, dataset.documents, dataset.documents)
            return np.asarray(matrix[tuple(dataset.document_pairs)])
        if dataset.sentences:
            return scoring.text_scores(measure, [*chain.from_iterable(dataset.pairs)])
        terms = np.array(dataset.pairs, object)
        terms = WIKI + terms if dataset.articles else terms
        if dataset.languages != ("en", "en") and "lang" in measure.options:
            for side, language in enumerate(dataset.languages):
                if measure.store.view(Reader).speaks(language) or not measure.store.view(Reader).texts:
                    terms[:, side] = [in_language(term, language) for term in terms[:, side]]
        if not (
            pos and dataset.marks and "pos" in measure.options and measure.options.get("over") != "ontology"
        ):
            return scoring.scores(measure, terms.ravel().tolist())
        scores, marks = np.empty(len(terms)), np.array(dataset.marks)
        for mark in set(dataset.marks):
            within = make(spec, pos=mark) if mark else measure
            scores[marks == mark] = scoring.scores(within, terms[marks == mark].ravel().tolist())
        return scores

    options = {key: _qualified(value) if callable(value) else value for key, value in measure.options.items()}
    return Scorer(spec, score, options, measure, spec)


def _names_file(name: str) -> bool:
    """Whether a string is the path of a file of scores. A measure's name has no dot or slash."""
    before_options = name.partition(":")[0]
    if before_options.strip().lower() in registry.names():
        return False
    return any(mark in before_options for mark in "./\\") or Path(name).is_file()


def _qualified(function: object) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{getattr(named, '__module__', '')}.{getattr(named, '__qualname__', '')}"


def _from_function(function: Callable[[str, str], Any]) -> Scorer:
    """None, NaN or a `LookupError`, which word vectors raise for an unknown word, means no score."""
    name = getattr(function, "__name__", type(function).__name__).strip("<>")

    def one(a: str, b: str) -> float:
        try:
            value = function(a, b)
        except LookupError:
            return np.nan
        try:
            if not np.isinf(score := np.nan if value is None else float(value)):
                return score
        except (TypeError, ValueError):
            pass
        raise MeasureError(
            f"{name} gave {value!r:.60} for {a!r:.40} and {b!r:.40}. "
            "Return a finite number, or None for no score."
        )

    def score(dataset: Dataset) -> Floats:
        texts = {str(place): text for place, text in enumerate(dataset.documents, 1)}
        return np.array([one(texts.get(a, a), texts.get(b, b)) for a, b in dataset.pairs])

    return Scorer(name, score, {"function": _qualified(function)})


def _from_file(path: Path, encoding: str) -> Iterator[Scorer]:
    """Rows of two terms and a score, as `relatum score` writes them, or a score alone on each line."""
    layout = Layout(encoding=encoding)
    table = open_pairs(path, layout)
    options = {"file": str(path), "sha256": digest(path) if path.is_file() else None}
    if table.width == 1:
        yield Scorer(path.stem, _in_order(table), options)
        return
    names = [name.casefold() for name in table.header or ()]
    file = PairFile(table, Layout(("a", "b", "score")) if {"a", "b", "score"} <= set(names) else layout)
    by_measure: defaultdict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    conflicts = 0
    for _, cells, value in file.scored():
        scores = by_measure[cells[names.index("measure")] if "measure" in names else ""]
        conflicts += abs(scores.setdefault(file.pair(cells), value) - value) > 0
    if conflicts:
        log.warning("%s: %d rows give a pair a second score. The first is used.", path, conflicts)
    if not by_measure:
        raise InputError(f"{path} holds no scores. Each row needs two terms and a number.")
    for measure, scores in by_measure.items():
        yield Scorer(
            f"{path.stem}:{measure}" if len(by_measure) > 1 else path.stem, _by_pair(scores), options
        )


def _in_order(table: DelimitedFile) -> Callable[[Dataset], Floats]:
    values = []
    for line, (cell,) in table:
        if (value := np.nan if missing(cell) else number(cell)) is None or np.isinf(value):
            raise table.error(line, f"{cell!r:.60} is not a number. Write a score, or NA, on each line.")
        values.append(value)

    def score(dataset: Dataset) -> Floats:
        if len(values) != len(dataset.pairs):
            raise InputError(
                f"{table.name} has {len(values):,} scores, and {dataset.name} has {len(dataset.pairs):,} "
                "pairs. Write NA for a pair with no score, or put the two terms before each score."
            )
        return np.array(values)

    return score


def _by_pair(scores: Mapping[tuple[str, str], float]) -> Callable[[Dataset], Floats]:
    """A pair is found as it is written; else in either order, in any case, with underscores as spaces."""

    def loosely(pair: Iterable[str]) -> frozenset[str]:
        return frozenset(page_title(term.casefold()).replace("_", " ") for term in pair)

    loose = {loosely(pair): value for pair, value in reversed(list(scores.items()))}
    return lambda dataset: np.array(
        [scores.get(pair, loose.get(loosely(pair), np.nan)) for pair in dataset.pairs]
    )
