"""Caches: folders of arrays made from the tables, memory-mapped, and rebuilt when missing or damaged."""

import os
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from relatum.core.arrays import Array, WeightedRows, offsets
from relatum.core.errors import StoreError
from relatum.core.locks import hold_at_fork
from relatum.files.folders import cache_folder, can_create
from relatum.graph.store import integrity

T = TypeVar("T", bound=tuple[Any, ...])


# numpy parses a file's header as Python, which Python 3.11 can't do in two threads at once.
_parsing = threading.Lock()
hold_at_fork(_parsing)


def load_array(file: Path | BinaryIO) -> Array:
    """A path's is memory-mapped."""
    with _parsing:
        return np.asarray(np.load(file, mmap_mode="r" if isinstance(file, Path) else None))


class Cache:
    """A finished cache. `cache["name"]` is a read-only array."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._arrays = {path.stem: load_array(path) for path in folder.glob("*.npy")}

    def __getitem__(self, name: str) -> Array:
        return self._arrays[name]

    def get(self, name: str) -> Array | None:
        return self._arrays.get(name)

    def load(self, name: str, kind: type[T]) -> T:
        """A named tuple of arrays, as `CacheWriter.save` wrote it."""
        return kind(*(self[f"{name}.{field}"] for field in kind._fields))  # type: ignore[attr-defined]


class CacheWriter:
    """A cache being built. Other files may be put in `folder` too."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __setitem__(self, name: str, array: Array) -> None:
        np.save(self.folder / f"{name}.npy", array)

    def save(self, name: str, arrays: tuple[Any, ...]) -> None:
        """Write a named tuple of arrays."""
        for field, array in arrays._asdict().items():  # type: ignore[attr-defined]
            self[f"{name}.{field}"] = array

    @contextmanager
    def appending(self, name: str, dtype: DTypeLike) -> Iterator[Callable[[Array], object]]:
        """Write an array of a cache a piece at a time, without knowing its length or mapping it."""
        header: dict[str, Any] = {"descr": np.dtype(dtype).str, "fortran_order": False, "shape": (0,)}
        with (self.folder / f"{name}.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)  # It leaves room for any length.
            start = file.tell()
            yield lambda piece: file.write(np.ascontiguousarray(piece, dtype).data)
            header["shape"] = ((file.tell() - start) // np.dtype(dtype).itemsize,)
            file.seek(0)
            np.lib.format.write_array_header_1_0(file, header)

    def save_rows(self, name: str, pieces: Iterable[WeightedRows]) -> None:
        """Write `WeightedRows` with float32 weights, a piece at a time."""
        lengths = [np.empty(0, np.int64)]
        with (
            self.appending(f"{name}.ids", np.int32) as add_ids,
            self.appending(f"{name}.weights", np.float32) as add_weights,
        ):
            for piece in pieces:
                lengths.append(np.diff(piece.starts))
                add_ids(piece.ids)
                add_weights(piece.weights)
        self[f"{name}.starts"] = offsets(np.concatenate(lengths))

    def create(self, name: str, dtype: DTypeLike, *shape: int) -> Array:
        """A zeroed array on disk, to fill in place."""
        path = self.folder / f"{name}.npy"
        array = np.lib.format.open_memmap(path, "w+", dtype, tuple(map(int, shape)))
        if hasattr(os, "posix_fallocate"):  # A full disk is then an error now, not a crash later.
            with path.open("rb+") as file:
                os.posix_fallocate(file.fileno(), 0, path.stat().st_size)
        return np.asarray(array)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """Report a failure of the file system as a failure to write to `folder`."""
    try:
        yield
    except OSError as error:
        cause = error.strerror or f"a write fell short ({error}), as on a full disk"
        raise StoreError(
            f"Cannot write to {folder}: {cause}. Free some space or make it writable, "
            "or choose another folder with `store=` or $RELATUM_STORE."
        ) from error


def cached(root: Path, sources: Sequence[str], name: str, build: Callable[[CacheWriter], None]) -> Cache:
    """A cache of these tables' folders, built if missing: in the user's own, if `root` is read-only."""
    folder = root / _group(sources) / name
    if integrity.damaged(folder) and not can_create(folder.parent):
        folder = cache_folder() / "read-only" / _group(sources) / name
    if integrity.damaged(folder):
        with writing_to(folder.parent):
            integrity.claim(folder.parent, sources)
            _build(folder, build)
    return Cache(folder)


def _group(sources: Sequence[str]) -> str:
    """The folder for caches made from just these sources. Its name stays short however many they are."""
    if len(sources) <= 3:
        return "+".join(sources) or "empty"
    import hashlib

    return "all-" + hashlib.sha256("+".join(sorted(sources)).encode()).hexdigest()[:12]


def _build(folder: Path, build: Callable[[CacheWriter], None]) -> None:
    from filelock import FileLock

    draft = folder.with_name(f"{folder.name}.draft")
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if not integrity.damaged(folder):
            return
        for leftover in (draft, folder):
            shutil.rmtree(leftover, ignore_errors=True)
        draft.mkdir()
        try:
            build(CacheWriter(draft))
            integrity.seal(draft)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
