"""The links, flags and plain text of a batch of pages, as Arrow columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relatum.core.arrays import Bools, Ints, offsets
from relatum.ingest.wikipedia import scanner
from relatum.ingest.wikipedia.rewriting import rewriter
from relatum.ingest.wikipedia.site import Site, each_distinct
from relatum.ingest.wikipedia.tags import NEWLINE, SPACE, strip_tags
from relatum.text.titles import decode_entities

CONTENT, INFOBOX, CATEGORY = range(3)

# `target` is a name as `Site.name` gives it. `label` and `field` are "" where there is none.
LINKS = pa.schema(
    {"page": pa.int64(), "kind": pa.int8(), "target": pa.string(), "label": pa.string(), "field": pa.string()}
)

# Each call of a template, and the range of the rows of LINKS that stand in it.
CALLS = pa.schema({"page": pa.int64(), "template": pa.string(), "first": pa.int64(), "last": pa.int64()})

_ODD_SPACE = "[&\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]"
_NESTED = re.compile(r"\{\{[^{}]*\}\}")


class Parsed(NamedTuple):
    """`links` and `calls` have each page's place in the batch. The rest are by page."""

    links: pa.Table
    calls: pa.Table
    is_disambiguation: Bools
    is_hidden: Bools
    text: pa.Array | None


def parse(pages: Sequence[str], site: Site, *, text: bool = True, fields: bool = False) -> Parsed:
    """Read the wikitext of pages. `fields` asks for the field of each link in an infobox."""
    _, bounds, content = pa.array([*map(rewriter(site), pages)], pa.large_string()).buffers()
    data, starts = strip_tags(_read_only(content, np.uint8), _read_only(bounds, np.int64)[: len(pages) + 1])
    scan = scanner.scan(data, starts, site.words)
    names = _strings(data, scan.templates[:, 1], scan.templates[:, 2]).dictionary_encode()

    def templates(key: str) -> Ints:
        chosen = site.matches(key, names.dictionary, prefix=site.template_prefix)
        return scan.templates.compress(chosen[names.indices.to_numpy()], axis=0)

    def has(key: str) -> Bools:
        return np.bincount(templates(key)[:, 0], minlength=len(pages)) > 0

    links = pa.concat_tables(
        [_links(data, scan, templates("infobox"), site, fields), _hatnotes(data, templates("hatnote"), site)]
    )
    members = links.select(["page", "target"]).filter(links["kind"].to_numpy() == CATEGORY)
    listed = members["page"].to_numpy()[
        site.matches("disambiguation_categories", members["target"].combine_chunks(), prefix=".")
    ]
    kept = pc.not_equal(links["target"], "").to_numpy()
    page, ends = scan.templates[:, 0], offsets(kept)[scan.templates[:, 4:]]
    return Parsed(
        links.filter(kept),
        pa.table([page, names.dictionary_decode(), *ends.T], schema=CALLS),
        has("disambiguation") | (np.bincount(listed, minlength=len(pages)) > 0),
        has("hidden_category"),
        _decoded(_strings(scan.text, starts[:-1], scan.text_ends, NEWLINE)) if text else None,
    )


def within(firsts: Ints, lasts: Ints, size: int) -> Bools:
    """Which of `size` places lie in any of these ranges."""
    return (
        np.cumsum(np.bincount(firsts, minlength=size + 1) - np.bincount(lasts, minlength=size + 1))[:-1] > 0
    )


def _links(data: Ints, scan: scanner.Scan, infoboxes: Ints, site: Site, fields: bool) -> pa.Table:
    page, kind, start, stop, label_start, label_stop = scan.links.T
    is_category = kind == scanner.CATEGORY
    in_infobox = within(infoboxes[:, 4], infoboxes[:, 5], len(page))
    if fields:
        from relatum.ingest.wikipedia.infoboxes import field_names

        field = pa.array(field_names(data, scan.templates, infoboxes, start), pa.string())
    else:
        field = pa.repeat("", len(page))
    columns = [
        page.astype(np.int64),
        np.select([is_category, in_infobox], [CATEGORY, INFOBOX], CONTENT).astype(np.int8),
        site.names(_strings(data, start, stop), is_category),
        _decoded(_strings(scan.labels, label_start, label_stop), is_label=True),
        field,
    ]
    return pa.table(columns, schema=LINKS)


def _hatnotes(data: Ints, hatnotes: Ints, site: Site) -> pa.Table:
    """The links that templates such as `{{Main|Otter|Kelp}}` make. They have no label."""
    pages, targets = [], []
    for page, _, start, stop, _, _ in hatnotes.tolist():
        arguments = _NESTED.sub("#", data[start:stop].tobytes().decode()).split("|")[1:]
        for argument in arguments:
            name, is_named, value = argument.partition("=")
            if not is_named or name.strip().isdigit():
                pages.append(page)
                targets.append(site.article_name((value if is_named else name).strip()))
    nothing = [""] * len(pages)
    return pa.table([pages, [CONTENT] * len(pages), targets, nothing, nothing], schema=LINKS)


def _read_only(buffer: pa.Buffer, dtype: type) -> Ints:
    return np.frombuffer(memoryview(buffer).toreadonly(), dtype)


def _strings(data: Ints, starts: Ints, ends: Ints, newline: int = SPACE) -> pa.Array:
    starts, ends = starts.astype(np.int64), ends.astype(np.int64)
    out, offsets = np.empty((ends - starts).sum() + 1, np.uint8), np.zeros(len(starts) + 1, np.int32)
    scanner.gather(data, starts, ends, newline, out, offsets)
    return pa.StringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(out))


def _decoded(strings: pa.Array, *, is_label: bool = False) -> pa.Array:
    """Decode entities. The spaces that they and Unicode add to a label are collapsed too."""
    if is_label:
        odd = pc.match_substring_regex(strings, _ODD_SPACE)
        decoded = each_distinct(lambda label: " ".join(decode_entities(label).split()), strings.filter(odd))
        return pc.replace_with_mask(strings, odd, decoded)
    return pa.array([decode_entities(text).replace("\xa0", " ") for text in strings.to_pylist()], pa.string())
