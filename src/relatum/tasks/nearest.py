"""The terms most related to one: of use to a reader by default, or the whole long tail."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import compress, islice
from typing import Any

import numpy as np

from relatum.core.arguments import check_k
from relatum.core.arrays import Floats
from relatum.graph.concepts.items import Items
from relatum.graph.reading.reader import Reader
from relatum.graph.terms import in_language, is_qualified, split_language, synset_name
from relatum.graph.wordnet.usage import Usage
from relatum.measures import scoring
from relatum.measures.base import Measure, no_prior
from relatum.measures.choosing import for_terms
from relatum.measures.inputs import TermSet, encode, listed, members_of
from relatum.measures.sets import Combined
from relatum.tasks.listing import Repeats, familiarity_prior
from relatum.tasks.offence import offends
from relatum.text.languages import language_code

MOST_SEARCHED = 300  # For a larger k, every word or synset of the wordnet is scored.


def nearest(
    measure: Measure[Any], term: str, k: int, among: Iterable[object] | None, *, rare: bool, offensive: bool
) -> list[tuple[str, float]]:
    """The scores are the pairs' own. Familiarity decides only which terms are listed."""
    check_k(k)
    scoring.require_known(measure, term)
    if among is not None:
        pool = [other for other in encode(listed(among))[0] if other != term]
        return _ranked(pool, scoring.against(measure, term, pool), k)
    if language := measure.options.get("lang"):
        members = [in_language(member, language) for member in members_of(term)]
        plain = measure.of(measure.store, **measure.given | {"lang": None})
        found = _nearest(
            plain,
            TermSet.of(members) if isinstance(term, TermSet) else members[0],
            k,
            language,
            rare,
            offensive,
        )
        return [(split_language(other)[0], score) for other, score in found]
    return _nearest(measure, term, k, split_language(next(iter(members_of(term)), ""))[1], rare, offensive)


def _nearest(
    measure: Measure[Any], term: str, k: int, language: str, rare: bool, offensive: bool
) -> list[tuple[str, float]]:
    measure, reader = for_terms(measure, [term]), measure.store.view(Reader)
    if isinstance(measure, Combined) and (items := _items_like(measure, term)):
        return _ranked(items, scoring.against(measure, term, items), k)
    (cue,), members = measure.respell([term]), members_of(term)
    like = members[0] if isinstance(term, TermSet) else cue
    unfiltered = rare and offensive
    prior = no_prior if rare else partial(familiarity_prior, reader, like, int(k))
    known = (None if rare or k > MOST_SEARCHED else measure.familiar([cue], int(k), prior, np.ravel)) or {}
    pool = [
        *(
            known
            or (
                measure.candidates(cue, int(k))
                if unfiltered
                else measure.shortlist(cue, min(int(k), MOST_SEARCHED), prior)
            )
        )
    ]
    if k > MOST_SEARCHED:
        pool += _vocabulary(reader, measure, like, int(k))
    if reader.wordnet and not unfiltered:
        pool = measure.store.view(Usage).written(pool)
    if language:
        pool = _translated(reader, [cue, *pool], getattr(measure, "language", None), language)
    pool = [other for other in dict.fromkeys(pool) if other not in (*members, cue)]
    priors = prior(pool)
    pool, priors = [*compress(pool, np.isfinite(priors))], priors[np.isfinite(priors)]
    scores, unscored = np.array([*map(known.get, pool)], float), [known.get(other) is None for other in pool]
    if any(unscored):
        scores[unscored] = scoring.against(measure, term, [*compress(pool, unscored)])
    merits = scores + np.abs(scores) * priors
    order = sorted(np.flatnonzero(~np.isnan(scores)).tolist(), key=lambda i: (-merits[i], pool[i]))
    found: Iterable[tuple[str, float]] = ((pool[i], float(scores[i])) for i in order)
    if not unfiltered:
        repeats = Repeats(reader, members if isinstance(term, TermSet) else [cue])
        found = (
            row
            for row in found
            if (offensive or not offends(reader, like, row[0])) and not repeats.add(row[0])
        )
    chosen = sorted(islice(found, k), key=lambda row: (-row[1], row[0]))
    return [(_labelled(reader, other), score) for other, score in chosen]


def _ranked(terms: Sequence[str], scores: Floats, k: int) -> list[tuple[str, float]]:
    """The best `k`, with ties in alphabetical order."""
    least = np.sort(scores[~np.isnan(scores)])[-k:].min(initial=np.inf)
    found = [(terms[i], float(scores[i])) for i in np.flatnonzero(scores >= least).tolist()]
    return sorted(found, key=lambda row: (-row[1], row[0]))[:k]


def _translated(reader: Reader, terms: Sequence[str], source: str | None, language: str) -> list[str]:
    """Each term's best few words in a language. `source` is the measure's own, if it has just one."""
    translator = reader.translator
    if source and language_code(source) == language_code(language):
        return [in_language(term, language) for term in terms[1:]]
    if not translator or not (
        language == translator.language or f"lexicon:{language}" in reader.store.sources
    ):
        return [*terms[1:]]
    tag = None if language == translator.language else language
    found = [in_language(word, tag) for word in translator.translations(terms[0], language)]
    for term in terms[1:]:
        is_done = is_qualified(term) or synset_name(term) or split_language(term)[1] == (tag or "")
        found += (
            [term]
            if is_done
            else [in_language(word, tag) for word in translator.translations(term, language)[:2]]
        )
    return found


def _items_like(measure: Combined, term: str) -> list[str]:
    """The other items of the ontology whose concepts a set or an item holds."""
    if not measure.store.is_annotated:
        return []
    items, members = measure.store.view(Items), measure.members([term]).terms
    starts, nodes, _ = items.ontologies.senses(members)
    is_theirs = measure.options.get("over") == "ontology" or any(map(is_qualified, members))
    if not is_theirs or not np.diff(starts).all():
        return []
    span, own = items.of(items.ontologies.locate(int(nodes[0]))[0]), int(items.find([term])[0])
    return (
        items.names[span.start : own] + items.names[own + 1 : span.stop]
        if own in span
        else items.names[span.start : span.stop]
    )


def _vocabulary(reader: Reader, measure: Measure[Any], cue: str, k: int) -> Sequence[str]:
    """All the wordnet's terms of the cue's kind, if the measure reads the wordnet."""
    wordnet = reader.wordnet
    if (
        not wordnet
        or is_qualified(cue)
        or not {*measure.needs} <= {"wordnet"}
        or measure.options.get("over", "wordnet") != "wordnet"
    ):
        return measure.candidates(cue, k)
    return wordnet.terms_for(np.arange(wordnet.names.size), cue)


def _labelled(reader: Reader, term: str) -> str:
    """A concept by its label, where that names it alone."""
    nodes = reader.ontologies.senses([term]).ids.tolist() if reader.ontologies and is_qualified(term) else []
    return reader.ontologies.readable(nodes[0]) if reader.ontologies and len(nodes) == 1 else term
