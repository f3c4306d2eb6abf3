"""Where relatum keeps what it can fetch or build again."""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO


def existing(path: Path) -> Path:
    """The path, or the nearest folder above it that exists."""
    return next(filter(os.path.exists, (path, *path.parents)))


def can_create(path: Path) -> bool:
    return existing(path).is_dir() and os.access(existing(path), os.W_OK)


def free_bytes(path: Path) -> int:
    return shutil.disk_usage(existing(path)).free


def cache_folder() -> Path:
    """The user's cache folder or, where there is none to write to, one that lasts as long as the process."""
    import platformdirs

    folder = platformdirs.user_cache_path("relatum")
    return folder if can_create(folder) else Path(_temporary().name)


@cache
def _temporary() -> Any:
    import tempfile

    return tempfile.TemporaryDirectory(prefix="relatum-")


def temporary_file() -> BinaryIO:
    """In the user's cache folder if that can be written to, since the system's may be held in memory."""
    folder = cache_folder()
    if can_create(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryFile(dir=folder if can_create(folder) else None)
