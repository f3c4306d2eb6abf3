"""The forms of a word: spelling variants, and English inflection."""

import re
import unicodedata
from collections.abc import Sequence

from relatum.text.languages import localise

# For each part of speech: an inflected form's ending, and the base form's.
ENDINGS = {
    "n": (
        *(("s", ""), ("ses", "s"), ("ves", "f"), ("xes", "x"), ("zes", "z")),
        *(("ches", "ch"), ("shes", "sh"), ("men", "man"), ("ies", "y")),
    ),
    "v": (("s", ""), ("ies", "y"), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")),
    "a": (("er", ""), ("est", ""), ("er", "e"), ("est", "e")),
    "r": (),
}

_ACCENTS = re.compile("[\u0300-\u036f]")
_LOOSE = str.maketrans(dict.fromkeys("-\u2010\u2011\u2012\u2013", " ") | dict.fromkeys("\u2018\u2019", "'"))


def fold(text: str, language: str = "") -> str:
    """Lower case, with single spaces for underscores and white space.

    >>> fold(" Ice_Cream")
    'ice cream'
    """
    text = localise(text, language) if language else text
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("_", " ").split())


def fold_each(texts: Sequence[str], language: str = "") -> list[str]:
    """`fold` of each, in one pass. None may hold a NUL."""
    return (
        fold("\0".join(texts), language).replace(" \0", "\0").replace("\0 ", "\0").split("\0")[: len(texts)]
    )


def loosen(text: str) -> str:
    """As `fold`, and without accents or hyphens.

    >>> loosen("Café-au-lait")
    'cafe au lait'
    """
    if text.isascii():
        return fold(text.replace("-", " "))
    return fold(_ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_LOOSE))


def squash(text: str) -> str:
    """As `loosen`, and without spaces: what all spellings of a word have in common."""
    return loosen(text).replace(" ", "")


def base_forms(word: str, pos: str = "nva") -> list[str]:
    """The possible base forms of a regular English inflection. Most are not real words.

    >>> base_forms("ponies", "n")
    ['ponie', 'pony']
    """
    bases = (
        word[: -len(ending)] + base
        for part in pos
        for ending, base in ENDINGS[part]
        if word.endswith(ending) and len(word) > len(ending)
    )
    return [] if word.endswith("ss") else list(dict.fromkeys(bases))  # "boss" is no plural of "bos".


def inflections(base: str, pos: str) -> list[str]:
    """The inverse of `base_forms`: every form that would be traced back to `base`."""
    forms = (base.removesuffix(tail) + ending for ending, tail in ENDINGS[pos] if base[1:].endswith(tail))
    return [form for form in forms if base[-1:].isalnum() and not form.endswith("ss")]


def printable(text: str) -> str:
    """With a space for each control character."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
