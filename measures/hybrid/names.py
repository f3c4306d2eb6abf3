"""The articles and names that may be nearest to a term, beside WordNet's words."""

import numpy as np

from relatum.core.arrays import best, stack
from relatum.graph.reading.meaning import Meaning
from relatum.graph.reading.reader import Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import in_language, is_page, is_prose
from relatum.measures.base import Prior
from relatum.measures.hybrid.parts import Parts
from relatum.measures.wordnet.walks import PRIOR_POWER
from relatum.text.languages import language_code

CLOSE_WALK = 0.5


def names_near(store: Store, term: str, meaning: Meaning, k: int, prior: Prior) -> list[str]:
    """By the wiki's links, and by the words around it in text. A common word has none."""
    parts, wordnet, own = store.view(Parts), store.view(Reader).wordnet, meaning.synsets[0][:1]
    is_name = wordnet is not None and wordnet.is_name[own].all() and is_prose(term)
    if len(own) and not (is_name or meaning.name_share or meaning.parts or is_page(term)):
        return []
    others: list[list[str]] = []
    if parts.wikiwalk and len(meaning.articles[0]):
        _, nodes, weights = parts.around(
            stack([meaning.likely_articles]), 10 * k + 300, np.full(1, CLOSE_WALK)
        )
        others.append(parts.wikiwalk.wiki.terms_for(nodes[best(weights, len(nodes))], term))
    for text in parts.texts if not is_page(term) else ():
        _, ids, weights = text.contexts(text.uses([meaning]), 10 * k + 100)
        language = meaning.language * (language_code(meaning.language) == language_code(text.index.language))
        others.append([in_language(text.index.words.at(i), language) for i in ids[best(weights, len(ids))]])
    found = []
    for terms in others:
        merits = PRIOR_POWER * prior(terms) - 0.5 * np.log(np.arange(len(terms)) + 10)
        found += [terms[i] for i in best(merits, 6 * k + 20 if is_page(term) else 2 * k + 10)]
    return found
