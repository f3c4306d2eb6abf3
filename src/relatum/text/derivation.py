"""English affixes and compounds, for words that the dictionary lacks."""

from collections.abc import Iterator

PREFIXES = (
    "un non in im ir il dis de re mis pre post anti co over under out sub super inter intra trans semi "
    "multi micro macro mini mega hyper ultra auto bio eco cyber neo pseudo counter extra fore mono poly tele"
).split()
SUFFIXES = (
    "s es ed ing er est or ly ally ness less ful able ible ably ability ment ship hood dom like wise ish "
    "ism ist istic ity ize ise ization isation ation ion ive al ial ic ical ous ance ence ant ent ee ess "
    "ian an ify y"
).split()
NEGATORS = ("not", "no", "non", "never", "without")
NEGATIONS = ("un", "non", "in", "im", "ir", "il", "dis", "anti")

SHORTEST_STEM = 4
SHORTEST_PART = 3

_BY_LAST_LETTER = {
    last[-1]: sorted((own for own in SUFFIXES if own[-1] == last[-1]), key=len) for last in SUFFIXES
}
_BY_FIRST_LETTER = {first[0]: [own for own in PREFIXES if own[0] == first[0]] for first in PREFIXES}


def without_affix(word: str) -> Iterator[str]:
    """`word` less one affix, with the spelling that a suffix changes put back. Short affixes go first.

    >>> list(without_affix("unaffordable"))[-3:]
    ['unafford', 'unafforde', 'affordable']
    """
    for suffix in _BY_LAST_LETTER.get(word[-1:], ()):
        stem = word.removesuffix(suffix)
        if stem != word and len(stem) >= SHORTEST_STEM:
            yield stem
            if suffix[0] in "aeiouy":
                yield stem[:-1] if stem[-1] == stem[-2] else stem + "e"
            if stem[-1] == "i":
                yield stem[:-1] + "y"
    for prefix in _BY_FIRST_LETTER.get(word[:1], ()):
        if word.startswith(prefix) and len(word) - len(prefix) >= SHORTEST_STEM:
            yield word[len(prefix) :]


def is_negation(word: str, stem: str) -> bool:
    """Whether `word` is `stem` with an affix that negates it.

    >>> is_negation("unaffordable", "affordable"), is_negation("understaffed", "staffed")
    (True, False)
    """
    before, _, after = word.partition(stem[:SHORTEST_STEM])
    return before in NEGATIONS or ("less" in after and "less" not in stem)


def halves(word: str) -> list[tuple[str, str]]:
    """Every way to read `word` as a compound of two, the most even first.

    >>> halves("webcam")
    [('web', 'cam')]
    """
    cuts = range(SHORTEST_PART, len(word) - SHORTEST_PART + 1)
    return [(word[:cut], word[cut:]) for cut in sorted(cuts, key=lambda cut: abs(2 * cut - len(word)))]
