"""Checksums for folders that never change once written, and leases that stop their removal."""

import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

SEAL = "checksums.json"
CLAIM = ".relatum"
SPARE = ".relatum-spare"  # A folder on its way into the store, or out of it.


def _crc(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            crc = zlib.crc32(block, crc)
    return crc


def flush(path: Path) -> None:
    """Flush a file to the disk, so that it survives a power cut."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def seal(folder: Path) -> None:
    """Record the size and checksum of each file."""
    files = sorted(path for path in folder.rglob("*") if path.is_file() and path.name != CLAIM)
    record = {path.relative_to(folder).as_posix(): [path.stat().st_size, _crc(path)] for path in files}
    (folder / SEAL).write_text(json.dumps(record), encoding="utf-8")


def damaged(folder: Path) -> Path | None:
    """The first file that is not as it was sealed. Only files touched since the last check are read."""
    path, reread = folder / SEAL, False
    try:
        checked = path.stat().st_mtime_ns
        if not (files := json.loads(path.read_bytes())):
            return path
        for name, (size, crc) in files.items():
            path = folder / str(name)
            status = path.stat()
            touched = status.st_mtime_ns >= checked
            if status.st_size != size or (touched and _crc(path) != crc):
                return path
            reread |= touched
    except (OSError, ValueError, TypeError, AttributeError):
        return path
    if reread:
        with suppress(OSError):
            os.utime(folder / SEAL)
    return None


def claim(folder: Path, sources: Iterable[str] = ()) -> None:
    """Make a folder, and mark it as relatum's to delete. A copy under another name is the user's."""
    folder.mkdir(parents=True, exist_ok=True)
    if not claimed(folder):
        (folder / CLAIM).write_text(" ".join([folder.name, *sources]), encoding="utf-8")


def make_own(root: Path, folder: Path) -> None:
    """Make a folder of the store at `root`, and any above it, so that none is ever without its mark."""
    if not folder.exists():
        make_own(root, folder.parent)
        (root / SPARE).mkdir(exist_ok=True)
        (root / SPARE / CLAIM).write_text(folder.name, encoding="utf-8")
        (root / SPARE).rename(folder)


def claimed(folder: Path) -> list[str]:
    """The folder's name and then those of its sources; nothing if relatum did not make it."""
    if re.search(r"-[0-9a-f]{12}\.removed$", folder.name):  # Its mark may be gone already.
        return [folder.name]
    try:
        names = (folder / CLAIM).read_text(encoding="utf-8").split()
    except (OSError, ValueError):
        return []
    return names if names[:1] == [folder.name] else []


class Lease:
    """While this object lives, `remove` leaves the sealed folder alone, in whichever process."""

    def __init__(self, folder: Path) -> None:
        self._handle = -1
        self._handle = os.open(folder / SEAL, os.O_RDONLY)
        if sys.platform != "win32":  # There, an open file is enough to stop a rename.
            import fcntl

            fcntl.flock(self._handle, fcntl.LOCK_SH)

    def __del__(self, close: object = os.close) -> None:
        if self._handle >= 0:
            close(self._handle)  # type: ignore[operator]


def remove(folder: Path) -> None:
    """Delete a folder, unless a reader has a lease on it."""
    renamed = folder.with_name(folder.name.removesuffix(".removed") + ".removed")
    with suppress(OSError):
        if sys.platform != "win32" and (folder / SEAL).exists():
            import fcntl

            with (folder / SEAL).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                folder.rename(renamed)
        else:
            folder.rename(renamed)
        shutil.rmtree(renamed)
