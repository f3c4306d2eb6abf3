"""One wiki's rules for titles: its namespaces, its case rule and its conventions."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relatum.core.arrays import Bools
from relatum.core.strings import Strings
from relatum.ingest.wikipedia.conventions import Conventions, pattern
from relatum.ingest.wikipedia.scanner import ARTICLE, CATEGORY, FILE, LANGUAGE, OPTION, OTHER, Words
from relatum.text.languages import language_tag
from relatum.text.titles import MAX_TITLE_BYTES, PLAIN_TITLE, capitalise, normalise

# Articles and categories share one set of names. A category's is its title after this, so it sorts first.
CATEGORY_MARK = "\x01"

ANY_REDIRECT = re.compile(r"\s*#[^\[\n]{0,40}\s*\[\[([^\[\]|]*)")


@dataclass(frozen=True)
class Site:
    namespaces: Mapping[int, set[str]]
    first_letter: bool
    conventions: Conventions
    language: str = "en"

    def title(self, text: str) -> str:
        return normalise(text, first_letter=self.first_letter, language=self.language)

    def name(self, link: str) -> str | None:
        """The name of the article or category that a link names; "" if invalid, None if it is neither."""
        title = self.title(link)
        if ":" not in title:
            return title
        prefix, _, rest = title.partition(":")
        meaning = self._prefixes.get(prefix.strip().lower(), ARTICLE)
        return title if meaning == ARTICLE else self.category_name(rest) if meaning == CATEGORY else None

    def category_name(self, title: str) -> str:
        title = self.title(title)
        return title and CATEGORY_MARK + title

    def article_name(self, link: str) -> str:
        name = self.name(link) or ""
        return "" if name.startswith(CATEGORY_MARK) else name

    def page_name(self, title: str, namespace: str) -> str | None:
        """As `name`, for a page. The number of its namespace is trusted where the dump gives it."""
        if namespace == "0":
            return self.title(title)
        if namespace == "14":
            return self.category_name(title.split(":", 1)[-1])
        return None if namespace else self.name(title)

    def template_name(self, call: str) -> str:
        """The name in a call, without its prefix. A module's starts with "#"."""
        name = self._before_name.sub("", call)
        if name[:8].lower() == "#invoke:":
            return "#" + self.title(name[8:])
        return self.title(name)

    @cached_property
    def _before_name(self) -> re.Pattern[str]:
        return re.compile(rf"^\s*{self.template_prefix}", re.IGNORECASE)

    def names(self, targets: pa.Array, is_category: Bools) -> pa.Array:
        """`article_name` of each target, or its `category_name`. Only the unusual ones reach Python."""
        is_plain = pc.and_(
            pc.match_substring_regex(targets, f"^{PLAIN_TITLE}$"),
            pc.less_equal(pc.binary_length(targets), MAX_TITLE_BYTES),
        )
        first = pc.utf8_slice_codeunits(targets, 0, 1)
        names = pc.binary_join_element_wise(
            pc.if_else(is_category, CATEGORY_MARK, ""),
            each_distinct(partial(capitalise, language=self.language), first) if self.first_letter else first,
            pc.utf8_replace_slice(targets, 0, 1, ""),
            "",
        )
        for chosen, name in ((is_category, self.category_name), (~is_category, self.article_name)):
            unusual = pc.and_not(chosen, is_plain)
            names = pc.replace_with_mask(names, unusual, each_distinct(name, targets.filter(unusual)))
        return names

    def matches(self, key: str, titles: pa.Array, *, prefix: str = "") -> Bools:
        """Which titles are among the conventions under `key`, after the regular expression `prefix`."""
        expression = f"(?i)^{prefix}{pattern(self.conventions[key])}$"
        found: Bools = pc.match_substring_regex(titles, expression).to_numpy(zero_copy_only=False)
        return found

    @property
    def has_variants(self) -> bool:
        """Whether a page may be written in either of two scripts, and linked to in the other."""
        return language_tag(self.language) == "zh"

    @cached_property
    def category_prefixes(self) -> list[str]:
        return sorted({*self.namespaces.get(14, ()), *self.conventions["category_prefixes"]})

    @cached_property
    def template_prefix(self) -> str:
        """A regular expression for what may come before a template's name."""
        return (
            f"(?:{pattern(sorted({'Template', 'subst', 'safesubst', *self.namespaces.get(10, ())}))} ?: ?)*"
        )

    @cached_property
    def redirect(self) -> re.Pattern[str]:
        words = "|".join(map(re.escape, self.conventions["redirect"]))
        return re.compile(rf"\s*(?:{words})[\s:]*\[\[([^\[\]|]*)", re.IGNORECASE)

    @cached_property
    def words(self) -> Words:
        """The prefixes and file options, for the scanner, which folds the case of ASCII letters only."""
        meanings = {f"{prefix}:": meaning for prefix, meaning in self._prefixes.items()}
        meanings |= {f"{option.lower()}|": OPTION for option in self.conventions["file_options"]}
        spellings = {
            spelling.encode().lower().decode(): meaning
            for word, meaning in meanings.items()
            for spelling in (word, word.capitalize(), word.title(), word.upper())
        }
        return Words(*Strings.of(list(spellings)), np.array([*spellings.values(), ARTICLE], np.int8))

    @cached_property
    def _prefixes(self) -> dict[str, int]:
        groups = {
            LANGUAGE: self.conventions["language_prefixes"],
            OTHER: [*self.conventions["other_prefixes"], *(n for ns in self.namespaces.values() for n in ns)],
            FILE: [*self.conventions["file_prefixes"], *self.namespaces.get(6, ())],
            CATEGORY: self.category_prefixes,
        }
        return {
            normalise(name).lower(): meaning for meaning, names in groups.items() for name in names if name
        }


def each_distinct(function: Callable[[str], Any], strings: pa.Array) -> pa.Array:
    """`function` of each string, called once for each distinct one."""
    coded = strings.dictionary_encode()
    return pa.array(list(map(function, coded.dictionary.to_pylist())), pa.string()).take(coded.indices)
