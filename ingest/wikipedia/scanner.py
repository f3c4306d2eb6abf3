"""The second pass over wikitext, which finds links, templates and plain text in linear time.

Everything is copied to the plain text as it is read. Brackets that open push a frame on a stack; when
they close, the text is wound back to where the frame began if it is no prose, and what a link's frame
holds is its label. So markup that is never closed degrades to text, and nothing is read twice.
"""

# ruff: noqa: SIM109  (numba compiles `in` to a loop)

from typing import NamedTuple, cast

import numpy as np

from relatum.core.arrays import Bools, Ints
from relatum.core.kernels import kernel
from relatum.core.strings import probe
from relatum.ingest.wikipedia.tags import (
    BANG,
    CLOSE_BRACE,
    CLOSE_BRACKET,
    DASH,
    END,
    GAP,
    HIDE,
    LESS,
    MORE,
    NEWLINE,
    OPEN_BRACE,
    OPEN_BRACKET,
    PIPE,
    SHOW,
    SLASH,
    SPACE,
    is_bracket,
    is_letter,
)

MAX_DEPTH = 64
MAX_LABEL_BYTES = 255
MAX_WORD_BYTES = 96
ZERO = cast(int, np.int64(0))  # For a plain 0, numba would compile each function that is passed it twice.

# What a link's prefix or a file's parameter means. The frames are of the first five kinds and the last two.
ARTICLE, OTHER, CATEGORY, LANGUAGE, FILE, OPTION, TEMPLATE, REFERENCE = range(8)

# The columns of a frame: its kind, where its text and a file's current parameter start in the output,
# where its target or name lies in the input, and how many links came before it.
KIND, TEXT, PARAMETER, START, STOP, LINKS = range(6)

QUOTE, COLON, EQUALS, UNDERSCORE, PLUS, LETTER_P, LETTER_X = b"':=_+px"
# The bytes that matter in prose, and the fewer that do in a template or a reference.
_BRACKETS = [END, HIDE, SHOW, *b"[]{}"]
_IS_MARKUP = np.array([np.isin(range(256), [*_BRACKETS, *more]) for more in ([GAP, *b"\n|!':=_"], [])])
_IS_INDENT = np.isin(np.arange(256), list(b" \t*#:;"))


class Words(NamedTuple):
    """`Strings` of prefixes, each with ":" after it, and file options, each with "|"; and their meanings.

    One more meaning, the last, is that of any other word.
    """

    starts: Ints
    data: Ints
    slots: Ints
    meanings: Ints


class Scan(NamedTuple):
    """Page `i`'s plain text is `text[starts[i]:text_ends[i]]`, before white space is collapsed.

    A row of `links` is the page, ARTICLE or CATEGORY, the target's span in the input, and the label's
    span in `labels`. A row of `templates` is the page, the name's span in the input, the position of the
    closing braces, and the span of `links` that it holds. Behaviour switches count as templates.
    """

    text: Ints
    text_ends: Ints
    labels: Ints
    links: Ints
    templates: Ints


