"""Terms as plain words, for a model that knows no synset, article or concept by its name."""

import numpy as np

from relatum.graph.corpus.index import TextIndex
from relatum.graph.corpus.sources import article_documents
from relatum.graph.reading.meaning import Meaning
from relatum.graph.reading.reader import Reader
from relatum.graph.store.snapshot import Store
from relatum.graph.terms import (
    CATEGORY,
    is_page,
    is_prose,
    is_qualified,
    page_title,
    split_language,
    synset_name,
)


def wording(reader: Reader, meaning: Meaning) -> str:
    """A synset's words and gloss; an article's title and first words; a concept's label; a name's title."""
    term, wordnet, wiki = meaning.form, reader.wordnet, reader.wiki
    if meaning.language:
        return split_language(term)[0] if reader.model_speaks(meaning.language) else meaning.words
    if wordnet and synset_name(term) and len(nodes := meaning.synsets[0]):
        return f"{', '.join(wordnet.words_of(int(nodes[0]))[:3])}: {wordnet.describe(int(nodes[0]))}"
    if is_page(term):
        title = page_title(term.removeprefix(CATEGORY))
        return f"{title}: {lead(reader.store, int(meaning.articles[0][0]))}".removesuffix(": ")
    if is_qualified(term) or (len(meaning.concepts[0]) and not is_prose(term)):
        return meaning.words
    if wiki and meaning.name_share > 0.5 and len(meaning.synsets[0]) and not meaning.parts:
        return page_title(wiki.label(int(meaning.names[0][0])))
    return (meaning.words or term).replace("_", " ")


def as_typed(reader: Reader, term: str) -> str:
    """As `wording`, but words and phrases stay as they are."""
    is_name = is_qualified(term) or synset_name(term) or split_language(term)[1]
    return wording(reader, reader.read([term])[0]) if is_name else term.replace("_", " ")


def lead(store: Store, article: int) -> str:
    if "text" not in store.source("wikipedia").counts:
        return ""
    (document,) = article_documents(store, np.array([article])).tolist()
    return store.view(TextIndex, "wikipedia").lead(document) if document >= 0 else ""
