"""Fit the weights by which `annotate` chooses, and print them.

The data are SemEval-2007, Senseval-3, AQUAINT, and the links of articles that are left out of an ingest.
The store needs WordNet, a wiki and an encoder. What the wiki and the model add is left out of some copies
of the data, so that one set of weights serves any store. The result is measures/context/weights.py.
"""

import tempfile
from pathlib import Path

import numpy as np
from annotate import left_out
from harness import DATA, arguments, scaled
from scipy.optimize import minimize

import relatum
from relatum.core.arrays import offsets, owners
from relatum.evaluation import marked_texts
from relatum.measures.context.choices import NONE, probabilities
from relatum.tasks.annotate import Given, by_passage, targets

ABOUT = "What each feature adds to the log-odds of a choice. benchmarks/fit_annotate.py writes this file."


def examples(store, marked, *, tagged=True):
    """For each marked mention, its candidates' features and which are right. Without a right one, none is."""
    (target,) = targets(store, marked.target if marked.texts else "wikipedia")
    for text, spans, gold in marked.texts[: scaled(len(marked.texts))]:
        for passage, own in by_passage(text, spans if tagged else [Given(*span[:2]) for span in spans]):
            candidates, places = target.candidates(passage, [*own.values()])
            for i, place in zip(own, places, strict=True):
                rows = slice(*candidates.nodes.starts[place : place + 2])
                right = np.isin(nodes := candidates.nodes.ids[rows], target.space.senses(gold[i]).ids)
                right = right if right.any() else nodes == NONE
                if right.any() and len(right) > 1:
                    yield {name: values[rows] for name, values in candidates.features.items()}, right


def without(found, *prefixes):
    return [
        ({k: v for k, v in features.items() if not k.startswith(prefixes)}, right)
        for features, right in found
    ]


def fit(kind, found, penalty):
    """The weights that make the right choices likeliest."""
    names = sorted({name for features, _ in found for name in features})
    starts = offsets([len(right) for _, right in found])
    x = np.concatenate(
        [np.column_stack([features.get(name, 0.0 * right) for name in names]) for features, right in found]
    )
    y, row = np.concatenate([right for _, right in found]), owners(starts)

    def loss(weights):
        shares = probabilities(x @ weights, starts)
        right = np.bincount(row, shares * y)
        slope = x.T @ (shares - shares * y / right[row])
        return penalty * weights @ weights - np.log(right).sum(), 2 * penalty * weights + slope

    print(f"\n{kind.upper()} = {{")
    for name, weight in zip(
        names, minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x, strict=True
    ):
        if not name.startswith("in a wiki"):
            print(f'    "{name}": {weight:.2f},')
    print("}")


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--dump", type=Path, action="append", help="default: the sample of Wikipedia")
    parser.add_argument("--folder", type=Path, help="where to keep the store that lacks some articles")
    given = parser.parse_args()
    store = relatum.open(given.store)._workspace.store
    sets = [DATA / f"senses/{name}.data.xml" for name in ("semeval2007", "senseval3")][: scaled(2)]
    senses = [
        example
        for path in sets
        for tagged in (True, False)
        for example in examples(store, marked_texts.load(path), tagged=tagged)
    ]
    print(f'"""{ABOUT}"""')
    fit("senses", senses + without(senses, "model") + without(senses, "model", "links"), 0.3)
    with tempfile.TemporaryDirectory() as temporary:
        dumps = given.dump or sorted(DATA.glob("wikipedia/*.xml.bz2"))
        smaller, articles = left_out(given.store, dumps, given.folder or Path(temporary), 1)
        texts = [
            marked_texts.MarkedText(
                text, [Given(*link[:2]) for link in links], [[f"wiki:{link[2]}"] for link in links]
            )
            for text, links in articles
            if links
        ]
        linked = [*examples(smaller._workspace.store, marked_texts.MarkedSet("", texts, {}))]
    for features, _ in linked:  # An author often types the title itself. That is no lesson for other text.
        features["in a wiki: is the title"] = features.pop("is the title")
    news = [*examples(store, marked_texts.load(DATA / "entities/aquaint"))]
    fit("articles", 6 * news + linked, 0.3)
