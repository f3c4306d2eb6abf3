"""Whether a term gives offence, in a list of the terms nearest to a cue."""

import re

import numpy as np

from relatum.graph.reading.reader import Reader
from relatum.graph.terms import page_title
from relatum.graph.wikipedia.dictionary import QUALIFIER
from relatum.graph.wordnet.usage import Usage
from relatum.measures import scoring
from relatum.measures.wordnet.walks import Walk
from relatum.text.forms import fold, loosen

# A word with an offensive sense is left out, unless that sense is a small part of it and far from the cue.
OFFENSIVE_SHARE, OFFENSIVE_SCORE, EVERYDAY_TAGS = 0.2, 0.05, 20
EVERYDAY_SCORE = 0.25
# Slurs and obscenities that WordNet 3.0 marks by neither a usage domain nor a gloss.
UNMARKED = frozenset(
    "homo jewess mongoloid mulatto negress octoroon quadroon retard slut squaw tit titty whore".split()
)


def offends(reader: Reader, cue: str, term: str) -> bool:
    wordnet, words = reader.wordnet, re.sub(QUALIFIER, "", page_title(term))
    if not wordnet:
        return False
    marked, (nodes, priors) = reader.store.view(Usage).offensive, wordnet.senses([words]).row(0)
    if not marked[nodes].any():  # A phrase also offends by any word of it that has no other use.
        parts = wordnet.senses(loosen(words).split()).rows()
        return (
            fold(words).removesuffix("s") in UNMARKED
            or fold(words) in UNMARKED
            or any(len(own) and marked[own].all() for own, _ in parts)
        )
    share = priors[marked[nodes]].sum()
    everyday = wordnet.counts()[nodes[~marked[nodes]]].sum() >= EVERYDAY_TAGS
    if share >= (0.5 if everyday else OFFENSIVE_SHARE):
        return True
    closeness = scoring.against(
        Walk.of(reader.store), page_title(cue).lower(), [*map(wordnet.label, nodes[marked[nodes]])]
    )
    return bool(np.nan_to_num(closeness).max() > (EVERYDAY_SCORE if everyday else OFFENSIVE_SCORE))
