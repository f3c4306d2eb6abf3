"""Building the text index in linear time, and in memory that depends only on the vocabulary.

The text is scanned to a file of word ids. Those are rewritten as terms, and each occurrence is sent to the
bucket of its term. Each bucket is then small enough to be sorted in memory.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from relatum.core.arrays import Ints, offsets, owners
from relatum.core.kernels import CORES, in_threads, kernel
from relatum.core.progress import task
from relatum.core.strings import Strings
from relatum.graph.corpus.scanner import Scanned, Vocabulary, scan_bytes
from relatum.graph.store.cache import CacheWriter, load_array
from relatum.graph.store.snapshot import Source
from relatum.text.languages import localise, rule_mark
from relatum.text.stems import STOP, stems

BUCKET = 1 << 23  # Occurrences.
WORDS_AT_ONCE = 1 << 19
PARTS_AT_ONCE = min(2 * CORES, 8)  # The most parts or buckets in memory at once.


def build(source: Source, out: CacheWriter) -> None:
    parts = source.files("text")
    with task("Indexing the text", 3 * len(parts)) as advance:
        vocabulary, uses = _scan_parts(parts, source.details["language"], out.folder, advance)
        terms, counts, stops = number_terms(vocabulary, uses, source.details["language"], out)
        del vocabulary
        starts = offsets(np.where(np.arange(len(counts)) < stops, 0, counts))
        buckets = np.unique(starts[:-1] // BUCKET, return_inverse=True)[1].astype(np.int32)
        buckets[:stops] = -1
        out["postings.starts"], out["counts"], out["stops"] = starts, counts, np.array([stops])
        _rewrite_parts(len(parts), terms, buckets, out, advance)
        _sort_buckets(buckets, starts, out)
        advance(len(parts))


def _batches(count: int) -> Iterator[range]:
    return (range(start, min(start + PARTS_AT_ONCE, count)) for start in range(0, count, PARTS_AT_ONCE))


def _scan_parts(
    parts: list[Path], language: str, folder: Path, advance: Callable[[float], None]
) -> tuple[Vocabulary, Ints]:
    """Write each part as word ids. Returns the words, and how often each is used."""
    vocabulary, uses = Vocabulary(), np.zeros(1, np.int64)
    for batch in _batches(len(parts)):
        for number, (part, counts) in zip(
            batch, in_threads(partial(_scan_part, language), [parts[i] for i in batch]), strict=True
        ):
            used, own = np.flatnonzero(counts), part.vocabulary
            words = np.zeros(own.size, np.int32)
            words[used] = vocabulary.add_spans(own.data, own.starts[used], own.starts[used + 1])
            if len(uses) < vocabulary.size:
                uses = np.pad(uses, (0, 2 * vocabulary.size - len(uses)))
            uses[words[used]] += counts[used]
            with (folder / f"{number}.part").open("wb") as file:
                for array in (words, part.tokens, part.sentences, part.documents):
                    np.save(file, array)
            advance(1)
    return vocabulary, uses[: vocabulary.size]


def _scan_part(language: str, path: Path) -> tuple[Scanned, Ints]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    texts = pq.ParquetFile(path).read(["text"], use_threads=False)["text"]
    if rule_mark(language):
        texts = pa.chunked_array(
            [[localise(text, language) for text in texts.to_pylist()]], pa.large_string()
        )
    texts = texts.cast(pa.large_string()).combine_chunks()
    _, bounds, data = texts.buffers()
    starts = np.frombuffer(bounds, np.int64)[: len(texts) + 1].copy()
    part = scan_bytes(data.to_pybytes() if data else b"", starts)
    return part, np.bincount(part.tokens, minlength=part.vocabulary.size)


def number_terms(words: Vocabulary, uses: Ints, language: str, out: CacheWriter) -> tuple[Ints, Ints, int]:
    """Stem each word once, and number the stems: the empty one, the stop words, then by falling count.

    Returns each word's term, each term's count, and the number of stop words.
    """
    keys, key_of = Vocabulary(), np.zeros(words.size, np.int32)
    for start in range(1, words.size, WORDS_AT_ONCE):
        some = np.arange(start, min(start + WORDS_AT_ONCE, words.size))
        key_of[some] = keys.add(stems(words.texts(some), language))
    counts = np.bincount(key_of, uses, keys.size).astype(np.int64)
    is_stop = np.append(True, keys.data[keys.starts[1 : keys.size]] == ord(STOP))  # The empty word is one.
    order = np.argsort(np.where(is_stop, -np.inf, -counts), kind="stable")
    term_of = np.zeros(keys.size, np.int32)
    term_of[order] = np.arange(len(order))
    commonest, by_use = np.zeros(keys.size, np.int64), np.argsort(-uses, kind="stable")
    found, first = np.unique(key_of[by_use], return_index=True)
    commonest[found] = by_use[first]
    out.save("stems", _strings(keys, order))
    out.save("words", _strings(words, commonest[order]))
    return term_of[key_of], counts[order], int(is_stop.sum())


def _strings(vocabulary: Vocabulary, ids: Ints) -> Strings:
    import pyarrow as pa

    buffers = [None, pa.py_buffer(vocabulary.starts), pa.py_buffer(vocabulary.data)]
    return Strings.of(
        pa.chunked_array([pa.Array.from_buffers(pa.large_string(), vocabulary.size, buffers).take(ids)])
    )


def _rewrite_parts(
    count: int, terms: Ints, buckets: Ints, out: CacheWriter, advance: Callable[[float], None]
) -> None:
    """Write the text as terms, count their documents, and send (term, sentence) pairs to the buckets."""

    def rewrite(number: int) -> tuple[Ints, ...]:
        path = out.folder / f"{number}.part"
        with path.open("rb") as file:
            words, tokens, sentences, documents = (load_array(file) for _ in range(4))
        path.unlink()
        own, places = np.unique(terms[words], return_inverse=True)
        held, uses = _renumber(tokens, sentences[documents], places.astype(np.int32), len(own))
        bounds = offsets(np.bincount(buckets[own] + 1, uses, buckets.max() + 2).astype(np.int64)[1:])
        return (
            tokens,
            sentences,
            documents,
            own,
            held,
            bounds,
            _to_buckets(tokens, sentences, own, buckets[own], bounds),
        )

    frequencies, seen_tokens, seen_sentences, seen_documents = np.zeros(len(buckets), np.int32), 0, 0, 0
    with (
        out.appending("sentences.ids", np.int32) as add_tokens,
        out.appending("sentences.starts", np.int64) as add_sentences,
        out.appending("documents", np.int64) as add_documents,
        out.appending("owners", np.int32) as add_owners,
    ):
        add_sentences(np.zeros(1))
        add_documents(np.zeros(1))
        for batch in _batches(count):
            for tokens, sentences, documents, own, held, bounds, pairs in in_threads(rewrite, batch):
                add_tokens(tokens)
                add_sentences(sentences[1:] + seen_tokens)
                add_documents(documents[1:] + seen_sentences)
                add_owners(owners(documents) + seen_documents)
                frequencies[own] += held
                pairs[:, 1] += seen_sentences
                for bucket in np.flatnonzero(np.diff(bounds)):
                    with (out.folder / f"{bucket}.bucket").open("ab") as file:
                        file.write(pairs[bounds[bucket] : bounds[bucket + 1]].data)
                seen_tokens += len(tokens)
                seen_sentences += len(sentences) - 1
                seen_documents += len(documents) - 1
                advance(1)
    out["document_counts"] = frequencies


def _sort_buckets(buckets: Ints, starts: Ints, out: CacheWriter) -> None:
    """Write each term's sentences, in order."""
    firsts = np.searchsorted(buckets, np.arange(buckets.max() + 2))

    def sort(bucket: int) -> Ints:
        first, last, path = firsts[bucket], firsts[bucket + 1], out.folder / f"{bucket}.bucket"
        cursors = starts[first:last] - starts[first]
        sentences = np.empty(starts[last] - starts[first], np.int32)
        with path.open("rb") as file:
            while len(pairs := np.fromfile(file, np.int32, 1 << 22)):
                _place(pairs, first, cursors, sentences)
        path.unlink()
        return sentences

    with out.appending("postings.ids", np.int32) as add:
        for batch in _batches(len(firsts) - 1):
            for sentences in in_threads(sort, batch):
                add(sentences)


