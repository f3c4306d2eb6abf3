"""What the measures on glosses have in common."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from relatum.core.arrays import Floats, largest
from relatum.core.errors import MeasureError
from relatum.graph.wordnet.glosses import Glosses
from relatum.measures.spaces import ConceptMeasure

R = TypeVar("R")


class GlossMeasure(ConceptMeasure[R]):
    """A measure on the wordnet's glosses."""

    def setup(self) -> None:
        if self.over != "wordnet":
            raise MeasureError(
                f"The measure {self.name} needs a wordnet's glosses. Leave out the option over."
            )
        super().setup()
        self.glosses = self.store.view(Glosses)

    def forms_like(self, term: str) -> Sequence[int]:
        """The wordnet's forms of the same kind as `term`: all the words, or all the synsets' names."""
        wordnet = self.glosses.wordnet
        if wordnet.is_synset(int(wordnet.spellings([term])[0])):
            return range(wordnet.word_count, wordnet.word_count + wordnet.names.size)
        return range(wordnet.word_count)

    def best_forms(self, scores: Floats, term: str, count: int) -> list[str]:
        """Those of `forms_like(term)` that score best, except the term itself."""
        wordnet, forms = self.glosses.wordnet, self.forms_like(term)
        best = largest(forms[0] + np.arange(len(forms)), scores, count + 1)[0]
        own = wordnet.spellings([term])[0]
        return [wordnet.forms.at(form) for form in best.tolist() if form != own]
