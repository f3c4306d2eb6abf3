"""The options of `hybrid`."""

from typing import Annotated

Weight = Annotated[float, 0, 100]


class Weights:
    """docs/reference/hybrid.md describes them, and benchmarks/fit_hybrid.py fits them."""

    associates: Weight = 0.18
    neighbours: Weight = 0.02
    verbs: Weight = 0.1
    ancestors: Weight = 0.008
    stem: Weight = 0.15
    guessed: Weight = 0.2
    text: Weight = 0.06
    links: Weight = 0.02
    unlisted: Weight = 3.0
    glosses: Weight = 1.0
    documents: Weight = 0.25
    kinds: Annotated[float, 0, 1] = 0.62
    model: Weight = 1.3
    model_for_texts: Weight = 12.0
    alignment: Weight = 3.0
