"""Files of pairs: which columns hold the two terms and the score."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path
from unicodedata import normalize

from relatum.core.errors import InputError
from relatum.core.progress import log
from relatum.files.cells import missing, number
from relatum.files.rows import PUNCTUATION
from relatum.files.tabular import DelimitedFile, read_table

SENTENCE_WORDS = 5
MARK = re.compile(r"-[nvjar]$")  # A part of speech, as MEN and BLESS write it.

_TERM = (
    "(?:word|term|w|t|concept|entity|item|title|phrase|text|sentence|sent|lemma|synset"
    "|wort|mot|palabra|parola|слово)"
)
_ENDS = re.findall(r"(\w+)/(\w+)", "1/2 a/b x/y i/j one/two left/right first/second source/target src/dst")
_ROLES = re.findall(
    r"(\w+)/(\w+)", "source/target concept/relatum cue/target cue/response prime/target from/to"
)
_LIST = re.compile(rf"{_TERM}s?|terms|entities|names?|labels?|tags?|keywords?|quer(?:y|ies)")
_SCORE = re.compile(r"score|similarity|sim\b|simlex|relatedness|rating|mean|human|gold|average|judge?ment")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_NO_SCORE = re.compile(r"\b(sd|std|stddev|var|variance|id|index|rank|count)\b|^$")


@dataclass(frozen=True)
class Layout:
    """What a user says about a file. Whatever is None is worked out from the file."""

    columns: Sequence[str | int] | None = None  # By name, or by number from 1.
    header: bool | None = None
    separator: str | None = None
    encoding: str = "utf-8"

    @property
    def keys(self) -> list[str]:
        given = self.columns.split(",") if isinstance(self.columns, str) else self.columns or ()
        return [str(key).strip() for key in given]


class PairFile:
    """A table with two columns of terms, `a` and `b`."""

    def __init__(self, table: DelimitedFile, layout: Layout) -> None:
        self.table, self._keys = table, layout.keys
        if len(self._keys) not in (0, 2, 3):
            raise InputError("Give two columns of terms, or those and the score: `columns=[1, 2, 3]`")
        if self.table.width < 2:
            raise InputError(
                f"{self.table.name} has one column, and a pair needs two. Separate the terms with commas "
                "or tabs, or name the separator with `separator=`."
            )
        self.a, self.b = map(self.table.column, self._keys[:2]) if self._keys else _term_columns(self.table)
        if self.a == self.b:
            raise InputError("The two terms need a column each. Check `columns=`.")
        terms = self.table.values(self.a) + self.table.values(self.b)
        self.marked = len(terms) > 2 and all(map(MARK.search, terms))
        if layout.header is None:
            self._warn_if_header_unclear()

    @classmethod
    def open(cls, path: Path, layout: Layout, *, pauses: bool = False) -> "PairFile":
        return cls(open_pairs(path, layout, pauses=pauses), layout)

    @property
    def others(self) -> list[int]:
        return [column for column in range(self.table.width) if column not in (self.a, self.b)]

    @property
    def holds_sentences(self) -> bool:
        """Whether the header says so, or most cells have more words than a term would."""
        table = self.table
        lengths = sorted(len(cell.split()) for cell in table.values(self.a) + table.values(self.b)) or [0]
        is_named = bool(table.header and "sentence" in table.header[self.a].lower())
        return is_named or lengths[len(lengths) // 2] >= SENTENCE_WORDS

    def pair(self, cells: list[str]) -> tuple[str, str]:
        """The terms of a row, without marks of their part of speech."""
        return self.term(cells[self.a]), self.term(cells[self.b])

    def term(self, cell: str) -> str:
        return MARK.sub("", normalize("NFC", cell)) if self.marked else normalize("NFC", cell)

    def scored(self) -> Iterator[tuple[int, list[str], float]]:
        """Each row's line, cells and score, which is NaN where the file gives none."""
        column = self._score_column()
        points = any("." in cell for cell in self.table.values(column))
        for line, cells in self.table:
            if points and _THOUSANDS.fullmatch(cells[column]):
                raise self.table.error(
                    line,
                    f"the comma in {cells[column]} may mark thousands or decimals. Write it with no comma.",
                )
            value = float("nan") if missing(cells[column]) else number(cells[column])
            if value is None or abs(value) == float("inf"):
                raise self.table.error(
                    line,
                    f"{cells[column]!r:.60} in column {self.table.label(column)} is not a number. "
                    "Correct it; or pass `header=True`, or name the columns, as in `columns=[1, 2, 3]`.",
                )
            yield line, cells, value

    def _score_column(self) -> int:
        table = self.table
        if len(self._keys) == 3:
            return table.column(self._keys[2])
        numeric = [column for column in self.others if table.numeric(column)]
        if table.header:
            names = {column: re.sub(r"[\W_]+", " ", table.header[column].lower()) for column in self.others}
            named = [column for column in self.others if _SCORE.search(names[column])]
            numeric = [column for column in numeric or named if not _NO_SCORE.search(names[column])]
            numeric = [column for column in numeric if column in named] or numeric
        else:
            numeric = [column for column in numeric if column > self.b] or numeric
        if not numeric:
            raise InputError(
                f"{table.name} has no column of scores. Each row needs two terms and a number; "
                "to score the pairs themselves, use kb.scores() or relatum score."
            )
        if len(numeric) > 1:
            choice = f"`columns={[self.a + 1, self.b + 1, numeric[0] + 1]}`"
            labels = "column " * (not table.header) + " or ".join(map(table.label, numeric[:5]))
            raise InputError(f"{table.name}: the score could be in {labels}. Say which, as in {choice}.")
        return numeric[0]

    def _warn_if_header_unclear(self) -> None:
        """Warn where only the user can know whether the first row is a pair."""
        table = self.table
        if any(map(table.numeric, self.others)):
            return
        if table.header is None:
            line = table.sample[0][0]
            log.warning(
                "%s: line %d is read as a pair. If it names the columns, pass `header=True`.",
                table.name,
                line,
            )
        elif not self._keys and not _numbered(table.header) and _named_terms(table.header):
            names = ", ".join(table.header)
            log.warning(
                "%s: %r is read as column names. If it is a pair, pass `header=False`.", table.name, names
            )


