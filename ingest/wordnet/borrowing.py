"""Relations for a wordnet that only translates Princeton's synsets."""

from relatum.core.errors import InputError
from relatum.core.progress import log
from relatum.graph.wordnet.addresses import PRINCETON
from relatum.ingest.wordnet import finding
from relatum.ingest.wordnet.lexicon import Lexicon
from relatum.ingest.wordnet.princeton import PrincetonFiles

FIRST_OFFSET = 1_740  # Before it come the licence's lines.


def princeton() -> Lexicon:
    return PrincetonFiles(finding.find() or finding.download()).read()


def with_relations(lexicon: Lexicon) -> Lexicon:
    """One with no hierarchy also gains the synsets that it lacks, with their English names and no words."""
    if not lexicon.senses or any(kind == "hypernym" for _, _, kind in lexicon.pointers):
        return lexicon
    if not any(
        own.ili or own.offset >= max(FIRST_OFFSET, len(lexicon.synsets) + 1) for own in lexicon.synsets
    ):
        log.warning(
            "%s has no hierarchy, and names no other wordnet's synsets. Most scores will be 0.", lexicon.name
        )
        return lexicon
    english = princeton()
    places = {
        theirs: own
        for own, theirs in enumerate(english.addresses.find(lexicon.addresses).tolist())
        if theirs >= 0
    }
    if not places:
        raise InputError(
            f"{lexicon.name} has no hierarchy of its own, and its synsets are not those of the "
            f"{english.name} found here. If they are those of {PRINCETON}, install that with: "
            "python -m nltk.downloader wordnet"
        )
    log.warning("%s has no relations of its own, so it takes those of %s.", lexicon.name, english.name)
    for theirs, (synset, ili) in enumerate(
        zip(english.synsets, english.addresses.ilis.tolist(), strict=True)
    ):
        if places.setdefault(theirs, len(lexicon.synsets)) == len(lexicon.synsets):
            lexicon.synsets.append(synset._replace(gloss="", examples=[]))
        lexicon.synsets[places[theirs]] = lexicon.synsets[places[theirs]]._replace(
            offset=synset.offset, ili=ili
        )
    lexicon.pointers += [(places[src], places[dst], kind) for src, dst, kind in english.pointers]
    return lexicon
