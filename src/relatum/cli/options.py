"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from relatum.cli.output import Format

_MEASURE = "A measure, such as res:ic=intrinsic."
_STORE = "A folder or a Neo4j URI. Default: $RELATUM_STORE, else the user data folder."
_HEADER = "Whether the first row names the columns. Default: worked out."
_SEPARATOR = "A character, or tab, comma, semicolon or space. Default: worked out."

Store = Annotated[str | None, Option("--store", help=_STORE)]
Style = Annotated[Format, Option("--format", help="How to print the rows.")]
Measure = Annotated[str, Option("-m", "--measure", help=_MEASURE)]
Measures = Annotated[list[str] | None, Option("-m", "--measure", help=f"{_MEASURE} Repeat for more.")]
Encoding = Annotated[str, Option("--encoding", help="The encoding of the input files.")]
Cluster = Annotated[str | None, Option("--cluster", metavar="ADDRESS", help="A Dask scheduler to run on.")]
Replace = Annotated[bool, Option("--replace", help="Replace a source that is there and differs.")]
Lookup = Annotated[
    str | None, Option(metavar="exact|inflected|guessed|corrected", help="How loosely to read terms.")
]
Language = Annotated[str | None, Option("--lang", help="The language of terms that name none, such as it.")]
Threshold = Annotated[float | None, Option(help="The least score that counts.")]
Header = Annotated[bool | None, Option("--header/--no-header", help=_HEADER)]
Separator = Annotated[str | None, Option("--separator", help=_SEPARATOR)]
Output = Annotated[
    Path | None, Option("-o", "--output", help="Save the rows as .csv, .tsv, .json or .jsonl.")
]
OutputStyle = Annotated[Format | None, Option("--format", help="Default: by -o's suffix, or a table.")]


def given(**options: str | None) -> dict[str, Any]:
    """Those of a measure's options that were set by flags."""
    return {key: value for key, value in options.items() if value is not None}
