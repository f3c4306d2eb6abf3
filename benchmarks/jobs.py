"""`match` beside the store's model alone, and `search` beside bm25s and that model."""

import csv
import json
import random
import shutil
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

import bm25s
import numpy as np
import products
import Stemmer
from harness import DATA, Timer, arguments, header, row, scaled

import relatum
from relatum.core.arrays import unit_rows
from relatum.graph.store.transaction import transaction
from relatum.graph.vectors.model import model_of
from relatum.tasks.search import Search


def matching(plain: relatum.Engine, kb: relatum.Engine, rng: random.Random, development: bool) -> None:
    model, right = kb._workspace.store.view(model_of), defaultdict(list)
    for _ in range(scaled(5)):
        terms, parents, labels = products.task(rng, development=development, categories=scaled(100, 3))
        for work, typed in (
            ("clean", terms),
            ("one slip each", [products.with_slip(term, rng) for term in terms]),
        ):
            peer = np.take(
                labels, (unit_rows(model.encode(typed)) @ unit_rows(model.encode(labels)).T).argmax(1)
            )
            ours = (engine.match(typed, labels)["label"].to_pylist() for engine in (plain, kb))
            right[work] += [[np.mean(np.array(found) == parents) for found in (peer, *ours)]]
    header("Products to 100 categories, share right", "The model alone", "No model", "With the model")
    for work, shares in right.items():
        peer, *ours = np.mean(shares, axis=0)
        row(work, f"{peer:.3f}", *(f"{share:.3f} ({share / peer:.2f}x)" for share in ours))


def ndcg(found: list[str], gains: dict[str, int]) -> float:
    def gain(values):
        return sum(value / np.log2(rank + 2) for rank, value in enumerate(values[:10]))

    return gain([gains.get(name, 0) for name in found]) / gain(sorted(gains.values(), reverse=True))


def searching(plain: relatum.Engine, kb: relatum.Engine, folder: Path, split: str) -> None:
    """NFCorpus's queries are short. For long ones, each abstract is looked for by its paper's title.

    "filled" is NFCorpus made up to 5,000 documents with the openings of articles.
    """
    with zipfile.ZipFile(DATA / "retrieval/nfcorpus.zip") as archive:
        corpus, queries = (
            [*map(json.loads, archive.read(f"nfcorpus/{name}.jsonl").splitlines())]
            for name in ("corpus", "queries")
        )
        lines = archive.read(f"nfcorpus/qrels/{split}.tsv").decode().splitlines()
    corpus = corpus[: scaled(len(corpus), 36)]
    texts = {query["_id"]: query["text"] for query in queries}
    gains = defaultdict(dict)
    for query, document, gain in csv.reader(lines[1:], delimiter="\t"):
        gains[query][document] = int(gain)
    by_title = [(paper["title"], {paper["_id"]: 1}) for paper in corpus[3 * (split == "dev") :: 6]]
    asked_of_all = [(texts[query], gains[query]) for query in gains][: scaled(400, 5)]
    articles = next(kb._workspace.store.source("wikipedia").batches("text", rows=5000)).to_pylist()
    leads = [{"_id": page["title"], "title": page["title"], "text": page["text"][:1500]} for page in articles]
    header("Search", "bm25s", "The model alone", "No model", "With the model")
    for name, papers, asked in (
        ("nfcorpus", corpus, asked_of_all),
        ("filled", [*corpus, *leads][: scaled(5000, 40)], asked_of_all),
        ("titles", [{**paper, "title": ""} for paper in corpus[::3]], by_title),
    ):
        (folder / "papers.jsonl").write_text("\n".join(map(json.dumps, papers)))
        for engine in (plain, kb):
            if f"corpus:{name}" not in engine.info()["sources"]:
                engine.ingest_corpus(folder / "papers.jsonl", name=name)
            engine.search("warming up", source=name)
        compare(plain, kb, name, papers, asked)


def compare(
    plain: relatum.Engine, kb: relatum.Engine, name: str, papers: list[dict], asked: list[tuple]
) -> None:
    store, peer = kb._workspace.store, bm25s.BM25()
    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    peer.index(
        bm25s.tokenize([f"{paper['title']} {paper['text']}" for paper in papers], **options),
        show_progress=False,
    )
    model = store.view(model_of)
    vectors = store.view(Search, f"corpus:{name}")._vectors._vectors.astype(np.float32)
    ids = np.array([paper["_id"] for paper in papers])

    def by_bm25s(query):
        (found,), (scores,) = peer.retrieve(
            bm25s.tokenize(query, return_ids=False, **options), k=10, show_progress=False
        )
        return ids[found[scores > 0]]

    systems = (
        by_bm25s,
        lambda query: ids[np.argsort(-vectors @ model.encode([query])[0].astype(np.float32))[:10]],
        *(
            lambda query, engine=engine: [hit[0] for hit in engine.search(query, source=name)]
            for engine in (plain, kb)
        ),
    )
    figures, rates = [], []
    for system in systems:
        with Timer() as timer:
            found = [system(query) for query, _ in asked]
        figures.append(
            f"{100 * np.mean([ndcg(some, gains) for some, (_, gains) in zip(found, asked, strict=True)]):.1f}"
        )
        rates.append(f"{len(asked) / timer.seconds:,.0f}")
    row(f"{name}, nDCG@10", *figures)
    row(f"{name}, queries a second", *rates)


if __name__ == "__main__":
    parser = arguments(__doc__ + " The store must hold a wiki and an encoder.")
    parser.add_argument("--only", choices=["match", "search"])
    parser.add_argument("--development", action="store_true", help="use the splits that may be tuned on")
    parser.add_argument("--folder", type=Path, help="where to keep the stores, for another run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.folder or Path(temporary)
        for name in ("plain", "model"):
            if not (folder / name).exists():
                shutil.copytree(relatum.open(given.store).info()["store"], folder / name)
        with transaction(folder / "plain") as change:
            change.drop("vectors")
        engines = relatum.open(folder / "plain"), relatum.open(folder / "model")
        if given.only != "search":
            matching(*engines, random.Random(given.seed), given.development)
        if given.only != "match":
            searching(*engines, folder, "dev" if given.development else "test")
