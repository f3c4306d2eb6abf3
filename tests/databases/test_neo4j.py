"""Pushing, pulling, editing and failing, on a real server."""

import logging
import os
import shlex
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest
from examples import run_examples
from small_graph import SOURCES, graph_of, write_small_graph

import relatum
from relatum.core import progress
from relatum.graph.databases import push, reading

OTHER_WORDNET = {"wordnet": {**SOURCES["wordnet"], "FORM_OF": []}}


@pytest.fixture(autouse=True)
def _several_batches(monkeypatch):
    monkeypatch.setattr(push, "ROWS_AT_ONCE", 7)
    monkeypatch.setattr(reading, "NODES_AT_ONCE", 7)


def connect(server):
    return relatum.open(server.uri, **server.login)


def everything(server):
    nodes = server.run("MATCH (n) RETURN elementId(n) AS id, labels(n), properties(n) ORDER BY id")
    return nodes + server.run("MATCH ()-[r]->() RETURN elementId(r) AS id, properties(r) ORDER BY id")


@contextmanager
def after_batches(count, action):
    """Call `action` once so many batches have been reported."""
    done = []

    @contextmanager
    def report(description, total):
        yield lambda amount: (done.append(amount), len(done) == count and action())

    token = progress.reporter.set(report)
    try:
        yield
    finally:
        progress.reporter.reset(token)


def interrupt():
    raise KeyboardInterrupt


def test_there_and_back(pushed, small, tmp_path):
    with connect(pushed) as kb:
        assert graph_of(kb) == graph_of(small)
        assert kb.score("a:left", "a:right", "wup", over="ontology") == 0.5
        with pytest.raises(relatum.StoreError, match="need a local store"):
            kb.score("dog", "cat", "esa")
    local = relatum.open(tmp_path)
    assert list(local.pull(pushed.uri, **pushed.login)) == list(SOURCES)
    assert graph_of(local) == graph_of(small)


def test_a_second_push_changes_nothing(pushed, small):
    before = everything(pushed)
    assert set(small.push(pushed.uri, **pushed.login).values()) == {0}
    assert everything(pushed) == before


def test_the_copy_is_read_again_only_after_a_write(pushed, caplog):
    connect(pushed)
    with caplog.at_level(logging.INFO, "relatum"):
        kb = connect(pushed)
    assert "Reading" not in caplog.text
    before = kb.info()["sources"]
    pushed.run("MATCH (:Word {form: 'cat'})-[s:SENSE]->() SET s.count = 1000")
    after = connect(pushed).info()["sources"]
    assert after["wordnet"]["checksum"] != before["wordnet"]["checksum"]
    assert after["wikipedia"] == before["wikipedia"]
    assert "alignment" in after


def test_edits_reach_the_scores_and_then_the_stored_depths(pushed):
    pair = {"a": "dog.n.01", "b": "stone.n.01"}
    with connect(pushed) as kb:
        assert kb.score(*pair.values(), "wup") == pytest.approx(2 / 6)
        kb.cypher("MATCH (a:Synset {name: $a}), (b:Synset {name: $b}) CREATE (b)-[:HYPERNYM]->(a)", **pair)
        assert kb.score(*pair.values(), "wup") == pytest.approx(2 / 6)
        assert kb.refresh() == 0
        assert kb.score(*pair.values(), "wup") == pytest.approx(8 / 9)
        assert kb.cypher("lin", **pair)["score"][0].as_py() != pytest.approx(kb.score(*pair.values(), "lin"))
        assert kb.refresh(write_back=True) == 5
        assert kb.cypher("lin", **pair)["score"][0].as_py() == pytest.approx(kb.score(*pair.values(), "lin"))
        assert kb.cypher("ancestors", synset="stone.n.01")["depth"][0].as_py() == 4
        assert kb.refresh(write_back=True) == 0


