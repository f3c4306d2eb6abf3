"""Every way to write a wordnet's words and synsets, with the senses that each may mean."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relatum.core.arrays import Floats, Ints, WeightedRows, group, offsets, select
from relatum.graph.concepts.derived import parts_of_speech
from relatum.text.forms import ENDINGS, fold_each, loosen
from relatum.text.languages import language_code
from relatum.text.tokens import stop_words

# How much less a sense counts when it is reached through a base form.
INFLECTED = 0.3


def spelling_table(tables: Mapping[str, pa.Table], language: str) -> tuple[pa.Array, WeightedRows]:
    """Folded spellings, and for each its synsets, likeliest first, with weights that sum to 1.

    The words come first, in the order of their ids; then the synsets' names, likewise; then regular
    inflections, and spellings without hyphens or accents.
    """
    words, names = _folded(tables["Word"]["form"], language), _folded(tables["Synset"]["name"], language)
    word, synset, rank, count = (tables["SENSE"][c].to_numpy() for c in ("src", "dst", "rank", "count"))
    entry = 4 * word.astype(np.int64) + parts_of_speech(tables["Synset"]["pos"])[synset]
    senses = group(entry, np.arange(len(entry)), 4 * len(words))
    readings = _readings(words, np.flatnonzero(np.diff(senses.starts)), tables["FORM_OF"], language)

    keys, forms = pa.concat_arrays([words, names]), pc.unique(readings["form"])
    keys = pa.concat_arrays([keys, forms.filter(pc.invert(pc.is_in(forms, keys)))])
    key, factor = pc.index_in(readings["form"], keys).to_numpy(), readings["factor"].to_numpy()
    starts, places = select(senses.starts, readings["entry"].to_numpy())
    chosen, sizes, own = senses.ids[places], np.diff(starts), np.arange(len(names))
    weights = np.repeat(factor, sizes) * sense_weights(count, rank)[chosen]
    return keys, _merge(
        np.concatenate([np.repeat(key, sizes), len(words) + own]),
        np.concatenate([synset[chosen], own]),
        np.concatenate([weights, np.ones(len(own))]),
        len(keys),
    )


def _folded(column: pa.ChunkedArray, language: str) -> pa.Array:
    return pa.array(fold_each(column.to_pylist(), language), pa.string())


def _spelled(forms: pa.Array, entries: Ints, factor: float) -> pa.Table:
    return pa.table({"form": forms, "entry": entries, "factor": np.full(len(entries), factor)})


def _readings(words: pa.Array, entries: Ints, irregular: pa.Table, language: str) -> pa.Table:
    """A row for each spelling of each entry, which is 4 * word + part of speech."""
    forms, parts = words.take(irregular["src"].to_numpy()), parts_of_speech(irregular["pos"])
    listed = _spelled(forms, 4 * irregular["dst"].to_numpy().astype(np.int64) + parts, INFLECTED)
    regular = _regular(words, entries, listed) if language_code(language) == "en" else ()
    exact = pa.concat_tables([_spelled(words.take(entries // 4), entries, 1.0), listed, *regular])
    marked = exact.filter(pc.match_substring_regex(exact["form"], r"-|[^\x00-\x7f]"))
    loose = marked.set_column(0, "form", pa.array(map(loosen, marked["form"].to_pylist()), pa.string()))
    return pa.concat_tables([exact, loose.filter(pc.invert(pc.is_in(loose["form"], exact["form"])))])


def _regular(words: pa.Array, entries: Ints, irregular: pa.Table) -> Iterator[pa.Table]:
    """English inflections, but for forms that the wordnet lists as irregular in that part of speech."""
    in_own_right = pa.concat_arrays([words, pa.array(sorted(stop_words("en")))])
    in_own_right = in_own_right.filter(pc.less_equal(pc.utf8_length(in_own_right), 5))
    for part, pos in enumerate("nvar"):
        listed = irregular.filter(irregular["entry"].to_numpy() % 4 == part)["form"]
        bases = _spelled(words.take(entries // 4), entries, INFLECTED).filter(entries % 4 == part)
        for ending, tail in ENDINGS[pos]:
            rows = bases.filter(pc.match_substring_regex(bases["form"], f".{tail}$"))
            stems = pc.utf8_slice_codeunits(rows["form"], 0, -len(tail)) if tail else rows["form"]
            forms = pc.binary_join_element_wise(stems, ending, "")
            wrong = pc.or_(pc.is_in(forms, listed), pc.ends_with(forms, "ss"))
            if ending != "ing":  # "has" is no plural of "ha", nor "bed" a past of "be".
                short = pc.less_equal(pc.utf8_length(rows["form"]), 2)
                wrong = pc.or_(wrong, pc.and_(short, pc.is_in(forms, in_own_right)))
            yield rows.set_column(0, "form", forms).filter(pc.invert(wrong))


def _merge(key: Ints, synset: Ints, weight: Floats, size: int) -> WeightedRows:
    """Rows by key, with each synset once, at its greatest weight."""
    order = np.lexsort((synset, -weight, key))
    first = np.unique(key[order] << 32 | synset[order], return_index=True)[1]
    order = order[np.sort(first)]
    key, weight = key[order], weight[order]
    total = np.bincount(key, weight, size)
    starts = offsets(np.bincount(key, minlength=size))
    return WeightedRows(starts, synset[order].astype(np.int32), weight / total[key])


def sense_weights(counts: Ints, ranks: Ints) -> Floats:
    """A sense's prior, up to a factor: its tag count + 1 / its rank."""
    return counts + 1 / np.maximum(ranks, 1)
