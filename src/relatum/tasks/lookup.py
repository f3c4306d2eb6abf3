"""Telling callers how their terms are read."""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

from relatum.graph.concepts.items import item_labels
from relatum.graph.reading.meaning import LADDER
from relatum.graph.reading.reader import Reader
from relatum.graph.reading.respelling import Respeller
from relatum.graph.terms import in_language, is_qualified, split_language
from relatum.measures.base import Measure
from relatum.measures.inputs import TermSet, as_term, encode, listed, members_of
from relatum.measures.sets import Combined


class Reading(NamedTuple):
    """How a term is read. `form` is the entry that it stands for, and `senses` are (name, weight).

    `status` is "exact"; "inflected", which also covers stray punctuation and sizes; "guessed", from its
    parts; "corrected"; or "unknown". A word that is known only from its use in text has no senses.
    """

    term: str
    status: str
    form: str
    senses: list[tuple[str, float]]


def readings(measure: Measure[Any], given: Iterable[object]) -> list[Reading]:
    """With the options `lookup`, `lang` and `pos` of a measure."""
    terms, codes = encode(listed(given))
    reader, respeller = measure.store.view(Reader), measure.store.view(Respeller)
    lookup, pos = measure.options["lookup"], measure.options.get("pos")
    tagged = [in_language(term, measure.options["lang"]) for term in terms]
    forms = respeller.respell(tagged, lookup)
    tidied = respeller.respell(tagged, "inflected") if lookup == "corrected" else forms
    found = []
    for term, tidy, form, meaning in zip(terms, tidied, forms, reader.read(forms, pos, lookup), strict=True):
        respelt = (
            "corrected"
            if form != tidy
            else "inflected"
            if split_language(form)[0] != split_language(term)[0]
            else "exact"
        )
        status = max(respelt, meaning.status, key=LADDER.index)
        found.append(
            Reading(term, status, meaning.form * (status != "unknown"), reader.named_senses(meaning))
        )
    labels = item_labels(measure.store, terms)
    if sets := [i for i, term in enumerate(terms) if labels[i] or isinstance(term, TermSet)]:
        members, rows = measure.store.view(Combined, measure).members([terms[i] for i in sets])
        read = readings(measure, members)
        for row, i in enumerate(sets):
            whole = _of_set(terms[i], [read[member] for member in rows.row(row).tolist()])
            found[i] = whole._replace(form=labels[i] or whole.form)
    return [found[code] for code in codes.tolist()]


def _of_set(term: str, members: Sequence[Reading]) -> Reading:
    """A set has the last status of any member, and each one's likeliest sense."""
    status = max((member.status for member in members), key=LADDER.index, default="unknown")
    senses = [(name, 1 / len(members)) for member in members for name, _ in member.senses[:1]]
    return Reading(
        term, status, TermSet.of(member.form for member in members) if status != "unknown" else "", senses
    )


def doubtful(measure: Measure[Any], terms: Sequence[str]) -> list[Reading]:
    """The readings of those terms, and members of sets, that the measure guesses or corrects."""
    if measure.options.get("lookup") not in ("guessed", "corrected"):
        return []
    wordnet = None if measure.options["lang"] else measure.store.view(Reader).wordnet

    def unlisted(some: Sequence[str]) -> Iterable[str]:
        return compress(some, wordnet.spellings(some) < 0) if wordnet else some

    members = dict.fromkeys(member for term in unlisted(terms) for member in members_of(as_term(term)))
    found = readings(measure, [term for term in unlisted([*members]) if not is_qualified(term)])
    return [reading for reading in found if reading.status in ("guessed", "corrected")]
