"""Every measure and every call through every interface, cold and warm, on inputs drawn afresh.

Needs a store with WordNet and a wiki with text. Caches on disk are built first, and are not timed.
"""

import csv
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from harness import Timer, arguments, duration, header, row, scaled

import relatum
from relatum.graph.corpus.index import TextIndex
from relatum.graph.wordnet.view import WordNet

WORDS, PAIRS, DOCUMENTS = scaled(1000, 200), scaled(100_000), scaled(100)
SMALL, LARGE = scaled(10, 2), scaled(2000)
CYPHER = ("path", "wup", "res", "lin")


class Call(NamedTuple):
    name: str
    inputs: list
    run: Callable
    command: str = ""


def command(kb: relatum.Engine, *arguments: str) -> float:
    line = [sys.executable, "-m", "relatum.cli", *arguments, "--store", kb.info()["store"]]
    return seconds(partial(subprocess.run, line, check=True, capture_output=True))


def seconds(call) -> float:
    with Timer() as timer:
        call()
    return timer.seconds


def each(call, items) -> str:
    return duration(seconds(lambda: [call(*item) for item in items]) / len(items))


def measure_all(
    store: str | None, about: dict, vocabulary: list[str], texts: list[str], rng: random.Random
) -> None:
    name, kb = about["name"], relatum.open(store)
    words = rng.sample(vocabulary, 2 * WORDS)
    words = [word for word, known in zip(words, kb.known(words, name), strict=True) if known]
    kb.matrix(words[-4:], measure=name), kb.nearest(words[-1], measure=name), kb.explain(*words[-2:], name)
    single, batch = list(zip(words[:50], words[50:100], strict=True)), words[100 : 100 + WORDS]
    score = partial(kb.score, measure=name)
    cells = [each(score, single), each(score, single)]
    cells.append(
        duration(seconds(lambda: kb.scores(zip(batch[::2], batch[1::2], strict=False), name)) / len(batch))
    )
    pairs = [(rng.choice(batch), rng.choice(batch)) for _ in range(PAIRS)]
    cells.append(duration(seconds(lambda: kb.scores(pairs, name)) / PAIRS))
    cells.append(duration(seconds(lambda: kb.matrix(batch[::2], batch[1::2], name)) / (len(batch) / 2) ** 2))
    cells.append(
        duration(statistics.median(seconds(partial(kb.nearest, a, 10, name)) for a, _ in single[:9]))
    )
    cells.append(each(partial(kb.explain, measure=name), single[:10]))
    if about["documents"]:
        kb.score_texts(*texts[:2], name)
        cells.append(
            duration(seconds(lambda: kb.text_matrix(rng.sample(texts, DOCUMENTS), measure=name)) / DOCUMENTS)
        )
    else:
        cells.append("")
    cells.append(duration(command(kb, "score", *single[0], "-m", name)))
    if name in CYPHER:
        nouns = [(f"{a}.n.01", f"{b}.n.01") for a, b in single]
        kb.cypher(name, a="dog.n.01", b="cat.n.01")
        cells.append(each(lambda a, b: kb.cypher(name, a=a, b=b), nouns))
    row(f"`{name}`", *cells, *[""] * (name not in CYPHER))


