"""`relatedness` in embedded Cypher, and `relate` on a server."""

import numpy as np
import pytest

import relatum


def test_the_functions_give_the_measures_scores_or_null(wiki_kb):
    query = "RETURN relatedness($a, 'cup'), RELATEDNESS_BY($a, 'milk', 'res:ic=intrinsic'), "
    query += "relatedness('qwxz', $a), relatedness(NULL, $a)"
    expected = [wiki_kb.score("tea", "cup"), wiki_kb.score("tea", "milk", "res", ic="intrinsic"), None, None]
    assert [column[0].as_py() for column in wiki_kb.cypher(query, a="tea").columns] == expected
    with pytest.raises(relatum.MeasureError, match="Did you mean 'wup'"):
        wiki_kb.cypher("RETURN relatedness_by('a', 'b', 'wupp')")


def test_many_rows_a_limit_and_a_query_that_never_repeats(wiki_kb):
    score = "relatedness_by(s.name, 'dog.n.01', 'wup')"
    rows = wiki_kb.cypher(f"MATCH (s:Synset) WHERE s.offset % 7 = 0 RETURN s.name AS name, {score} AS score")
    expected = wiki_kb.matrix(rows["name"], ["dog.n.01"], "wup")[:, 0]
    np.testing.assert_array_equal(rows["score"].to_numpy(), expected)
    assert len(wiki_kb.cypher(f"MATCH (s:Synset) WHERE {score} > 0.9 RETURN s.name LIMIT 3")) == 3
    query = "UNWIND range(1, 200) AS i "
    query += "RETURN count(relatedness_by(CAST(gen_random_uuid(), 'STRING'), 'dog', 'wup')), count(i)"
    assert [column[0].as_py() for column in wiki_kb.cypher(query).columns] == [0, 200]


def test_the_librarys_queries(wiki_kb):
    assert wiki_kb.cypher("senses-near", word="Bank", term="river")["synset"][0].as_py() == "bank.n.01"
    assert (
        "sled.n.01"
        in wiki_kb.cypher("kinds-near", synset="vehicle.n.01", term="snow")["synset"][:5].to_pylist()
    )
    (row, *_) = wiki_kb.cypher("links-near", article="Algeria", term="wiki:Angola").to_pylist()
    assert row["score"] == wiki_kb.score(f"wiki:{row['title']}", "wiki:Angola")


@pytest.mark.parametrize(
    ("label", "name"), [("Product", "name"), ("a`b\\u0060) DETACH DELETE a //", "x`] $y")]
)
def test_relate_replaces_only_its_own_edges(kb, server, label, name):
    remote, texts = relatum.open(server.uri, **server.login), ["sofa", "couches", "dog", "wolf", "N/A", None]
    quoted = label.replace("\\", "\\u005C").replace("`", "``")
    remote.cypher(
        f"UNWIND $rows AS row CREATE (n:`{quoted}`) SET n = row",
        rows=[{name: text, "id": text} for text in texts],
    )
    remote.cypher(
        "MATCH (a {id: 'sofa'}), (b {id: 'dog'}) "
        "CREATE (a)-[:RELATED_TO {score: 7.0, measure: 'hybrid'}]->(b)"
    )
    assert kb.relate(server.uri, label, name, 2, **server.login) == {"nodes": 5, "unjoined": 1, "edges": 8}
    kb.relate(server.uri, label=label, property=name, k=1, measure="wup", **server.login)
    edges = remote.cypher(
        "MATCH (a)-[r:RELATED_TO]->(b) RETURN a.id, b.id, r.score, r.measure ORDER BY a.id, b.id"
    )
    assert [(*row.values(),) for row in edges.to_pylist()] == [
        ("couches", "sofa", 1.0, "wup"),
        ("dog", "wolf", kb.score("dog", "wolf", "wup"), "wup"),
        ("sofa", "couches", 1.0, "wup"),
        ("sofa", "dog", 7.0, "hybrid"),
        ("wolf", "dog", kb.score("dog", "wolf", "wup"), "wup"),
    ]


def test_relate_compares_long_texts_as_documents_and_keeps_to_the_users_nodes(kb, pushed, cli):
    remote = relatum.open(pushed.uri, **pushed.login)
    texts = [
        f"{subject} was seen again and again by all of the people who went there."
        for subject in ("A wolf", "A dog", "Some algebra")
    ]
    remote.cypher("UNWIND $texts AS text CREATE (:Note {text: text})", texts=texts)
    arguments = "relate", pushed.uri, "--label", "Note", "--property", "text", "-k", 1, "--format", "csv"
    done = cli(*arguments, store=kb.info()["store"], env={"NEO4J_PASSWORD": pushed.password})
    assert done.stdout.split() == ["item,count", "nodes,3", "unjoined,0", "edges,3"]
    found = remote.cypher(
        "MATCH (:Note {text: $text})-[r]->(b) RETURN b.text AS b, r.score AS score", text=texts[0]
    )
    assert found.to_pylist() == [{"b": texts[1], "score": kb.score_texts(*texts[:2])}]
    for label, name, message in (("Synset", "gloss", "relatum's own"), ("note", "text", "Case counts")):
        with pytest.raises(relatum.InputError, match=message):
            kb.relate(pushed.uri, label, name, **pushed.login)
    with pytest.raises(relatum.DatabaseError, match="only on a local store"):
        remote.cypher("RETURN relatedness('a', 'b')")
