"""Learning curves: the text measures again, on ever larger samples of their corpus."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.core.arrays import Bools
from relatum.core.progress import task
from relatum.evaluation.records import Record
from relatum.evaluation.runs import Run, Settings, run
from relatum.evaluation.scorers import from_measure
from relatum.graph.corpus.sources import text_source
from relatum.graph.store.schema import TEXT
from relatum.graph.store.snapshot import Source, Store
from relatum.graph.store.transaction import Draft, Job, transaction
from relatum.measures import registry

SHARES = (1 / 64, 1 / 16, 1 / 4, 1 / 2)
DOCUMENTS_AT_ONCE = 2_000


def learning_curves(store: Store, runs: Sequence[Run], settings: Settings) -> list[Record]:
    """For each run of a text measure, its main statistic on each sample and on the whole corpus.

    Each sample holds the smaller ones, and is a corpus in a temporary store.
    """
    by_source: dict[str, list[Run]] = {}
    for whole in runs:
        if whole.scorer.reads_text and whole.scorer.takes(whole.dataset):
            by_source.setdefault(text_source(store, whole.scorer.options["source"]), []).append(whole)
    points: dict[Run, list[Record]] = {whole: [] for whole in runs}
    for key, wholes in by_source.items():
        source = store.source(key)
        order = np.random.default_rng(settings.seed).permutation(source.counts["text"])
        for size in sorted({int(share * len(order)) for share in SHARES} - {0, 1}):
            with tempfile.TemporaryDirectory(prefix="relatum-", ignore_cleanup_errors=True) as folder:
                sample = _sample(Path(folder), source, order < size)
                make = partial(registry.measure, sample, source="sample")
                words = _words(sample, "corpus:sample")
                for whole in wholes:
                    scorer = from_measure(whole.scorer.spec, make, pos=settings.pos)
                    (part,) = run(whole.dataset, [scorer], settings)
                    points[whole].append(_point(whole, part, size, words))
        words = _words(store, key)
        for whole in wholes:
            points[whole].append(_point(whole, whole, len(order), words))
    return [point for curve in points.values() for point in curve]


def _point(whole: Run, part: Run, documents: int, words: int) -> Record:
    statistic = whole.dataset.statistic
    return {
        "dataset": whole.dataset.name,
        "measure": whole.scorer.name,
        "documents": documents,
        "words": words,
        "covered": part.figures["covered"],
        "statistic": statistic,
        **{f"value{end}": part.figures[statistic + end] for end in ("", "_low", "_high")},
    }


def _words(store: Store, key: str) -> int:
    """The size of a corpus, in runs of characters between spaces."""
    batches = store.source(key).batches("text", "text", rows=DOCUMENTS_AT_ONCE)
    return sum(
        pc.sum(pc.list_value_length(pc.ascii_split_whitespace(b["text"]))).as_py() or 0 for b in batches
    )


def _sample(folder: Path, source: Source, chosen: Bools) -> Store:
    def build(draft: Draft) -> None:
        draft.details["language"] = source.details["language"]
        (draft.folder / "text").mkdir()
        done = 0
        with task(f"Sampling {chosen.sum():,} documents", len(chosen)) as advance:
            for part, batch in enumerate(source.batches("text", *TEXT.names, rows=DOCUMENTS_AT_ONCE)):
                with pq.ParquetWriter(draft.folder / "text" / f"{part:06}.parquet", TEXT) as writer:
                    writer.write_batch(batch.filter(chosen[done : done + len(batch)]))
                done += len(batch)
                advance(len(batch))

    with transaction(folder) as change:
        change.add(Job("corpus:sample", source.checksum, build))
    return Store.open(folder)
