"""The default measure beside a sentence encoder, in processor time, on common words new to the process.

The encoder runs in batches of one length, with no padding, which is its fastest.
"""

import random
import statistics

import numpy as np
from harness import Timer, arguments, common_words, duration, header, row, scaled, versus

import relatum
from relatum.graph.vectors.model import model_of
from relatum.graph.wikipedia.view import Wikipedia
from relatum.graph.wordnet.view import WordNet

ROUNDS, WORDS, CUES = scaled(7), scaled(1000, 20), scaled(100, 2)


def new_words(kb: relatum.Engine, peer: relatum.Engine, words: list[str]) -> None:
    """The two take turns, so that both meet the same load on the machine. The first round warms up."""
    model, times = peer._workspace.store.view(model_of), []
    for start in range(0, (ROUNDS + 1) * WORDS, WORDS):
        some = words[start : start + WORDS]
        with Timer() as ours:
            kb.scores(zip(some[::2], some[1::2], strict=True))
        with Timer() as theirs:
            model.encode(some)
        times.append((ours.processor / WORDS, theirs.processor / WORDS))
    ours, theirs = np.median(times[1:], axis=0)
    versus("`hybrid`, a new word", ours, "the encoder", theirs)


def nearest(kb: relatum.Engine, work: str, cues: list[str]) -> None:
    times = []
    for cue in cues:
        with Timer() as timer:
            kb.nearest(cue)
        times.append(timer.processor)
    row(f"`nearest`, {work}", duration(statistics.median(times[1:])), "", "")


def many_words(kb: relatum.Engine, rng: random.Random) -> None:
    wordnet = kb._workspace.store.view(WordNet)
    words = [*map(wordnet.forms.at, rng.sample(range(wordnet.word_count), scaled(100_000)))]
    terms = rng.choices(words, k=20 * len(words))
    with Timer() as timer:
        kb.scores(zip(terms[::2], terms[1::2], strict=True))
    row(f"{len(terms) // 2:,} pairs of {len(words):,} words", duration(timer.processor), "", "")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--peer", required=True, help="a store that holds the encoder")
    given = parser.parse_args()
    engine, chance = relatum.open(given.store), random.Random(given.seed)
    common = common_words(engine, chance)
    header("Work", "relatum", "Peer", "Ratio")
    new_words(engine, relatum.open(given.peer), common)
    nearest(engine, "a word", common[-CUES:])
    if "wikipedia" in engine.info()["sources"]:
        wiki = engine._workspace.store.view(Wikipedia)
        linked = np.argsort(-wiki.counts()[: wiki.articles])[:5000].tolist()
        nearest(engine, "an article", [*map(wiki.label, chance.sample(linked, CUES))])
    many_words(engine, chance)
