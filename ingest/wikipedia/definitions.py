"""What a template's or a module's own page says: the names that it brings into the pages that call it."""

import re
from typing import NamedTuple

import pyarrow as pa

from relatum.ingest.wikipedia.site import ANY_REDIRECT, Site

MESSAGE, TEMPLATE, MODULE = DEFINING = 8, 10, 828  # Namespaces.
MAX_BODY = 50_000  # Characters. A longer template is known only by what it includes.
# The message in which a wiki listed its disambiguation templates, before there was a switch for them.
LISTING = "MediaWiki:Disambiguationspage"

DEFINITIONS = pa.schema(
    {"name": pa.string(), "stamp": pa.string(), "includes": pa.list_(pa.string()), "body": pa.string()}
)

SWITCH = re.compile(r"__[^\W_]{1,40}+(?:_[^\W_]{1,40}+){0,3}__")
_UNUSED = re.compile(
    r"<!--.*?(?:-->|\Z)|<(noinclude|nowiki|pre)\s*>.*?(?:</\1\s*>|\Z)", re.DOTALL | re.IGNORECASE
)
_ONLY = re.compile(r"<onlyinclude>(.*?)(?:</onlyinclude>|\Z)", re.DOTALL)
_INVISIBLE = re.compile(r"</?includeonly>|<noinclude ?/>|\{\{\{\|(?:safe)?subst:\}\}\}", re.IGNORECASE)
_CALL = re.compile(r"(?<!\{)\{\{\s*((?:#invoke:)?[^{}|#<>\[\]]{1,255}+)(?=[|}])", re.IGNORECASE)
_REQUIRE = re.compile(r"""require\s*\(?\s*['"][^:'"]{1,30}:([^'"]{1,255})['"]""")
_CLASS = re.compile(
    r"""[cC]lass['"\]\s]{0,3}[=(,]\s{0,3}['"]?[^'">\n=]{0,80}?\b(?:infobox|taxobox|sinottico)(?! sister)"""
)
_LINK = re.compile(r"\[\[:?([^\[\]|]+)")


class Definition(NamedTuple):
    """`includes` holds templates, modules and switches. A redirect includes its target, and has no `body`."""

    name: str
    stamp: str
    includes: list[str]
    body: str | None


def define(site: Site, title: str, namespace: str, stamp: str, text: str) -> Definition | None:
    """None for any other kind of page. Setting the class of an infobox counts as including "Infobox"."""
    prefix, _, rest = title.partition(":")
    number = next((n for n in DEFINING if namespace == str(n) or prefix in site.namespaces.get(n, ())), None)
    if number == MESSAGE and rest == LISTING.partition(":")[2]:
        return Definition(LISTING, stamp, [*map(site.template_name, _LINK.findall(text))], None)
    if number == MODULE:
        includes = [f"#{site.title(name)}" for name in _REQUIRE.findall(text)]
        return Definition(f"#{site.title(rest)}", stamp, includes + _by_class(text), "")
    if number != TEMPLATE:
        return None
    if text.lstrip().startswith("#") and (target := ANY_REDIRECT.match(text)):
        return Definition(site.title(rest), stamp, [site.template_name(target[1])], None)
    body = _INVISIBLE.sub("", _UNUSED.sub("", "".join(_ONLY.findall(text)) or text))
    includes = [*map(site.template_name, {*_CALL.findall(body)}), *SWITCH.findall(body), *_by_class(body)]
    return Definition(site.title(rest), stamp, includes, body if includes and len(body) <= MAX_BODY else "")


def _by_class(text: str) -> list[str]:
    return ["Infobox"] if ("box" in text or "sinottico" in text) and _CLASS.search(text) else []
