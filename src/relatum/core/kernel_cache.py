"""numba's cache of compiled code, made to notice changes in other files and to survive a full disk."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba looks only at a kernel's own file, yet compiles in the constants and kernels that it uses."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        facts = "\n".join(_facts(self._py_func, set()))
        return (*super()._index_key(signature, codegen), hashlib.sha256(facts.encode()).hexdigest())

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba would first import its whole compiler, which is a third of a command's start."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Two processes that saved at once could give their signatures the same file."""
        from filelock import FileLock

        with suppress(OSError), FileLock(Path(self.cache_path, "kernels.lock"), timeout=5):
            super().save_overload(signature, compiled)

    def is_empty(self) -> bool:
        return not self._cache_file._load_index()


def _facts(value: Any, seen: set[object]) -> Iterator[str]:
    """What compiled code takes from a value: of a function, its code and all that the code names."""
    value = getattr(value, "py_func", value)
    if isinstance(value, FunctionType) and value not in seen:
        seen.add(value)
        yield from _of_code(value.__code__, value.__globals__, seen)
        for cell in value.__closure__ or ():
            yield from _facts(cell.cell_contents, seen)
    elif isinstance(value, np.ndarray):
        yield value.tobytes().hex()
    elif isinstance(value, tuple):
        for item in value:
            yield from _facts(item, seen)
    elif isinstance(value, int | float | str | bytes | np.generic):
        yield repr(value)
    elif isinstance(value, type):
        yield repr(getattr(value, "_fields", ""))


def _of_code(code: CodeType, names: dict[str, Any], seen: set[object]) -> Iterator[str]:
    yield code.co_code.hex() + repr(code.co_names)
    for constant in code.co_consts:
        yield from (
            _of_code(constant, names, seen) if isinstance(constant, CodeType) else _facts(constant, seen)
        )
    for value in map(names.get, code.co_names):
        yield from _facts(value, seen)
        if isinstance(value, ModuleType) and value.__name__.startswith("relatum."):
            yield from _facts((*map(vars(value).get, code.co_names),), seen)
