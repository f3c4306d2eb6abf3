"""What the two databases have in common: how a query is named, checked and run."""

import difflib
import re
from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from relatum import cypher
from relatum.core.arguments import size_in_bytes
from relatum.core.errors import DatabaseError, InputError, LimitError
from relatum.graph.concepts.ontologies import Ontologies
from relatum.graph.databases import statements
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import is_qualified, page_title, synset_name

MAX_QUERY_LENGTH = 1_000_000


class Limits(NamedTuple):
    """What one query may use. With no `memory`, the database decides."""

    seconds: float | None = None
    memory: int | None = None
    files: bool = False

    @classmethod
    def of(cls, seconds: float | None, memory: int | str | None, files: bool) -> "Limits":
        if seconds is not None and not (isinstance(seconds, Real) and 0 < seconds < 1e9):
            raise InputError(f"`time_limit=` is a number of seconds above 0, not {seconds!r}.")
        return cls(seconds, None if memory is None else size_in_bytes(memory, "memory_limit"), files)


DEFAULT_LIMITS = Limits()


class Database(Protocol):
    """The graph of `relatum.graph.store.schema`, behind Cypher. It is safe to share among threads."""

    dialect: str

    def query(self, text: str, parameters: Mapping[str, object], limits: Limits = DEFAULT_LIMITS) -> pa.Table:
        """The rows of one statement. A failure is a `DatabaseError`."""


def run(
    database: Database, query: str, parameters: Mapping[str, object], limits: Limits, store: Store
) -> pa.Table:
    """Run Cypher, or the query of the library that has this name. `store` knows the names of concepts."""
    text = source(query, database.dialect)
    if database.dialect == "neo4j" and statements.scores(text):
        raise DatabaseError(
            "The relatedness functions run only on a local store. To join related nodes in Neo4j, "
            "use kb.relate() or relatum relate."
        )
    wanted = cypher.parameters(text)
    # Ladybug may take a missing parameter for NULL, and answer as if nothing were wrong.
    if missing := [name for name in wanted if name not in parameters]:
        raise InputError(
            f"The query needs a value for ${', $'.join(missing)}. "
            f"Pass it as the parameter `{missing[0]}=VALUE`."
        )
    values = {name: _plain(parameters[name]) for name in wanted}
    if query in cypher.names():  # Its parameters are names, which may be written as terms are.
        values = {
            name: str(value) if name == "term" else page_title(str(value)) for name, value in values.items()
        }
        if (
            ":HYPERNYM" in text
            and not {"word", "term"} & values.keys()
            and (names := _concepts(store, [*map(str, values.values())]))
        ):
            text, values = cypher.for_concepts(text), dict(zip(values, names, strict=True))
    return database.query(text, values, limits)


def _concepts(store: Store, terms: list[str]) -> list[str]:
    """The concepts' names, as "hp:HP:0001250" for "HP:0001250"; none if the terms are synsets."""
    if not store.named("ontology") or any(map(synset_name, terms)):
        return terms if all(map(is_qualified, terms)) else []
    ontologies = store.view(Ontologies)
    found = zip(terms, ontologies.senses(terms).rows(), strict=True)
    return [ontologies.label(int(nodes[0])) if len(nodes) == 1 else term for term, (nodes, _) in found]


def source(query: str, dialect: str) -> str:
    """The Cypher that `query` is or names."""
    if not isinstance(query, str) or not query.strip():
        raise InputError(f"Give a Cypher query or the name of one in the library, not {query!r:.80}.")
    if len(query) > MAX_QUERY_LENGTH:
        raise LimitError(f"A query has at most {MAX_QUERY_LENGTH:,} characters. Pass data as parameters.")
    if query in cypher.names():
        return cypher.text(query, dialect)
    if re.fullmatch(r"[\w-]+", query):
        close = difflib.get_close_matches(query, cypher.names(), 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"It has {', '.join(cypher.names())}."
        raise InputError(f"The library has no query {query!r}. {hint}")
    return query


def _plain(value: object) -> object:
    """A parameter in Python's own types, which both drivers take."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return value.to_pylist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset | range):
        return [_plain(item) for item in value]
    return value
