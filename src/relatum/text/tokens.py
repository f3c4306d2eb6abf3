"""The one tokeniser, for ingest and queries alike, and each language's stop words."""

import re
import tomllib
import unicodedata
from functools import cache
from pathlib import Path

from relatum.text.languages import language_code, localise

# Scripts that are written without spaces: Thai, Lao, Myanmar, Khmer, kana and Han.
_UNSPACED = (
    "\u0e01-\u0e4e\u0e81-\u0edf\u1000-\u1049\u1050-\u109d\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
)
_ASCII = bytes(ord(chr(c).lower()) if c < 128 and chr(c).isalnum() else 32 for c in range(256))
_INVISIBLE = re.compile("[\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff]")


def words(text: str, language: str = "") -> list[str]:
    """The runs of letters and digits, in lower case. A script without spaces gives overlapping bigrams.

    >>> words("The sea-otter's 2 paws, 東京都")
    ['the', 'sea', 'otter', 's', '2', 'paws', '東京', '京都']
    """
    text = localise(text, language) if language else text
    if text.isascii():
        return text.encode().translate(_ASCII).decode().split()
    plain = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text.replace("™", " ")))
    # Lower-casing looks ahead to choose a sigma, and adds a dot to a Turkish capital I.
    plain = plain.replace("İ", "i").lower().replace("ς", "σ").replace("_", " ")
    found = []
    for unspaced, word in _pattern().findall(plain):
        if word:
            found.append(word[:-1] + "ς" if word[-1] == "σ" else word)
        else:
            found += [unspaced[i : i + 2] for i in range(max(len(unspaced) - 1, 1))]
    return found


@cache
def _pattern() -> re.Pattern[str]:
    """Python's `\\w` leaves out combining marks, which are the vowels of many scripts."""
    marks = "".join(c for c in map(chr, range(0x300, 0xAC00)) if unicodedata.category(c)[0] == "M")
    letter = f"[^\\W{_UNSPACED}]"
    return re.compile(f"([{_UNSPACED}]+)|({letter}+(?:[{marks}]+{letter}*)*)")


@cache
def stop_words(language: str) -> frozenset[str]:
    """The function words of a language, given by its code; none for a language without a list."""
    lists = tomllib.loads(Path(__file__).with_name("stop_words.toml").read_text("utf-8"))
    return frozenset(words(lists.get(language_code(language), "")))
