"""A language's files of the Open Multilingual Wordnet, by its code."""

import re
from pathlib import Path

from relatum.core.errors import InputError
from relatum.files.folders import cache_folder
from relatum.text.languages import language_tag

URL = "https://raw.githubusercontent.com/omwn/omw-data/291d2c211b767ff10c17a7eea22d521577001ff6/wns"

_OWN = "als arb bul dan ell fas fin fra heb hrv isl ita jpn nld pol por ron slk slv swe tha"
# The folder of each language's own wordnet, by the code in its file's name.
_FOLDERS = {
    **{code: code for code in _OWN.split()},
    **dict.fromkeys(("cat", "eus", "glg", "spa"), "mcr"),
    "cmn": "cow",
    "ind": "msa",
    "zsm": "msa",
    "lit": "slk",
    "nno": "nor",
    "nob": "nor",
}
_WITHOUT_WIKTIONARY = ("hrv",)


def is_code(given: object) -> bool:
    return (
        isinstance(given, str)
        and bool(re.fullmatch(r"[A-Za-z]{2,3}([-_][A-Za-z]{2})?", given))
        and not Path(given).is_file()
    )


def download(language: str) -> list[Path]:
    """The language's own wordnet, if it has one, and its words from Wiktionary."""
    import langcodes

    from relatum.files import downloads

    tag = "nb" if language.lower() == "no" else language_tag(language)
    if not langcodes.tag_is_valid(tag):
        raise InputError(
            f"There is no file or language {language!r}. Give a path, or a code such as it or ita."
        )
    own = [code for code in _FOLDERS if language_tag(code) == tag]
    code = own[0] if own else langcodes.Language.get(tag).to_alpha3()
    files = [f"{_FOLDERS[code]}/wn-data-{code}.tab" for code in own] + [f"wikt/wn-wikt-{code}.tab"] * (
        code not in _WITHOUT_WIKTIONARY
    )
    return [
        downloads.download(f"{URL}/{file}", cache_folder() / "lexicons" / Path(file).name) for file in files
    ]
