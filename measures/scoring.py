"""Running any measure on a pair, a batch or a matrix."""

import dataclasses
import textwrap
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np

from relatum.core.arrays import Bools, Floats, Ints, enumerate_distinct
from relatum.core.errors import LimitError, UnknownTermError
from relatum.graph.terms import in_language, split_language
from relatum.measures import tiling
from relatum.measures.base import ONE_PAIR, Measure
from relatum.measures.choosing import for_terms
from relatum.measures.explanation import Reasons
from relatum.measures.inputs import documents, encode, listed, members_of

MAX_MATRIX_CELLS = 500_000_000


def require_known(measure: Measure[Any], *terms: str) -> None:
    """Of a set, the error names the first unknown member."""
    measure, terms = for_terms(measure, terms), (*chain(*(members_of(term) or [term] for term in terms)),)
    for term, is_known in zip(terms, measure.known(measure.respell(terms)), strict=True):
        if not is_known:
            hint = measure.hint(tagged := in_language(term, measure.options.get("lang")))
            raise UnknownTermError(term, measure.name, [] if hint else measure.suggest(tagged), hint)


def score(measure: Measure[Any], a: str, b: str) -> float:
    """One pair. An unknown term is an error."""
    (left, right), chosen = ONE_PAIR, for_terms(measure, (a, b))
    value = float(chosen.compare(chosen.resolve(chosen.respell((a, b))), left, left if a == b else right)[0])
    if value != value:
        require_known(measure, a, b)
    return value


def explain(measure: Measure[Any], a: str, b: str) -> Reasons:
    """The reasons for the terms as they were read, under the terms as they were typed."""
    value, measure = score(measure, a, b), for_terms(measure, (a, b))
    forms = measure.respell((a, b))
    reasons = measure.explain(forms[0], forms[1], value)
    if tuple(forms) == (a, b):
        return reasons
    typed = dict(zip(forms, (a, b), strict=True))
    notes = [
        f"{term!r} is read as {form!r}."
        for form, term in typed.items()
        if split_language(form)[0] != split_language(term)[0]
    ]
    senses = [dataclasses.replace(sense, term=typed.get(sense.term, sense.term)) for sense in reasons.senses]
    return dataclasses.replace(
        reasons, a=a, b=b, summary=" ".join([*notes, reasons.summary]).strip(), senses=senses
    )


def explain_texts(measure: Measure[Any], a: str, b: str) -> Reasons:
    """The documents appear by their first words."""
    a, b = documents([a, b])
    first, second = measure.respell_texts([a, b])
    reasons = measure.explain_texts(first, second, float(text_matrix(measure, [a], [b])[0, 0]))
    return dataclasses.replace(reasons, a=_opening(a), b=_opening(b))


def _opening(text: str) -> str:
    return textwrap.shorten(text[:200], 40, placeholder="...")


def known(measure: Measure[Any], terms: Iterable[object]) -> Bools:
    distinct, codes = encode(listed(terms))
    measure = for_terms(measure, distinct)
    return measure.known(measure.respell(distinct))[codes]


def scores(measure: Measure[Any], terms: Sequence[object]) -> Floats:
    """The pairs (terms[0], terms[1]), (terms[2], terms[3]) and so on. An unknown term gives NaN."""
    distinct, codes = encode(terms)
    left, right = codes[0::2].copy(), codes[1::2].copy()
    return tiling.pairs(for_terms(measure, distinct), distinct, left, right)


def scores_at(measure: Measure[Any], terms: Sequence[str], left: Ints, right: Ints) -> Floats:
    """The pairs (terms[left[i]], terms[right[i]])."""
    distinct, codes = encode(terms)
    return tiling.pairs(for_terms(measure, distinct), distinct, codes[left], codes[right])


def text_scores(measure: Measure[Any], texts: Sequence[object]) -> Floats:
    """As `scores`, for documents."""
    distinct, codes = enumerate_distinct(documents(texts))
    return tiling.text_pairs(measure, distinct, codes[0::2].copy(), codes[1::2].copy())


def matrix(measure: Measure[Any], rows: Iterable[object], columns: Iterable[object] | None) -> Floats:
    """Every row term against every column term. The columns default to the rows."""
    rows = listed(rows)
    columns = rows if columns is None else listed(columns)
    _check_size(len(rows), len(columns))
    distinct, codes = encode([*rows, *columns])
    return tiling.grid(for_terms(measure, distinct), distinct, codes[: len(rows)], codes[len(rows) :])


def text_matrix(measure: Measure[Any], rows: Iterable[str], columns: Iterable[str] | None) -> Floats:
    """As `matrix`, for documents."""
    rows = documents(rows)
    columns = rows if columns is None else documents(columns)
    _check_size(len(rows), len(columns))
    distinct, codes = enumerate_distinct([*rows, *columns])
    return tiling.text_grid(measure, distinct, codes[: len(rows)], codes[len(rows) :])


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_MATRIX_CELLS:
        raise LimitError(
            f"A matrix has at most {MAX_MATRIX_CELLS:,} cells, and {rows:,} by {columns:,} is more. "
            "Ask for some rows at a time, or use extract, which keeps only the best pairs."
        )


def against(measure: Measure[Any], term: str, others: Sequence[str]) -> Floats:
    """The score of one term with each of the others, which are as `encode` gives them."""
    terms, places = [term, *others], np.arange(1, len(others) + 1, dtype=np.int32)
    return tiling.pairs(for_terms(measure, terms), terms, places * 0, places)
