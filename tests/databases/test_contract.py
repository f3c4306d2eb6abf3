"""What both databases must do alike."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
from small_graph import AWKWARD, SOURCES

import relatum
from relatum.graph.store.schema import TABLES


@pytest.fixture(scope="module", params=["ladybug", "neo4j"])
def db(request, small):
    if request.param == "ladybug":
        yield small
        return
    server = request.getfixturevalue("running")
    server.clear()
    small.push(server.uri, **server.login)
    with relatum.open(server.uri, **server.login) as kb:
        yield kb


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_every_table_holds_its_rows(db, table):
    expected = [row for source in SOURCES.values() for row in source.get(table.name, ())]
    if table.ends:
        a, b = (TABLES[label] for label in table.ends)
        values = [f"a.{a.key}", f"b.{b.key}", *(f"x.{name}" for name in table.columns.names[2:])]
        match = f"MATCH (a:{a.name})-[x:{table.name}]->(b:{b.name})"
    else:
        values, match = [f"x.{name}" for name in table.columns.names], f"MATCH (x:{table.name})"
    if table.name == "Category":
        expected = [("Animals", 1, False), ("Cats", 2, False), ("Stubs", 1, True)]
    found = rows(db.cypher(f"{match} RETURN {', '.join(values[: len(expected[0])])}"))
    assert sorted(found, key=str) == sorted(expected, key=str)


def test_top_k_then_an_aggregate(db):
    """Ladybug 0.19.1 to 0.22.0 answer 3."""
    assert rows(db.cypher("UNWIND [3,1,2] AS x WITH x ORDER BY x LIMIT 1 RETURN max(x)")) == [(1,)]


@pytest.mark.parametrize("title", AWKWARD)
def test_parameters_stay_text(db, title):
    assert rows(db.cypher("MATCH (a:Article {title: $title}) RETURN a.title", title=title)) == [(title,)]


def test_parameters_of_any_name_and_numpy_values(db):
    query = "RETURN $query AS q, $name AS n, $self AS s, '$quoted' AS t // $comment"
    found = db.cypher(query, query="q", name=np.int64(3), self=np.array([0.5, 1]), unused=object())
    assert rows(found) == [("q", 3, [0.5, 1.0], "$quoted")]


def test_a_missing_parameter_is_an_error(db):
    with pytest.raises(relatum.InputError, match=r"needs a value for \$b"):
        db.cypher("wup", a="dog.n.01")


def test_integers_are_int64(db):
    found = db.cypher("MATCH ()-[r:REFERS_TO]->() RETURN sum(r.count) AS total, max(r.count) AS most")
    assert found == pa.table({"total": [4], "most": [3]})


def test_no_rows_still_have_columns(db):
    found = db.cypher("MATCH (w:Word {form: 'no such'}) RETURN w.form AS form")
    assert (found.column_names, found.num_rows) == (["form"], 0)


def test_nodes_edges_and_paths_are_structs(db):
    [(word, edge, path)] = rows(db.cypher("MATCH p = (w:Word)-[r:FORM_OF]->(:Word) RETURN w, r, p"))
    assert (word["_LABEL"], word["form"], edge["_LABEL"], edge["pos"]) == ("Word", "cats", "FORM_OF", "n")
    assert edge["_SRC"] == word["_ID"]
    assert [node["form"] for node in path["_NODES"]] == ["cats", "cat"]


@pytest.mark.parametrize(
    "query", ["MATCH (n RETURN n", "RETURN nothing(1)", "RETURN 1; RETURN 2", "RETURN $x"]
)
def test_a_bad_query_is_one_error_and_the_next_runs(db, query):
    with pytest.raises(relatum.DatabaseError):
        db.cypher(query, x=object())
    assert rows(db.cypher("RETURN 1;")) == [(1,)]


@pytest.mark.parametrize(
    ("query", "message"),
    [("wupp", "Did you mean 'wup'"), (" ", "Give a Cypher query"), ("RETURN 1" + " " * 10**6, "at most")],
    ids=["misspelt", "empty", "long"],
)
def test_what_is_no_query(db, query, message):
    with pytest.raises(relatum.InputError, match=message):
        db.cypher(query)


def test_threads_pickles_and_closing(db):
    def echo(i):
        return rows(db.cypher("RETURN $i", i=i))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(echo, range(40))) == [[(i,)] for i in range(40)]
    with pickle.loads(pickle.dumps(db)) as twin:
        assert rows(twin.cypher("RETURN 1")) == [(1,)]
    db.close()
    assert echo(2) == [(2,)]


ANSWERS = [
    ("path", {"a": "dog.n.01", "b": "cat.n.01"}, [(1 / 3,)]),
    ("wup", {"a": "dog.n.01", "b": "cat.n.01"}, [(6 / 8,)]),
    ("wup", {"a": "dog.n.01", "b": "dog.n.01"}, [(1.0,)]),
    ("wup", {"a": "hot.a.01", "b": "hot.a.01"}, [(None,)]),
    ("res", {"a": "dog.n.01", "b": "stone.n.01"}, [(0.0,)]),
    ("res", {"a": "run.v.01", "b": "eat.v.01"}, [(None,)]),
    ("lin", {"a": "entity.n.01", "b": "entity.n.01"}, [(1.0,)]),
    ("lin", {"a": "dog.n.01", "b": "unknown"}, [(None,)]),
    ("wlm-in", {"a": "Cat", "b": "Dog"}, [(pytest.approx(1 - math.log(3 / 2) / math.log(13 / 2)),)]),
    ("wlm-in", {"a": "wiki:Cat", "b": "wiki:Wolf"}, [(0.0,)]),
    ("wlm-in", {"a": "🦦", "b": "🦦"}, [(1.0,)]),
    ("wlm-in", {"a": "Cat", "b": "unknown"}, [(None,)]),
    ("lowest-common-ancestors", {"a": "dog.n.01", "b": "cat.n.01"}, [("pet.n.01", 3)]),
    ("lowest-common-ancestors", {"a": "dog.n.01", "b": "dog.n.01"}, [("dog.n.01", 4)]),
    ("ancestors", {"synset": "cat.n.01"}, [("pet.n.01", 1, 3), ("animal.n.01", 2, 2), ("entity.n.01", 3, 1)]),
    ("siblings", {"synset": "dog.n.01"}, [("cat.n.01", "pet.n.01")]),
    ("word-senses", {"word": "Dog"}, [("dog.n.01", "n", 1, 3), ("canine.n.01", "n", 2, 0)]),
    ("anchor-senses", {"anchor": "pet"}, [("Pet", 3, 0.75, False), ("Dog", 1, 0.25, False)]),
    ("anchor-senses", {"anchor": "null"}, [("Zoo", 0, None, True)]),
    ("shared-in-links", {"a": "Cat", "b": "Dog"}, [("Pet",), ("Zoo",)]),
    ("shared-in-links", {"a": "Cat", "b": "Cat"}, [("Pet",), ("Zoo",)]),
    ("link-path", {"a": "Cat", "b": "Dog"}, [(0, "Cat"), (1, "Pet"), (2, "Dog")]),
    ("link-path", {"a": "Cat", "b": "Cat"}, [(0, "Cat")]),
    ("link-path", {"a": "Dog", "b": "Dog"}, [(0, "Dog")]),
    ("link-path", {"a": "Dog", "b": "Cat"}, []),
    ("categories", {"article": "Cat"}, [("Cats", 2, False), ("Stubs", 1, True)]),
    ("infobox-links", {"article": "Cat"}, [("Pet", ["kept_as", "see"]), ("Zoo", [])]),
]


@pytest.mark.parametrize(("name", "parameters", "expected"), ANSWERS)
def test_the_library_gives_the_answers_worked_out_on_paper(db, name, parameters, expected):
    width = len(expected[0]) if expected else None
    assert [row[:width] for row in rows(db.cypher(name, **parameters))] == expected


def test_the_whole_library_is_tested_and_can_be_pasted_into_a_browser(small):
    scoring = {"senses-near", "kinds-near", "links-near"}  # In test_functions.py.
    assert {query["name"] for query in small.queries()} == {name for name, _, _ in ANSWERS} | scoring
    for query in small.queries():
        [example] = [line for line in query["neo4j"].splitlines() if line.startswith("// :param")]
        assert all(f"{name}: '" in example for name in query["parameters"])
