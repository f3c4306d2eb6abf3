"""A wordnet as its readers deliver it, whatever the file format."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from relatum.graph.wordnet.addresses import Addresses
from relatum.text.forms import fold


class Synset(NamedTuple):
    """`pos` is n, v, a, s (a satellite adjective) or r. The first of `lemmas` gives the synset its name."""

    pos: str
    offset: int
    lemmas: list[str]
    gloss: str
    examples: list[str]
    ili: int = 0


class WordSense(NamedTuple):
    """A lemma as written, and its synset's index. `rank` starts at 1 for each word and part of speech."""

    lemma: str
    synset: int
    rank: int
    uses: int


# Between the synsets of two indexes, of a kind in `POINTERS` or by another wordnet's own name for it.
Pointer: TypeAlias = tuple[int, int, str]


@dataclass
class Lexicon:
    """`irregular` holds (inflected form, base form, part of speech). Hyponym pointers are left out."""

    name: str
    language: str
    synsets: list[Synset] = field(default_factory=list)
    senses: list[WordSense] = field(default_factory=list)
    pointers: list[Pointer] = field(default_factory=list)
    irregular: list[tuple[str, str, str]] = field(default_factory=list)

    @property
    def addresses(self) -> Addresses:
        parts, offsets, ilis = (
            [getattr(own, name) for own in self.synsets] for name in ("pos", "offset", "ili")
        )
        return Addresses.of(self.name, parts, offsets, ilis)

    def fold(self, word: str) -> str:
        return fold(word, self.language)


# Each kind says what `dst` is to `src`.
POINTERS = {
    "@": "hypernym",
    "@i": "instance_hypernym",
    "!": "antonym",
    "#m": "member_holonym",
    "#s": "substance_holonym",
    "#p": "part_holonym",
    "%m": "member_meronym",
    "%s": "substance_meronym",
    "%p": "part_meronym",
    "=": "attribute",
    "+": "derivation",
    ";c": "topic_domain",
    "-c": "topic_member",
    ";r": "region_domain",
    "-r": "region_member",
    ";u": "usage_domain",
    "-u": "usage_member",
    "*": "entailment",
    ">": "cause",
    "^": "also_see",
    "$": "verb_group",
    "&": "similar_to",
    "<": "participle",
    "\\": "pertainym",
}