def read_terms(path: Path, layout: Layout) -> list[str]:
    """A list of terms: one a line, or a column of a table."""
    table, column = open_terms(path, layout)
    return [normalize("NFC", cells[column]) for _, cells in table if cells[column]]


def open_terms(path: Path, layout: Layout, *, pauses: bool = False) -> tuple[DelimitedFile, int]:
    """The table that holds a list of terms, and their column."""
    if len(layout.keys) > 1:
        raise InputError("Give the one column that holds the terms.")
    wanted = [key.casefold() for key in layout.keys if not key.isdecimal()]

    def names(cells: list[str]) -> list[int]:
        folded = map(str.casefold, cells)
        return [i for i, name in enumerate(folded) if (name in wanted if wanted else _LIST.fullmatch(name))]

    table = read_table(
        path,
        encoding=layout.encoding,
        separator=layout.separator,
        header=layout.header,
        recognise=lambda cells: bool(names(cells)) and (len(cells) > 1 or bool(wanted)),
        separators=PUNCTUATION,
        is_list=True,
        pauses=pauses,
    )
    if layout.keys:
        column = table.column(layout.keys[0])
    else:
        column, *others = names(table.header or [])[:1] or _text_columns(table) or [0]
        if others:
            raise InputError(
                f"{table.name} has several columns of words. Name the one with the terms, as in `column=1`; "
                'or, if each line is one term, pass `separator="tab"`.'
            )
        if table.width == 1 and layout.header is None and names(first := table.sample[0][1]):
            log.warning(
                "%s: %r is read as a term. If it names the column, pass `header=True`.", table.name, first[0]
            )
    return table, column


def open_pairs(path: Path, layout: Layout, *, pauses: bool = False) -> DelimitedFile:
    """The table in a file of pairs, whose header may be known by its names."""
    wanted = {key.casefold() for key in layout.keys if not key.isdecimal()}

    def recognise(cells: list[str]) -> bool:
        if wanted and wanted <= set(map(str.casefold, cells)):
            return True
        only_text = all(number(cell) is None for cell in cells)
        return bool(_numbered(cells) or (only_text and _named_terms(cells)))

    return read_table(
        path,
        encoding=layout.encoding,
        separator=layout.separator,
        header=layout.header,
        recognise=recognise,
        pauses=pauses,
    )


def _plain(cells: list[str]) -> list[str]:
    return [re.sub(r"[\W_]+", "", cell.casefold()) for cell in cells[:50]]


def _numbered(cells: list[str]) -> tuple[int, int] | None:
    """The columns with names like word1 and word2, or left_term and right_term."""
    names = _plain(cells)
    for (i, a), (j, b) in permutations(enumerate(names), 2):
        for first, second in _ENDS:
            for stem in {a.removesuffix(first), a.removeprefix(first)} - {a}:
                if b in (stem + second, second + stem) and re.fullmatch(f"(wiki)?{_TERM}", stem):
                    return i, j
    if "a" in names and "b" in names and all(number(cell) is None for cell in cells):
        return names.index("a"), names.index("b")
    return None


def _named_terms(cells: list[str]) -> tuple[int, int] | None:
    """The columns with names like source and target, which could also be a pair of words."""
    names = _plain(cells)
    return next(((names.index(a), names.index(b)) for a, b in _ROLES if a in names and b in names), None)


def _text_columns(table: DelimitedFile) -> list[int]:
    """The columns of words, as against numbers, one-letter codes and serial numbers like p001."""
    text = [column for column in range(table.width) if table.values(column) and not table.numeric(column)]
    code = re.compile(r"[A-Za-z]|[A-Za-z]+[-_]?\d+")
    words = [column for column in text if not all(map(code.fullmatch, table.values(column)))]
    return words if len(words) >= 2 else text


def _term_columns(table: DelimitedFile) -> tuple[int, int]:
    if table.header and (named := _numbered(table.header) or _named_terms(table.header)):
        return named
    text = _text_columns(table) if table.sample else [0, 1]
    if len(text) < 2:
        raise InputError(
            f"{table.name} does not have two columns of words. If the terms are there, name their columns, "
            'as in `columns=[1, 2]`, or the separator, as in `separator="semicolon"`.'
        )
    if len(text) > 2:
        labels = table.label(text[0]), table.label(text[1])
        log.warning(
            "%s: the terms are read from columns %s and %s. `columns=` names others.", table.name, *labels
        )
    return text[0], text[1]
