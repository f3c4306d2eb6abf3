"""From the lines of a delimited file to rows of cells: the separator, quotes and comments."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeAlias

from relatum.core.errors import InputError, LimitError
from relatum.files.cells import number
from relatum.files.opening import Pause, display_name, open_text

PUNCTUATION = "\t;,|"
SEPARATORS = PUNCTUATION + " :"
FIRST_LINES, STRETCH = 5_000, 24_000_000  # After so many lines, so many characters are offered at once.

Row: TypeAlias = tuple[int, list[str]]  # The number of its first line, and its cells.
Line: TypeAlias = tuple[int, str]

_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "colon": ":", "pipe": "|"}
_DECIMAL_COMMA = re.compile(r"(?<=[\s;:|])[+-]?\d+,\d+(?![^\s;:|])")
_COMMENTS = ("#", "// ", "```")


class Comment(list[str]):
    """The cells of a line that starts with #, and that may yet be a header or a row."""


PAUSE = Comment()


def read_lines(
    path: Path,
    encoding: str,
    longest: int,
    *,
    pauses: bool = False,
    take: Callable[[str], bool] | None = None,
) -> Iterator[Line]:
    """With `pauses`, an empty text marks each place where a pipe's writer has stopped for now.

    `take` is offered long stretches of lines. An empty text also stands for each that it accepts.
    """
    name = display_name(path)
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".json", ".jsonl"):
        raise InputError(f"{name} is not a delimited text file. Save it as CSV, in UTF-8.")
    csv.field_size_limit(max(csv.field_size_limit(), longest))
    with open_text(path, encoding, pauses=pauses) as file:
        line, quotes, ahead = 0, 0, io.StringIO()
        while True:
            try:
                text = ahead.readline(longest + 1)
                if not text and take and line >= FIRST_LINES and quotes % 2 == 0 and str(path) != "-":
                    if (stretch := file.read(STRETCH) + file.readline(longest + 1)) and take(stretch):
                        yield (line := line + stretch.count("\n")), ""
                        continue
                    text = (ahead := io.StringIO(stretch)).readline(longest + 1)
                if not (text := text or file.readline(longest + 1)):
                    return
            except Pause:
                yield line, ""
                continue
            line, quotes = line + 1, quotes + text.count('"')
            if len(text) > longest:
                raise LimitError(
                    f"{name}, line {line}: a line has at most {longest:,} characters. "
                    "Put each row on a line of its own."
                )
            if line == 1 and 3 * text.count("\0") > len(text):
                raise InputError(
                    f'{name} is not {encoding} text. If it is UTF-16, pass `encoding="utf-16-le"`.'
                )
            yield line, text


def named_separator(separator: str) -> str:
    separator = _NAMES.get(separator.lower(), separator)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError("A separator is one character, or tab, comma, semicolon, space, colon or pipe.")
    return separator


def find_separator(lines: Sequence[Line], candidates: str) -> str:
    """What splits most lines: a tab, other punctuation or else a space, and of those the most even."""
    kept = [text for _, text in lines if text.strip() and not text.lstrip().startswith(_COMMENTS)]
    bare = [_DECIMAL_COMMA.sub("0", re.sub(r'"[^"]*"', "x", text.strip(" \n"))) for text in kept]

    def fit(separator: str) -> tuple[bool, bool, bool, int, int]:
        counts = [len(text.split()) - 1 if separator == " " else text.count(separator) for text in bare]
        lower = counts[len(counts) // 2 :]  # Titles stand at the top.
        split = [count for count in lower if count > (separator == ":")]
        usual = Counter(split).most_common(1)[0][0] if split else -1
        most = 2 * len(split) >= len(lower) > 0
        return (
            most,
            separator in PUNCTUATION,
            separator == "\t",
            counts.count(usual),
            usual * (separator != ":"),
        )

    best = max(candidates, key=fit)
    return best if fit(best)[0] else "\t"


def split_rows(lines: Iterator[Line], separator: str, name: str, *, comments: bool) -> Iterator[Row]:
    """The rows that are not blank. A comment is among them if it could be anything else."""
    splitter = None if separator == " " else separator
    for line, text in lines:
        if not text:
            yield line, PAUSE
        elif comments and text.lstrip().startswith(_COMMENTS):
            is_prose = text.lstrip().startswith("# ") and (separator == " " or f"{separator} " in text)
            if text.lstrip().startswith("#") and not is_prose:
                yield line, Comment(cell.strip() for cell in text.split(splitter))
        else:
            cells = _quoted(line, text, lines, separator, name) if '"' in text else text.split(splitter)
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells


def _quoted(line: int, text: str, lines: Iterator[Line], separator: str, name: str) -> list[str]:
    """The cells of a row with quotes. It may run on over the next lines, unless those look like rows."""
    taken = [text.replace("\t", " ").strip() + "\n" if separator == " " else text]

    def more() -> str:
        taken.append(next((text for _, text in lines if text), ""))
        return taken[-1]

    parse = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    try:
        cells = next(parse(chain(taken[:1], iter(more, "")), strict=True))
    except csv.Error:
        if len(taken) > 1 or text.count('"') % 2:
            raise InputError(
                f"{name}, line {line}: a quote opens here and is not closed. Close it, or take it out."
            ) from None
        # Text follows a closing quote. With tabs, which need no quotes, they are part of the text.
        return text.split("\t") if separator == "\t" else next(parse(taken))
    if len(taken) > 1 and _look_like_rows(taken, cells, separator):
        raise InputError(
            f"{name}, line {line}: a quote opens here and closes on line {line + len(taken) - 1}, "
            "but each of those lines looks like a row. Take out the quotes or the line breaks."
        )
    return cells


def _look_like_rows(lines: Sequence[str], cells: list[str], separator: str) -> bool:
    """Whether lines that a quote joins into one row of `cells` could each be a row."""
    if number(cells[-1].strip()) is not None and not re.search(r"\d\s*$|[,;\t]\s*$", lines[0]):
        return False  # Only the last ends with the score.
    # A comma with a space after it is prose, unless the row's own have one too.
    is_prose = separator in ",;" and f"{separator} " not in lines[0].partition('"')[0]
    *counts, held = (
        t.count(separator) - is_prose * t.count(f"{separator} ") for t in (*lines, "".join(cells))
    )
    own = len(cells) - 1
    return {*counts} == {own} or (held >= own and (separator == "\t" or own < min(counts)))
