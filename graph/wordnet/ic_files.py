"""Information content from the files that NLTK and WordNet::Similarity use."""

from pathlib import Path

import numpy as np

from relatum.core.arrays import Floats, frozen
from relatum.core.errors import InputError, MeasureError
from relatum.files.opening import read_text
from relatum.graph.wordnet.addresses import MAX_SHIFT
from relatum.graph.wordnet.index import PARTS_OF_SPEECH
from relatum.graph.wordnet.view import WordNet


def read_ic(wordnet: WordNet, path: Path) -> Floats:
    """Read NLTK's format: a header, then "1740n 1915712 ROOT" and so on. A count of 0 is taken as tiny."""
    counts, ic = {"n": {}, "v": {}}, np.zeros(wordnet.names.size)  # type: ignore[var-annotated]
    totals = {"n": 0.0, "v": 0.0}
    lines = _read(path).strip().splitlines()
    for number, line in enumerate(lines, 1):
        if line.strip() and not line.startswith("wnver::"):
            try:
                synset, count, *root = line.split()
                counts[synset[-1]][int(synset[:-1])] = float(count)
                totals[synset[-1]] += float(count) * bool(root)
            except (ValueError, KeyError):
                raise InputError(
                    f"Line {number} of {path} is not like '1740n 1915712': no NLTK IC file."
                ) from None
    for pos, listed in counts.items():
        nodes = np.flatnonzero(wordnet.pos == PARTS_OF_SPEECH.index(pos))
        nodes = nodes[np.argsort(wordnet.offsets[nodes])]
        theirs, ours = np.array(list(listed), np.int64), wordnet.offsets[nodes]
        places = np.searchsorted(ours, theirs - MAX_SHIFT)
        if (
            not totals[pos] > 0
            or len(theirs) < 0.99 * len(ours)
            or places.max() == len(ours)
            or np.abs(ours[places] - theirs).max() > MAX_SHIFT
        ):
            raise InputError(
                f"{path} is cut off, or was made for another WordNet than the store's. "
                "Use a file for this version, or ic=semcor, intrinsic or corpus."
            )
        found = np.zeros(len(nodes))
        found[places] = list(listed.values())
        ic[nodes] = np.maximum(np.log(totals[pos] / np.maximum(found, found[found > 0].min() / 2)), 0)
    return frozen(ic)


def _read(path: Path) -> str:
    """The file at `path` or, given a bare name such as "ic-brown.dat", the one in NLTK's data."""
    if path.exists():
        return read_text(path)
    import nltk

    try:
        return str(nltk.data.find(f"corpora/wordnet_ic.zip/wordnet_ic/{path}").open().read().decode())
    except (LookupError, ValueError, OSError):
        raise MeasureError(
            f"The option ic must be semcor, intrinsic, corpus or an NLTK IC file. There is no file {path}."
        ) from None
