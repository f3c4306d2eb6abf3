"""Senses for the terms and documents that a wordnet does not list, from their parts."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from relatum.core.arrays import Floats, Ints, Sparse, WeightedRows, owners, select, sums
from relatum.graph.terms import is_prose
from relatum.graph.wordnet.index import WordIndex
from relatum.graph.wordnet.mentions import mentions
from relatum.text.derivation import NEGATORS, halves, is_negation, without_affix
from relatum.text.forms import loosen
from relatum.text.languages import language_code
from relatum.text.spelling import COMMON_SLIP, edits
from relatum.text.tokens import stop_words, words

MAX_AFFIXES = 3
MAX_WORD_LENGTH = 40
CHARACTERS_AT_ONCE = 1 << 20
RARE = 3  # In a mix, a word weighs 1 / ln(its tag count + RARE).


def parts(wordnet: WordIndex, term: str) -> list[str]:
    """The listed words that an unlisted term is made of.

    It has none unless its last word, and most of its words, are known.
    """
    if not is_prose(term):
        return []
    stops = stop_words(wordnet.language)
    tokens = [
        token for token in words(loosen(wordnet.fold(term))) if token not in stops and token not in NEGATORS
    ]
    found = [_word_parts(wordnet, token) for token in tokens]
    if not found or not found[-1] or 2 * sum(map(bool, found)) <= len(found):
        return []
    pairs = [" ".join(tokens[i : i + 2]) for i in range(len(tokens) - 1)]
    return [*_listed(wordnet, pairs), *(part for some in found for part in some)]


def negates(wordnet: WordIndex, term: str) -> bool:
    """Whether an unlisted term means the opposite of its parts, as "unaffordable" and "not good" do."""
    tokens, found = words(loosen(wordnet.fold(term))), parts(wordnet, term)
    if not found or language_code(wordnet.language) != "en":
        return False
    return tokens[0] in NEGATORS or (len(found) <= 2 and is_negation("".join(tokens), found[-1]))


def text_senses(wordnet: WordIndex, text: str) -> tuple[Ints, Floats]:
    """The senses of a document's words, each word weighing 1 + ln(its count), times its rarity."""
    counts: dict[int, float] = {}
    start = 0
    while start < len(text):
        end = text.find(" ", start + CHARACTERS_AT_ONCE) + 1 or len(text)
        _, spellings, weights = mentions([text[start:end]], wordnet.forms, wordnet.language)
        for spelling, weight in zip(spellings.tolist(), weights.tolist(), strict=True):
            counts[spelling] = counts.get(spelling, 0) + weight
        start = end
    return mix(wordnet, np.array(list(counts), np.int32), np.log1p(list(counts.values())))


def mix(wordnet: WordIndex, spellings: Ints, weights: Floats) -> Sparse:
    """The senses of several words as one distribution, in which rarer words count for more."""
    starts, places = select(wordnet.meanings.starts, spellings)
    return mix_senses(
        wordnet, WeightedRows(starts, wordnet.meanings.ids[places], wordnet.meanings.weights[places]), weights
    )


def mix_senses(wordnet: WordIndex, senses: WeightedRows, weights: Floats) -> Sparse:
    """As `mix`, from each word's senses."""
    distinct, which = np.unique(senses.ids, return_inverse=True)
    mass = np.bincount(which, senses.weights * (weights / commonness(wordnet, senses))[owners(senses.starts)])
    order = np.argsort(-mass, kind="stable")
    return distinct[order], mass[order] / (mass.sum() or 1)


def commonness(wordnet: WordIndex, senses: WeightedRows) -> Floats:
    """What each word's weight in a mix is divided by."""
    starts, nodes, priors = senses
    return np.log(sums(owners(starts), priors * wordnet.counts()[nodes], len(starts) - 1) + RARE)


def rarity(wordnet: WordIndex, terms: Sequence[str]) -> Floats:
    """From 1, for a word whose senses were never tagged, down towards 0."""
    starts, nodes, priors = wordnet.senses(terms)
    return 5 / (5 + sums(owners(starts), priors * wordnet.counts()[nodes], len(terms)))


def _listed(wordnet: WordIndex, spellings: Sequence[str]) -> list[str]:
    found, starts = wordnet.forms.find(spellings).tolist(), wordnet.meanings.starts
    return [text for text, i in zip(spellings, found, strict=True) if i >= 0 and starts[i] < starts[i + 1]]


def _word_parts(wordnet: WordIndex, word: str) -> list[str]:
    """The word itself, or what is left with the fewest affixes taken off, or a compound's halves."""
    layer = [word]
    english = language_code(wordnet.language) == "en"
    for depth in range(MAX_AFFIXES + 1 if len(word) <= MAX_WORD_LENGTH else 0):
        if found := _listed(wordnet, layer):
            return found[:1]
        if depth == 0 and _is_slip(wordnet, word, COMMON_SLIP):
            break
        if depth == 1:
            for pair in halves(word):
                if len(_listed(wordnet, pair)) == 2 and all(_is_common(wordnet, half) for half in pair):
                    return [] if _is_slip(wordnet, word, 1.0) else list(pair)
        layer = [stem for form in layer for stem in without_affix(form) if english]
    return []


def is_misspelt(wordnet: WordIndex, word: str) -> bool:
    """Whether a word is not listed, but is one letter too many or too few from one that is."""
    return len(word) <= MAX_WORD_LENGTH and not _listed(wordnet, [word]) and _is_slip(wordnet, word, 0.6)


def _is_slip(wordnet: WordIndex, word: str, cost: float) -> bool:
    """Whether an unlisted word is more likely a misspelling, as "pilllow" is, than made of parts."""
    return bool(
        _listed(wordnet, [near for near, its in edits(word).items() if its <= cost and " " not in near])
    )


def _is_common(wordnet: WordIndex, word: str) -> bool:
    """Short strings are often listed by accident, as abbreviations or names."""
    return len(word) > 4 or bool(wordnet.counts()[wordnet.senses([word]).ids].any())


def stems_of(wordnet: WordIndex, words: Sequence[str]) -> list[str]:
    """The commoner word that each is derived from, or "": "corrode" for "corrodible"."""
    found, english = [""] * len(words), language_code(wordnet.language) == "en"
    tried = [(i, stem) for i, word in enumerate(words) if english for stem in without_affix(word.lower())]
    tried = [*compress(tried, wordnet.forms.find([stem for _, stem in tried]) >= 0)]
    starts, nodes, _ = wordnet.senses([term for i, stem in tried for term in (words[i], stem)])
    own, theirs = sums(owners(starts), wordnet.counts()[nodes], 2 * len(tried)).reshape(-1, 2).T
    for i, stem in compress(tried, theirs > own):
        found[i] = found[i] or stem
    return found