def test_additions_need_only_their_keys(pushed):
    pushed.run("""
        MATCH (dog:Synset {name: 'dog.n.01'}), (cat:Article {title: 'Cat'}), (top:Concept {name: 'a:top'})
        CREATE (pup:Synset {name: 'a_pup.n.01', examples: 7, offset: 'none'})-[:HYPERNYM]->(dog),
          (pup)-[:HYPERNYM]->(dog), (pup)-[:GLOSS {weight: -1}]->(dog), (pup)-[:RELATED]->(dog),
          (:Word {form: 'pup'})-[:SENSE]->(pup), (:Synset)-[:HYPERNYM]->(dog), (dog)-[:HYPERNYM]->(:Mine),
          (:Anchor {text: 'moggy'})-[:REFERS_TO]->(:Article {title: 'Moggy'})-[:CONTENT_LINK]->(cat),
          (cat)-[:CONTENT_LINK]->(cat), (cat)-[:IN_CATEGORY]->(:Category {title: 'New'}),
          (:Concept {name: 'a:new'})-[:IS_A]->(top)
    """)
    with connect(pushed) as kb:
        assert kb.score("pup", "cat", "path") == 1 / 4
        assert kb.score("pup", "dog", "walk") >= 0
        assert kb.score("moggy", "wiki:Moggy", "wlm-in") == 1
        assert kb.score("a:new", "a:left", "path", over="ontology") == 1 / 3
        counts = {key: source["counts"] for key, source in kb.info()["sources"].items()}
    assert counts["wordnet"]["HYPERNYM"] == len(SOURCES["wordnet"]["HYPERNYM"]) + 1
    assert counts["wikipedia"]["CONTENT_LINK"] == len(SOURCES["wikipedia"]["CONTENT_LINK"]) + 1


def test_pull_replaces_an_edited_source_only_when_asked(pushed, tmp_path):
    local = relatum.open(write_small_graph(tmp_path))
    before = local.info()
    pushed.run("MATCH ()-[r:PART_OF]->() DELETE r")
    with pytest.raises(relatum.StoreError, match="`replace=True`"):
        local.pull(pushed.uri, **pushed.login)
    assert relatum.open(tmp_path).info() == before
    pulled = local.pull(pushed.uri, replace=True, **pushed.login)
    assert pulled["ontology:a"]["counts"]["PART_OF"] == 0
    assert pulled["wikipedia"] == before["sources"]["wikipedia"]


@pytest.mark.parametrize("node", [":Word {form: 'mine'}", ":Concept {name: 'mine'}"])
def test_someone_elses_nodes_under_our_labels_are_refused(server, small, node):
    server.run(f"CREATE ({node})")
    before = everything(server)
    with pytest.raises(relatum.DatabaseError, match="did not write"):
        small.push(server.uri, replace=True, **server.login)
    assert everything(server) == before


def test_replace_takes_one_source_and_leaves_the_rest(pushed, small, tmp_path):
    other = relatum.open(write_small_graph(tmp_path, OTHER_WORDNET))
    pushed.run("MATCH (a:Article {title: 'Cat'}) CREATE (:Person)-[:LIKES]->(a)")
    kb = connect(pushed)
    with pytest.raises(relatum.DatabaseError, match="`replace=True`"):
        other.push(pushed.uri, **pushed.login)
    other.push(pushed.uri, replace=True, **pushed.login)
    expected = graph_of(small) | graph_of(other)
    del expected["alignment"], expected["lexicon:it"]
    kb.refresh()
    assert graph_of(kb) == expected
    assert pushed.run("MATCH (:Person)-[r:LIKES]->() RETURN count(r)") == [[1]]


@pytest.mark.parametrize(
    "edit",
    [
        "SET s.gloss = 'mine'",
        "SET s.note = 1",
        "SET s:Mine",
        "CREATE (:Person)-[:LIKES]->(s)",
        "CREATE (:Word)",
    ],
)
def test_replace_never_deletes_an_edit(pushed, tmp_path, edit):
    pushed.run(f"MATCH (s:Synset {{name: 'dog.n.01'}}) {edit}")
    before = everything(pushed)
    with pytest.raises(relatum.DatabaseError, match="has been edited"):
        relatum.open(write_small_graph(tmp_path, OTHER_WORDNET)).push(
            pushed.uri, replace=True, **pushed.login
        )
    assert everything(pushed) == before


