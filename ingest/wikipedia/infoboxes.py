"""The infobox field that each link stands in, read with mwparserfromhell."""

import numpy as np
from mwparserfromhell.nodes import Template
from mwparserfromhell.parser import Parser, ParserError

from relatum.core.arrays import Ints
from relatum.core.workers import stop_if_abandoned

MAX_INFOBOX_BYTES = 1 << 17


def field_names(data: Ints, templates: Ints, infoboxes: Ints, positions: Ints) -> list[str]:
    """The field of the innermost infobox round each link at `positions`, or "".

    `infoboxes` are some of `Scan.templates`, in which an inner one comes before the one that holds it. Any
    outermost template may yet be learnt to be an infobox, so its fields are read too.
    """
    fields = [""] * len(positions)
    outermost = templates[templates[:, 1] <= np.minimum.accumulate(templates[::-1, 1])[::-1]]
    others = outermost[~np.isin(outermost[:, 1], infoboxes[:, 1])]
    for _, start, _, stop, first, last in np.concatenate([others, infoboxes[::-1]]).tolist():
        stop_if_abandoned()
        if first < last and stop - start <= MAX_INFOBOX_BYTES:
            names, ends = _fields(data[start - 2 : stop + 2].tobytes().decode())
            found = np.searchsorted(ends, positions[first:last] - (start - 2))
            fields[first:last] = [names[field] for field in found]
    return fields


def _fields(source: str) -> tuple[list[str], list[int]]:
    """The parts of a template by name, the first and last being "", and the byte at which each ends."""
    try:
        template = Parser().parse(source, skip_style_tags=True).nodes[0]
    except (ParserError, RecursionError):
        template = None
    if not isinstance(template, Template):
        return [""], []
    names = [" ".join(str(parameter.name).split()) for parameter in template.params]
    sizes = [1 + len(str(part).encode()) for part in (template.name, *template.params)]
    return ["", *names, ""], (np.cumsum(sizes) + 1).tolist()
