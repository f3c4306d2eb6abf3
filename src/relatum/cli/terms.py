"""The commands that ask about terms, documents and the store."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option, Typer

import relatum
from relatum import DEFAULT_MEASURE
from relatum.cli import options
from relatum.cli.console import note
from relatum.cli.output import Format, to_json, write_rows
from relatum.files.opening import read_text
from relatum.files.pairs import Layout, read_terms
from relatum.graph.concepts.items import item_labels
from relatum.measures.inputs import TermSet
from relatum.tasks.explanation import Explanation
from relatum.tasks.lookup import Reading
from relatum.tasks.workspace import Workspace

app = Typer()


@app.command()
def compare(
    files: Annotated[list[Path], Argument(help="Two or more text files.")],
    explain: Annotated[bool, Option("--explain", help="Show what adds most to each score.")] = False,
    measures: options.Measures = None,
    encoding: options.Encoding = "utf-8",
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Score documents against each other."""

    if len(files) < 2:
        raise BadParameter("Give at least two files.")
    texts = [read_text(file, encoding) for file in files]
    with relatum.open(store) as kb:
        if explain:
            reasons = [
                replace(kb.explain_texts(texts[i], texts[j], measure), a=str(files[i]), b=str(files[j]))
                for i, j in combinations(range(len(files)), 2)
                for measure in measures or [DEFAULT_MEASURE]
            ]
            _write_reasons(reasons, style)
            return
        scores = {
            measure: kb.text_matrix(texts, measure=measure) for measure in measures or [DEFAULT_MEASURE]
        }
    for measure, matrix in scores.items():
        for file, own in zip(files, matrix.diagonal().tolist(), strict=True):
            if math.isnan(own):
                note(f"{file} has no word that {measure} knows, so it has no score.")
    rows = (
        (str(files[i]), str(files[j]), measure, float(matrix[i, j]))
        for i, j in combinations(range(len(files)), 2)
        for measure, matrix in scores.items()
    )
    write_rows(["a", "b", "measure", "score"], rows, style)


@app.command()
def nearest(
    term: str,
    k: Annotated[int, Option("-k", help="How many terms to list.")] = 10,
    measure: options.Measure = DEFAULT_MEASURE,
    among: Annotated[Path | None, Option(metavar="FILE", help="Rank the terms in this file instead.")] = None,
    rare: Annotated[bool, Option("--rare", help="Also list rare terms.")] = False,
    offensive: Annotated[bool, Option("--offensive", help="Also list slurs and obscenities.")] = False,
    lookup: options.Lookup = None,
    lang: options.Language = None,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """List the words, synsets, articles, concepts or items most related to a term, or to a set: '{a|b}'."""
    pool = read_terms(among, Layout()) if among else None
    workspace = Workspace.open(store)
    with relatum.Engine(workspace) as kb:
        found = kb.nearest(
            term,
            k,
            measure,
            among=pool,
            rare=rare,
            offensive=offensive,
            **options.given(lookup=lookup, lang=lang),
        )
        labels = item_labels(workspace.store, [other for other, _ in found])
    rows = [(*row, label) for row, label in zip(found, labels, strict=True)] if any(labels) else found
    write_rows(["term", "score", *["label"] * any(labels)], rows, style)


@app.command()
def items(ontology: str, store: options.Store = None, style: options.Style = Format.table) -> None:
    """List an ontology's annotated items, with their concepts."""
    workspace = Workspace.open(store)
    with relatum.Engine(workspace) as kb:
        found = kb.items(ontology)
        labels = item_labels(workspace.store, [*found])
    write_rows(
        ["item", "label", "concepts"], zip(found, labels, map(TermSet.of, found.values()), strict=True), style
    )


@app.command()
def lookup(
    terms: Annotated[list[str] | None, Argument(help="Words, phrases or names.")] = None,
    file: Annotated[Path | None, Option("--terms", help="A file of terms, or - for standard input.")] = None,
    lookup: options.Lookup = None,
    lang: options.Language = None,
    pos: Annotated[str | None, Option(metavar="n|v|a|r", help="Keep to one part of speech.")] = None,
    encoding: options.Encoding = "utf-8",
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Show how terms are read."""
    if not terms and not file:
        raise BadParameter("Give some terms, or a file with --terms.")
    every = [*(terms or ()), *(read_terms(file, Layout(encoding=encoding)) if file else ())]
    with relatum.open(store) as kb:
        found = kb.lookup(every, **options.given(lookup=lookup, lang=lang, pos=pos))
    shown = 3 if style is Format.table else None
    rows = (
        (*row[:3], ", ".join(f"{name} {weight:.2f}" for name, weight in row.senses[:shown])) for row in found
    )
    write_rows(Reading._fields, found if style is Format.json else rows, style)


@app.command()
def explain(
    a: str,
    b: str,
    measures: options.Measures = None,
    lookup: options.Lookup = None,
    lang: options.Language = None,
    plot: Annotated[Path | None, Option(help="Also draw it, in an .svg, .png or .pdf file.")] = None,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Show why two terms get their score."""
    if plot and len(measures or ()) > 1:
        raise BadParameter("--plot draws one measure at a time.")
    with relatum.open(store) as kb:
        reasons = [
            kb.explain(a, b, measure, **options.given(lookup=lookup, lang=lang))
            for measure in measures or [DEFAULT_MEASURE]
        ]
    if plot:
        reasons[0].plot(plot)
    _write_reasons(reasons, style)


def _write_reasons(reasons: Sequence[Explanation], style: Format) -> None:
    if style is Format.table:
        print(*reasons, sep="\n\n")
    elif style is Format.json:
        print(to_json([why.to_dict() for why in reasons]))
    else:
        rows = (row for why in reasons for row in why.rows())
        write_rows(["measure", "kind", "item", "weight", "note"], rows, style)


@app.command()
def measures(store: options.Store = None, style: options.Style = Format.table) -> None:
    """List the measures and their options."""
    rows = relatum.Engine.measures()
    if style is not Format.json:
        for row in rows:
            row["range"] = "{:g} to {:g}".format(*row["range"])
            row["needs"] = " ".join(row["needs"])
            row["documents"] = "yes" if row["documents"] else "no"
            row["options"] = " ".join(row["options"])
    write_rows(list(rows[0]), (list(row.values()) for row in rows), style)


@app.command()
def info(store: options.Store = None, style: options.Style = Format.table) -> None:
    """Show what the store holds."""
    with relatum.open(store) as kb:
        held = kb.info()
    note(f"relatum {relatum.__version__}; store {held['store']}, format {held['format']}")
    if not held["sources"]:
        note("The store is empty. Start with: relatum ingest wordnet")
    if style is Format.table:
        counts = (
            (key, source["name"], source["date"], table, f"{count:,}")
            for key, source in held["sources"].items()
            for table, count in (
                source["counts"] or {"dimensions": source["details"].get("dimensions", 0)}
            ).items()
        )
        write_rows(["source", "name", "date", "table", "rows"], counts, style)
    else:
        fields = ["name", "date", "checksum", "options", "counts", "details"]
        rows = ([key, *(source[field] for field in fields)] for key, source in held["sources"].items())
        write_rows(["source", *fields], rows, style)
