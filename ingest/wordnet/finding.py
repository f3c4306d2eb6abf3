"""Finding Princeton's WordNet on this machine, or downloading it."""

import os
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from relatum.core.errors import DownloadError
from relatum.files.folders import cache_folder

# WordNet 3.0 as NLTK's data repository has it, at one commit.
URL = (
    "https://raw.githubusercontent.com/nltk/nltk_data/96f9b3252457a2b97e52aec64c3dfceeb5c312d5"
    "/packages/corpora/wordnet.zip"
)
SHA256 = "cbda5ea6eef7f36a97a43d4a75f85e07fccbb4f23657d27b4ccbc93e2646ab59"

SYSTEM_FOLDERS = (
    "/usr/share/wordnet",
    "/usr/share/wordnet-3.0",
    "/usr/local/WordNet-3.0/dict",
    "C:/Program Files (x86)/WordNet/3.0/dict",
)


def find() -> Path | None:
    """Princeton's WordNet, in NLTK's data path, `$WNSEARCHDIR` or a system folder."""
    places = chain(
        (Path(root, "corpora", name) for root in _nltk_roots() for name in ("wordnet", "wordnet.zip")),
        (Path(folder) for folder in (os.environ.get("WNSEARCHDIR"), *SYSTEM_FOLDERS) if folder),
    )
    return next((p for p in places if os.access(p if p.suffix == ".zip" else p / "data.noun", os.R_OK)), None)


def _nltk_roots() -> Iterator[str]:
    """NLTK takes a second to import, so the places that it looks in first are tried without it."""
    if "nltk" not in sys.modules:
        yield from filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
        yield os.path.expanduser("~/nltk_data")  # noqa: PTH111 (there may be no home)
    import nltk

    yield from nltk.data.path


def download() -> Path:
    from relatum.files import downloads

    try:
        return downloads.download(URL, cache_folder() / "wordnet-3.0.zip", digest=("sha256", SHA256))
    except DownloadError as error:
        raise DownloadError(
            f"No WordNet was found, and it could not be downloaded. {error} Other ways to get it:\n"
            "  apt-get install wordnet-base   (Debian and Ubuntu)\n"
            "  relatum ingest wordnet PATH    (a database folder or zip; or set $WNSEARCHDIR)"
        ) from error
