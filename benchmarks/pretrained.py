"""Accuracy with and without the store's pretrained model, and the time that the model adds.

`nearest` is tried on every third USF cue from g to l.
"""

import random

from harness import Timer, arguments, associations, duration, header, row, scaled

import relatum
from relatum.evaluation.datasets import load
from relatum.files.pairs import Layout
from relatum.graph.vectors.model import model_of
from relatum.graph.wordnet.view import WordNet

MEASURES = ["hybrid:model=0", "embedding", "hybrid"]
SETS = ["ws353", "men-test", "bless", "lee", "stsb", "semrel"]


def accuracy(kb: relatum.Engine) -> None:
    sets, cues = SETS[: scaled(len(SETS))], [*associations("g", "l").items()][::3]
    cues = cues[: scaled(len(cues))]
    header("Measure", *sets, "`nearest`, USF")
    for measure in MEASURES:
        known = [(cue, given) for cue, given in cues if kb.known([cue], measure)[0]]
        hits = sum(word.lower() in given for cue, given in known for word, _ in kb.nearest(cue, 10, measure))
        figures = [run.value for run in kb.evaluate(sets, measure, resamples=0).runs]
        row(f"`{measure}`", *(f"{figure:.3f}" for figure in (*figures, hits / 10 / max(len(cues), 1))))


def speed(kb: relatum.Engine, rng: random.Random) -> None:
    """The graph's own vectors are made first, so that what is left is the model's part."""
    store = kb._workspace.store
    wordnet, model, graph = store.view(WordNet), store.view(model_of), kb._workspace.measure("hybrid")
    words = [*map(wordnet.forms.at, rng.sample(range(wordnet.word_count), scaled(3000, 4)))]
    texts = rng.sample(
        [text for pair in load("semrel-train", Layout()).pairs for text in pair], scaled(1000, 4)
    )
    graph.cache.get(words)
    header("Work", "The model alone", "Added to `hybrid`", "Ratio")
    for work, items, add in (
        ("new words", words, lambda: graph.resolve(words)),
        ("new sentences", texts, lambda: graph._pretrained.for_texts(texts, 1.0)),
    ):
        model.encode(items[:10])
        with Timer() as alone:
            model.encode(items)
        with Timer() as first:
            add()
        row(
            f"{len(items):,} {work}",
            duration(alone.seconds),
            duration(first.seconds),
            f"{first.seconds / alone.seconds:.2f}x",
        )


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", choices=["accuracy", "speed"])
    given = parser.parse_args()
    if given.only != "accuracy":
        speed(relatum.open(given.store), random.Random(given.seed))
    if given.only != "speed":
        accuracy(relatum.open(given.store))
