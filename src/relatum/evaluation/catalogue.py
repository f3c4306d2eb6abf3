"""The gold sets that are known by name: found in `$RELATUM_DATASETS`, or downloaded once."""

import os
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from pathlib import Path
from typing import Any

from relatum.core.errors import DownloadError, InputError
from relatum.files.folders import cache_folder
from relatum.files.opening import digest


@dataclass(frozen=True)
class GoldSet:
    """A set, and how its files are laid out. Columns count from 1; `marks` hold parts of speech.

    `language` is "en-fr" if each pair has an English word and then a French one.
    """

    name: str
    title: str
    credit: str
    files: Sequence[str]
    format: str = "pairs"
    terms: str = "words"
    language: str = "en"
    encoding: str = "utf-8"
    separator: str = "\t"
    header: bool = False
    columns: Sequence[int] = (1, 2, 3)
    marks: Sequence[int] = ()


@cache
def contents() -> dict[str, Any]:
    return tomllib.loads((resources.files("relatum.evaluation") / "catalogue.toml").read_text("utf-8"))


def entries() -> list[GoldSet]:
    return [GoldSet(name, **fields) for name, fields in contents()["sets"].items()]


def find(name: str) -> GoldSet | None:
    """The set with this short name or title, however it is hyphenated: "simlex", "SimLex-999"."""
    return next((entry for entry in entries() if _key(name) in (_key(entry.name), _key(entry.title))), None)


def fetch(file: str) -> Path:
    """A file of the catalogue, checked against its hash. One that has none is pinned by its commit."""
    pinned = contents()["files"][file]
    wanted = pinned.get("sha256")
    folder = os.environ.get("RELATUM_DATASETS")
    if folder and (path := Path(folder).expanduser() / file).is_file():
        if wanted and digest(path) != wanted:
            raise InputError(
                f"{path} is not the published file: its SHA-256 hash differs. Replace it from "
                f"{pinned['url']}, or give its path to evaluate it as a set of your own."
            )
        return path

    path = cache_folder() / "datasets" / file
    if not path.is_file() or (wanted and digest(path) != wanted):
        from relatum.files.downloads import download

        path.unlink(missing_ok=True)
        try:
            download(pinned["url"], path, digest=("sha256", wanted) if wanted else None)
        except DownloadError as error:
            where = f"{folder}, which" if folder else "a folder that"
            raise DownloadError(
                f"{error} Or save it as {file} in {where} $RELATUM_DATASETS names."
            ) from error
    return path


def _key(name: str) -> str:
    return re.sub(r"[-_, ]", "", name.lower())


def listing() -> list[dict[str, str]]:
    fields = ("name", "title", "terms", "language", "credit")
    return [{field: getattr(entry, field) for field in fields} for entry in entries()]
