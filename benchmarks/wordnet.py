"""The WordNet measures against NLTK and igraph, through the public API, from strings, on fresh pairs."""

import random
import statistics
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import igraph
import numpy as np
from harness import Timer, arguments, duration, header, row, scaled, versus
from nltk.corpus import wordnet, wordnet_ic

import relatum
from relatum.core.arrays import owners

NLTK_FIRST_SCORE = (
    "from nltk.corpus import wordnet as w; w.synset('dog.n.01').wup_similarity(w.synset('wolf.n.01'))"
)
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def fresh(rng: random.Random, terms: list[str], count: int) -> list[tuple[str, str]]:
    """Random pairs of new string objects, as they would come from a file."""
    flat = "\n".join(rng.choices(terms, k=2 * scaled(count))).split("\n")
    return list(zip(flat[::2], flat[1::2], strict=True))


def best_senses(a: str, b: str, method: str, *ic: object) -> float:
    """NLTK's score for two words: the best over their nouns, and over their verbs."""
    pairs = ((x, y) for pos in "nv" for x in wordnet.synsets(a, pos) for y in wordnet.synsets(b, pos))
    return max((getattr(x, method)(y, *ic) or 0 for x, y in pairs), default=0)


def taxonomy(kb: relatum.Engine, rng: random.Random) -> None:
    brown, synsets = wordnet_ic.ic("ic-brown.dat"), [*islice(wordnet.all_synsets("n"), scaled(100_000))]
    common = sorted({lemma.name() for synset in synsets for lemma in synset.lemmas() if lemma.count() >= 5})
    every = sorted(wordnet.all_lemma_names("n"))
    for label, words in (("common words", common), ("any nouns", every)):
        for name in ("path", "lch", "wup", "res", "lin", "jcn"):
            ic = (brown,) if name in ("res", "lin", "jcn") else ()
            kb.scores(fresh(rng, words, 5000), name)
            few, many = fresh(rng, words, 300 if words is common else 3000), fresh(rng, words, 200_000)
            with Timer() as theirs:
                for a, b in few:
                    best_senses(a, b, f"{name}_similarity", *ic)
            with Timer() as ours:
                kb.scores(many, name)
            versus(f"`{name}`, batch, {label}", ours.seconds / len(many), "NLTK", theirs.seconds / len(few))

    names = [synset.name() for synset in synsets]
    few, many = fresh(rng, names, 5000), fresh(rng, names, 200_000)
    with Timer() as theirs:
        for a, b in few:
            wordnet.synset(a).wup_similarity(wordnet.synset(b))
    with Timer() as ours:
        kb.scores(many, "wup")
    versus("`wup`, batch, synsets", ours.seconds / len(many), "NLTK", theirs.seconds / len(few))

    pairs = fresh(rng, common, 500)
    with Timer() as theirs:
        for a, b in pairs:
            best_senses(a, b, "wup_similarity")
    with Timer() as ours:
        for a, b in pairs:
            kb.score(a, b, "wup")
    versus("`wup`, one call, common words", ours.seconds / len(pairs), "NLTK", theirs.seconds / len(pairs))


def walks(kb: relatum.Engine, rng: random.Random) -> None:
    walk = kb._workspace.measure("walk")
    starts, targets, weights, degree = walk.graph
    upper = owners(starts) < targets
    graph = igraph.Graph(len(degree), np.column_stack([owners(starts), targets])[upper])
    graph.es["weight"] = weights[upper].tolist()
    words = rng.sample(sorted(wordnet.all_lemma_names()), 8 + 2 * scaled(1000))
    with Timer() as theirs:
        for word in words[:6]:
            graph.personalized_pagerank(reset_vertices=walk.senses([word]).ids.tolist(), weights="weight")
    kb.score(*words[6:8], "walk")
    with Timer() as ours:
        kb.scores(zip(words[8::2], words[9::2], strict=True), "walk")
    versus("`walk`, a new word", ours.seconds / len(words[8:]), "igraph", theirs.seconds / 6)


def processes(store: str | None, rng: random.Random) -> None:
    command = [str(Path(sys.executable).with_name("relatum")), "score", "dog", "wolf"]

    def seconds(line: list[str]) -> float:
        with Timer() as timer:
            subprocess.run(line, check=True, capture_output=True)
        return timer.seconds

    lines = (command + ["--store", store] * bool(store), [sys.executable, "-c", NLTK_FIRST_SCORE])
    ours, theirs = (statistics.median(seconds(line) for _ in range(scaled(5))) for line in lines)
    versus("`relatum score dog wolf`, whole process", ours, "NLTK", theirs)
    with tempfile.TemporaryDirectory() as folder:
        pairs = fresh(rng, rng.sample(sorted(wordnet.all_lemma_names("n")), 5000), 1_000_000)
        Path(folder, "pairs.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs))
        line = [*command[:2], "--pairs", f"{folder}/pairs.tsv", "-m", "wup", "-o", f"{folder}/scores.tsv"]
        whole = statistics.median(seconds(line + ["--store", store] * bool(store)) for _ in range(scaled(3)))
    row(f"`score --pairs`, {len(pairs):,} rows, `wup`, whole process", duration(whole), "", "")
    with tempfile.TemporaryDirectory() as folder, Timer() as first:
        uncompiled = ["env", f"NUMBA_CACHE_DIR={folder}/compiled"] * (scaled(100) > 1)
        line = [*uncompiled, *command, "--store", f"{folder}/store"]
        peak = int(subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *line]))
    row("first run, with ingest and compilation", f"{duration(first.seconds)}, {peak / 2**20:.2f} GB", "", "")


if __name__ == "__main__":
    given = arguments(__doc__).parse_args()
    header("Work", "relatum", "Peer", "Ratio")
    with relatum.open(given.store) as engine:
        taxonomy(engine, random.Random(given.seed))
        walks(engine, random.Random(given.seed))
    processes(given.store, random.Random(given.seed))
