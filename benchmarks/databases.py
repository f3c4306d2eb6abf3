"""Pushing to Neo4j against a MERGE per row, reading back, and the library's latency on both databases.

It starts its own Neo4j, which takes Java and Maven, and needs a store with WordNet and a wiki.
"""

import json
import os
import random
import statistics
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Timer, arguments, common_words, duration, header, row, scaled, versus

import relatum
from relatum.graph.databases import parts
from relatum.graph.store.snapshot import Store
from relatum.tasks.workspace import Workspace

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from neo4j_server import Server

MERGED_ROWS = scaled(1_500)
CALLS = scaled(20)


def merge_per_row(server: Server, store: Store) -> float:
    """Seconds a row for the usual loader: one MERGE a transaction, on a warm server with constraints."""
    source = store.source("wordnet")
    edges = list(islice(zip(*source.arrays("GLOSS", "src", "dst", "weight"), strict=True), MERGED_ROWS))
    names = source.table("Synset", "name")[0]
    rows = [{"a": names[a].as_py(), "b": names[b].as_py(), "weight": float(w)} for a, b, w in edges]
    query = (
        "MATCH (a:Synset {{name: $a}}), (b:Synset {{name: $b}}) MERGE (a)-[r:{}]->(b) SET r.weight = $weight"
    )
    with server.driver() as driver, driver.session(database="neo4j") as session:
        for edge in ("WARM_UP", "TIMED"):
            with Timer() as timer:
                for values in rows:
                    session.run(query.format(edge), values).consume()
            session.run(f"MATCH ()-[r:{edge}]->() DELETE r").consume()
    return timer.seconds / len(rows)


def parameters(store: Store, name: str, keys: list[str], chance: random.Random) -> list[dict[str, str]]:
    """Names drawn as the ends of edges, so that hubs come up as often as they are linked to."""
    source, label, key, edge, end = {
        "word-senses": ("wordnet", "Word", "form", "SENSE", "src"),
        "anchor-senses": ("wikipedia", "Anchor", "text", "REFERS_TO", "src"),
        "wlm-in": ("wikipedia", "Article", "title", "CONTENT_LINK", "dst"),
        "shared-in-links": ("wikipedia", "Article", "title", "CONTENT_LINK", "dst"),
        "link-path": ("wikipedia", "Article", "title", "CONTENT_LINK", "src"),
        "categories": ("wikipedia", "Article", "title", "IN_CATEGORY", "src"),
        "infobox-links": ("wikipedia", "Article", "title", "INFOBOX_LINK", "src"),
    }.get(name, ("wordnet", "Synset", "name", "HYPERNYM", "src"))
    names, [ids] = store.source(source).table(label, key)[0], store.source(source).arrays(edge, end)
    return [{key: names[ids[chance.randrange(len(ids))]].as_py() for key in keys} for _ in range(CALLS + 1)]


def latency(kb: relatum.Engine, name: str, calls: list[dict[str, str]]) -> tuple[float, list[object]]:
    """The median seconds of a call after the first, and the rows of each."""
    seconds, answers = [], []
    for values in calls:
        with Timer() as timer:
            table = kb.cypher(name, **values)
        seconds.append(timer.seconds)
        answers.append(json.loads(json.dumps(table.to_pylist()), parse_float=lambda x: round(float(x), 9)))
    return statistics.median(seconds[1:]), answers


def main() -> None:
    options = arguments(__doc__).parse_args()
    kb, chance = relatum.open(options.store), random.Random(options.seed)
    store = Store.open(Path(kb.info()["store"]))
    wordnet, wiki = store.source("wordnet"), store.source("wikipedia")
    with TemporaryDirectory() as home, Server(Path(home, "server")) as server:
        os.environ.update(server.env, XDG_CACHE_HOME=str(Path(home, "cache")))
        header("Work", "relatum", "Peer", "Ratio")
        with Timer() as first:
            relatum.Engine(Workspace(Store(store.path, {"wordnet": wordnet.record()}))).push(server.uri)
        row(
            f"push WordNet, {parts.size(wordnet):,} rows, to a server just started",
            duration(first.seconds),
            "",
            "",
        )
        versus(
            "push, per row",
            first.seconds / parts.size(wordnet),
            "a MERGE per row",
            merge_per_row(server, store),
        )
        with Timer() as rest:
            written = sum(kb.push(server.uri).values())
        row(f"push {wiki.name}, {written:,} rows", duration(rest.seconds), "", "")
        for work in ("open the server: read it all back", "open it again, unchanged"):
            with Timer() as opening:
                remote = relatum.open(server.uri)
            row(work, duration(opening.seconds), "", "")
        names = common_words(kb, chance, scaled(2000, 2))
        remote.cypher("UNWIND $names AS name CREATE (:Product {name: name})", names=names)
        for work in ("new words", "again"):
            with Timer() as timer:
                kb.relate(server.uri, label="Product", property="name")
            row(f"`relate` {len(names):,} nodes, {work}", duration(timer.seconds), "", "")
        for copied in parts.sources(Store(remote._workspace.store.path, remote.info()["sources"])):
            for table in parts.tables(copied.key):
                assert copied.table(table.name) == store.source(copied.key).table(table.name), table.name
        print("\nEvery table came back equal.\n")
        header("Query", "Ladybug", "Neo4j", "Same rows")
        for query in (query for query in kb.queries() if "relatedness(" not in query["neo4j"]):
            calls = parameters(store, query["name"], query["parameters"], chance)
            (ours, rows), (theirs, same) = (latency(engine, query["name"], calls) for engine in (kb, remote))
            row(query["name"], duration(ours), duration(theirs), "yes" if rows == same else "NO")
        remote.close()


if __name__ == "__main__":
    main()
