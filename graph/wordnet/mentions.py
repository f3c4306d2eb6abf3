"""The words and phrases of a wordnet that occur in running text."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from relatum.core.arrays import Floats, Ints, offsets, owners
from relatum.core.strings import Strings
from relatum.text.phrases import spot
from relatum.text.tokens import stop_words, words

LONGEST_PHRASE = 4
INSIDE_PHRASE = 0.5


def mentions(
    texts: Sequence[str], forms: Strings, language: str, phrases: Sequence[str] = ()
) -> tuple[Ints, Ints, Floats]:
    """(text, id in `forms`, weight) for each mention. The words inside a phrase count too, but for less."""
    split = [words(text, language) for text in texts]
    owner, found = owners(offsets([len(row) for row in split])), []
    covered = np.zeros(len(owner), bool)
    for length, first, ids in spot(
        [*chain(*split)], stop_words(language), LONGEST_PHRASE, forms.find, owner, phrases
    ):
        weights = np.where(covered[first], INSIDE_PHRASE if length == 1 else 0, 1.0)
        found.append((owner[first[weights > 0]], ids[weights > 0], weights[weights > 0]))
        covered[first[weights > 0, None] + np.arange(length)] = True
    text, spellings, weights = map(np.concatenate, zip(*found, strict=True))
    return text, spellings, weights
