"""A wiki's articles and categories, and the links between them."""

from collections.abc import Iterator

import numpy as np

from relatum.core.arrays import Bools, Ints, Rows
from relatum.core.strings import Strings
from relatum.graph.store.cache import CacheWriter
from relatum.graph.store.snapshot import Store
from relatum.graph.wikipedia.links import Edges, Keep, Links, merged
from relatum.text.languages import language_code

KINDS = ("content", "infobox", "category")


class Pages:
    """The nodes are the articles, in the order of their table, and then the categories."""

    def __init__(self, store: Store) -> None:
        self.store, self.source = store, store.source("wikipedia")
        self.language = language_code(self.source.details.get("language", "en"))
        cache = store.cached("nodes-1", ["wikipedia"], self._save_nodes)
        self.titles, self.categories = cache.load("titles", Strings), cache.load("categories", Strings)
        self.has_page, self.disambiguation = cache["has_page"], cache["disambiguation"]
        self.is_list, self.maintenance = cache["is_list"], cache["maintenance"]
        self.articles, self.size = self.titles.size, self.titles.size + self.categories.size
        self.pages = int(np.count_nonzero(self.has_page))
        self.parents = Links(store, "parents", self.size, self._memberships)
        self._links: dict[str, Links] = {}

    def inlinks(self, nodes: Ints) -> Ints:
        starts = self.links("content").incoming.starts
        return starts[nodes + 1] - starts[nodes]

    def links(self, *kinds: str, lists_as_categories: bool = False) -> Links:
        """The links of these `KINDS`. A category link goes both ways.

        With `lists_as_categories`, a content link to or from a list counts as a category link.
        """
        chosen = [kind for kind in KINDS if kind in kinds]
        moves_lists = lists_as_categories and ("content" in kinds) != ("category" in kinds)
        if chosen == ["content"] and not moves_lists:
            return self._table("CONTENT_LINK")
        if chosen == ["infobox"]:
            return self._table("INFOBOX_LINK")

        def of_this_kind(src: Ints, dst: Ints) -> Bools:
            kept: Bools = (self.is_list[src] | self.is_list[dst]) == ("category" in kinds)
            return kept

        def edges() -> Iterator[Edges]:
            parts: list[tuple[Rows, Keep | None]] = []
            if "content" in kinds or moves_lists:
                parts.append((self.links("content").outgoing, of_this_kind if moves_lists else None))
            if "infobox" in kinds:
                parts.append((self.links("infobox").outgoing, None))
            if "category" in kinds:
                parts += [(self.parents.outgoing, None), (self.parents.incoming, None)]
            return merged(parts)

        name = "+".join(chosen) + "-lists" * moves_lists
        return self._links.setdefault(name, Links(self.store, name, self.size, edges))

    def _table(self, table: str) -> Links:
        name = table.removesuffix("_LINK").lower()
        return self._links.setdefault(name, Links(self.store, name, self.size, lambda: self._edges(table)))

    def _edges(self, table: str) -> Iterator[Edges]:
        for batch in self.source.batches(table, "src", "dst"):
            yield batch["src"].to_numpy(), batch["dst"].to_numpy()

    def _memberships(self) -> Iterator[Edges]:
        """The edges up to a category, less those of maintenance categories."""
        for table, first in (("IN_CATEGORY", 0), ("SUBCATEGORY_OF", self.articles)):
            for src, dst in self._edges(table):
                child, parent = src + first, dst + self.articles
                keep = ~self.maintenance[child] & ~self.maintenance[parent] & (child != parent)
                yield child[keep], parent[keep]

    def _save_nodes(self, out: CacheWriter) -> None:
        articles, categories = self.source.table("Article"), self.source.table("Category")
        out.save("titles", Strings.of(articles["title"]))
        out.save("categories", Strings.of(categories["title"]))
        for flag in ("has_page", "disambiguation", "is_list"):
            out[flag] = np.pad(articles[flag].to_numpy(), (0, len(categories)))
        out["maintenance"] = np.pad(categories["maintenance"].to_numpy(), (len(articles), 0))
