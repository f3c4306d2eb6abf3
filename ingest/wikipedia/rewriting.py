"""Markup whose meaning is known without expanding it, rewritten as plain wikitext before the scan."""

import re
from collections.abc import Callable

from relatum.ingest.wikipedia.conventions import pattern
from relatum.ingest.wikipedia.site import Site

_PIPE = re.compile(r"(\[\[[^\[\]{}|\n]{1,255}+)\{\{!\}\}")
_VARIANTS = re.compile(r"-\{(?:([\w; -]{1,40})\|)?([^{}]{0,1000}+)\}-")
_VARIANT = re.compile(r"\s*zh(?:-\w+)?\s*:([^;]*)")


def rewriter(site: Site) -> Callable[[str], str]:
    """A template that shows its first argument, or links to it, gives way to that text or link."""
    linking, showing = (pattern(site.conventions[key]) for key in ("linking", "showing"))
    first = r"((?:[^{}|=\[\]]|\[\[[^\[\]{}]{1,255}+\]\]){1,255}+)"
    call = re.compile(rf"\{{\{{(?i:({linking})|{showing}) *\|{first}(?=[|}}])")

    def rewrite(text: str) -> str:
        text = call.sub(_shown, text)
        text = _PIPE.sub(r"\1|", text) if "{{!}}" in text else text
        return _VARIANTS.sub(_one_variant, text) if site.has_variants else text

    return rewrite


def _shown(found: re.Match[str]) -> str:
    """The other arguments stay in a template. An old form of {{ill}} has a language's code first."""
    if found[1] and re.fullmatch("[a-z]{2,3}|.*\\[.*", found[2].strip()):
        return found[0]
    return (f"[[{found[2].strip()}]]" if found[1] else found[2]) + "{{0"


def _one_variant(found: re.Match[str]) -> str:
    """Of "-{zh-hans:A; zh-hant:B}-" the first text. With the flag H, T or -, a rule shows nothing."""
    if {"H", "T", "-"} & {*(found[1] or "").replace(";", " ").split()}:
        return ""
    variant = _VARIANT.match(found[2])
    return variant[1].strip() if variant else found[2]
