"""Small dumps, and ingesting them."""

from xml.sax.saxutils import escape

from relatum.graph.store.schema import TABLES
from relatum.graph.store.snapshot import Store
from relatum.graph.store.transaction import transaction
from relatum.ingest.wikipedia.job import job

WIKI_TABLES = [name for name, table in TABLES.items() if table.kind == "wikipedia"]


def page(title, text, *, ns=None, time="2020-01-01T00:00:00Z"):
    namespace = "" if ns is None else f"<ns>{ns}</ns>"
    revision = f"<revision><id>1</id><timestamp>{time}</timestamp><text>{escape(text)}</text></revision>"
    return f"<page><title>{escape(title)}</title>{namespace}{revision}</page>\n"


def dump(*pages, wiki="testwiki", language="en", case="first-letter", category="Category"):
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{language}"><siteinfo>'
        f'<dbname>{wiki}</dbname><case>{case}</case><namespaces><namespace key="14">{category}</namespace>'
        f"</namespaces></siteinfo>\n{''.join(pages)}</mediawiki>\n"
    ).encode()


def ingest(store, *paths, **options):
    """The wiki's source, with its tables and no cache."""
    with transaction(store) as change:
        change.add(job(paths, store=store, **options))
    return Store.open(store).source("wikipedia")


def tables(source):
    return {name: source.table(name) for name in [*WIKI_TABLES, "text"] if name in source.counts}


def named(source, table):
    """The rows of an edge table, with titles for ids."""
    src, dst = (source.table(end)[0].to_pylist() for end in TABLES[table].ends)
    return [
        (src[row.pop("src")], dst[row.pop("dst")], *row.values()) for row in source.table(table).to_pylist()
    ]
