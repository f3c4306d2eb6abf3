"""The scanner's links against mwparserfromhell's."""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

import mwparserfromhell

from relatum.ingest.wikipedia.conventions import conventions_for
from relatum.ingest.wikipedia.dump import Dump
from relatum.ingest.wikipedia.pages import read_pages
from relatum.ingest.wikipedia.site import CATEGORY_MARK, Site
from relatum.ingest.wikipedia.wikitext import parse


def reference(text, site):
    """The names that a page's literal links lead to."""
    names = set()
    for link in mwparserfromhell.parse(text, skip_style_tags=True).ifilter_wikilinks():
        target = str(link.title).strip()
        names.add(site.article_name(target) if target.startswith(":") else site.name(target))
    return names - {"", None}


def compare(path, *, every=1, pieces=None):
    """Each article's wikitext, the scanner's targets (less those of hatnotes) and the reference's."""
    dump = Dump.open(path)
    conventions = {**conventions_for(dump.language), "hatnote": ["\0"]}
    site = Site({key: {name} for key, name in dump.namespaces.items()}, True, conventions)
    for piece in islice(dump.pieces(), pieces):
        for xml in piece.batches():
            pages, _ = read_pages(xml, site, Counter())
            texts = [page.text for page in pages if page.text and page.name[0] != CATEGORY_MARK][::every]
            found = [set() for _ in texts]
            for link in parse(texts, site, text=False).links.to_pylist():
                found[link["page"]].add(link["target"])
            for text, ours in zip(texts, found, strict=True):
                yield text, ours, reference(text, site)


def agreement(comparisons):
    """The share of the scanner's links that the reference has, the reverse, and how many both have."""
    counts = [(len(ours & theirs), len(ours), len(theirs)) for _, ours, theirs in comparisons]
    both, ours, theirs = map(sum, zip(*counts, strict=True))
    return both / ours, both / theirs, both


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumps", nargs="+", type=Path)
    parser.add_argument("--every", type=int, default=1, help="compare one article in this many")
    given = parser.parse_args()
    shares = agreement(found for path in given.dumps for found in compare(path, every=given.every))
    print("{:.3%} of the scanner's links and {:.3%} of mwparserfromhell's; {:,} shared".format(*shares))