@kernel
def _renumber(tokens: Ints, documents: Ints, places: Ints, size: int) -> tuple[Ints, Ints]:
    """Replace each token by its `places`. Returns how many documents hold each of those, and its uses."""
    held, uses, last = np.zeros(size, np.int32), np.zeros(size, np.int32), np.zeros(size, np.int32)
    for document in range(1, len(documents)):
        for i in range(documents[document - 1], documents[document]):
            place = tokens[i] = places[tokens[i]]
            held[place] += last[place] != document
            uses[place] += 1
            last[place] = document
    return held, uses


@kernel
def _to_buckets(tokens: Ints, sentences: Ints, terms: Ints, buckets: Ints, bounds: Ints) -> Ints:
    """Replace each token by its `terms`. Returns the (term, sentence) pairs, grouped by bucket."""
    pairs, cursors = np.empty((bounds[-1], 2), np.int32), bounds.copy()
    for sentence in range(len(sentences) - 1):
        for i in range(sentences[sentence], sentences[sentence + 1]):
            bucket, tokens[i] = buckets[tokens[i]], terms[tokens[i]]
            if bucket >= 0:
                pairs[cursors[bucket], 0], pairs[cursors[bucket], 1] = tokens[i], sentence
                cursors[bucket] += 1
    return pairs


@kernel
def _place(pairs: Ints, first: int, cursors: Ints, sentences: Ints) -> None:
    """Put the sentence of each pair in the next free place of its term."""
    for i in range(0, len(pairs), 2):
        sentences[cursors[pairs[i] - first]] = pairs[i + 1]
        cursors[pairs[i] - first] += 1
