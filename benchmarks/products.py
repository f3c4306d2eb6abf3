"""Google's product taxonomy as a task: each product to its parent, among some categories."""

import gzip
import random
import string
from collections import defaultdict

from harness import DATA


def taxonomy() -> list[tuple[str, ...]]:
    with gzip.open(DATA / "ontologies/google-products.txt.gz", "rt", encoding="utf-8") as file:
        return [tuple(line.strip().partition(" - ")[2].split(" > ")) for line in file if line[0] != "#"]


def task(
    rng: random.Random, *, development: bool, categories: int = 100
) -> tuple[list[str], list[str], list[str]]:
    """Products, the parent of each, and the labels. The top levels from A to F are for development."""
    paths = taxonomy()
    inner, children = {path[:-1] for path in paths}, defaultdict(list)
    for path in paths:
        if path not in inner and len(path) > 1 and (path[0] < "G") == development:
            children[path[-2]].append(path[-1])
    labels = rng.sample([parent for parent in children if len(children[parent]) >= 4], categories)
    products, parents = zip(*((child, label) for label in labels for child in children[label]), strict=True)
    return list(products), list(parents), labels


def with_slip(text: str, rng: random.Random) -> str:
    """One letter dropped, doubled, changed, or swapped with the next."""
    i = rng.choice([i for i in range(1, len(text)) if text[i - 1 : i + 1].isalpha()] or [0])
    head, own, tail = text[:i], text[i], text[i + 1 :]
    swapped = head[:-1] + own + head[-1:] + tail
    return rng.choice(
        [head + tail, head + 2 * own + tail, head + rng.choice(string.ascii_lowercase) + tail, swapped]
    )
