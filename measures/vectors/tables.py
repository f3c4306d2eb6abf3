"""Tables of vectors on disk, which `nearest` searches."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from relatum.core.arrays import Sparse, WeightedRows, stack
from relatum.core.kernels import in_threads, spans
from relatum.core.progress import task
from relatum.graph.store.cache import CacheWriter
from relatum.measures.base import Measure


def table_name(measure: Measure[Any]) -> str:
    """A name for a measure's table of vectors that differs with its options."""
    options = sorted(item for item in measure.options.items() if item[0] not in ("source", "lookup"))
    return f"{measure.name}-table-2-{hashlib.sha256(repr(options).encode()).hexdigest()[:12]}"


def save_table(out: CacheWriter, items: Sequence[Any], make: Callable[[Any], Sequence[Sparse]]) -> None:
    """Write the vectors of `items` as the rows "table". `make` is given a few items at a time."""

    def pieces() -> Iterable[WeightedRows]:
        with task("Preparing the search for nearest terms", len(items)) as advance:
            for start in range(0, len(items), 2048):
                some = items[start : start + 2048]
                yield from in_threads(lambda few: stack(make(few)), [some[s] for s in spans(len(some), 16)])
                advance(len(some))

    out.save_rows("table", pieces())
