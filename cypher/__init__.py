"""The query library: `NAME.cypher` for both databases, or `NAME.DIALECT.cypher` for each."""

import re
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent

# Comments, strings and quoted names come first, so that a dollar sign in them is passed over.
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\$(\w+)|\$`([^`]+)`""", re.DOTALL
)


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted({path.name.partition(".")[0] for path in _FOLDER.glob("*.cypher")}))


@cache
def text(name: str, dialect: str) -> str:
    """A query of the library, for "ladybug" or "neo4j". One that calls `relatedness` has only the former."""
    files = (_FOLDER / f"{name}{suffix}.cypher" for suffix in (f".{dialect}", "", ".ladybug"))
    return next(filter(Path.exists, files)).read_text("utf-8")


def for_concepts(query: str) -> str:
    """A query on the hierarchy of synsets, rewritten for that of an ontology's concepts."""
    for old, new in ((":Synset", ":Concept"), (":HYPERNYM", ":IS_A"), (".gloss", ".label")):
        query = query.replace(old, new)
    return re.sub(r"WHERE a\.pos IN .*\n", "", query)


def describe(name: str) -> dict[str, Any]:
    texts = {dialect: text(name, dialect) for dialect in ("ladybug", "neo4j")}
    summary = texts["neo4j"].partition("\n")[0].removeprefix("// ")
    return {"name": name, "parameters": parameters(texts["neo4j"]), "summary": summary, **texts}


def parameters(query: str) -> list[str]:
    """The names of the parameters that any query uses, in order."""
    return list(dict.fromkeys(plain or quoted for plain, quoted in _TOKEN.findall(query) if plain or quoted))
