"""Pretrained vectors as the source "vectors"."""

import os
import re
from functools import partial

from relatum.core.errors import InputError
from relatum.files.opening import File, absolute
from relatum.graph.store.transaction import Job, checksum
from relatum.ingest.vectors import word_files
from relatum.text.languages import language_code

_HUB_NAME = re.compile(r"([\w-][\w.-]*)/[\w.-]+(@[\w./-]+)?")
_FILE_SUFFIXES = {".txt", ".vec", ".bin", ".gz", ".bz2", ".xz", ".zip", ".onnx"}


def job(source: File, *, language: str = "en", encoding: str = "utf-8") -> Job:
    """From a model's name on the hub, its folder or its ONNX file, or a file of word vectors."""
    path, hub = absolute(source), isinstance(source, str) and _HUB_NAME.fullmatch(source)
    if path.is_file() and path.suffix.lower() != ".onnx":
        options = {"language": language_code(language), "encoding": encoding}
        return Job(
            "vectors",
            checksum([path]),
            partial(word_files.write, path, options["language"], encoding),
            options,
        )
    # A mistyped path must not be sent to the hub as a name.
    if not path.exists() and (not hub or path.parent.exists() or path.suffix.lower() in _FILE_SUFFIXES):
        raise InputError(
            f"There is no file or folder {os.fspath(source)}. Check the path, or give a model's whole name "
            "on the hub, such as Xenova/all-MiniLM-L6-v2."
        )
    from relatum.ingest.vectors import encoders

    return encoders.job(encoders.local(path) if path.exists() else encoders.download(str(source)))
