"""What the benchmark scripts share: their arguments, a timer, and a table of ratios."""

import argparse
import csv
import gc
import os
import platform
import random
import time
from collections import defaultdict
from pathlib import Path

import relatum
from relatum.core.arrays import best
from relatum.graph.wordnet.usage import Usage
from relatum.graph.wordnet.view import WordNet

DATA = Path(os.environ.get("RELATUM_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


def scaled(size: int, least: int = 1) -> int:
    """A size of work, times `$BENCHMARK_SCALE`. The tests set that low, to see that each script runs."""
    return max(least, round(size * float(os.environ.get("BENCHMARK_SCALE", 1))))


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--store", help="the store to measure (default: relatum's own default)")
    parser.add_argument("--seed", type=int, default=time.time_ns() % 2**32, help="default: fresh inputs")
    return parser


class Timer:
    """`with Timer() as t: ...`, then `t.seconds`, or `t.processor` for the time of all threads."""

    def __enter__(self) -> "Timer":
        gc.collect()
        self._start, self._used = time.perf_counter(), time.process_time()
        return self

    def __exit__(self, *exception: object) -> None:
        self.seconds, self.processor = time.perf_counter() - self._start, time.process_time() - self._used


def rounded(number: float) -> str:
    """To two digits, which is as far as two runs agree."""
    return f"{float(f'{number:.2g}'):,.10g}"


def duration(seconds: float) -> str:
    scale, unit = next((s, u) for s, u in ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (0, "ns")) if seconds >= s)
    return f"{rounded(seconds / (scale or 1e-9))} {unit}"


def header(*columns: str) -> None:
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def versus(work: str, ours: float, peer: str, theirs: float) -> None:
    """A row under `header("Work", "relatum", "Peer", "Ratio")`, from the seconds that each took."""
    row(work, duration(ours), f"{peer}: {duration(theirs)}", f"{rounded(theirs / ours)}x")


def associations(first: str, last: str, least: int = 8) -> dict[str, set[str]]:
    """The USF norms: what people gave for the cues with some initials and at least `least` responses."""
    given = defaultdict(set)
    with (DATA / "gold/usf/cues-a-l.tsv").open() as file:
        for line in csv.DictReader(file, delimiter="\t"):
            given[line["cue"]].add(line["response"])
    return {cue: words for cue, words in given.items() if first <= cue[0] <= last and len(words) >= least}


def common_words(kb: relatum.Engine, rng: random.Random, count: int = 9000) -> list[str]:
    """The wordnet's most familiar words, shuffled."""
    store = kb._workspace.store
    words = [*map(store.view(WordNet).forms.at, best(store.view(Usage).familiarity, count).tolist())]
    return rng.sample(words, len(words))