def test_a_half_finished_push_can_be_replaced(server, small, tmp_path):
    other = relatum.open(write_small_graph(tmp_path, OTHER_WORDNET))
    with after_batches(5, interrupt), pytest.raises(KeyboardInterrupt):
        other.push(server.uri, **server.login)
    small.push(server.uri, replace=True, **server.login)
    assert graph_of(connect(server)) == graph_of(small)


def test_a_batch_sent_twice_is_written_once(server, small):
    with after_batches(5, lambda: small.push(server.uri, **server.login)):
        small.push(server.uri, **server.login)
    rows = sum(len(rows) for source in SOURCES.values() for rows in source.values())
    assert len(everything(server)) == rows + len(SOURCES)


def test_a_server_killed_in_mid_push(server, small):
    with after_batches(5, server.kill), pytest.raises(relatum.DatabaseError) as failure:
        small.push(server.uri, **server.login)
    server.start()
    failure.match("Lost the connection.*Run the push again")
    with pytest.raises(relatum.DatabaseError, match="half-finished push"):
        connect(server)
    small.push(server.uri, **server.login)
    assert graph_of(connect(server)) == graph_of(small)


def test_the_bulk_importer_accepts_the_export(new_server, small, tmp_path):
    folder = tmp_path / "my files (1)"
    admin, *arguments = shlex.split(small.export(folder))
    assert admin == "neo4j-admin"
    server = new_server()
    server.admin(*arguments)
    with server:
        assert set(small.push(server.uri, **server.login).values()) == {0}
        assert len(server.run("SHOW CONSTRAINTS")) == 8
        with connect(server) as kb:
            assert graph_of(kb) == graph_of(small)
            assert kb.cypher("infobox-links", article="Cat") == small.cypher("infobox-links", article="Cat")
    for target, message in ((folder, "new or empty"), (tmp_path / "a,b", "commas"), (server.uri, "a folder")):
        with pytest.raises(relatum.InputError, match=message):
            small.export(target)


def test_mixed_and_temporal_values(pushed):
    found = connect(pushed).cypher("UNWIND [1, 'a', null] AS x RETURN x, date('2020-01-02') AS day")
    assert found["x"].to_pylist() == ["1", '"a"', None]
    assert str(found["day"][0]) == "2020-01-02"


def test_credentials_show_nowhere(pushed, caplog):
    with caplog.at_level(logging.DEBUG):
        kb = relatum.open(pushed.uri.replace("://", f"://neo4j:{pushed.password}@"))
    files = [path for path in Path(os.environ["XDG_CACHE_HOME"]).rglob("*") if path.is_file()]
    assert kb.info()["store"] == pushed.uri
    assert pushed.password not in f"{kb!r} {kb.info()} {caplog.text} {files}"
    assert not any(pushed.password.encode() in path.read_bytes() for path in files)


def test_the_commands(server, small, cli, tmp_path):
    def run(*arguments, store):
        done = cli(*arguments, store=store, env=server.env)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    assert "ontology:a-b" in run("neo4j", "push", server.uri, store=small.info()["store"])
    run("cypher", "MATCH (s:Synset {name: $s}) SET s.depth = 0", "-p", "s=pet.n.01", store=server.uri)
    assert "updated: 1." in run("neo4j", "refresh", server.uri, store=None)
    assert "0.7500" in run("cypher", "wup", "-p", "a=dog.n.01", "-p", "b=cat.n.01", store=server.uri)
    assert "HYPERNYM" in run("neo4j", "pull", server.uri, store=tmp_path / "store")
    assert "neo4j-admin database import" in run("neo4j", "export", tmp_path / "out", store=tmp_path / "store")


