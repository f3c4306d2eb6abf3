"""Page titles in the one form that MediaWiki stores."""

import html
import html.entities
import re
import unicodedata
from urllib.parse import unquote

from relatum.text.languages import localise

MAX_TITLE_BYTES = 255

# Titles that need no change but to their first letter: single spaces between characters that are already
# composed, from the Latin, Greek, Cyrillic, kana, Han and Hangul scripts. Python and Arrow both read this.
_WORD = "[!\"$'-9;=?-Z^`-z~¡-ɏΑ-ώЀ-џ–—‘’ぁ-ゖァ-ー一-鿐가-힣]+"
PLAIN_TITLE = f"{_WORD}(?: {_WORD})*"

_SIMPLE = re.compile(r"[A-Z0-9][A-Za-z0-9(),.'-]{0,30}+(?: [A-Za-z0-9(),.'-]{1,30}+){0,7}+")
_ENTITY = re.compile(r"&#?\w{1,32};")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_FORBIDDEN = re.compile("[<>\\[\\]|{}\x00-\x1f\x7f\ud800-\udfff\ufffd]")


def normalise(title: str, *, first_letter: bool = True, language: str = "") -> str:
    """The title of the page that `title` names, or "" if it names none.

    `first_letter` is the wiki's case rule. A namespace prefix stays a part of the title.

    >>> normalise("sea_otter#Diet")
    'Sea otter'
    """
    if _SIMPLE.fullmatch(title):
        return title
    title = unicodedata.normalize("NFC", decode_entities(unquote(title)))
    title = _SPACES.sub(" ", _DIRECTION_MARKS.sub("", title)).strip()
    title = title.removeprefix(":").partition("#")[0].strip(" ")
    if _FORBIDDEN.search(title) or len(title.encode()) > MAX_TITLE_BYTES or title.startswith(":"):
        return ""
    return capitalise(title, language) if first_letter else title


def capitalise(title: str, language: str = "") -> str:
    """Upper-case the first character, unless it would grow (ß) or its script has no capitals in titles."""
    first = "İ" if title[:1] == localise("İ", language) else title[:1].upper()
    return first + title[1:] if len(first) == 1 and not "\u10d0" <= title[0] <= "\u10ff" else title


def decode_entities(text: str) -> str:
    """Decode the HTML entities that end in a semicolon, as MediaWiki does: "R&copy" is left alone."""
    return _ENTITY.sub(lambda entity: _decode(entity[0]), text) if "&" in text else text


def _decode(entity: str) -> str:
    return html.unescape(entity) if entity[1] == "#" else html.entities.html5.get(entity[1:], entity)
