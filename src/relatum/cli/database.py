"""The `cypher` and `neo4j` commands."""

import json
from contextlib import closing
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import relatum
from relatum import Engine, InputError
from relatum.cli import options
from relatum.cli.console import note
from relatum.cli.output import Format, write_rows
from relatum.files.opening import read_text
from relatum.files.texts import names_file
from relatum.tasks.workspace import Workspace

app = Typer()
neo4j = Typer(
    help="Keep the graph in Neo4j. Credentials: $NEO4J_USERNAME, $NEO4J_PASSWORD, $NEO4J_DATABASE.",
    no_args_is_help=True,
)
app.add_typer(neo4j, name="neo4j")

Uri = Annotated[str, Argument(help="The server, such as neo4j://localhost.")]


class Dialect(StrEnum):
    neo4j = "neo4j"
    ladybug = "ladybug"


@app.command()
def cypher(
    query: Annotated[
        str | None, Argument(help="Cypher, a file of it (- is standard input), or a name from --list.")
    ] = None,
    parameter: Annotated[
        list[str] | None,
        Option("-p", "--parameter", metavar="KEY=VALUE", help="The value is JSON, or else text."),
    ] = None,
    listing: Annotated[bool, Option("--list", help="List the library of queries.")] = False,
    show: Annotated[bool, Option("--show", help="Print a query of the library.")] = False,
    dialect: Annotated[Dialect, Option(help="The database that --show prints for.")] = Dialect.neo4j,
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="Stop the query after this.")] = None,
    memory_limit: Annotated[str | None, Option(metavar="SIZE", help="Stop it at this, such as 8GB.")] = None,
    allow_files: Annotated[bool, Option("--allow-files", help="Let it read and write files.")] = False,
    encoding: options.Encoding = "utf-8",
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Query the graph."""
    library = {entry["name"]: entry for entry in Engine.queries()}
    if listing or query is None:
        rows = [(name, " ".join(entry["parameters"]), entry["summary"]) for name, entry in library.items()]
        write_rows(["name", "parameters", "summary"], rows, style)
    elif show:
        if query not in library:
            raise InputError(f"The library has no query {query!r}. It has {', '.join(library)}.")
        print(library[query][dialect], end="")
    else:
        from relatum.graph.databases.base import Limits, run

        # The library's parameters are all names, and the title 1984 is no number.
        values = dict(_parameter(text, as_text=query in library) for text in parameter or ())
        text = (
            read_text(Path(query), encoding)
            if query not in library and names_file(query, "cypher|cql|cyp")
            else query
        )
        limits = Limits.of(time_limit, memory_limit, allow_files)
        with closing(Workspace.open(store, copy=False)) as workspace:
            table = run(workspace.database(), text, values, limits, workspace.store)
        batches = ([column.to_pylist() for column in batch.columns] for batch in table.to_batches(10_000))
        write_rows(table.column_names, (row for batch in batches for row in zip(*batch, strict=True)), style)
        if query in library and all(column.null_count == len(table) for column in table.columns):
            note("Nothing found. The library takes exact names, such as dog.n.01 or 'Sea otter'.")


def _parameter(text: str, *, as_text: bool) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals or not key:
        raise InputError(f"Write a parameter as -p key=value, not {text!r}.")
    try:
        return key, value if as_text or value.lstrip("-") in ("NaN", "Infinity") else json.loads(value)
    except ValueError:
        return key, value


@app.command()
def relate(
    uri: Uri,
    label: Annotated[str, Option(help="The label of your nodes.")],
    property: Annotated[str, Option(help="The property that holds their text.")],
    k: Annotated[int, Option("-k", help="How many others to join each to.")] = 10,
    threshold: options.Threshold = None,
    measure: options.Measure = relatum.DEFAULT_MEASURE,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Join each of your own nodes in Neo4j to those most related to it."""
    with relatum.open(store) as kb:
        write_rows(
            ["item", "count"], kb.relate(uri, label, property, k, measure, threshold=threshold).items(), style
        )


@neo4j.command()
def push(
    uri: Uri,
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Load the store's graph into Neo4j. After a failure, run it again."""
    with relatum.open(store) as kb:
        write_rows(["source", "rows written"], kb.push(uri, replace=replace).items(), style)


@neo4j.command()
def pull(
    uri: Uri,
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Read the graph in Neo4j into the store."""
    with relatum.open(store) as kb:
        sources = kb.pull(uri, replace=replace)
    rows = [(key, *count) for key, source in sources.items() for count in source["counts"].items()]
    write_rows(["source", "item", "count"], rows, style)


@neo4j.command()
def refresh(uri: Uri, store: Annotated[str | None, Option("--store", hidden=True)] = None) -> None:
    """Recompute the depth and ic of the nodes in Neo4j, after edits."""
    if "://" not in uri:
        raise InputError("That is no Neo4j URI. Write it as neo4j://HOST:PORT.")
    with Engine(Workspace.open(uri, copy=False)) as kb:
        note(f"Nodes updated: {kb.refresh(write_back=True):,}.")


@neo4j.command()
def export(
    folder: Annotated[str, Argument(help="A new or empty folder.")], store: options.Store = None
) -> None:
    """Write files for neo4j-admin's bulk import, and print its command."""
    with relatum.open(store) as kb:
        command = kb.export(folder)
    note("With the server stopped and its database not yet in use, run:")
    print(command, flush=True)
    note("Then start the server, and run `relatum neo4j push URI`, which adds only the indexes.")
