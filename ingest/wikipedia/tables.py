"""From checkpoints to the wiki's tables: resolving names, dropping duplicates and sorting, out of core."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from relatum.core.arrays import Bools, Ints, offsets
from relatum.core.progress import task
from relatum.core.workers import mapped
from relatum.graph.concepts.derived import depths_and_ic
from relatum.graph.store.schema import TABLES, TEXT
from relatum.graph.store.transaction import Draft
from relatum.ingest.wikipedia import sql
from relatum.ingest.wikipedia.extract import PAGE_BITS, Checkpoint, table_writer
from relatum.ingest.wikipedia.learning import Learnt
from relatum.ingest.wikipedia.site import CATEGORY_MARK, Site
from relatum.ingest.wikipedia.wikitext import CATEGORY
from relatum.text.languages import localise

MAX_REDIRECTS = 100

# Each statement, with its share of the time. They end in `nodes`, categories first, whose rowid gives
# their id; `ids`, the id for each name; and `sources`, the id for each page.
_RESOLVE = (
    (
        """CREATE TABLE superseded AS SELECT page, text_row FROM all_pages
        WHERE name IN (SELECT name FROM all_pages GROUP BY name HAVING count(*) > 1)
        QUALIFY row_number() OVER (PARTITION BY name ORDER BY stamp DESC, page DESC) > 1;
        CREATE VIEW pages AS FROM all_pages ANTI JOIN superseded USING (page);
        CREATE VIEW links AS FROM all_links ANTI JOIN superseded USING (page);
        CREATE TABLE redirects AS SELECT name, redirect AS target FROM pages WHERE redirect IS NOT NULL""",
        2,
    ),
    (
        # Chains are followed back from their ends, so a loop is never entered.
        f"""CREATE TABLE chained AS FROM redirects WHERE target IN (SELECT name FROM redirects);
        CREATE TABLE resolved AS WITH RECURSIVE chain AS (
            SELECT name, target, 1 AS hops FROM redirects ANTI JOIN chained USING (name) WHERE target <> ''
            UNION ALL
            SELECT chained.name, chain.target, hops + 1 FROM chain JOIN chained ON chained.target = chain.name
            WHERE hops < {MAX_REDIRECTS}
        ) SELECT name, target FROM chain""",
        2,
    ),
    ("CREATE TABLE uses AS SELECT target, label, count(*)::INT AS count FROM links GROUP BY ALL", 22),
    (
        """CREATE TABLE nodes AS SELECT name, max(page) AS page, bool_or(marked) AS marked FROM (
            SELECT name, page, marked FROM pages WHERE redirect IS NULL
            UNION ALL SELECT target, -1, false FROM resolved
            UNION ALL SELECT uses.target, -1, false FROM uses ANTI JOIN redirects ON uses.target = name
        ) GROUP BY name ORDER BY name""",
        10,
    ),
    (
        f"""SET VARIABLE categories = (SELECT count(*) FROM nodes WHERE starts_with(name, '{CATEGORY_MARK}'));
        CREATE VIEW numbered AS SELECT name, page, rowid < getvariable('categories') AS is_category,
            (rowid - if(is_category, 0, getvariable('categories')))::INT AS id FROM nodes;
        CREATE TABLE sources AS SELECT page, id AS src, is_category FROM numbered WHERE page >= 0;
        CREATE TABLE aliases AS
            SELECT resolved.name, id, is_category FROM resolved JOIN numbered ON target = numbered.name;
        CREATE VIEW ids AS SELECT name AS target, id AS dst FROM numbered UNION ALL
            SELECT name, id FROM aliases""",
        2,
    ),
)

# As in MediaWiki, a title with no page leads to the page that has it in the other script.
_VARIANTS = """INSERT INTO redirects SELECT target, min(name) FROM (
    SELECT target, localised(target) AS key
    FROM (SELECT target FROM links UNION SELECT target FROM redirects) ANTI JOIN pages ON target = name
) JOIN (SELECT name, localised(name) AS key FROM pages) USING (key) GROUP BY target"""

# All links are sorted at once, each as one number: its table's place in this list, its source and its target.
# That place is the link's kind, plus one for a category's own link.
_EDGE_TABLES = ("CONTENT_LINK", "INFOBOX_LINK", "IN_CATEGORY", "SUBCATEGORY_OF")
_ID_BITS = 30
_EDGE = f"""((kind + is_category::BIGINT) << {2 * _ID_BITS}) + (src::BIGINT << {_ID_BITS}) + dst AS edge"""
_LINKS = f"""all_links JOIN ids USING (target) JOIN sources USING (page)
    WHERE src <> dst OR (kind = {CATEGORY} AND NOT is_category)"""
_ANCHORS = """SELECT label, dst, count FROM uses JOIN ids USING (target) WHERE label <> ''
    UNION ALL SELECT name, id, 0 FROM aliases WHERE NOT is_category
    ORDER BY label, dst"""


def write_tables(
    draft: Draft, pieces: Sequence[Checkpoint], learnt: Learnt, site: Site, *, text: bool, fields: bool
) -> dict[str, int]:
    """Write every table. Returns the counts of redirects, of those that lead nowhere and of old pages."""
    spill = draft.work / "spill"
    shutil.rmtree(spill, ignore_errors=True)
    with task("Resolving and sorting links", 100) as advance, sql.session(spill, advance) as db:
        db.read("all_pages", learnt.pages)
        db.read("all_links", learnt.links)
        db.run(*_RESOLVE[0])
        if site.has_variants:
            db.define("localised", partial(localise, language=site.language))
            db.run(_VARIANTS)
        for statement, share in _RESOLVE[1:]:
            db.run(statement, share)
        _write_anchors(draft, db)
        db.run("DROP TABLE uses")
        _write_edges(draft, db, fields)
        counts = _write_nodes(draft, db, site)
        [(counts["redirects"], counts["broken"])] = db.run(
            "SELECT count(*), (SELECT count(*) FROM redirects) - count(*) FROM resolved"
        )
        old = pa.Table.from_batches(
            list(db.batches("FROM superseded")), pa.schema({"page": pa.int64(), "text_row": pa.int64()})
        )
    if text:
        _write_text(draft, pieces, old["page"].to_numpy() >> PAGE_BITS, old["text_row"].to_numpy())
    return {**counts, "superseded": len(old)}


def _write_edges(draft: Draft, db: sql.Session, fields: bool) -> None:
    query = f"SELECT {_EDGE}{', field' if fields else ''} FROM {_LINKS} ORDER BY ALL"
    with ExitStack() as stack:
        writers = [stack.enter_context(draft.writer(table)) for table in _EDGE_TABLES]
        for batch in _whole_runs(db.batches(query, 39)):
            bounds = np.searchsorted(batch["edge"].to_numpy(), np.arange(len(writers) + 1) << 2 * _ID_BITS)
            for writer, (start, stop) in zip(writers, pairwise(bounds), strict=True):
                if start < stop:
                    writer.write_table(_distinct_edges(batch[start:stop], writer.schema))


def _distinct_edges(rows: pa.RecordBatch, schema: pa.Schema) -> pa.Table:
    is_first, mask = _is_first(rows["edge"]), (1 << _ID_BITS) - 1
    edges = rows["edge"].to_numpy()[is_first]
    columns = [(edges >> _ID_BITS & mask).astype(np.int32), (edges & mask).astype(np.int32)]
    if "fields" in schema.names:
        field = rows["field"] if "field" in rows.schema.names else pa.repeat("", len(rows))
        kept = (is_first | _is_first(field)) & (pc.binary_length(field).to_numpy() > 0)
        starts = offsets(np.add.reduceat(kept, np.flatnonzero(is_first), dtype=np.int64))
        columns.append(pa.ListArray.from_arrays(starts.astype(np.int32), field.filter(kept)))
    return pa.table(columns, schema=schema)


def _write_anchors(draft: Draft, db: sql.Session) -> None:
    """A row that counts no use is a redirect's."""
    written = 0
    with draft.writer("Anchor") as anchors, draft.writer("REFERS_TO") as edges:
        for batch in _whole_runs(db.batches(_ANCHORS, 21)):
            is_new, dst, count = _is_first(batch["label"]), batch["dst"].to_numpy(), batch["count"].to_numpy()
            starts = np.flatnonzero(is_new | _is_first(batch["dst"]))
            src = (written - 1 + np.cumsum(is_new[starts])).astype(np.int32)
            uses, redirect = np.add.reduceat(count, starts), np.logical_or.reduceat(count == 0, starts)
            anchors.write_table(pa.table({"text": batch["label"].filter(is_new)}))
            edges.write_table(pa.table([src, dst[starts], uses, redirect], schema=edges.schema))
            written += int(is_new.sum())


