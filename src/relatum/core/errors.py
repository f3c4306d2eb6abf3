"""Every error that relatum raises. Each message names the cause and the fix.

A message writes an argument as a Python caller would, in backticks: `replace=True`. The command line
rewrites that as its flag.
"""

import difflib
from collections.abc import Iterable, Sequence


class RelatumError(Exception):
    """The base of all relatum's errors."""


class InputError(RelatumError, ValueError):
    """A file or an argument is not what it should be."""


class LimitError(InputError):
    """Input is past a stated limit."""


class MeasureError(RelatumError, ValueError):
    """A measure or an option does not exist, or the measure cannot do what was asked."""


class StoreError(RelatumError):
    """The store cannot be read or written."""


class DatabaseError(RelatumError):
    """A graph database cannot be reached, or rejected a query."""


class DownloadError(RelatumError):
    """A request over the network failed."""


class MissingExtraError(RelatumError, ImportError):
    """A feature needs an optional dependency."""

    def __init__(self, extra: str) -> None:
        super().__init__(extra)
        self.extra = extra

    def __str__(self) -> str:
        return f"This needs the '{self.extra}' extra. In a clone of relatum: pip install \".[{self.extra}]\""


class MissingSourceError(RelatumError):
    """The store lacks a source that is needed."""

    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.source = source

    def __str__(self) -> str:
        kind, _, name = self.source.partition(":")
        if kind == "text":
            ways = f"{how_to_ingest('wikipedia')}; or your own texts with {how_to_ingest('corpus')}"
            return f"The store holds no text. Add a wiki with {ways}."
        what, option = (f"{kind} named {name!r}", f', and `name="{name}"`') if name else (kind, "")
        if kind == "annotations" and name:
            what, option = f"annotations of {name!r}", f', and `ontology="{name}"`'
        if kind == "lexicon":
            what = f"words of the language {name!r}"
            option = f": give its files, or {name!r} to download them"
        if kind == "wikipedia":
            option = ': give a dump, or `wiki="simplewiki"` to download one'
        return f"The store holds no {what}. Add it with {how_to_ingest(kind)}{option}."


class UnknownTermError(RelatumError, LookupError):
    """A measure's sources do not know a term."""

    def __init__(self, term: str, measure: str, suggestions: Sequence[str] = (), hint: str = "") -> None:
        super().__init__(term, measure, suggestions, hint)
        self.term, self.measure, self.suggestions, self.hint = term, measure, list(suggestions), hint

    def __str__(self) -> str:
        unknown = f"Unknown term {self.term!r}{self.measure and f' for the measure {self.measure}'}."
        if self.suggestions:
            return f"{unknown} Did you mean {', '.join(map(repr, self.suggestions))}?"
        return f"{unknown} {self.hint or 'Check its spelling, or add a source that has it.'}"


class WorkerError(RelatumError):
    """A worker process or a Dask cluster cannot finish a task."""


def choices(given: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest of `known` and lists them all."""
    known = list(known)
    close = difflib.get_close_matches(given, known, 1)
    return (f"Did you mean {close[0]!r}? " if close else "") + f"Choose from: {', '.join(known) or 'none'}."


def how_to_ingest(kind: str) -> str:
    return f"kb.ingest_{kind}() or relatum ingest {kind}"
