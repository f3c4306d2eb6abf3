"""Terms as people mean them. Each kind of mistake is tried on hundreds of terms from the graph."""

import json
import random
import re
from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest

import relatum
from relatum.graph.wikipedia.view import Wikipedia

SLURS = """
MATCH (w:Word)-[:SENSE]->(s:Synset)-[:RELATED {kind: 'usage_domain'}]->(d:Synset)
WHERE d.name IN ['ethnic_slur.n.01', 'obscenity.n.02'] RETURN w.form AS word, s.name AS synset
"""


@pytest.fixture(scope="module")
def senses(kb):
    """Each word's synsets."""
    found = defaultdict(list)
    for row in kb.cypher("MATCH (w:Word)-[:SENSE]->(s:Synset) RETURN w.form AS w, s.name AS s").to_pylist():
        found[row["w"]].append(row["s"])
    return {word: sorted(found[word]) for word in sorted(found)}


@pytest.fixture(scope="module")
def names(full_kb, senses):
    """Well-linked titles that WordNet lacks, and whose last word has a capital."""
    wiki = full_kb._workspace.store.view(Wikipedia)
    titles = (wiki.titles.at(node) for node in np.flatnonzero(wiki.counts()[: wiki.articles] >= 20))
    found = [title for title in titles if re.fullmatch("[A-Z][a-z]+ [A-Z][a-z]+", title)]
    return random.Random(0).sample([name for name in found if not full_kb.known([name], "path")[0]], 300)


@pytest.mark.parametrize(
    ("term", "status", "form"),
    [
        ("DOG", "exact", "DOG"),
        ("geese", "inflected", "goose"),
        ("#sofa", "inflected", "sofa"),
        ("sofa 🛋️!", "inflected", "sofa"),
        ("bed sheets 500g", "inflected", "bed sheet"),
        ("unaffordable", "guessed", "affordable"),
        ("pilllow", "corrected", "pillow"),
        ("ice craem", "corrected", "ice cream"),
        ("qwxz", "unknown", ""),
        ("covid", "unknown", ""),
    ],
)
def test_a_term_goes_no_further_down_the_ladder_than_it_may(kb, term, status, form):
    assert kb.lookup([term])[0][:3] == (term, status, form)
    ladder = ["exact", "inflected", "guessed", "corrected", "unknown"]
    for step in ladder[:-1]:
        allowed = ladder.index(status) <= ladder.index(step)
        assert kb.lookup([term], lookup=step)[0].status == (status if allowed else "unknown")
        assert kb.known([term], "walk", lookup=step)[0] == allowed


def test_exact_keeps_a_word_from_the_senses_of_another(kb):
    assert kb.score("stamina", "stamen", "path") == 1
    assert kb.score("stamina", "stamen", "path", lookup="exact") < 0.2


def test_slips_of_the_finger_are_corrected_only_on_request(kb, senses):
    chance = random.Random(1)
    words = chance.sample([w for w in senses if w.isalpha() and len(w) > 6 and len(senses[w]) > 3], 300)
    places = [chance.randrange(2, len(word) - 2) for word in words]
    slips = [w[:i] + w[i + 1] + w[i] + w[i + 2 :] for w, i in zip(words, places, strict=True)]
    assert np.mean([r.form == word for r, word in zip(kb.lookup(slips), words, strict=True)]) > 0.9
    assert kb.known(slips, "wup").mean() < 0.15


def test_a_slip_with_the_stem_of_another_word_is_corrected(full_kb):
    assert full_kb.lookup(["definately"])[0][1:3] == ("corrected", "definitely")


def test_a_guess_never_scores_like_a_synonym(kb, senses):
    stems = random.Random(2).sample([w for w in senses if w.isalpha() and len(w) > 5], 300)
    pairs = [(f"{stem}less", stem) for stem in stems if f"{stem}less" not in senses]
    for measure in ("hybrid", "hybrid-sim", "walk"):
        scores = kb.scores(pairs, measure)
        assert np.isfinite(scores).sum() > 100
        assert np.nanmax(scores) <= 0.75


def test_names_are_not_split(full_kb, names):
    readings = full_kb.lookup(names, lookup="guessed")
    assert np.mean([reading.senses[0][0].startswith("wiki:") for reading in readings]) > 0.98
    assert "guessed" not in {reading.status for reading in readings}


def test_a_name_is_nearer_its_subject_than_its_parts(full_kb, kb):
    assert full_kb.score("Microsoft", "soft") < 0.3 < 0.7 < full_kb.score("Microsoft", "software")
    assert full_kb.score("Facebook", "book") < full_kb.score("Facebook", "Twitter") - 0.2
    with pytest.raises(relatum.UnknownTermError, match="capitals make it a name"):
        kb.score("Harry Potter", "pottery")


def test_a_capital_is_evidence_unless_all_are(full_kb):
    lower, title, upper = full_kb.scores([(word, "computer") for word in ("apple", "Apple", "APPLE")])
    assert upper == lower < title - 0.2
    assert full_kb.explain("Python", "programming").senses[0].concept.startswith("wiki:Python")


def test_common_words_are_seldom_read_as_bands_or_films(full_kb, senses):
    words = random.Random(3).sample([w for w in senses if w.isalpha() and len(senses[w]) > 6], 400)
    known = np.compress(full_kb.known(words, "wlm"), words).tolist()
    chosen = [full_kb.explain(word, word, "wlm").senses[0].concept for word in known]
    assert len(chosen) > 200
    assert np.mean([bool(re.search(r"band\)|film\)|album\)|song\)", title)) for title in chosen]) < 0.02


