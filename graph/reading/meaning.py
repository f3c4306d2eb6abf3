"""What a term is read as."""

import typing
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from relatum.core.arrays import NOTHING, Sparse
from relatum.graph.terms import split_language
from relatum.text.languages import language_code

# How far a term is from the entry that it is read as. Each step includes those before it.
Lookup: TypeAlias = Literal["exact", "inflected", "guessed", "corrected"]

LADDER = (*typing.get_args(Lookup), "unknown")


class Meaning(NamedTuple):
    """A term in every source.

    `name_share` is how likely it is to mean the articles `names`, which the wordnet lacks. `synsets` are
    its own, or those of its `parts`. `words` are what to look for in text.
    """

    status: str = "unknown"
    form: str = ""
    synsets: Sparse = NOTHING
    parts: Sequence[str] = ()
    articles: Sparse = NOTHING
    names: Sparse = NOTHING
    name_share: float = 0.0
    concepts: Sparse = NOTHING
    words: str = ""
    language: str = ""

    def words_in(self, language: str) -> str:
        """For a source in this language. The `words` of a foreign term are its translation."""
        is_own = self.language and language_code(self.language) == language_code(language)
        return split_language(self.form)[0] if is_own else self.words

    @property
    def likely_articles(self) -> Sparse:
        return self.names if self.name_share > 0.5 else self.articles


def allows(lookup: str, status: str) -> bool:
    return LADDER.index(status) <= LADDER.index(lookup)