@pytest.mark.parametrize(
    ("uri", "message"),
    [
        ("neo4j://neo4j:s3cr@t/#@127.0.0.1:{port}", "refused the user name or password"),
        ("neo4j://neo4j:s3cr@127.0.0.1:{closed}", "Cannot reach Neo4j"),
        ("bolt://127.0.0.1:{closed}", "Cannot reach Neo4j"),
        ("bolt+s://127.0.0.1:{port}", "Cannot reach Neo4j"),
        ("bolt://127.0.0.1:{port}/absent", "no database"),
        ("bolt://127.0.0.1:{port}?password=s3cr", "Cannot use"),
        ("http://neo4j:s3cr@127.0.0.1:{port}", "no Neo4j URI"),
    ],
)
def test_a_failure_to_connect_is_one_line(running, cli, uri, message):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        store = uri.format(port=running.port, closed=closed.getsockname()[1])
        done = cli("cypher", "RETURN 1", store=store, env=running.env)
    [line] = done.stderr.splitlines()
    assert done.returncode == 1
    assert message in line
    assert "s3cr" not in line


def test_the_engines_examples(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in server.env.items():
        monkeypatch.setenv(name, value)
    run_examples(tmp_path, on_server=True, uri=server.uri)


def test_a_label_of_any_length_is_pushed_and_a_long_key_is_refused_first(server, tmp_path, write):
    kb, long = relatum.open(tmp_path / "store"), "x" * 40_000
    kb.ingest_ontology(write(f"child,parent,child_label\na,b,{long}\n", "labels.csv"))
    assert kb.push(server.uri, **server.login) == {"ontology:labels": 3}
    kb.ingest_ontology(write(f"child,parent\n{long},b\n", "keys.csv"))
    with pytest.raises(relatum.LimitError, match="at most 8,000 bytes"):
        kb.push(server.uri, **server.login)
    assert [*relatum.open(server.uri, **server.login).info()["sources"]] == ["ontology:labels"]


def test_a_permanent_error_is_called_so_and_leaves_a_server_that_opens(server, small):
    with relatum.open(server.uri, **server.login) as kb:
        database = kb._workspace.server
        database.write("CREATE CONSTRAINT one_depth FOR (c:Concept) REQUIRE c.depth IS UNIQUE")
        try:
            with pytest.raises(relatum.DatabaseError, match=r"will not help.*taken out again"):
                small.push(server.uri, **server.login)
        finally:
            database.write("DROP CONSTRAINT one_depth")
        kb.refresh()
        assert "wordnet" in kb.info()["sources"]
        with pytest.raises(relatum.DatabaseError, match=r"time|terminated"):
            kb.cypher(
                "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)", time_limit=0.2
            )


def test_annotations_and_their_ic_survive_the_server(server, tmp_path, write):
    kb = relatum.open(tmp_path / "store")
    kb.ingest_ontology(write("child,parent\npet,animal\ndog,pet\ncat,pet\nwolf,animal\n", "z.csv"))
    kb.push(server.uri, **server.login)
    kb.ingest_annotations(write("item,term,frequency\nA1,dog,1/4\nA1,cat,\nB2,wolf,1\n"))
    kb.push(server.uri, **server.login)
    with relatum.open(server.uri, **server.login) as remote:
        assert remote.items("z") == kb.items("z")
        assert remote.score({"dog"}, "A1", "profile") == kb.score({"dog"}, "A1", "profile")
        assert remote.cypher("res", a="z:dog", b="z:cat")["score"][0].as_py() == kb.score("dog", "cat", "res")
    kb.ingest_ontology(write("child,parent\ndog,animal\ncat,animal\nwolf,animal\n", "z.csv"), replace=True)
    kb.push(server.uri, replace=True, **server.login)
    copy = relatum.open(tmp_path / "copy")
    copy.pull(server.uri, **server.login)
    assert copy.items("z") == kb.items("z")
