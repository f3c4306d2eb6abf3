"""Batch scoring on a Dask cluster whose workers see the store's folder."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from relatum.core.arrays import Floats
from relatum.core.progress import task
from relatum.core.workers import mapped
from relatum.graph.store.snapshot import Store, kept
from relatum.measures import inputs, scoring
from relatum.measures.base import Measure

PAIRS_PER_TASK = 5_000


def scores_on_cluster(measure: Measure[Any], terms: Sequence[object], address: str) -> Floats:
    """As `scoring.scores`, and with the same result."""
    distinct, codes = inputs.encode(terms)
    pairs = codes.reshape(-1, 2)
    order = np.argsort(pairs[:, 0], kind="stable")  # Pairs that share a term go to one worker.
    shares = [order[start : start + PAIRS_PER_TASK] for start in range(0, len(order), PAIRS_PER_TASK)]
    work = functools.partial(_score, measure.store, type(measure), measure.given)
    batches = ([distinct[code] for code in pairs[share].ravel().tolist()] for share in shares)
    result = np.empty(len(pairs))
    with task("Scoring", len(pairs)) as advance, mapped(work, batches, cluster=address) as results:
        for share, values in zip(shares, results, strict=True):
            result[share] = values
            advance(len(share))
    return result


def _score(store: Store, kind: type[Measure[Any]], options: dict[str, object], terms: list[str]) -> Floats:
    return scoring.scores(kind.of(kept(store), **options), terms)
