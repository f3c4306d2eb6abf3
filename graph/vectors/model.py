"""The store's pretrained model, whichever kind it is."""

from collections.abc import Sequence
from typing import Protocol

from relatum.core.arrays import Floats
from relatum.graph.store.snapshot import Store


class Model(Protocol):
    dimensions: int
    is_multilingual: bool
    reads_order: bool  # Whether a text's vector is more than the mean of its words'.

    def encode(self, texts: Sequence[str]) -> Floats:
        """A row for each text, whatever the others are. It is all zeros if nothing in the text is known."""

    def has(self, term: str) -> bool:
        """Whether the model lists the term, or each of its words, whole."""

    def can_guess(self, term: str) -> bool:
        """Whether it has pieces enough of the term to say something of it."""

    def words(self) -> Sequence[str]:
        """The whole words that it lists."""


def model_of(store: Store) -> Model:
    """`store.view(model_of)`."""
    source = store.source("vectors")
    source.verify()
    if source.details["kind"] == "encoder":
        from relatum.graph.vectors.encoder import Encoder, Settings

        return Encoder(source.folder, Settings(**source.details["settings"]))
    from relatum.graph.vectors.words import WordVectors

    return WordVectors(store)
