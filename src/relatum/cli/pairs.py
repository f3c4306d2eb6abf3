"""The `score` command."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from relatum import DEFAULT_MEASURE, InputError
from relatum.cli import options
from relatum.cli.console import note
from relatum.cli.output import destination, output_format, write_chunks, write_rows
from relatum.engine import Engine
from relatum.files.saving import check_outputs
from relatum.tasks.workspace import Workspace

app = Typer()


@app.command()
def score(
    terms: Annotated[list[str] | None, Argument(metavar="[A B]", help="Two terms.")] = None,
    pairs: Annotated[
        Path | None, Option("--pairs", metavar="FILE", help="A file of pairs, or - for standard input.")
    ] = None,
    texts: Annotated[bool, Option("--texts", help="They are sentences or documents, not terms.")] = False,
    measures: options.Measures = None,
    lookup: options.Lookup = None,
    lang: options.Language = None,
    output: options.Output = None,
    columns: Annotated[
        str | None, Option(metavar="A,B", help="The columns of the terms, by name or number.")
    ] = None,
    header: options.Header = None,
    separator: options.Separator = None,
    encoding: options.Encoding = "utf-8",
    cluster: options.Cluster = None,
    store: options.Store = None,
    style: options.OutputStyle = None,
) -> None:
    """Score two terms, or each pair in a file or on standard input."""
    measures = list(dict.fromkeys(measures or [DEFAULT_MEASURE]))
    if terms and pairs:
        raise InputError("Give two terms or --pairs, not both.")
    if len(terms or ()) != 2 and (terms or (pairs is None and sys.stdin.isatty())):
        raise InputError('Give two terms, with quotes around a phrase ("ice cream"), or a file with --pairs.')
    check_outputs([] if terms else [pairs or Path("-")], output)
    style = output_format(output, style)
    workspace = Workspace.open(store)
    with destination(output) as out, Engine(workspace) as kb:
        if terms:
            one = kb.score_texts if texts else kb.score
            rows = [
                (*terms, measure, one(terms[0], terms[1], measure, **options.given(lookup=lookup, lang=lang)))
                for measure in measures
            ]
            write_rows(["a", "b", "measure", "score"], rows, style, out)
            return
        from relatum.files.pairs import Layout, PairFile
        from relatum.tasks.batch import Batch

        file = PairFile.open(pairs or Path("-"), Layout(columns, header, separator, encoding), pauses=True)
        some = file.table.values(file.a)
        chosen = {
            name: workspace.measure_for(some, name, **options.given(lookup=lookup, lang=lang))
            for name in measures
        }
        batch = Batch(file, chosen, cluster, texts=texts)
        write_chunks(batch.columns, batch.chunks(), style, out)
    for line in batch.summary():
        note(line)
