"""The `ingest` commands."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import relatum
from relatum.cli import options
from relatum.cli.console import note
from relatum.cli.output import Format, write_rows
from relatum.text.forms import printable

app = Typer()
ingest = Typer(help="Add a source to the store.", no_args_is_help=True)
app.add_typer(ingest, name="ingest")

Name = Annotated[str | None, Option(help="What to call it. Default: the file's name.")]


@ingest.command()
def wordnet(
    path: Annotated[Path | None, Argument(help="A database folder or zip, or a WN-LMF or .tab file.")] = None,
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Add a wordnet. With no path, Princeton's is found or downloaded."""
    with relatum.open(store) as kb:
        _summarise(kb.ingest_wordnet(path, replace=replace), style)


@ingest.command()
def lexicon(
    sources: Annotated[
        list[str], Argument(help="OMW's .tab files, WN-LMF, or codes to download, such as it.")
    ],
    encoding: options.Encoding = "utf-8",
    replace: Annotated[
        bool, Option("--replace", help="Replace a language's words, and don't add to them.")
    ] = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Add the words of other languages to the wordnet."""
    with relatum.open(store) as kb:
        _summarise(kb.ingest_lexicon(sources, encoding=encoding, replace=replace), style)


@ingest.command()
def wikipedia(
    dumps: Annotated[list[Path] | None, Argument(help="The XML dump, or all its parts.")] = None,
    text: Annotated[bool, Option(help="Keep the articles' text, for the text measures.")] = True,
    infobox_fields: Annotated[
        bool, Option("--infobox-fields", help="Record the field of each infobox link. Slower.")
    ] = False,
    wiki: Annotated[str | None, Option(help="Download this wiki first, such as simplewiki.")] = None,
    date: Annotated[str | None, Option(help="The date of the dump to download. Default: newest.")] = None,
    mirror: Annotated[str | None, Option(metavar="URL", help="Where to download from.")] = None,
    conventions: Annotated[Path | None, Option(help="A TOML file of further template names.")] = None,
    cluster: options.Cluster = None,
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Add a wiki from its dump. An interrupted run resumes."""
    with relatum.open(store) as kb:
        source = kb.ingest_wikipedia(
            dumps or [],
            text=text,
            infobox_fields=infobox_fields,
            wiki=wiki,
            date=date,
            mirror=mirror,
            conventions=conventions,
            cluster=cluster,
            replace=replace,
        )
    _summarise(source, style)
    for kind, learnt in source["details"].get("learnt", {}).items():
        names = ", ".join(learnt["commonest"][:5]) + ", ..." * (learnt["templates"] > 5)
        note(f"Learnt from the dump, {kind.replace('_', ' ')} templates: {learnt['templates']:,} ({names}).")


@ingest.command()
def corpus(
    files: Annotated[list[Path], Argument(help="Folders, text files, CSV, TSV, Parquet or JSON Lines.")],
    name: Name = None,
    language: Annotated[str, Option(help="A language code, for stems and stop words.")] = "en",
    encoding: options.Encoding = "utf-8",
    field: Annotated[
        str | None, Option(help="The column or field that holds the text. Default: text.")
    ] = None,
    lines: Annotated[
        bool | None,
        Option("--lines/--whole", help="One document a line, or a file. Default: lines, except in a folder."),
    ] = None,
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Add your own texts, for the text measures."""
    with relatum.open(store) as kb:
        source = kb.ingest_corpus(
            files, name=name, language=language, encoding=encoding, field=field, lines=lines, replace=replace
        )
    _summarise(source, style)


@ingest.command()
def ontology(
    file: Annotated[Path, Argument(help="A table, paths, tree numbers, OBO, OWL, SKOS or obographs.")],
    name: Name = None,
    columns: Annotated[
        str | None, Option(metavar="CHILD,PARENT[,LABEL]", help="By name or number; also as ROLE=COLUMN.")
    ] = None,
    header: options.Header = None,
    encoding: options.Encoding = "utf-8",
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Add your own concepts."""
    with relatum.open(store) as kb:
        source = kb.ingest_ontology(
            file, name=name, columns=columns, header=header, encoding=encoding, replace=replace
        )
    _summarise(source, style)
    if path := source["details"].get("sample_path"):
        note(f"A path from a root: {printable(path)}")


@ingest.command()
def annotations(
    file: Annotated[Path, Argument(help="GAF, HPOA, or a table of item and term.")],
    ontology: Annotated[str | None, Option(help="Whose concepts they use. Default: the only one.")] = None,
    database: Annotated[str | None, Option(help="Keep these databases, such as OMIM.")] = None,
    evidence: Annotated[str | None, Option(help="Keep these evidence codes, such as EXP,IDA.")] = None,
    without_evidence: Annotated[str | None, Option(help="Leave out these codes, such as IEA.")] = None,
    aspect: Annotated[str | None, Option(help="Keep these aspects, such as P.")] = None,
    columns: Annotated[str | None, Option(metavar="ITEM,TERM[,LABEL]", help="By name or number.")] = None,
    encoding: options.Encoding = "utf-8",
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Add items, such as genes or diseases, with their concepts."""
    with relatum.open(store) as kb:
        source = kb.ingest_annotations(
            file,
            ontology=ontology,
            database=database,
            evidence=evidence,
            without_evidence=without_evidence,
            aspect=aspect,
            columns=columns,
            encoding=encoding,
            replace=replace,
        )
    _summarise(source, style)


@ingest.command()
def vectors(
    source: Annotated[str, Argument(help="An ONNX encoder's hub name or folder, or a file of word vectors.")],
    language: Annotated[str, Option(help="The language of a file's words.")] = "en",
    encoding: options.Encoding = "utf-8",
    replace: options.Replace = False,
    store: options.Store = None,
    style: options.Style = Format.table,
) -> None:
    """Add a pretrained model, for the default measure to draw on."""
    with relatum.open(store) as kb:
        _summarise(kb.ingest_vectors(source, language=language, encoding=encoding, replace=replace), style)


def _summarise(source: dict[str, Any], style: Format) -> None:
    details = source["details"]
    note(f"The store holds {source['name']}.")
    found = [(key.replace("_", " "), count) for key, count in details.items() if type(count) is int]
    counts = [count for count in source["counts"].items() if count[0] != "obsolete"]
    skipped = [(f"skipped: {reason}", count) for reason, count in details.get("skipped", {}).items()]
    write_rows(["item", "count"], [*found, *counts, *skipped], style)