def scan(data: Ints, starts: Ints, words: Words) -> Scan:
    """Scan the pages that `strip_tags` gives."""
    text, labels = np.empty((2, len(data)), np.uint8)
    links, templates = np.empty((2, len(data) // 4, 6), np.int32)
    found = Scan(text, np.empty(len(starts) - 1, np.int64), labels, links, templates)
    stack, word = np.empty((MAX_DEPTH, 6), np.int64), np.empty(MAX_WORD_BYTES + 1, np.uint8)
    link_count, template_count = _scan(data, starts, words, _IS_MARKUP, _IS_INDENT, stack, word, *found)
    return found._replace(links=links[:link_count], templates=templates[:template_count])


@kernel
def _scan(
    data: Ints,
    starts: Ints,
    words: Words,
    is_markup: Bools,
    is_indent: Bools,
    stack: Ints,
    word: Ints,
    out: Ints,
    ends: Ints,
    labels: Ints,
    links: Ints,
    templates: Ints,
) -> tuple[int, int]:
    """Read at `i` and write at `o`, which is never ahead of it. Returns the counts of links and templates."""
    link_count = template_count = ZERO
    for page in range(len(starts) - 1):
        i = o = label = starts[page]
        end, top = starts[page + 1] - 1, -1
        # Where the table cell, or the line of table attributes, began; the frame that holds an external link.
        cell, attributes, external = -1, -1, -2
        is_block = is_heading = False
        while True:
            inside = stack[top, KIND] if top >= 0 else -1
            mode = np.uint64(inside >= TEMPLATE)
            while not is_markup[mode, data[np.uint64(i)]]:
                out[np.uint64(o)] = data[np.uint64(i)]
                i, o = i + 1, o + 1
            if i == end:
                break
            byte, is_double = data[i], data[i + 1] == data[i]
            step, emit, opens, start, stop = 1, -1, -1, i + 2, -1
            if is_double and byte == OPEN_BRACKET:
                stop = _target_end(data, start)
            elif is_double and byte == UNDERSCORE:
                stop = _switch_end(data, start)

            if byte == OPEN_BRACKET and stop >= 0:
                opens, start, shown = _prefix(data, i + 2, stop, words, word)
                step = (stop + 1 if data[stop] == PIPE else stop if opens == FILE else shown) - i
                emit = SPACE if opens == FILE else -1
                top -= ARTICLE <= inside < FILE  # Only a caption can hold a link.
            elif byte == CLOSE_BRACKET and external == top:
                external = -2
            elif inside == FILE and (byte == PIPE or (byte == CLOSE_BRACKET and is_double)):
                o = _keep_caption(out, stack[top, TEXT], stack[top, PARAMETER], o, words, word)
                stack[top, PARAMETER] = o
                if byte == CLOSE_BRACKET:
                    step, emit, top = 2, NEWLINE if o > stack[top, TEXT] else -1, top - 1
            elif byte == CLOSE_BRACKET and is_double:
                step = 2
                if inside == ARTICLE or inside == CATEGORY:
                    first, room = label, min(MAX_LABEL_BYTES, end - label)
                    if inside == ARTICLE:
                        label += _copy_label(out, stack[top, TEXT], o, data, i + 2, labels, label, room)
                    _put(links, link_count, page, inside, stack[top, START], stack[top, STOP], first, label)
                    link_count += 1
                if ARTICLE <= inside < FILE:
                    o, top = o if inside <= OTHER else stack[top, TEXT], top - 1

            elif byte == OPEN_BRACE and is_double:
                step, opens = 2, TEMPLATE
            elif byte == HIDE:
                opens = REFERENCE
            elif byte == SHOW or (byte == CLOSE_BRACE and is_double):
                kind, frame = REFERENCE if byte == SHOW else TEMPLATE, top
                while frame >= 0 and stack[frame, KIND] < kind:
                    frame -= 1
                step = 1 + (kind == TEMPLATE)
                if frame >= 0 and stack[frame, KIND] == kind:
                    o, top, start = stack[frame, TEXT], frame - 1, stack[frame, START]
                    if kind == TEMPLATE:
                        stop, first = _name_end(data, start), stack[frame, LINKS]
                        _put(templates, template_count, page, start, stop, i, first, link_count)
                        template_count += 1
                        is_parameter = data[start] == OPEN_BRACE and data[start + 1] != OPEN_BRACE
                        step += is_parameter and data[i + 2] == CLOSE_BRACE
            elif byte == UNDERSCORE and stop >= 0:
                _put(templates, template_count, page, i, stop, stop, link_count, link_count)
                step, template_count = stop - i, template_count + 1

            elif byte == NEWLINE and top >= 0:
                emit, external = SPACE, -2
            elif byte == NEWLINE:
                o, was_block, at = o if attributes < 0 else attributes, is_block, i + 1
                while is_indent[data[at]] or (data[at] == DASH and DASH in (data[at + 1], data[at - 1])):
                    at += 1
                first, second = data[at], data[at + (data[at] != END)]
                is_table = (first == OPEN_BRACE and second == PIPE) or (first == PIPE and second == DASH)
                is_cell, is_heading = first == PIPE or first == BANG, first == EQUALS
                is_block = at > i + 1 or is_table or is_cell or is_heading or first == NEWLINE
                step = at - i + is_cell + (first == PIPE and (second == PLUS or second == CLOSE_BRACE))
                emit, external = NEWLINE if is_block or was_block else SPACE, -2
                cell, attributes = o + 1 if is_cell else -1, o + 1 if is_table else -1
            elif top < 0 and cell >= 0 and is_double and (byte == PIPE or byte == BANG):
                step, emit, cell = 2, NEWLINE, o + 1
            elif top < 0 and cell >= 0 and byte == PIPE:
                o = cell
            elif (byte == QUOTE and is_double) or (byte == EQUALS and is_heading and top < 0):
                while data[i + step] == byte:
                    step += 1
            elif byte == COLON and data[i + 1] == SLASH and data[i + 2] == SLASH:
                start, stop = _address(data, i)
                if data[start - 1] == OPEN_BRACKET:
                    start, external = start - 1, top
                o, step = o - (i - start), stop - i
            elif byte > GAP:
                emit = byte

            if emit >= 0:
                out[o] = emit
                o += 1
            if opens >= 0:
                top = (top + 1) % MAX_DEPTH
                external = external if external < top else -2
                stack[top, KIND], stack[top, TEXT], stack[top, PARAMETER] = opens, o, o
                stack[top, START], stack[top, STOP], stack[top, LINKS] = start, stop, link_count
            i += step
        ends[page] = o if attributes < 0 else min(o, attributes)
    return link_count, template_count


@kernel
def _put(rows: Ints, row: int, a: int, b: int, c: int, d: int, e: int, f: int) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3], rows[row, 4], rows[row, 5] = a, b, c, d, e, f


@kernel
def _target_end(data: Ints, i: int) -> int:
    """Where the target that starts at `i` meets its "|" or "]]", or -1 if it cannot be a title."""
    while data[i] >= SPACE and data[i] != PIPE and not is_bracket(data[i]):
        is_address = data[i] == COLON and data[i + 1] == SLASH and data[i + 2] == SLASH
        if is_address or data[i] == LESS or data[i] == MORE:
            return -1
        i += 1
    return i if data[i] == PIPE or (data[i] == CLOSE_BRACKET and data[i + 1] == CLOSE_BRACKET) else -1


@kernel
def _prefix(data: Ints, start: int, stop: int, words: Words, word: Ints) -> tuple[int, int, int]:
    """The kind of a link, where its title starts, and where its text does if it has no label."""
    shown = start
    while data[shown] == SPACE:
        shown += 1
    is_escaped = data[shown] == COLON
    shown = shown + 1 if is_escaped else start
    for colon in range(shown, stop):
        if data[colon] == COLON:
            kind = _meaning(data, shown, colon, data[colon], words, word)
            if kind != ARTICLE:
                return OTHER if is_escaped else kind, colon + 1, shown
            break
    return ARTICLE, start, shown


@kernel
def _meaning(data: Ints, start: int, end: int, last: int, words: Words, word: Ints) -> int:
    """Look up `data[start:end]` with the byte `last` after it, whatever its case and spacing."""
    size, is_gap = ZERO, False
    for i in range(start, end):
        if data[i] <= SPACE or data[i] == UNDERSCORE:
            is_gap = size > 0
        elif size + 2 > MAX_WORD_BYTES:
            return ARTICLE
        else:
            word[size] = SPACE
            word[size + is_gap] = data[i] | 0x20 if is_letter(data[i]) else data[i]
            size, is_gap = size + is_gap + 1, False
    word[size] = last
    slot = probe(words.starts, words.data, words.slots, word, ZERO, size + 1)
    return np.int64(words.meanings[words.slots[slot]])  # type: ignore[return-value]


@kernel
def _keep_caption(out: Ints, text: int, start: int, end: int, words: Words, word: Ints) -> int:
    """Drop a file's parameter `out[start:end]`, or make it the caption at `text`. Returns the text's end."""
    first, last = start, end
    while first < last and out[first] <= SPACE:
        first += 1
    while first < last and out[last - 1] <= SPACE:
        last -= 1
    name = first
    while name < last and out[name] > SPACE and out[name] != EQUALS:
        name += 1
    is_size = 2 <= last - first <= 12 and out[last - 2] == LETTER_P and out[last - 1] == LETTER_X
    if first == last or is_size or (name < last and out[name] == EQUALS):
        return start
    if _meaning(out, first, last, np.uint8(PIPE), words, word) == OPTION:  # type: ignore[arg-type]
        return start
    for i in range(last - first):
        out[text + i] = out[first + i]
    return text + last - first


@kernel
def _copy_label(
    out: Ints, start: int, end: int, data: Ints, trail: int, labels: Ints, at: int, room: int
) -> int:
    """Copy `out[start:end]` and the letters at `data[trail]` to `labels[at]` if they fit, and count them."""
    stop = trail
    while _letter_size(data, stop):
        stop += _letter_size(data, stop)
    if end == start or end - start + stop - trail > room:
        return 0
    for i in range(end - start):
        labels[at + i] = out[start + i]
    for i in range(stop - trail):
        labels[at + end - start + i] = data[trail + i]
    return end - start + stop - trail


@kernel
def _letter_size(data: Ints, i: int) -> int:
    """The bytes of the letter at `i`, if it is a small ASCII one or of another script with spaces; else 0."""
    if not 0xC3 <= data[i] <= 0xE1:
        return int(97 <= data[i] <= 122)
    code = (data[i] & 0x1F) << 6 | data[i + 1] & 0x3F
    if data[i] >= 0xE0:  # From Devanagari to Sinhala, less the dandas; and Georgian.
        code = code << 6 | data[i + 2] & 0x3F
        return 3 if (0x900 <= code <= 0xDFF and code | 1 != 0x965) or 0x10D0 <= code <= 0x10FA else 0
    is_european = code <= 0x586 and code | 0x20 != 0xF7 and not 0x55A <= code <= 0x55F
    is_arabic = 0x621 <= code <= 0x65F or 0x671 <= code <= 0x6D3
    return 2 if is_european or 0x5D0 <= code <= 0x5EA or is_arabic else 0


@kernel
def _name_end(data: Ints, i: int) -> int:
    while data[i] > GAP and data[i] != PIPE and not is_bracket(data[i]):
        i += 1
    return i


@kernel
def _switch_end(data: Ints, start: int) -> int:
    """The position after a behaviour switch such as `__NOTOC__`, whose name starts at `start`, or -1."""
    i = start
    while (
        65 <= data[i] <= 90
        or data[i] >= 0x80
        or (data[i] == UNDERSCORE and i > start and data[i + 1] != data[i])
    ):
        i += 1
    return i + 2 if i > start and data[i] == UNDERSCORE else -1


@kernel
def _address(data: Ints, colon: int) -> tuple[int, int]:
    """The span of the web address whose "://" is at `colon`."""
    start = stop = colon
    while is_letter(data[start - 1]):
        start -= 1
    while data[stop] > SPACE and data[stop] != PIPE and not is_bracket(data[stop]):
        stop += 1
    return start, stop


@kernel
def gather(data: Ints, starts: Ints, ends: Ints, newline: int, out: Ints, offsets: Ints) -> None:
    """Join spans of `data`, trimmed, with each run of white space one space, or `newline` if it has one."""
    o = 0
    for i in range(len(starts)):
        first, gap = o, 0
        for j in range(np.uint64(starts[i]), np.uint64(ends[i])):
            if data[j] > SPACE:
                out[np.uint64(o)] = gap
                o += gap > 0 and o > first
                out[np.uint64(o)] = data[j]
                o, gap = o + 1, 0
            else:
                gap = newline if data[j] == NEWLINE or gap == NEWLINE else SPACE
        offsets[i + 1] = o
