"""The user's own nodes in Neo4j, and the `RELATED_TO` edges that relatum writes among them."""

import json
import uuid
from collections.abc import Sequence

from relatum.core.errors import InputError
from relatum.core.progress import task
from relatum.graph.databases import ledger, parts
from relatum.graph.databases.server import Server
from relatum.graph.store.schema import NODES

EDGES_AT_ONCE = 10_000

Edge = tuple[str, str, float]  # The ids of two nodes, and their score.


def _nodes(label: str) -> str:
    """Cypher that binds `a`. Only a plain name is written into it; any other is left to `$label`."""
    is_plain = label.isascii() and label.isidentifier()
    return f"MATCH (a:`{label}`) WHERE true" if is_plain else "MATCH (a) WHERE $label IN labels(a)"


def read_texts(server: Server, label: str, name: str, most: int) -> dict[str, str]:
    """The text of each node that has any, by its id."""
    if not (isinstance(label, str) and isinstance(name, str) and label and name):
        raise InputError(
            "Name the nodes' label with `label=`, and the property with their text with `property=`."
        )
    own = {table.name for key in ledger.read(server) for table in parts.tables(key)} & NODES.keys()
    if label in (*own, ledger.LABEL):
        raise InputError(f"The {label} nodes in {server} are relatum's own graph. Choose a label of yours.")
    query = f"{_nodes(label)} AND a[$name] IS NOT NULL RETURN elementId(a), a[$name] LIMIT $most"
    if not (rows := server.read(query, label=label, name=name, most=most)):
        raise InputError(
            f"No node in {server} has the label {label!r} and the property {name!r}. Case counts."
        )
    texts = {
        node: " ".join(map(str, value)) if isinstance(value, list) else str(value) for node, value in rows
    }
    return dict(sorted(texts.items(), key=lambda item: item[::-1]))


def replace_edges(server: Server, label: str, name: str, measure: str, edges: Sequence[Edge]) -> None:
    """The new edges go in before the old go, so a run that fails loses nothing, and the next tidies up.

    An edge's `relatum` property says for which label and property it was written, and in which run.
    """
    job = json.dumps([label, name])
    run = f"{job} {uuid.uuid4().hex}"
    with task("Writing the edges", len(edges)) as advance:
        for start in range(0, len(edges), EDGES_AT_ONCE):
            server.write(
                "UNWIND $edges AS edge MATCH (a) WHERE elementId(a) = edge[0] "
                "MATCH (b) WHERE elementId(b) = edge[1] "
                "MERGE (a)-[r:RELATED_TO {relatum: $run}]->(b) SET r.score = edge[2], r.measure = $measure",
                edges=(some := [*map(list, edges[start : start + EDGES_AT_ONCE])]),
                run=run,
                measure=measure,
            )
            advance(len(some))
    server.query(
        "MATCH ()-[r:RELATED_TO]->() WHERE r.relatum STARTS WITH $job AND r.relatum <> $run "
        f"CALL {{ WITH r DELETE r }} IN TRANSACTIONS OF {EDGES_AT_ONCE} ROWS",
        {"job": job, "run": run},
    )
