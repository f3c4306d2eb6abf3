"""GLOSS edges: from a synset to the senses of the words in its definition, examples and phrases."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from relatum.core.strings import Strings
from relatum.graph.wordnet.gloss_graph import between_namesakes, lemma_matrix
from relatum.graph.wordnet.mentions import mentions
from relatum.graph.wordnet.spellings import spelling_table

DEFINITION, EXAMPLE, OWN_PHRASE = 1.0, 0.7, 0.5
RARITY_POWER = 1.5
LEAST_PRIOR = 0.12
MEAN_WEIGHT = 0.6


def gloss_edges(tables: Mapping[str, pa.Table], language: str) -> pa.Table:
    """An edge weighs the mention's place, times the word's rarity in glosses, times the sense's prior."""
    keys, meanings = spelling_table(tables, language)
    size, senses = len(tables["Synset"]), tables["SENSE"]
    sources = [(node, gloss, DEFINITION) for node, gloss in enumerate(tables["Synset"]["gloss"].to_pylist())]
    for node, examples in enumerate(tables["Synset"]["examples"].to_pylist()):
        sources += [(node, example, EXAMPLE) for example in examples]
    for node, lemma in zip(senses["dst"].to_pylist(), senses["lemma"].to_pylist(), strict=True):
        if " " in lemma or "-" in lemma:
            sources.append((node, lemma, OWN_PHRASE))
    nodes, texts, places = zip(*sources, strict=True)
    text, spelling, weight = mentions(
        texts, Strings.of(keys), language, keys.filter(pc.match_substring(keys, " ")).to_pylist()
    )
    node_of, weight = np.array(nodes, np.int64)[text], weight * np.array(places)[text]

    strongest = np.argsort(-weight, kind="stable")
    once = strongest[np.unique((node_of << 32 | spelling)[strongest], return_index=True)[1]]
    rarity = np.log((size + 2) / (np.bincount(spelling[once])[spelling[once]] + 1)) ** RARITY_POWER
    weight = MEAN_WEIGHT * weight[once] * rarity * len(once) / max(rarity.sum(), 1e-9)
    uses = csr_array((weight, (node_of[once], spelling[once])), (size, len(keys)))
    priors = np.where(meanings.weights > LEAST_PRIOR, meanings.weights, 0)
    edges = (
        (uses @ csr_array((priors, meanings.ids, meanings.starts), (len(keys), size)))
        .sorted_indices()
        .tocoo()
    )
    lemmas = lemma_matrix(senses["src"].to_numpy(), senses["dst"].to_numpy(), size)
    keep = (edges.row != edges.col) & (edges.data > 0) & ~between_namesakes(edges.row, edges.col, lemmas)
    return pa.table({"src": edges.row[keep], "dst": edges.col[keep], "weight": edges.data[keep].round(4)})
