"""The words that occur in the same sentences as a term."""

import numpy as np

from relatum.core.arrays import Floats, Ints, Sparse, frozen
from relatum.core.kernels import kernel, scratch
from relatum.graph.corpus.index import TextIndex, starts_phrase
from relatum.graph.corpus.scanner import LONGEST_SENTENCE


class Cooccurrences:
    """Positive PMI with the `contexts` commonest content words. `Distributional` describes the options."""

    def __init__(self, index: TextIndex, contexts: int, decay: float, smoothing: float, sample: int) -> None:
        self.index, self.sample = index, sample
        counts = index.counts[index.stops : index.stops + contexts] ** smoothing
        self._expected = np.concatenate([np.ones(index.stops), counts / counts.sum()])
        self._nearness = 1 / np.arange(1, LONGEST_SENTENCE + 1) ** decay
        self.size = len(self._expected)

    def sentences(self, term: str) -> tuple[Ints, Ints]:
        """A term's words, and a sample of the sentences with it."""
        phrase = self.index.phrases([term])[0]
        return phrase, self.index.sentences_with(phrase, self.sample)

    def pmi(self, phrase: Ints, sentences: Ints) -> Sparse:
        ids, ratios = self.ratios(phrase, sentences)
        return ids, np.log(ratios)

    def ratios(self, phrase: Ints, sentences: Ints) -> Sparse:
        """How many times as often as by chance each context is there, if more than once."""
        tally = scratch("contexts", self.size, float)
        found = scratch("found", self.size + 1, np.int32)
        index = self.index
        return _ratios(
            *index.sentences,
            frozen(sentences),
            phrase,
            index.stops,
            self._nearness,
            self._expected,
            tally,
            found,
        )


@kernel
def _ratios(
    starts: Ints,
    tokens: Ints,
    sentences: Ints,
    phrase: Ints,
    stops: int,
    nearness: Floats,
    expected: Floats,
    tally: Floats,
    found: Ints,
) -> Sparse:
    """The sentences are far apart in memory, so a first loop without branches fetches them all."""
    size, total, ends = np.uint64(0), 0.0, np.empty(len(sentences), np.int32)
    for n in range(len(sentences)):
        ends[n] = tokens[starts[sentences[n]]] | tokens[starts[sentences[n] + 1] - 1]
    for n in range(len(sentences)):
        if ends[n] < 0 or (n and sentences[n] == sentences[n - 1]):
            continue
        start, end = starts[sentences[n]], starts[sentences[n] + 1]
        for at in range(start, end - len(phrase) + 1):
            if tokens[np.uint64(at)] == phrase[0] and starts_phrase(tokens, at, phrase):
                for first, last, step in ((at - 1, start - 1, -1), (at + len(phrase), end, 1)):
                    for gap in range((last - first) * step):
                        context = tokens[np.uint64(first + gap * step)]
                        counts = (context >= stops) & (context < len(expected))
                        place, weight = np.uint32(context * counts), nearness[gap] * counts
                        found[size] = place
                        size += np.uint64(counts & (tally[place] == 0))
                        tally[place] += weight
                        total += weight
    ids, values, kept = np.empty(size + np.uint64(1), np.int32), np.empty(size + np.uint64(1)), np.uint64(0)
    for i in range(size):
        place = np.uint32(found[i])
        ids[kept], values[kept], tally[place] = place, tally[place] / (total * expected[place]), 0
        kept += np.uint64(values[kept] > 1)
    return ids[:kept], values[:kept]
