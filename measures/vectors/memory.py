"""Remembered vectors. All the measures of an engine share one budget, and the least recently used go."""

import threading
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

from cachetools import LRUCache

from relatum.core.kernels import CORES, in_threads
from relatum.core.locks import hold_at_fork
from relatum.graph.store.snapshot import Store

SAMPLE = 32

_lock = threading.Lock()
hold_at_fork(_lock)


class Stored(Protocol):
    @property
    def nbytes(self) -> int: ...


V = TypeVar("V", bound=Stored)


def _remembered(store: Store) -> LRUCache[tuple[object, str], Any]:
    return LRUCache(store.memory, lambda vector: vector.nbytes)


class VectorCache(Generic[V]):
    """One measure's share. `make` is given up to `step` terms at a time."""

    def __init__(self, store: Store, make: Callable[[Sequence[str]], Iterable[V]], step: int = 16) -> None:
        self._step = step
        self._make, self._vectors, self._key = make, store.view(_remembered), object()

    def get(self, terms: Sequence[str]) -> list[V]:
        vectors, key = self._vectors, self._key
        with _lock:
            try:
                return [vectors[key, term] for term in terms]
            except KeyError:
                found = {term: vectors[key, term] for term in terms if (key, term) in vectors}
        missing = [term for term in dict.fromkeys(terms) if term not in found]
        step = min(self._step, max(self._step // 4, -(-len(missing) // CORES)))
        chunks = [missing[i : i + step] for i in range(0, len(missing), step)]
        found.update(zip(missing, chain(*in_threads(self._remember, chunks)), strict=True))
        return [found[term] for term in terms]

    def room(self, terms: Sequence[str]) -> int:
        """How many vectors like those of these terms fit in the budget."""
        sample = self.get(terms[:: len(terms) // SAMPLE + 1])
        return int(self._vectors.maxsize * len(sample) / sum(vector.nbytes for vector in sample))

    def _remember(self, terms: Sequence[str]) -> list[V]:
        made = [*self._make(terms)]
        with _lock:
            for term, vector in zip(terms, made, strict=True):
                if vector.nbytes <= self._vectors.maxsize:
                    self._vectors[self._key, term] = vector
        return made
