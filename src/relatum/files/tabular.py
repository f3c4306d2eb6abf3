"""Delimited files as people save them. A row that may be data is never left out: doubt is an error."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias

from relatum.core.errors import InputError
from relatum.core.progress import log
from relatum.files.cells import are_numbers, is_name, number
from relatum.files.columns import Columns
from relatum.files.opening import display_name
from relatum.files.rows import (
    PAUSE,
    PUNCTUATION,
    SEPARATORS,
    Comment,
    Line,
    Row,
    find_separator,
    named_separator,
    read_lines,
    split_rows,
)

MAX_LINE_LENGTH = 100_000
MAX_DOCUMENT_LENGTH = 100_000_000
SAMPLE_LINES = 500
MAX_TITLE_ROWS = 20

Recogniser: TypeAlias = Callable[[list[str]], bool]

_DECLARED = re.compile(r'"?sep=(.)"?[,;\s]*', re.IGNORECASE)  # As Excel may write it.


def on_lines(numbers: Sequence[int]) -> str:
    """Lines as a message names them."""
    more = f" and {len(numbers) - 5:,} more" * (len(numbers) > 5)
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"


class _Stretches:
    """Those that a table has taken whole from its reader. It takes none until it is read by columns."""

    def __init__(self) -> None:
        self.table: DelimitedFile | None = None
        self.taken: list[Columns] = []

    def take(self, text: str) -> bool:
        columns = self.table and Columns.parse(text, self.table.separator, self.table.width)
        if not (self.table and columns) or any(
            map(columns.has_row, ([""] * len(columns), self.table.header or [""] * len(columns)))
        ):
            return False
        if sum(max(map(len, column.values), default=0) + 1 for column in columns) > MAX_LINE_LENGTH:
            return False
        self.taken.append(columns)
        return True


class DelimitedFile:
    """A file's layout and, once through, its rows: each is (line number, `width` stripped cells)."""

    def __init__(
        self,
        name: str,
        separator: str,
        header: list[str] | None,
        first: Sequence[Row],
        rest: Iterator[Row],
        stretches: _Stretches | None = None,
    ) -> None:
        self.name, self.separator, self._rows = name, separator, chain(first, rest)
        self._stretches = stretches or _Stretches()
        self.sample = _data(first)  # The first rows of data.
        rows = [cells for _, cells in self.sample]
        if header and separator == "\t" and {*map(len, rows)} == {len(header) + 1} and self.numeric(0):
            header = ["", *header]  # R leaves its row numbers unnamed.
        if header:
            self.width = _width([header, *rows], len(header))
        elif separator == " ":  # A long row is a fault only where the separator also occurs in text.
            self.width = min((len(cells) for cells in rows if len(cells) > 1), default=1)
        else:
            self.width = _width(rows, _usual_width(self.sample) if separator in ",:" else MAX_LINE_LENGTH)
        self.header = header and header[: self.width]

    def __iter__(self) -> Iterator[Row]:
        return (row for row in self._checked() if row[1] is not PAUSE)

    def chunks(self, most: int) -> Iterator[list[list[str]]]:
        """The rows' cells, some at a time. From a pipe, those that have come when its writer stops."""
        return filter(None, self._chunks(most))

    def columns(self, most: int) -> Iterator[Columns]:
        """As `chunks`. Plain stretches of a long file are read at once, and may have more rows."""
        self._stretches.table, taken = self, self._stretches.taken
        for rows in self._chunks(most):
            yield from [Columns.of(rows)] if rows else ()
            while taken:
                yield taken.pop(0)

    def _chunks(self, most: int) -> Iterator[list[list[str]]]:
        chunk: list[list[str]] = []
        for _, cells in self._checked():
            if cells is not PAUSE:
                chunk.append(cells)
            if cells is PAUSE or len(chunk) == most:
                yield chunk
                chunk = []
        yield chunk

    def _checked(self) -> Iterator[Row]:
        width, header, repeats = self.width, self.header, []
        for row in self._rows:
            if isinstance(row[1], Comment):
                if row[1] is PAUSE:
                    yield row
                else:
                    self.check_comment(*row)
                continue
            if len(row[1]) != width:
                self._fit(*row)
            if row[1] == header:  # As in files joined end to end.
                repeats.append(row[0])
            else:
                yield row
        if repeats:
            log.warning("%s: left out the header where it comes again (%s).", self.name, on_lines(repeats))

    def error(self, line: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {message}")

    def values(self, column: int) -> list[str]:
        """The cells of a column in the sample that are not empty."""
        return _column(self.sample, column)

    def numeric(self, column: int) -> bool:
        return are_numbers(self.values(column))

    def label(self, column: int) -> str:
        """A column as a message names it."""
        return repr(self.header[column]) if self.header and self.header[column] else str(column + 1)

    def names(self, columns: Iterable[int], taken: Sequence[str]) -> list[str]:
        """For some columns, beside others in a new table. A name that is taken gets "input_" before it."""
        found: list[str] = []
        for column in columns:
            name = (self.header and self.header[column]) or f"column{column + 1}"
            while name.casefold() in map(str.casefold, (*taken, *found)):
                name = f"input_{name}"
            found.append(name)
        return found

    def column(self, key: str | int) -> int:
        """The index of the column that a user gives by its name, or by its number from 1."""
        key = str(key).strip()
        names = [name.casefold() for name in self.header or ()]
        if key.isdecimal() and 1 <= int(key) <= self.width:
            return int(key) - 1
        if key and key.casefold() in names:
            return names.index(key.casefold())
        labels = ", ".join(map(self.label, range(self.width)))
        raise InputError(f"{self.name} has no column {key!r}. Its columns are {labels}.")

    def check_comment(self, line: int, cells: list[str]) -> None:
        """Refuse a comment that has the shape of a row."""
        numbers = (cell for column, cell in enumerate(cells) if is_name(cell) and self.numeric(column))
        if len(cells) == self.width and (self.width > 1 or cells[0][1:2].isalnum()) and not any(numbers):
            raise self.error(
                line,
                f"it starts with #, but looks like a row. Put quotes around {cells[0]!r:.40}, or delete it.",
            )

    def _fit(self, line: int, cells: list[str]) -> None:
        if any(cells[self.width :]):
            raise self.error(
                line,
                f"it has {len(cells)} cells, where the table has {self.width} columns. "
                f"Put quotes around any phrase or number that holds {self.separator!r}.",
            )
        cells[:] = (cells + [""] * self.width)[: self.width]


def read_table(
    path: Path,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: bool | None = None,
    recognise: Recogniser = lambda cells: False,
    separators: str = SEPARATORS,
    is_list: bool = False,
    pauses: bool = False,
) -> DelimitedFile:
    """Open a delimited file, or standard input for "-". The layout is found from its first lines.

    Unless `header` says, a row at the top is the header if `recognise` knows its cells as column names, or
    if it has text above a column of numbers. A list has columns only with a header, or if all lines split.
    """
    name, stretches = display_name(path), _Stretches()
    lines = read_lines(path, encoding, MAX_LINE_LENGTH, pauses=pauses, take=stretches.take)
    top = _top(lines, recognise, is_list)
    if top and (declared := _DECLARED.fullmatch(top[0][1])):
        separator, top = separator or declared[1], top[1:]
    if not separator:
        separator, texts = find_separator(top, separators), [text.strip() for _, text in top]
        is_split = all(separator in text for text in texts if text and text[0] != "#")
        if is_list and not (header or is_split or any(recognise(text.split(separator)) for text in texts)):
            separator = "\t"
    separator = named_separator(separator)
    rest, rows = split_rows(chain(top, lines), separator, name, comments=True), list[Row]()
    for row in rest:
        rows.append(row)
        if row[0] >= top[-1][0] and (row[1] is PAUSE if not top[-1][1] else not isinstance(row[1], Comment)):
            break
    if not (data := _data(rows)):
        raise InputError(f"{name} holds no rows. Check that it is the file that you meant.")
    # With no header, only lines that no separator splits can be titles.
    has_titles = _usual_width(data) > 1 and not is_list
    first = next((row for row in data[:MAX_TITLE_ROWS] if has_titles and len(row[1]) > 1), data[0])
    names = None if header is False else _header(name, rows, recognise) or (first if header else None)
    if names and header is None and not recognise(names[1]):
        log.warning(
            "%s: line %d is read as column names. If it is data, pass `header=False`.", name, names[0]
        )
    if (start := (names or first)[0]) > data[0][0]:
        log.warning("%s: the table starts on line %d; what is above it is left out.", name, start)
    if names:
        return DelimitedFile(
            name,
            separator,
            names[1],
            [row for row in rows if row[0] > start or row[1] is PAUSE],
            rest,
            stretches,
        )
    kept = [row for row in rows if row[0] >= start or isinstance(row[1], Comment)]
    return DelimitedFile(name, separator, None, kept, rest, stretches)


def read_documents(path: Path, encoding: str) -> DelimitedFile:
    """A table with its header on the first line, no comments, and cells of any length."""
    name, lines = display_name(path), read_lines(path, encoding, MAX_DOCUMENT_LENGTH)
    top = list(islice(lines, 1))
    if top and (declared := _DECLARED.fullmatch(top[0][1])):
        separator, top = declared[1], []
    else:
        separator = find_separator(top, PUNCTUATION)
    rows = split_rows(chain(top, lines), separator, name, comments=False)
    if not (first := list(islice(rows, 20))):
        raise InputError(f"{name} holds no rows. Check that it is the file that you meant.")
    return DelimitedFile(name, separator, first[0][1], first[1:], rows)


def _top(lines: Iterator[Line], recognise: Recogniser, is_list: bool) -> list[Line]:
    """The first lines, or those up to a pause that follows a row."""
    top: list[Line] = []
    for line, text in lines:
        last = top[-1][1].strip() if top else ""
        cells = (
            re.split(f"[{PUNCTUATION}]", last)
            if is_list or re.search(f"[{PUNCTUATION}]", last)
            else last.split()
        )
        if text or (last and last[0] != "#" and len(cells) > (not is_list) and not recognise(cells)):
            top.append((line, text))
            if not text or len(top) == SAMPLE_LINES:
                break
    return top


def _header(name: str, rows: Sequence[Row], recognise: Recogniser) -> Row | None:
    """A row of names above all that could be data; or else such a comment above all the rows."""
    data = _data(rows)
    width = _usual_width(data)
    numeric = [i for i in range(width) if are_numbers(_column(data[len(data) // 2 :], i))]

    def names_numbers(cells: list[str]) -> bool:
        return any(is_name(cells[i]) for i in numeric if i < len(cells)) and not any(
            map(number, cells[width:])
        )

    found, is_below_data = None, False
    for line, cells in data[:MAX_TITLE_ROWS]:
        is_fullest = not is_below_data and _filled(cells) > (_filled(found[1]) if found else 0)
        if recognise(cells) and not is_fullest:
            raise InputError(
                f"{name}, line {line}: these look like column names, but the rows above may be data. "
                "Delete those rows, or pass `header=False`."
            )
        if recognise(cells):
            return line, cells
        if is_fullest and names_numbers(cells) and _filled(cells) >= max(2, width - 1):
            found = line, cells
        is_below_data |= len(cells) >= width and _filled(cells) > 1 and not names_numbers(cells)
    for line, cells in reversed(rows[: rows.index(data[0])]) if not found else ():
        cells = [cells[0].lstrip("# ") or "#", *cells[1:]]
        if len(cells) >= width > 1 and (recognise(cells) or (len(cells) == width and names_numbers(cells))):
            return line, cells
    return found


def _data(rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if not isinstance(row[1], Comment)]


def _column(rows: Sequence[Row], column: int) -> list[str]:
    return [cells[column] for _, cells in rows if column < len(cells) and cells[column]]


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _usual_width(rows: Sequence[Row]) -> int:
    """Of the lower half, since titles stand at the top."""
    counts = Counter(len(cells) for _, cells in rows[len(rows) // 2 :])
    return max(counts, key=lambda width: (counts[width], width))


def _width(rows: Sequence[list[str]], widest: int) -> int:
    """Up to the last column that any row fills, of the first `widest`."""
    return max((column for cells in rows for column, cell in enumerate(cells[:widest], 1) if cell), default=1)
