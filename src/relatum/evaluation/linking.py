"""How often `annotate` gives marked mentions their meaning, beside always giving the commonest."""

import time
from collections.abc import Iterator

import numpy as np

from relatum.evaluation.marked_texts import MarkedSet
from relatum.evaluation.records import Record
from relatum.evaluation.runs import Settings
from relatum.evaluation.statistics import draws, interval
from relatum.graph.store.snapshot import Store
from relatum.tasks.annotate import each, targets


def rows(marked: MarkedSet, settings: Settings, store: Store) -> list[Record]:
    """The share of all mentions that are right is `recall`."""
    (target,) = targets(store, marked.target)
    space, texts = target.space, [(text.text, text.spans) for text in marked.texts]
    gold = [
        {*map(space.label, space.senses(terms).ids.tolist())} for text in marked.texts for terms in text.gold
    ]

    def commonest() -> Iterator[str | None]:
        for text, spans in texts:
            for start, end, pos, lemma in spans:
                yield next(map(space.label, space.senses([lemma or text[start:end]], pos).ids.tolist()), None)

    found_rows = []
    annotated = (
        mention.concept for found in each(store, texts, marked.target, False, None) for mention in found
    )
    for name, choices in (("annotate", annotated), ("commonest sense", commonest())):
        started, found = time.perf_counter(), [*choices]
        right = np.array([concept in own for concept, own in zip(found, gold, strict=True)], float)
        given = np.array([concept is not None for concept in found], float)
        resampled = [
            2 * (some @ right) / (some @ given + len(gold))
            for some in draws(len(gold), settings.resamples, settings.seed)
        ]
        low, high = interval(np.concatenate([[], *resampled]))
        row = {
            "dataset": marked.name,
            "measure": name,
            "pairs": len(gold),
            "covered": int(given.sum()),
            "precision": float(right.sum() / (given.sum() or 1)),
            "recall": float(right.mean()),
            "f1": float(2 * right.sum() / (given.sum() + len(gold))),
            "f1_low": low,
            "f1_high": high,
            "seconds": round(time.perf_counter() - started, 4),
            "files": marked.files,
        }
        found_rows.append(row)
    return found_rows
