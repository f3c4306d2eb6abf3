"""Joining the user's own nodes in Neo4j, each to those whose texts are most related to its own."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median
from typing import Any

import numpy as np

from relatum.core.arguments import check_k
from relatum.core.arrays import best
from relatum.core.errors import LimitError
from relatum.graph.databases import relating
from relatum.graph.databases.server import Server
from relatum.measures import scoring
from relatum.measures.base import Measure
from relatum.tasks.match import MAX_LABELS, Matcher
from relatum.tasks.tags import is_blank

DOCUMENT_WORDS = 12  # Texts that mostly have more are compared as documents.


def relate(
    measure: Measure[Any], spec: str, server: Server, label: str, name: str, k: int, threshold: float | None
) -> dict[str, int]:
    check_k(k)
    texts = relating.read_texts(server, label, name, MAX_LABELS + 1)
    if len(texts) > MAX_LABELS:
        raise LimitError(
            f"`relate` takes at most {MAX_LABELS:,} nodes. Give some of them a label of their own."
        )
    nodes = defaultdict[str, list[str]](list)
    for node, text in texts.items():
        nodes[text] += [] if is_blank(text) else [node]
    edges: list[relating.Edge] = []
    for own, found in zip(nodes.values(), _nearest(measure, [*nodes], k + 1, threshold), strict=True):
        for node in own:
            others = ((node, other, score) for text, score in found for other in nodes[text] if other != node)
            edges += islice(others, k)
    relating.replace_edges(server, label, name, spec, edges)
    return {
        "nodes": len(texts),
        "unjoined": len(texts) - len({edge[0] for edge in edges}),
        "edges": len(edges),
    }


def _nearest(
    measure: Measure[Any], texts: Sequence[str], k: int, threshold: float | None
) -> Iterator[list[tuple[str, float]]]:
    """For each text, the best of all of them, itself included."""
    if median(len(text.split()) for text in texts) > DOCUMENT_WORDS:
        for scores in map(np.nan_to_num, scoring.text_matrix(measure, texts, None)):
            top = best(scores, k).tolist()
            yield [
                (texts[i], float(scores[i])) for i in top if scores[i] > 0 and scores[i] >= (threshold or 0)
            ]
    else:
        for found in Matcher(measure, [*texts, *texts], k, threshold, own=True).match(texts):
            yield [(match.label, match.score) for match in found if match.label and match.score]