def _whole_runs(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The same rows, cut only where the first column changes."""
    held = next(batches, None)
    if held is None:
        return
    for batch in batches:
        same = pc.equal(batch[0], held[0][-1]).true_count
        held = pa.concat_batches([held, batch[:same]]) if same else held
        if same < len(batch):
            yield held
            held = batch[same:]
    yield held


def _is_first(values: pa.Array) -> Bools:
    """Which values differ from the one before."""
    differs = pc.not_equal(values[1:], values[:-1]).to_numpy(zero_copy_only=False)
    return np.concatenate([[True], differs])


def _write_nodes(draft: Draft, db: sql.Session, site: Site) -> dict[str, int]:
    counts = {"articles": 0, "disambiguation_pages": 0}
    categories = [pa.table({"title": pa.array([], pa.string()), "maintenance": pa.array([], pa.bool_())})]
    with draft.writer("Article") as writer:
        for batch in db.batches("SELECT name, page >= 0 AS has_page, marked FROM nodes", 2):
            split = pc.starts_with(batch["name"], CATEGORY_MARK).true_count
            has_page, marked = (column.to_numpy(zero_copy_only=False) for column in batch.columns[1:])
            titles = pc.utf8_replace_slice(batch["name"][:split], 0, 1, "")
            maintenance = marked[:split] | site.matches("maintenance_titles", titles)
            categories.append(pa.table({"title": titles, "maintenance": maintenance}))
            titles, has_page = batch["name"][split:], has_page[split:]
            disambiguation = marked[split:] | site.matches("disambiguation_titles", titles)
            columns = [titles, has_page, disambiguation, site.matches("list_titles", titles)]
            writer.write_table(pa.table(columns, schema=TABLES["Article"].columns))
            counts["articles"] += int(has_page.sum())
            counts["disambiguation_pages"] += int((has_page & disambiguation).sum())
    _write_categories(draft, pa.concat_tables(categories))
    return counts


def _write_categories(draft: Draft, categories: pa.Table) -> None:
    edges = pq.ParquetFile(draft.folder / "SUBCATEGORY_OF.parquet").read()
    tables = depths_and_ic("wikipedia", {"Category": categories, "SUBCATEGORY_OF": edges})
    draft.write("Category", tables["Category"])


def _write_text(draft: Draft, pieces: Sequence[Checkpoint], old_pieces: Ints, old_rows: Ints) -> None:
    """Make a part of each piece's text, without the rows of pages that have a newer revision."""
    (draft.folder / "text").mkdir()
    parts = list(enumerate(piece for piece in pieces if piece.articles))

    def write(part: tuple[int, Checkpoint]) -> None:
        number, piece = part
        source, path = piece.folder / "text.parquet", draft.folder / "text" / f"{number:06}.parquet"
        dropped = old_rows[(old_pieces == piece.number) & (old_rows >= 0)]
        if len(dropped):
            _copy_without(source, path, dropped)
        else:
            shutil.copyfile(source, path)

    with task("Storing the text", len(parts)) as advance, mapped(write, parts) as written:
        for _ in written:
            advance(1)


def _copy_without(source: Path, path: Path, rows: Ints) -> None:
    first = 0
    with pq.ParquetFile(source) as file, table_writer(path, TEXT) as writer:
        for group in map(file.read_row_group, range(file.num_row_groups)):
            writer.write_table(group.filter(~np.isin(first + np.arange(len(group)), rows)))
            first += len(group)
