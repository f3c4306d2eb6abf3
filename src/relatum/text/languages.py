"""Languages' codes, and what each language does to its letters before they are compared."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

# The codes that share another's stemmer and stop words.
_ALIASES = {"simple": "en", "nb": "no", "nn": "no"}


def language_code(language: str) -> str:
    """The bare code of a language: "pt" for "pt-BR", "en" for "simple"."""
    code = re.split("[-_]", language.strip().lower())[0]
    return _ALIASES.get(code, code)


@cache
def language_tag(language: str) -> str:
    """The code that a term carries after its "@": the shortest standard one.

    >>> [language_tag(code) for code in ("IT", "ita", "pt-BR", "cmn", "nob")]
    ['it', 'it', 'pt', 'zh', 'nb']
    """
    code = re.split("[-_]", language.strip().lower())[0]
    if not re.fullmatch("[a-z]{3}", code):
        return code
    import langcodes

    return langcodes.standardize_tag(code, macro=True).partition("-")[0]


def localise(text: str, language: str) -> str:
    """A text that lower-casing then folds as its language would.

    Turkish has a dotless i, Russian marks stress only as a help, and Chinese has two scripts.

    >>> localise("Irmak", "tr"), localise("Ко́шка", "ru"), localise("鐵路", "zh")
    ('ırmak', 'Кошка', '铁路')
    """
    rule = _rule(language)
    return rule(text) if rule else text


def rule_mark(language: str) -> str:
    """What the name of a cache gains if its words are localised; else ""."""
    return "-localised" if _rule(language) else ""


@cache
def _rule(language: str) -> Callable[[str], str] | None:
    code = language_code(language)
    if code in ("tr", "az"):
        return lambda text: unicodedata.normalize("NFC", text).replace("I", "ı").replace("İ", "i")
    if code in ("be", "bg", "ru", "uk"):
        return lambda text: unicodedata.normalize("NFC", text).replace("\u0301", "")
    if language_tag(code) == "zh":
        import opencc

        convert = opencc.OpenCC("t2s").convert
        return lambda text: re.sub("[\u3400-\u9fff\U00020000-\U000323af]+", lambda run: convert(run[0]), text)
    return None