def test_homonyms_are_as_related_as_their_meanings(kb, senses):
    nouns = ([name for name in names if ".n." in name] for names in senses.values())
    pairs = random.Random(4).sample([pair for names in nouns for pair in combinations(names, 2)], 1200)
    distant = [pair for pair, score in zip(pairs, kb.scores(pairs, "wup"), strict=True) if score < 0.2]
    scores = kb.scores(distant)
    assert len(distant) > 300
    assert np.median(scores) < 0.3
    assert (
        kb.score("bank.n.01", "depository_financial_institution.n.01")
        < kb.score("bank.n.01", "river.n.01") / 2
    )


def test_a_sense_that_nobody_uses_weighs_less_than_a_plain_link(full_kb):
    obscure = full_kb.scores([("jenny", "donkey"), ("admiral", "butterfly")])
    assert obscure.max() < full_kb.scores([("tennis", "activity"), ("pole", "stick")]).min()
    assert full_kb.score("Toyota", "car") > full_kb.score("Toyota", "city") + 0.2


def test_a_thing_is_related_to_what_it_is_a_kind_of(kb):
    query = """MATCH (a:Synset {pos: 'n'})-[:HYPERNYM]->()-[:HYPERNYM]->()-[:HYPERNYM]->(b:Synset)
    WHERE b.ic > 4 AND a.offset % 100 = 0 RETURN a.name AS a, b.name AS b"""
    pairs = [(row["a"], row["b"]) for row in kb.cypher(query).to_pylist()]
    assert len(pairs) > 200
    assert np.quantile(kb.scores(pairs), 0.05) > 0.4
    assert kb.explain("tennis.n.01", "activity.n.01").evidence[0].label == "a kind of activity.n.01"


def test_a_word_that_only_looks_derived_is_far_from_its_stem(kb):
    assert kb.scores([("ladder", "lad"), ("corner", "corn"), ("hammer", "ham")]).max() < 0.35


def test_reasons_hold_no_slur(kb):
    marked = {row["synset"] for row in kb.cypher(SLURS).to_pylist()}
    assert not marked & {item.label for item in kb.explain("black person", "insult").evidence}


def test_nearest_leaves_out_marked_slurs_unless_asked(kb, senses):
    marked = defaultdict(set)
    for row in kb.cypher(SLURS).to_pylist():
        marked[row["word"]].add(row["synset"])
    only = sorted(word for word in marked if marked[word] == {*senses[word]})
    cues = [*random.Random(5).sample(sorted(marked), 60), "Mexican", "Japanese", "homosexual", "black person"]
    for cue in cues:
        assert not {word.lower() for word, _ in kb.nearest(cue, 20, rare=True)} & {*only}
    assert {word for word, _ in kb.nearest("Mexican", 20, rare=True, offensive=True)} & {*only}
    assert kb.known(only).all()


def test_nearest_lists_familiar_terms_once_with_their_true_scores(kb):
    for cue in ("river", "king", "colour", "geese", "Paris"):
        words, scores = zip(*kb.nearest(cue), strict=True)
        assert list(scores) == kb.scores([(cue, word) for word in words]).tolist() == sorted(scores)[::-1]
        assert not {*words} & {"niobrara", "Carl XVI Gustaf", "color", "colours", "goose", "paris"}
        assert len({reading.form.lower() for reading in kb.lookup(words)}) == 10
    assert "France" in dict(kb.nearest("Paris"))


def test_nearest_articles_have_standing(full_kb):
    wiki = full_kb._workspace.store.view(Wikipedia)
    titles = [term.removeprefix("wiki:") for term, _ in full_kb.nearest("wiki:Alan Turing")]
    assert wiki.inlinks(wiki.find(titles)).min() >= 5


def test_reasons_are_not_the_terms_themselves(kb):
    why = kb.explain("coffee", "cups")
    assert not {item.label for item in why.evidence} & {"coffee", "cup", "coffee.n.01", "cup.n.01"}
    assert "'lipstik' is read as 'lipstick'" in kb.explain("lipstik", "rouge", lookup="corrected").summary


@pytest.mark.parametrize("measure", ["hybrid", "hybrid-sim", "walk", "esa", "bow"])
def test_a_document_score_is_explained(wiki_kb, measure):
    texts = "The dog and the wolf hunt in a forest.", "A wolf is a wild animal like a dog."
    why = wiki_kb.explain_texts(*texts, measure)
    assert why.score == wiki_kb.score_texts(*texts, measure)
    assert why.evidence or why.parts


def test_the_command_line(cli, wordnet_store, write):
    done = cli("lookup", "geese", "lipstik", "--format", "json", store=wordnet_store)
    assert [row["form"] for row in json.loads(done.stdout)] == ["goose", "lipstick"]
    pairs = "word1,word2\nlipstik,rouge\nunaffordable,cheap\n"
    done = cli("score", "--lookup", "corrected", store=wordnet_store, stdin=pairs)
    assert "guessed" in done.stderr and "corrected" in done.stderr
    files = write("Dogs bark.", "a.txt"), write("Wolves howl.", "b.txt")
    assert "Shared:" in cli("compare", *files, "--explain", store=wordnet_store).stdout
