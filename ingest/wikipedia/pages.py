"""The articles, categories, redirects and templates in a run of `<page>` elements."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree

from relatum.ingest.wikipedia.definitions import DEFINING, Definition, define
from relatum.ingest.wikipedia.dump import MAX_PAGE_BYTES, PAGE, PAGE_END
from relatum.ingest.wikipedia.site import ANY_REDIRECT, CATEGORY_MARK, Site

NO_TEXT = "pages whose text is not in the dump"
MALFORMED = "pages of malformed XML"
OVERSIZED = f"pages over {MAX_PAGE_BYTES >> 20} MB"

_READ = ("", "0", "14", *map(str, DEFINING))
OTHER_NAMESPACES = "pages in other namespaces"


class Page(NamedTuple):
    """`name` and `redirect` are as `Site.name` gives them. A newer revision has a greater `stamp`."""

    name: str
    redirect: str | None
    stamp: str
    text: str


def read_pages(xml: bytes, site: Site, skipped: Counter[str]) -> tuple[list[Page], list[Definition]]:
    """The pages of the graph, and the templates. All but the first are counted in `skipped`, by reason."""
    pages, definitions = [], []
    for element in _elements(xml, skipped):
        page = _page(element, site)
        if isinstance(page, Page):
            pages.append(page)
        elif isinstance(page, Definition):
            definitions.append(page)
            skipped[OTHER_NAMESPACES] += 1
        else:
            skipped[page] += 1
    return pages, definitions


def _elements(xml: bytes, skipped: Counter[str]) -> Iterator[Any]:
    """Parse the pages together, or else one by one, so that a bad page costs only itself."""
    parser = etree.XMLParser(huge_tree=True, remove_comments=True, remove_pis=True)
    together = xml.rstrip().removesuffix(b"</mediawiki>")
    try:
        if len(xml) <= MAX_PAGE_BYTES:
            yield from etree.fromstring(b"".join((b"<r>", together, b"</r>")), parser).iter("page")
            return
    except etree.XMLSyntaxError:
        pass
    for page in xml.split(PAGE)[1:]:
        if len(page) + len(PAGE) > MAX_PAGE_BYTES:
            skipped[OVERSIZED] += 1
            continue
        try:
            yield etree.fromstring(PAGE + page[: page.rfind(PAGE_END)] + PAGE_END, parser)
        except etree.XMLSyntaxError:
            skipped[MALFORMED] += 1


def _page(element: Any, site: Site) -> Page | Definition | str:
    """The page, or the reason to skip it."""
    title = namespace = stamp = model = ""
    redirect = content = None
    for child in element:
        tag = child.tag
        if tag == "title":
            title = child.text or ""
        elif tag == "ns":
            namespace = (child.text or "").strip()
        elif tag == "redirect":
            redirect = child
        elif tag == "revision" and namespace in _READ and (revision := _revision(child))[0] >= stamp:
            stamp, model, content = revision
    name = site.page_name(title, namespace)
    text = "" if content is None else content.text or ""
    if name is None:
        return define(site, title, namespace, stamp, text) or OTHER_NAMESPACES
    if not name:
        return "pages with an invalid title"
    if model not in ("", "wikitext"):
        return "pages that are not wikitext"
    target = None if redirect is None else redirect.get("title")
    if target is None and (found := (site.redirect if redirect is None else ANY_REDIRECT).match(text)):
        target = found[1]
    if target is not None:
        target = site.name(target) or ""
        is_alike = target.startswith(CATEGORY_MARK) == name.startswith(CATEGORY_MARK)
        return Page(name, target if is_alike else "", stamp, "")
    if not text and (content is None or _is_withheld(content)):
        return NO_TEXT
    return Page(name, None, stamp, text)


def _revision(element: Any) -> tuple[str, str, Any]:
    """A revision's stamp, model and `<text>`. Stamps order by time, the undated last, and then by id."""
    time, number, model, content = "undated", "", "", None
    for child in element:
        tag = child.tag
        if tag == "text":
            content = child
        elif tag == "id":
            number = child.text or ""
        elif tag == "timestamp":
            time = child.text or time
        elif tag == "model":
            model = child.text or ""
    return f"{time} {number.zfill(12)}", model, content


def _is_withheld(text: Any) -> bool:
    """Whether an empty `<text>` is a stub's or a deleted one, and not that of a blank page."""
    return "deleted" in text.attrib or text.get("bytes", text.get("id", "0")) != "0"
