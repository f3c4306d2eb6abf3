"""What a cell of a table holds: a number, a mark for no value, or a name."""

import re
import unicodedata
from collections.abc import Iterable

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_MISSING = re.compile(r"|[-?.–—]|n/?a|nan|null|none|#[\w/]+[!?]?", re.IGNORECASE)
_NUMBER_LIKE = re.compile(r"^[+-]?(\d|inf(inity)?$)|\d[.,]\d", re.IGNORECASE)


def number(cell: str) -> float | None:
    """The number in a cell, with a decimal point or comma; None if it holds anything else."""
    cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else None


def missing(cell: str) -> bool:
    """Whether a cell of a column of numbers says that there is no value. In text, "null" is a word."""
    return bool(_MISSING.fullmatch(cell))


def is_name(cell: str) -> bool:
    """Whether a cell above numbers names them, and is not one of them, however badly typed."""
    return number(cell) is None and not missing(cell) and not _NUMBER_LIKE.search(cell)


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether most of those with a value are."""
    given = [cell for cell in cells if not missing(cell)]
    return 2 * sum(number(cell) is not None for cell in given) > len(given)
