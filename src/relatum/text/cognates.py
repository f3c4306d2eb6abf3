"""What the learned words of Europe's languages have in common: "ecologia", "écologie" and "ecology"."""

import re

from relatum.text.forms import loosen

SHORTEST = 5  # Shorter skeletons meet by chance.

_SAME = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("ph", "f"),
        ("h", ""),
        ("^es(?=[cpt])", "s"),
        ("[yj]", "i"),
        ("[cp]?[tzc]+(?=i[aeou])|x|z", "s"),
        ("[cp]t", "t"),
        ("k|qu", "c"),
        (r"(.)\1", r"\1"),
        ("(?<=[^aeiou])[aeiou]*s?$", ""),
    )
]


def skeleton(word: str) -> str:
    """A word without the differences of spelling between those languages; "" if too little is left.

    >>> skeleton("ecologia"), skeleton("ecology"), skeleton("fotosintesi") == skeleton("photosynthesis")
    ('ecolog', 'ecolog', True)
    """
    word = loosen(word)
    for pattern, replacement in _SAME:
        word = pattern.sub(replacement, word)
    return word if len(word) >= SHORTEST else ""
