"""The `match`, `search`, `annotate` and `features` commands."""

from collections import Counter
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import relatum
from relatum import DEFAULT_MEASURE, InputError
from relatum.cli import options
from relatum.cli.console import note
from relatum.cli.output import Format, Rows, destination, output_format, write_chunks
from relatum.files.opening import read_text
from relatum.files.pairs import Layout, open_terms, read_terms
from relatum.files.saving import check_outputs, replacing
from relatum.files.texts import names_file, read_texts
from relatum.tasks.workspace import Workspace

ROWS_AT_ONCE = 32_000

app = Typer()

Column = Annotated[str | None, Option(help="In a table, the column of the terms, by name or number.")]


@app.command()
def match(
    file: Annotated[Path, Argument(help="A term on each line, or a table; - is standard input.")] = Path("-"),
    labels: Annotated[
        str | None, Option(metavar="FILE|ONTOLOGY", help="What to match to. Default: the other terms.")
    ] = None,
    k: Annotated[int, Option("-k", help="How many labels to give for each term.")] = 1,
    threshold: options.Threshold = None,
    measure: options.Measure = DEFAULT_MEASURE,
    lookup: options.Lookup = None,
    lang: options.Language = None,
    column: Column = None,
    label_column: Annotated[str | None, Option(help="In a table of labels, their column.")] = None,
    header: options.Header = None,
    separator: options.Separator = None,
    encoding: options.Encoding = "utf-8",
    output: options.Output = None,
    store: options.Store = None,
    style: options.OutputStyle = None,
) -> None:
    """Match terms to labels, to an ontology's concepts or to each other, and add the result to their rows."""
    from relatum.tasks.match import Matcher

    check_outputs([file, *([Path(labels)] if labels else [])], output)
    style, workspace, counts = output_format(output, style), Workspace.open(store), Counter[str]()
    with destination(output) as out, relatum.Engine(workspace):
        chosen = workspace.correcting(measure, **options.given(lookup=lookup, lang=lang))
        given: list[str] | str | None = labels
        if labels and labels not in workspace.store.named("ontology"):
            given = read_terms(Path(labels), Layout(label_column and [label_column], encoding=encoding))
        matcher = Matcher(chosen, given, k, threshold) if given is not None else None
        table, own = open_terms(
            file, Layout(column and [column], header, separator, encoding), pauses=bool(matcher)
        )
        chunks = table.chunks(ROWS_AT_ONCE)
        if not matcher:
            chunks = iter(every := [*chunks])
            matcher = Matcher(
                chosen, [cells[own] for rows in every for cells in rows], k, threshold, own=True
            )

        def matched(rows: list[list[str]]) -> Rows:
            found = matcher.match([cells[own] for cells in rows])
            counts.update(some[0].status if some[0].label else "without a label" for some in found)
            return (
                (*cells, *one[: len(matcher.columns)])
                for cells, some in zip(rows, found, strict=True)
                for one in some
            )

        names = table.names(range(table.width), matcher.columns)
        names[own] = names[own] if table.header else "term"
        write_chunks(names + matcher.columns, map(matched, chunks), style, out)
    statuses = "".join(f"; {count:,} {status}" for status, count in counts.most_common())
    note(f"{counts.total():,} terms{statuses}.")


