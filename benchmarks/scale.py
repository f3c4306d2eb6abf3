"""Generate a dump, ingest it, and measure time, memory, disk and the speed of the link measures.

English Wikipedia's link graph is about `--articles 7000000 --words 0`.
"""

import argparse
import json
import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from harness import Timer, common_words, duration, header, row, scaled

import relatum

RELATUM = [sys.executable, "-m", "relatum.cli"]
PAIRS, WORDS = scaled(200_000, 1000), scaled(100, 2)


def folder_size(folder):
    size = 0
    for parent, _, names in os.walk(folder):  # Unlike rglob, it passes over what vanishes meanwhile.
        for name in names:
            with suppress(OSError):
                size += Path(parent, name).stat().st_size
    return size


def watched(work, command, store):
    """Run a command, and report its time, and its peaks of memory (over all its processes) and of disk."""
    process, memory, disk, polls = psutil.Popen(list(map(str, command)), stdout=subprocess.PIPE), 0, 0, 0
    with Timer() as timer:
        while process.poll() is None:
            with suppress(psutil.Error):
                memory = max(memory, sum(p.memory_info().rss for p in (process, *process.children(True))))
            if (polls := polls + 1) % 20 == 0:
                disk = max(disk, folder_size(store))
            time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{work} failed")
    row(work, duration(timer.seconds))
    row(f"{work}: peak memory", gigabytes(memory))
    row(f"{work}: peak disk", gigabytes(max(disk, folder_size(store))))
    return process.stdout.read()


def gigabytes(size):
    return f"{size / 1e9:.2f} GB"


def measure(store, seed):
    """Time the measures on terms drawn as a reader meets them: by following links."""
    from relatum.graph.store.snapshot import Store

    source, rng = Store.open(store).source("wikipedia"), np.random.default_rng(seed)
    targets = next(source.batches("CONTENT_LINK", "dst"))["dst"].to_numpy()
    titles = source.table("Article", "title")["title"].take(rng.choice(targets, 2 * PAIRS)).to_pylist()
    terms = [f"wiki:{title}" for title in titles]
    with Timer() as timer:
        kb = relatum.open(store)
    row("Open", duration(timer.seconds))
    with Timer() as timer:
        kb.score(terms[0], terms[1], measure="wlm-in")
    row("First score", duration(timer.seconds))
    pairs = list(zip(terms[::2], terms[1::2], strict=True))
    kb.scores(pairs[:1000], measure="wlm-in")
    with Timer() as timer:
        kb.scores(pairs, measure="wlm-in")
    row("wlm-in, pairs of link targets", f"{PAIRS / timer.seconds:,.0f} a second")
    words = list(dict.fromkeys(title.lower() for title in titles))[: 11 * WORDS + 22]
    with Timer() as timer:
        kb.scores([(words.pop(), words.pop())], measure="wikiwalk")
    row("wikiwalk, first score", duration(timer.seconds))
    with Timer() as timer:
        for _ in range(WORDS // 2):
            kb.scores([(words.pop(), words.pop())], measure="wikiwalk")
    row("wikiwalk, a new word", duration(timer.seconds / WORDS))
    if "text" in source.counts:
        searching(kb, source, rng)
    with Timer() as timer:
        kb.ingest_wordnet()
    row("Adding WordNet", duration(timer.seconds))
    for whose, some in (("WordNet's", common_words(kb, random.Random(seed))), ("the wiki's", words)):
        kb.scores(zip(some[-20::2], some[-19::2], strict=False))
        some = some[: 10 * WORDS]
        with Timer() as timer:
            kb.scores(zip(some[::2], some[1::2], strict=False))
        row(f"hybrid, processor time for a new word of {whose}", duration(timer.processor / len(some)))
    row("Memory after scoring, with mapped files", gigabytes(psutil.Process().memory_info().rss))


def searching(kb, source, rng):
    """Queries are two to six running words of the text, so most of their words are common ones."""
    texts = [text.split() for text in next(source.batches("text", "text", rows=WORDS))["text"].to_pylist()]
    with Timer() as timer:
        kb.search("warming up")
    row("search, first query", duration(timer.seconds))
    times = []
    for words in texts:
        start = rng.integers(max(len(words) - 6, 1))
        with Timer() as timer:
            kb.search(" ".join(words[start : start + rng.integers(2, 7)]))
        times.append(timer.seconds)
    row("search, a query", f"{duration(np.median(times))}; 95% within {duration(np.quantile(times, 0.95))}")


def main():
    from generate_dump import add_arguments, from_arguments

    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--folder", type=Path, help="keep the dump and the store here")
    parser.add_argument("--cypher", action="store_true", help="also build the embedded database")
    given = parser.parse_args()
    header("Measured", "Result")
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.folder or Path(temporary)
        store = folder / "store"
        with Timer() as timer:
            parts = from_arguments(folder / "dump", given)
        size = gigabytes(sum(part.stat().st_size for part in parts))
        row(f"Generate {given.articles:,} articles, {size}", duration(timer.seconds))
        options = ["--store", store, "--format", "json"]
        text = "--text" if given.words else "--no-text"
        summary = watched(
            "Ingest", [*RELATUM, "ingest", "wikipedia", *parts, text, "--replace", *options], store
        )
        row("Rows", ", ".join(f"{entry['count']:,} {entry['item']}" for entry in json.loads(summary)))
        row("Store", gigabytes(folder_size(store)))
        scoring = multiprocessing.get_context("spawn").Process(target=measure, args=(store, given.seed))
        scoring.start()
        scoring.join()
        if given.cypher:
            query = "MATCH (:Article)-[link:CONTENT_LINK]->() RETURN count(link)"
            watched("First Cypher query", [*RELATUM, "cypher", query, *options], store)
    sys.exit(scoring.exitcode)


if __name__ == "__main__":
    main()
