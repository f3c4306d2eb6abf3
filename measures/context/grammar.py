"""What the English function words beside a word say of its part of speech. They stand in for a tagger."""

from collections.abc import Mapping

_DETERMINERS = "a an the my your his its our their this these those every each some any no another"
_PREPOSITIONS = (
    "across along around behind beneath beyond inside like near opposite outside past round".split()
)
_BEFORE = {
    "determiner": f"{_DETERMINERS} her s",
    "to": "to",
    "modal": "can could will would shall should may might must do does did not t ll never",
    "subject": "i you he she it we they who which that",
    "be": "am is are was were be been being very so too more most",
    "have": "has have had ve",
    "preposition": "of in on at by for with from into about over under between through without",
}
_AFTER = {
    "object": f"{_DETERMINERS} me him her us them it you",
    "of": "of",
    "verb": "is are was were has have had will would can could s",
    "particle": "to that up out off down",
}
BEFORE, AFTER = (
    {word: kind for kind, words in side.items() for word in words.split()} for side in (_BEFORE, _AFTER)
)


def is_preposition(word: str, after: str) -> bool:
    """Whether a word that a wordnet lists is here only a preposition, as in "outside the bank"."""
    return word in _PREPOSITIONS and AFTER.get(after) == "object"


def signs(before: str, word: str, after: str, parts: Mapping[str, str]) -> tuple[str, str, str]:
    """The kinds of the words on each side, and the word's own ending. `parts` has content words' kinds."""
    ending = next((ending for ending in ("ed", "ing", "s") if word.endswith(ending)), "other")
    preceding = BEFORE.get(before) or parts.get(before, "other")
    following = AFTER.get(after) or parts.get(after, "other" if after else "nothing")
    return f"after {preceding}", f"ending {ending}", f"before {following}"
