"""Which of the store's texts a measure reads."""

import numpy as np

from relatum.core.arrays import Ints
from relatum.core.errors import MeasureError, MissingSourceError, how_to_ingest
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store


class MissingTextError(MissingSourceError):
    """The store's wiki was ingested without its text."""

    def __str__(self) -> str:
        return (
            f"The store's wiki has no text. Add it with {how_to_ingest('wikipedia')}, `replace=True` and "
            f"without `text=False`; or add your own texts with {how_to_ingest('corpus')}."
        )


def _default_source(store: Store) -> str | None:
    """The key of the wiki if it has text, or else that of the only corpus."""
    if "wikipedia" in store.sources and "text" in store.sources["wikipedia"].counts:
        return "wikipedia"
    corpora = store.named("corpus")
    return f"corpus:{corpora[0]}" if len(corpora) == 1 else None


def text_source(store: Store, given: str | None) -> str:
    """The key of the source that the option `source` names: "wikipedia", a corpus's name, or "corpus"."""
    corpora = store.named("corpus")
    name = (given or "").removeprefix("corpus:")
    if given == "wikipedia":
        if "text" not in store.source(given).counts:
            raise MissingTextError(given)
        return given
    if name in corpora:
        return f"corpus:{name}"
    if not name and (key := _default_source(store)):
        return key
    if name == "corpus" and len(corpora) == 1:
        return f"corpus:{corpora[0]}"
    if name in ("", "corpus") and corpora:
        raise MeasureError(
            f"The store holds several corpora. Choose one: source={' or source='.join(corpora)}."
        )
    if not name:
        raise MissingTextError("wikipedia") if "wikipedia" in store.sources else MissingSourceError("text")
    if corpora:
        raise MeasureError(
            f"The store holds no corpus named {name!r}, only {', '.join(corpora)}. "
            f'Add it with {how_to_ingest("corpus")}, and `name="{name}"`.'
        )
    raise MissingSourceError("corpus" if name == "corpus" else f"corpus:{name}")


def document_articles(store: Store) -> Ints:
    """The `Article` id of each document of the wiki."""
    wiki = store.source("wikipedia")

    def build(out: CacheWriter) -> None:
        titles = Strings.of(wiki.table("Article", "title")["title"])
        found = [titles.find(batch["title"].to_pylist()) for batch in wiki.batches("text", "title")]
        out["articles"] = np.concatenate(found)

    return store.cached("text-articles-1", ["wikipedia"], build)["articles"]


def article_documents(store: Store, articles: Ints) -> Ints:
    """The document of each of these articles, or -1."""
    held, order = store.view(document_articles), store.view(_by_article)
    found = order[np.minimum(np.searchsorted(held, articles, sorter=order), len(order) - 1)]
    return np.where(held[found] == articles, found, -1)


def _by_article(store: Store) -> Ints:
    return np.argsort(store.view(document_articles))
