"""A sentence encoder in ONNX, with its tokenizer."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from relatum.core.arrays import Floats, Ints, unit_rows
from relatum.core.errors import MissingExtraError
from relatum.core.kernels import in_threads

try:
    import tokenizers
except ImportError:
    raise MissingExtraError("encoder") from None

TOKENIZER = "tokenizer.json"
TOKENS_AT_ONCE = 512
MULTILINGUAL_TOKENS = 100_000  # A model of one language has half as many, or fewer.
# A longer text is read in this many stretches of this many characters, evenly spaced.
STRETCHES, STRETCH = 50, 2_000

POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda states: states.mean(axis=1, dtype=np.float64),
    "cls": lambda states: states[:, 0],
    "max": lambda states: states.max(axis=1),
    "lasttoken": lambda states: states[:, -1],
}
INPUTS: dict[str, Callable[[Ints], Ints]] = {
    "input_ids": lambda ids: ids,
    "attention_mask": np.ones_like,
    "token_type_ids": np.zeros_like,
    "position_ids": lambda ids: np.ones_like(ids).cumsum(axis=1) - 1,
}


class Settings(NamedTuple):
    """How a model is run. `batches` is false if a text's vector would depend on the others in its batch."""

    file: str
    pooling: str
    max_length: int
    lower_case: bool
    prompt: str
    output: str = ""
    dimensions: int = 0
    batches: bool = True


def session(path: Path) -> Any:
    """It runs in the calling thread: a pool of its own would not survive a fork."""
    try:
        import onnxruntime
    except ImportError:
        raise MissingExtraError("encoder") from None
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def given(running: Any, ids: Ints) -> dict[str, Ints]:
    """A session's inputs, for rows of tokens."""
    return {
        own.name: INPUTS[own.name](ids).astype(np.int32 if "int32" in own.type else np.int64)
        for own in running.get_inputs()
    }


class Encoder:
    reads_order = True

    def __init__(self, folder: Path, settings: Settings) -> None:
        self._settings, self.dimensions = settings, settings.dimensions
        self._path = folder / settings.file
        tokenizer = tokenizers.Tokenizer.from_file(folder / TOKENIZER)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self.is_multilingual = self._tokenizer.get_vocab_size() >= MULTILINGUAL_TOKENS
        self._unknown = {i for i, token in self._tokenizer.added_tokens.items() if token.special}
        framed, (first, *others) = self._tokenizer.encode("a").ids, self._ids("a")
        self._before = framed[: framed.index(first)] + self._ids(settings.prompt)
        self._after = framed[framed.index(first) + 1 + len(others) :]

    def encode(self, texts: Sequence[str]) -> Floats:
        """Windows of one length run together, so that none is padded. A long text is the mean of its own."""
        by_length = defaultdict[int, list[tuple[int, list[int]]]](list)
        for i, text in enumerate(texts):
            for window in self._windows(text):
                by_length[len(window)].append((i, window))
        batches = [
            windows[start : start + step]
            for length, windows in sorted(by_length.items(), reverse=True)
            for step in [max(TOKENS_AT_ONCE // length * self._settings.batches, 1)]
            for start in range(0, len(windows), step)
        ]
        vectors = np.zeros((len(texts), self.dimensions))
        results = in_threads(partial(self._run, self._session), batches) if batches else []
        for batch, found in zip(batches, results, strict=True):
            np.add.at(vectors, [i for i, _ in batch], found)
        return vectors

    def has(self, term: str) -> bool:
        pieces = [self._ids(word) for word in term.split()]
        return bool(pieces) and all(len(ids) == 1 and ids[0] not in self._unknown for ids in pieces)

    def can_guess(self, term: str) -> bool:
        """Gibberish falls into pieces of a letter or two."""
        ids = self._ids(term)
        return 0 < len(ids) <= 1 + len(term) // 3 and self._unknown.isdisjoint(ids)

    def words(self) -> Sequence[str]:
        return self._words

    @cached_property
    def _session(self) -> Any:
        return session(self._path)

    @cached_property
    def _words(self) -> list[str]:
        tokens = (self._tokenizer.decode([i]).strip() for i in range(self._tokenizer.get_vocab_size()))
        return [word for word in dict.fromkeys(tokens) if len(word) > 2 and word.isalpha() and self.has(word)]

    def _ids(self, text: str) -> list[int]:
        text = (text.lower() if self._settings.lower_case else text).encode(errors="replace").decode()
        return self._tokenizer.encode(text.strip(), add_special_tokens=False, encode_special_tokens=True).ids

    def _windows(self, text: str) -> list[list[int]]:
        """As few as hold the text, and about equally long."""
        if len(text) > STRETCHES * STRETCH:
            starts = range(0, len(text), len(text) // STRETCHES)
            text = " ".join(text[start : start + STRETCH] for start in starts[:STRETCHES])
        ids, room = self._ids(text), self._settings.max_length - len(self._before) - len(self._after)
        count = 0 if self._unknown.issuperset(ids) else -(-len(ids) // room)
        return [
            self._before + ids[len(ids) * i // count : len(ids) * (i + 1) // count] + self._after
            for i in range(count)
        ]

    def _run(self, running: Any, batch: Sequence[tuple[int, list[int]]]) -> Floats:
        (states,) = running.run([self._settings.output], given(running, np.array([ids for _, ids in batch])))
        return unit_rows(states if states.ndim == 2 else POOLINGS[self._settings.pooling](states))
