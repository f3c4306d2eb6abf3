"""Writing a lexicon's tables, and moving them when the wordnet under them is replaced."""

from collections.abc import Container
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relatum.core.arrays import offsets, owners
from relatum.core.errors import InputError
from relatum.core.progress import log
from relatum.graph.store.snapshot import Source, Store
from relatum.graph.store.transaction import Draft, Job, Transaction
from relatum.graph.wordnet.addresses import Addresses
from relatum.text.forms import fold

# A row for each sense. `count` is how many files list it.
SENSES = pa.schema({"lemma": pa.string(), "dst": pa.int32(), "count": pa.int32()})


def senses_of(lexicon: Source) -> pa.Table:
    return lexicon.table("SENSE", *SENSES.names)


def write_senses(draft: Draft, senses: pa.Table, language: str) -> None:
    """A word's key is its term. Its senses rank by their counts, and then by their synsets' tags."""
    forms = pa.array(
        [f"{fold(lemma, language)}@{language}" for lemma in senses["lemma"].to_pylist()], pa.string()
    )
    words = pc.unique(forms).sort()
    rows = senses.append_column("src", pc.index_in(forms, words)).group_by(["src", "dst"], use_threads=False)
    rows = rows.aggregate([("count", "sum"), ("lemma", "max")]).rename_columns(
        {"count_sum": "count", "lemma_max": "lemma"}
    )
    wordnet = draft.store.source("wordnet")
    synsets, uses = wordnet.arrays("SENSE", "dst", "count")
    tags = np.bincount(synsets, uses, wordnet.counts["Synset"])
    src, dst, count = (rows[name].to_numpy() for name in ("src", "dst", "count"))
    starts = offsets(np.bincount(src))
    ranks = np.arange(len(src)) - starts[owners(starts)] + 1
    draft.write("Word", {"form": words})
    draft.write(
        "SENSE", rows.take(np.lexsort((dst, -tags[dst], -count, src))).append_column("rank", pa.array(ranks))
    )


def move_lexicons(change: Transaction, before: Store, kept: Container[str] = ()) -> None:
    """Join the lexicons to a new wordnet's synsets, unless they are among `kept`."""
    for old in (before.source(f"lexicon:{language}") for language in before.named("lexicon")):
        if old.key not in kept and change.store.source("wordnet") != before.source("wordnet"):
            change.add(Job(old.key, old.checksum, partial(_moved, before, old)), replace=True)


def _moved(before: Store, old: Source, draft: Draft) -> None:
    wordnet, senses = draft.store.source("wordnet"), senses_of(old)
    places = Addresses.in_store(wordnet).find(Addresses.in_store(before.source("wordnet")))[
        senses["dst"].to_numpy()
    ]
    if (places < 0).all():
        raise InputError(
            f"The store's lexicon {old.name} does not fit {wordnet.name}. Give that its own store."
        )
    if (places < 0).any():
        log.warning(
            "%d senses of %s are left out, since the new wordnet lacks them.", (places < 0).sum(), old.name
        )
    draft.name, draft.details = old.name, old.details
    write_senses(
        draft, senses.set_column(1, "dst", pa.array(places)).filter(places >= 0), old.details["language"]
    )
