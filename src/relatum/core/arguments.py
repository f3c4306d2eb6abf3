"""Checks of callers' arguments."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from relatum.core.errors import InputError, LimitError

MAX_K = 10_000


def one_or_many(given: Any) -> list[Any]:
    """An argument that may be one item or several, as a list."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def check_seed(seed: object) -> None:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")


def size_in_bytes(size: int | str, name: str) -> int:
    """A number of bytes, which may be written as "500MB" or "2GB". `name` is the argument's."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B?", str(size).strip(), re.IGNORECASE)
    count = int(float(found[1]) * 1024 ** " KMGT".index((found[2] or " ").upper())) if found else 0
    if count < 1 << 20:
        raise InputError(f'`{name}=` is a size of 1 MB or more, such as "500MB" or "2GB", not {size!r}.')
    return count


def check_k(k: object) -> None:
    if not isinstance(k, Integral) or not 1 <= int(k) <= MAX_K:
        raise LimitError(f"k must be a whole number from 1 to {MAX_K:,}, not {k!r}.")
