"""Terms and documents as rows of a sparse matrix, for learning from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from relatum.core.arrays import enumerate_distinct
from relatum.core.errors import MeasureError
from relatum.measures.base import Measure
from relatum.measures.hybrid.blend import Blend, Cosines
from relatum.measures.inputs import documents, encode, listed
from relatum.measures.pretrained.calibration import Calibrated
from relatum.measures.vectors.base import VectorMeasure
from relatum.measures.vectors.cosine import Vectors
from relatum.measures.vectors.dense import Dense

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ROWS_AT_ONCE = 2_000


def of_terms(measure: Measure[Any], terms: Iterable[object]) -> "csr_array":
    distinct, codes = encode(listed(terms))
    return _rows(measure, lambda some: measure.resolve(measure.respell(some)), distinct)[codes]


def of_texts(measure: Measure[Any], texts: Iterable[str]) -> "csr_array":
    distinct, codes = enumerate_distinct(documents(texts))
    return _rows(measure, measure.resolve_texts, [*measure.respell_texts(distinct)])[codes]


def _rows(measure: Measure[Any], resolve: Callable[[Sequence[str]], Any], items: list[str]) -> "csr_array":
    from scipy import sparse

    pieces = []
    for start in range(0, len(items) or 1, ROWS_AT_ONCE):
        if not (blocks := [*_blocks(measure, resolve(items[start : start + ROWS_AT_ONCE] or [""]))]):
            raise MeasureError(
                f"The measure {measure.name} is no cosine of vectors, so it has no features. "
                "Choose hybrid, walk, gloss-vector, esa, lsa, bow, wikiwalk or embedding."
            )
        pieces.append(_unit(sparse.hstack(blocks, "csr")).astype(np.float32))
    rows = sparse.csr_array(sparse.vstack(pieces, "csr"))
    rows.sort_indices()
    # scikit-learn's solvers take only small indices.
    return sparse.csr_array(
        (rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape
    )


def _blocks(measure: Measure[Any], resolved: object, size: int | None = None) -> Iterator["csr_array"]:
    """Rows of unit length. Those of a blend's layers are scaled by the roots of their weights."""
    from scipy import sparse

    match resolved:
        case Blend(layers=layers):
            for layer in layers:
                if blocks := [*_blocks(measure, layer.part)]:
                    yield sparse.csr_array(
                        _unit(sparse.hstack(blocks, "csr")).multiply(
                            np.sqrt(np.reshape(layer.weight, (-1, 1)))
                        )
                    )
        case Cosines(vectors, named):
            yield from _blocks(measure, vectors, sum(block.size for block in named))
        case Vectors(starts, ids, values):
            size = measure.dimensions if isinstance(measure, VectorMeasure) else size
            yield _unit(sparse.csr_array((values, ids, starts), (len(starts) - 1, size)))
        case Calibrated(Dense(rows)) | Dense(rows) | (np.ndarray(ndim=2) as rows):
            yield _unit(sparse.csr_array(np.nan_to_num(rows)))


def _unit(rows: "csr_array") -> "csr_array":
    rows = rows.astype(np.float64)
    rows.data /= np.repeat(np.sqrt(np.ravel(rows.power(2).sum(axis=1))) + 1e-300, np.diff(rows.indptr))
    return rows
