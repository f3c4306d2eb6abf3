"""What runs in the embedded database's own process, where a crash or a runaway query harms nobody."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from relatum.graph.databases.functions import Scorer, Scores

_database: Any = None
_scores: Any = None  # Those of the running query.


def open_database(path: str, settings: Mapping[str, Any]) -> None:
    import ladybug

    global _database
    _database = ladybug.Database(path, **settings)


def close_database() -> None:
    _database.close()


def execute(text: str, parameters: Mapping[str, object], threads: int = 0) -> pa.Table:
    """Each statement has its own connection, so that no setting outlasts it."""
    import ladybug

    with ladybug.Connection(_database, threads) as connection:
        result: Any = connection.execute(text, dict(parameters))
        rows = result.get_as_arrow(1 << 16)
    return rows.cast(pa.schema(field.with_type(_widened(field.type)) for field in rows.schema))


def execute_scoring(text: str, parameters: Mapping[str, object], scorer: Scorer) -> pa.Table:
    """As `execute`, for a statement that calls `relatedness` or `relatedness_by`."""
    import ladybug

    def relatedness(a: str, b: str) -> float:
        return _scores.get((a, b, None))  # type: ignore[no-any-return]

    def relatedness_by(a: str, b: str, measure: str) -> float:
        return _scores.get((a, b, measure))  # type: ignore[no-any-return]

    global _scores
    if _scores is None:  # A function lasts as long as the database is open.
        with ladybug.Connection(_database) as connection:
            for function in list[Any]([relatedness, relatedness_by]):
                connection.create_function(function.__name__, function)
    _scores = Scores(scorer)
    try:
        return _scores.answer(lambda: execute(text, parameters, threads=1))
    finally:
        _scores = Scores(scorer)


def _widened(kind: pa.DataType) -> pa.DataType:
    """Neo4j has one type of integer. Ladybug has many, and returns a sum of integers as a decimal."""
    if pa.types.is_list(kind):
        return pa.list_(_widened(kind.value_type))
    whole = pa.types.is_integer(kind) or (pa.types.is_decimal(kind) and kind.scale == 0)
    return pa.int64() if whole else kind
