"""Which statements the embedded database is given. They are judged before any of them runs."""

import re
from itertools import pairwise

from relatum.core.errors import DatabaseError
from relatum.graph.databases.functions import NAMES

READ_ONLY = "The embedded database is read-only. To edit the graph, push it to Neo4j."

_TOKEN = re.compile(
    r"""//[^\r\n]*|/\*.*?(?:\*/|\Z)|('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|`[^`]*`?|[.$]?[a-z_]\w*|[;=(])""",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_USE_FILES = {"copy", "export", "import", "attach", "load", "install", "uninstall", "force", "update"}
_CATALOGUE = re.compile(r"show_\w+|\w+_info|\w+_version|current_setting")


def check(text: str, *, files: bool) -> None:
    """Refuse several statements, and without `files` any that could read or write one."""
    tokens = _tokens(text)
    while tokens[-1:] == [";"]:
        tokens.pop()
    if ";" in tokens:
        raise DatabaseError("Ladybug rejected the query: Give one statement at a time.")
    first = next((token for token in tokens if token not in ("explain", "logical", "profile")), "")
    if first == "checkpoint":  # It would fail, and leave files that stop the database from opening.
        raise DatabaseError(READ_ONLY)
    if not files and (first in _USE_FILES or any(map(_reads_file, tokens, tokens[1:], [*tokens[2:], ""]))):
        raise DatabaseError("This query may read or write files. To let it, pass `allow_files=True`.")


def scores(text: str) -> bool:
    """Whether a statement calls one of relatum's own functions."""
    return any(word.strip("`") in NAMES and following == "(" for word, following in pairwise(_tokens(text)))


def _tokens(text: str) -> list[str]:
    return [token.lower() for token in _TOKEN.findall(text) if token]


def _reads_file(word: str, second: str, third: str) -> bool:
    if word.lstrip(".") == "load":
        return second == "from" or (second, third) == ("with", "headers")
    return word.lstrip(".") == "call" and third == "(" and not _CATALOGUE.fullmatch(second)
