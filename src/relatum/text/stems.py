"""Stems: what the text index holds for a word, so that its inflections count as one."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from typing import Any

from relatum.text.languages import language_code

try:
    import Stemmer
except ImportError:  # It has no build for this Python. The same stemmers, in plain Python, are slower.
    from relatum.text import plain_stemmer as Stemmer  # type: ignore[no-redef, unused-ignore]

from relatum.text.tokens import stop_words

STOP = " "  # Marks a stop word, so that "will" is not taken for the stem of "wills".

_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_local = threading.local()


def stems(words: Sequence[str], language: str) -> list[str]:
    """Each word's Snowball stem, or the word itself in a language without a stemmer.

    A stop word is kept whole, after `STOP`. English words lose their accents, which writers often omit.

    >>> stems(["the", "cafés", "opened"], "en")
    [' the', 'cafe', 'open']
    """
    code, stops = language_code(language), stop_words(language)
    plain = [word if word.isascii() else _unaccented(word) for word in words] if code == "en" else words
    stemmer = _stemmer(code)
    stemmed = stemmer.stemWords(plain) if stemmer else plain
    return [STOP + word if word in stops else stem or word for word, stem in zip(words, stemmed, strict=True)]


def has_stemmer(language: str) -> bool:
    return _stemmer(language_code(language)) is not None


def stemmer_version() -> str:
    """Stems change between releases of Snowball, so what is made from them is keyed by this."""
    return str(Stemmer.version())


def _unaccented(word: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", word)))


def _stemmer(code: str) -> Any:
    """This thread's stemmer: one must not be shared."""
    if code not in _local.__dict__:
        try:
            _local.__dict__[code] = Stemmer.Stemmer(code, 0)
        except (KeyError, UnicodeError):
            _local.__dict__[code] = None
    return _local.__dict__[code]