@app.command()
def search(
    query: Annotated[str | None, Argument(help="What to look for.")] = None,
    queries: Annotated[
        Path | None, Option(help="A file with a query on each line, or - for standard input.")
    ] = None,
    like: Annotated[str | None, Option(metavar="ID", help="Find the documents like this one.")] = None,
    k: Annotated[int, Option("-k", help="How many documents to list.")] = 10,
    source: Annotated[
        str | None, Option(help="A corpus, or wikipedia. Default: the wiki, or the only corpus.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show the words and concepts that matched.")] = False,
    encoding: options.Encoding = "utf-8",
    output: options.Output = None,
    store: options.Store = None,
    style: options.OutputStyle = None,
) -> None:
    """Find the documents of a corpus, or the articles of the wiki, that best fit a query."""
    if sum(given is not None for given in (query, queries, like)) != 1:
        raise InputError("Give one query, in quotes; or a file of them with --queries; or an id with --like.")
    check_outputs([queries] if queries else [], output)
    style = output_format(output, style)
    texts = (
        [line.strip() for line in read_text(queries, encoding).split("\n") if line.strip()]
        if queries
        else [query]
    )
    with destination(output) as out, relatum.open(store) as kb:

        def found(text: str | None) -> Iterator[list[object]]:
            if not (hits := kb.search(text, k, source, like=like, explain=explain)):
                note(f"Nothing found for {text or like!r}.")
            for name, score, *reasons in hits:
                matched = [
                    [*map(vars, why)]
                    if style in (Format.json, Format.jsonl)
                    else ", ".join(item.label for item in why)
                    for why in reasons
                ]
                yield [*[text] * bool(queries), name, score, *matched]

        write_chunks(
            ["query"] * bool(queries) + ["id", "score"] + ["matched"] * explain, map(found, texts), style, out
        )


@app.command()
def annotate(
    texts: Annotated[
        list[str], Argument(metavar="TEXT|FILE...", help="A text, or files; - is standard input.")
    ],
    to: Annotated[
        str | None, Option(help="wordnet, wikipedia or an ontology. Default: all in the store.")
    ] = None,
    field: Annotated[str, Option(help="In JSON Lines, the field that holds the text.")] = "text",
    explain: Annotated[bool, Option("--explain", help="Show the words that decided each choice.")] = False,
    encoding: options.Encoding = "utf-8",
    cluster: options.Cluster = None,
    output: options.Output = None,
    store: options.Store = None,
    style: options.OutputStyle = None,
) -> None:
    """Give the words and phrases of texts their synsets, articles or concepts. JSON Lines may have spans."""
    from relatum.tasks.annotate import each, targets

    files = [Path(text) for text in texts if names_file(text)]
    if len(texts) > 1 and len(files) < len(texts):
        raise InputError("Give files, or one text in quotes.")
    check_outputs(files, output)
    style, workspace = output_format(output, style), Workspace.open(store)
    named, given = tee(read_texts(files, field, encoding) if files else [("", texts[0], None)])
    with destination(output) as out, relatum.Engine(workspace):
        workspace.use(lambda store: targets(store, to))
        found = each(workspace.store, ((text, spans) for _, text, spans in given), to, explain, cluster)
        chunks = (
            [(*[name] * bool(files), *mention, *[", ".join(mention.clues)] * explain) for mention in mentions]
            for (name, _, _), mentions in zip(named, found, strict=True)
        )
        write_chunks(
            ["document"] * bool(files) + [*relatum.Mention._fields] + ["clues"] * explain, chunks, style, out
        )


@app.command()
def features(
    file: Annotated[Path, Argument(help="A term or a text on each line; - is standard input.")],
    output: Annotated[Path, Option("-o", "--output", help="An .npz file, for scipy.sparse.load_npz.")],
    texts: Annotated[bool, Option("--texts", help="The lines are documents, not terms.")] = False,
    measure: options.Measure = DEFAULT_MEASURE,
    encoding: options.Encoding = "utf-8",
    store: options.Store = None,
) -> None:
    """Save a row of features for each line of a file."""
    from scipy.sparse import save_npz

    check_outputs([file], output)
    lines = read_text(file, encoding).removesuffix("\n").split("\n")
    with replacing(output) as out, relatum.open(store) as kb:
        rows = (kb.text_features if texts else kb.features)(lines, measure)
        save_npz(out.buffer, rows, compressed=False)
    note(f"Saved {rows.shape[0]:,} rows of {rows.shape[1]:,} features.")
