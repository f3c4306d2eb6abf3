"""Expanding a template just far enough to see whether it sets a switch.

Many set one only for some argument, or in some namespace, so it is not enough that they hold it.
"""

import re
from collections.abc import Container, Mapping, Sequence

from relatum.ingest.wikipedia.definitions import SWITCH, Definition
from relatum.ingest.wikipedia.site import Site

MAX_DEPTH, MAX_NESTING, MAX_CALLS, MAX_RESULT = 12, 40, 200, 200

_SIGN = "\x01"
_INNERMOST = re.compile(r"\{\{\{([^{}]*+)\}\}\}|(?<!\{)\{\{([^{}]*+)\}\}")
_NO_TEMPLATE = re.compile(r"\[\[[^\[\]{}]*+\]\]|(?<!\{)\{(?!\{)|(?<!\})\}(?!\})")


class Expansion:
    """`signs` are the switches and templates looked for. Any that `definitions` lacks gives its arguments."""

    def __init__(
        self, site: Site, definitions: Mapping[str, Definition], signs: Container[str], namespace: int
    ) -> None:
        self._site, self._definitions, self._signs, self._calls = site, definitions, signs, 0
        own = site.category_prefixes[0] if namespace else ""
        self._words = {"NAMESPACE": own, "NAMESPACENUMBER": str(namespace), "PAGENAME": "Page"}

    def has_sign(self, name: str) -> bool:
        """Whether the template, called with no arguments, gives one of the signs."""
        return _SIGN in self._template(name, [], 0)

    def _template(self, name: str, arguments: Sequence[str], depth: int) -> str:
        if name in self._signs:
            return _SIGN
        given, self._calls = _by_name(arguments), self._calls + (name in self._definitions)
        if name not in self._definitions or depth > MAX_DEPTH or self._calls > MAX_CALLS:
            return self._words.get(name, "".join(given.values()))
        _, _, includes, body = self._definitions[name]
        if not body:
            return "".join(self._template(other, arguments, depth + 1) for other in includes)

        def expanded(found: re.Match[str]) -> str:
            if found[1] is None:
                text = self._call(found[2].split("|"), depth).strip()
            else:
                key, has_default, default = found[1].partition("|")
                text = given.get(key.strip(), default if has_default else "?")
            return _SIGN if _SIGN in text else re.sub("[|=]", " ", text[:MAX_RESULT])

        text = SWITCH.sub(lambda switch: _SIGN * (switch[0] in self._signs), _NO_TEMPLATE.sub(" ", body))
        for _ in range(MAX_NESTING):
            text, count = _INNERMOST.subn(expanded, text)
            if not count:
                break
        return text

    def _call(self, parts: Sequence[str], depth: int) -> str:
        function, _, first = (text.strip() for text in parts[0].partition(":"))
        values = [part.strip() for part in parts[1:]] + ["", "", ""]
        match function.lower():
            case "#if":
                return values[0 if first else 1]
            case "#ifeq":
                return values[1 if first == values[0] else 2]
            case "#switch":
                return _switch(first, parts[1:])
            case "#ifexist" | "#ifexpr" | "#iferror":  # These can't be told here.
                return values[0] if values[0] == values[1] else ""
            case "ns":
                return (
                    "" if first in ("", "0") else self._site.category_prefixes[0] if first == "14" else first
                )
            case "lc":
                return first.lower()
        return self._template(self._site.template_name(parts[0]), parts[1:], depth + 1)


def _by_name(arguments: Sequence[str]) -> dict[str, str]:
    unnamed = (argument for argument in arguments if "=" not in argument)
    named = (argument.split("=", 1) for argument in arguments if "=" in argument)
    return {str(i): text.strip() for i, text in enumerate(unnamed, 1)} | {
        key.strip(): text.strip() for key, text in named
    }


def _switch(value: str, cases: Sequence[str]) -> str:
    """A case without a result falls through to the next, or is the default if it is the last."""
    for wanted in (value, "#default"):
        is_reached = False
        for case in cases:
            key, has_result, result = case.partition("=")
            is_reached = is_reached or key.strip() == wanted
            if is_reached and has_result:
                return result
    return cases[-1] if cases and "=" not in cases[-1] else ""