def calls(kb: relatum.Engine, words: list[str], texts: list[str], folder: Path) -> list[Call]:
    """The calls that take lists. A command reads its inputs from the file INPUT."""
    labels, words, pairs = words[:100], words[100:], partial(zip, strict=False)
    (folder / "labels").write_text("\n".join(labels), "utf-8")
    sentences = [line for text in texts for line in text.replace("\n", " ").split(". ") if len(line) > 40]
    texts = [" ".join(text.split()) for text in texts]
    tags = [f"{a} {b[:-1]}" for a, b in pairs(words, words[1:])]
    sets = [f"{{{a}|{b}|{c}}}" for a, b, c in pairs(words[::3], words[1::3], words[2::3])]
    query = "UNWIND $words AS word RETURN relatedness(word, 'dog')"

    def halves(items):
        return [*pairs(items[::2], items[1::2])]

    found = [
        Call(
            "`lookup`, with slips",
            tags,
            partial(kb.lookup, lookup="corrected"),
            "lookup --terms INPUT --lookup corrected",
        ),
        Call("`scores`", halves(words), kb.scores, "score --pairs INPUT"),
        Call("`scores`, sets of three", halves(sets), kb.scores, "score --pairs INPUT"),
        Call(
            "`text_scores`, sentences",
            halves(sentences),
            kb.text_scores,
            "score --texts --pairs INPUT --separator tab",
        ),
        Call(
            "`match`, to 100 labels",
            tags,
            lambda some: kb.match(some, labels),
            f"match INPUT --labels {folder}/labels",
        ),
        Call("`match`, to each other", tags, kb.match, "match INPUT"),
        Call("`search`", tags, kb.search, "search --queries INPUT"),
        Call("`annotate`, a sentence", sentences, kb.annotate, "annotate INPUT"),
        Call("`features`", words, kb.features, f"features INPUT -o {folder}/rows.npz"),
        Call(
            "`text_features`, a document",
            texts,
            kb.text_features,
            f"features --texts INPUT -o {folder}/rows.npz",
        ),
        Call("`relatedness()` in Cypher", words, lambda some: kb.cypher(query, words=some)),
        Call(
            "`explain_texts`, sentences",
            halves(sentences)[:40],
            lambda some: [kb.explain_texts(*pair) for pair in some],
        ),
        Call("`nearest`, a set of three", sets[:40], lambda some: [*map(kb.nearest, some)]),
    ]
    for language in kb._workspace.store.named("lexicon")[:1]:
        forms = kb._workspace.store.source(f"lexicon:{language}").arrays("Word", "form")[0].tolist()
        found.append(
            Call(
                f"`scores`, `@{language}` with English",
                [*pairs(forms[::5], words)],
                kb.scores,
                "score --pairs INPUT",
            )
        )
    for name in kb._workspace.store.named("annotations"):
        items = kb.items(name)
        cases = [frozenset(sorted(concepts)[:5]) for concepts in items.values()][:200]
        found.append(
            Call(
                f"`profile`, a case against all of {name}",
                cases,
                partial(kb.matrix, columns=items, measure="profile"),
            )
        )
    return found


def time_call(kb: relatum.Engine, call: Call, rng: random.Random, folder: Path) -> None:
    large = min(LARGE, len(call.inputs) - 3 * SMALL)
    drawn = rng.sample(call.inputs, 3 * SMALL + large)
    warming, first, small = (drawn[i * SMALL : (i + 1) * SMALL] for i in range(3))
    call.run(warming)
    kb.close()
    cells = [duration(seconds(partial(call.run, some))) for some in (first, small)]
    cells += [duration(seconds(partial(call.run, drawn[-large:])) / large) for _ in range(2)]
    for some in (small, drawn[-large:]) if call.command else ():
        with (folder / "input").open("w", encoding="utf-8", newline="") as file:
            if isinstance(some[0], tuple):
                csv.writer(file, "excel-tab").writerows(some)
            else:
                file.write("\n".join(some))
        cells.append(duration(command(kb, *call.command.replace("INPUT", str(folder / "input")).split())))
    row(call.name, large, *cells, *[""] * (6 - len(cells)))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("-m", "--measure", action="append")
    parser.add_argument("--call", action="append", help="a part of a call's name")
    given = parser.parse_args()
    store, rng = relatum.open(given.store)._workspace.store, random.Random(given.seed)
    index = store.view(TextIndex, "wikipedia")
    common = [index.words.at(term) for term in index.common[:20_000].tolist()]
    vocabulary = np.array(common)[store.view(WordNet).forms.find(common) >= 0].tolist()
    texts = [
        text[:2000] for text in next(store.source("wikipedia").batches("text", rows=1000))["text"].to_pylist()
    ]
    header(
        *("Measure", "One call, new words", "One call, again", "Batch, a new word", "Batch, a pair"),
        *("Matrix, a cell", "`nearest`", "`explain`", "A document", "Command line", "Cypher"),
    )
    for about in relatum.Engine.measures():
        is_wanted = about["name"] in given.measure if given.measure else not given.call
        if is_wanted and {*about["needs"]} <= {"text", *store.sources}:
            measure_all(given.store, about, vocabulary, texts, rng)
    header(
        *("Call", "Many is", f"{SMALL}, the first call", f"{SMALL} new ones", "Each of many", "Each, again"),
        *(f"Command, {SMALL}", "Command, many"),
    )
    with tempfile.TemporaryDirectory() as folder, relatum.open(given.store) as kb:
        for call in calls(kb, rng.sample(vocabulary, len(vocabulary)), texts, Path(folder)):
            if any(part in call.name for part in given.call) if given.call else not given.measure:
                time_call(kb, call, rng, Path(folder))


if __name__ == "__main__":
    main()
