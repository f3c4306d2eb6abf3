"""An explanation as a picture. Lengths are in points, and y runs downwards."""

import io
import math
import threading
import warnings
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from relatum.core.errors import InputError, MissingExtraError
from relatum.core.progress import log
from relatum.measures.explanation import Evidence, Reasons, Sense
from relatum.text.forms import printable

try:
    from matplotlib import font_manager, patches, style
    from matplotlib.figure import Figure
    from matplotlib.path import Path as Curve
    from matplotlib.textpath import text_to_path
except ImportError as error:
    raise MissingExtraError("plot") from error

WIDTH, MARGIN, GUTTER = 720, 28, 16
INK, GREY, LINE, CARD, BAR = "#1f2933", "#66727f", "#aab4bf", "#f5f7fa", "#dcd7f5"
SIDES, SHARED = ("#1d6fb8", "#c2570c"), "#5f4bb6"
MOST_EVIDENCE, MOST_EVIDENCE_OF_A_PART = 12, 5

# No dates, so that the same explanation gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    ".svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
    ".png": {},
    ".pdf": {"CreationDate": None},
}
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "relatum",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
}
_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI")
_drawing = threading.Lock()  # matplotlib's settings belong to the whole process.


class Strip(NamedTuple):
    left: float
    width: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def middle(self) -> float:
        return self.left + self.width / 2


def draw(explanation: Reasons, path: Path) -> None:
    """Write the picture to an .svg, .png or .pdf file."""
    path, picture = path.expanduser(), io.BytesIO()
    suffix = path.suffix.lower()
    if suffix not in _METADATA:
        raise InputError(f"Cannot draw to {path}. End its name with .svg, .png or .pdf.")
    with _drawing, style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as complaints:
        warnings.filterwarnings("always", "Glyph")
        sheet = _Sheet()
        height = _page(sheet, explanation)
        sheet.figure.set_size_inches(WIDTH / 72, height / 72)
        sheet.axes.set(xlim=(0, WIDTH), ylim=(height, 0))
        sheet.figure.savefig(picture, format=suffix[1:], dpi=144, metadata=_METADATA[suffix])
    if suffix != ".svg" and any(str(complaint.message).startswith("Glyph") for complaint in complaints):
        log.warning("No font here has all the letters for %s. An .svg file uses the viewer's fonts.", path)
    try:
        path.write_bytes(picture.getvalue())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


class _Sheet:
    """A figure to write and draw on."""

    def __init__(self) -> None:
        self.figure = Figure()
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        installed = font_manager.get_font_names()
        self._fonts = ["sans-serif", *(name for name in _OTHER_SCRIPTS if name in installed)]

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        room: float,
        colour: str = INK,
        *,
        bold: bool = False,
        align: str = "left",
    ) -> float:
        """One line centred on `y`, cut short if it is wider than `room`. Returns its width."""
        text, font = printable(text)[:300], self._font(size, bold)
        while len(text) > 1 and (width := self._width(text, font)) > room:
            text = text[: min(int(len(text) * room / width), len(text) - 2)].rstrip() + "…"
        self.axes.text(x, y + 0.35 * size, text, fontproperties=font, color=colour, ha=align)
        return self._width(text, font)

    def paragraph(
        self, x: float, y: float, text: str, size: float, room: float, *, align: str = "left"
    ) -> float:
        """Up to three grey lines below `y`. Returns where they end."""
        lines: list[str] = []
        for word in printable(text[:600]).split():
            if lines and (len(lines) == 3 or self._width(f"{lines[-1]} {word}", self._font(size)) <= room):
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        for number, line in enumerate(lines):
            self.text(x, y + (number + 0.5) * 1.4 * size, line, size, room, GREY, align=align)
        return y + len(lines) * 1.4 * size

    def pill(
        self, x: float, y: float, text: str, size: float, room: float, colour: str | None, *, least: float = 0
    ) -> None:
        """A name in a rounded box: filled with `colour`, or plain."""
        ink = "white" if colour else INK
        written = self.text(x, y, text, size, room - size, ink, bold=bool(colour), align="center")
        width = min(max(written + 2 * size, least), room)
        self.box(Strip(x - width / 2, width), y - size, 2 * size, colour or "white", size, colour or LINE, 2)

    def box(
        self,
        at: Strip,
        top: float,
        height: float,
        fill: str,
        radius: float,
        edge: str = "none",
        layer: float = 0,
    ) -> None:
        shape = f"round,pad=0,rounding_size={min(radius, at.width / 2)}"
        self.axes.add_artist(
            patches.FancyBboxPatch(
                (at.left, top), at.width, height, shape, fc=fill, ec=edge, lw=0.8, zorder=layer
            )
        )

    def band(self, start: tuple[float, float], end: tuple[float, float], width: float, colour: str) -> None:
        """A curve that leaves and arrives level."""
        half = (start[0] + end[0]) / 2
        curve = Curve([start, (half, start[1]), (half, end[1]), end], [Curve.MOVETO, *[Curve.CURVE4] * 3])
        self.axes.add_artist(patches.PathPatch(curve, fill=False, ec=colour, lw=width, alpha=0.4))

    def arrow(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        self.axes.add_artist(
            patches.FancyArrowPatch(
                start, end, arrowstyle="-|>", mutation_scale=9, color=LINE, shrinkA=0, shrinkB=1
            )
        )

    def _font(self, size: float, bold: bool = False) -> font_manager.FontProperties:
        return font_manager.FontProperties(family=self._fonts, size=size, weight="bold" if bold else "normal")

    @staticmethod
    def _width(text: str, font: font_manager.FontProperties) -> float:
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def _score(why: Reasons) -> str:
    return "no score" if math.isnan(why.score) else f"{why.score:.3f}"


def _page(sheet: _Sheet, why: Reasons) -> float:
    """Draw it all, and return the height."""
    page, y = Strip(MARGIN, WIDTH - 2 * MARGIN), MARGIN + 12.0
    room = page.width - 20 - sheet.text(page.right, y, _score(why), 24, 180, bold=True, align="right")
    sheet.text(page.right, y + 24, why.measure, 11, 110, GREY, align="right")
    x = page.left + sheet.text(page.left, y, why.a, 20, room / 2 - 28, SIDES[0], bold=True) + 9
    x += sheet.text(x, y, "and", 20, 50, GREY) + 9
    sheet.text(x, y, why.b, 20, page.left + room - x, SIDES[1], bold=True)
    y = max(sheet.paragraph(page.left, y + 17, why.summary, 10.5, page.width - 125), y + 32) + 18
    if why.path:
        y = _path(sheet, why, page, y, 11) + 18
    if why.evidence or (why.senses and not why.path):
        y = _evidence(sheet, why, page, y) + 18
    half = (page.width - GUTTER) / 2
    bottoms = {Strip(page.left, half): y, Strip(page.right - half, half): y}
    for part in _flattened(why.parts):
        column = min(bottoms, key=bottoms.__getitem__)
        bottoms[column] = _card(sheet, part, column, bottoms[column]) + GUTTER
    return max(bottoms.values()) + MARGIN - GUTTER


def _flattened(parts: list[Reasons]) -> list[Reasons]:
    return [each for part in parts for each in (part, *_flattened(part.parts))]


def _card(sheet: _Sheet, part: Reasons, column: Strip, top: float) -> float:
    """One part of a combined measure."""
    inner = Strip(column.left + 14, column.width - 28)
    sheet.text(inner.left, top + 20, part.measure, 12, inner.width - 80, bold=True)
    sheet.text(inner.right, top + 20, _score(part), 12, 75, bold=True, align="right")
    y = sheet.paragraph(inner.left, top + 31, part.summary, 8.5, inner.width)
    if part.path:
        y = _path(sheet, part, inner, y + 10, 9)
    if part.evidence:
        y = _bars(sheet, part.evidence[:MOST_EVIDENCE_OF_A_PART], inner, y + 8, 9, 20)
    sheet.box(column, top, y + 10 - top, CARD, 8, layer=-1)
    return y + 10


def _path(sheet: _Sheet, why: Reasons, column: Strip, top: float, size: float) -> float:
    """The path as two arms that hang from its highest concept."""
    names, upwards = _path_nodes(why)
    heights = [0, *accumulate(1 if up else -1 for up in upwards)]
    apex, pitch = heights.index(max(heights)), 4.2 * size
    forks, last = 0 < apex < len(upwards), len(upwards)
    spread = min(column.width / 4, 125) * forks
    room = 2 * spread - 8 if forks else min(column.width, 380)
    places = [
        (column.middle + spread * ((i > apex) - (i < apex)), top + size + pitch * abs(i - apex))
        for i in range(len(names))
    ]
    colours = {apex: SHARED, 0: SIDES[0], last: SIDES[1]}
    for i, name in enumerate(names):
        sheet.pill(*places[i], name, size, column.width if i == apex else room, colours.get(i))
    for i, (step, up) in enumerate(zip(why.path, upwards, strict=True)):
        (x0, y0), (x1, y1) = places[i : i + 2] if up else places[i : i + 2][::-1]
        rim = math.copysign(size, y1 - y0)
        sheet.arrow((x0, y0 + rim), (x1 + (x0 - x1) / 8, y1 - rim))
        side = -1 if i < apex and forks else 1
        x, y = (x0 + x1) / 2 + side * (8 + abs(x1 - x0) / 4), (y0 + y1) / 2 - 3 * (x0 != x1)
        sheet.text(x, y, step.relation, 0.8 * size, 80, GREY, align="right" if side < 0 else "left")
    bottom = max(y for _, y in places) + size
    for end, sense in zip((0, last), why.senses, strict=False):
        x, y = places[end]
        if end == apex:
            continue
        bottom = max(
            bottom, sheet.paragraph(x, y + size + 4, sense.description, 0.85 * size, room - 8, align="center")
        )
    return bottom


def _path_nodes(why: Reasons) -> tuple[list[str], list[bool]]:
    """The concepts on the way from the first term to the second, and whether each step follows its edge."""
    first, *rest = why.path
    if rest:
        backwards = first.source in (rest[0].source, rest[0].target)
    else:
        backwards = bool(why.senses) and why.senses[0].concept == first.target
    names, upwards = [first.target if backwards else first.source], []
    for step in why.path:
        upwards.append(step.source == names[-1])
        names.append(step.target if upwards[-1] else step.source)
    return names, upwards


def _evidence(sheet: _Sheet, why: Reasons, page: Strip, top: float) -> float:
    """The two terms, joined through what they share by bands as wide as its weight."""
    evidence, wing = why.evidence[:MOST_EVIDENCE], 128
    middle = Strip(page.left + wing + 52, page.width - 2 * (wing + 52))
    pitch = 35 if any(item.description for item in evidence) else 26
    bottom = _bars(sheet, evidence, middle, top, 10.5, pitch)
    level = max((top + bottom - 3) / 2, top + 12)
    ends = ((why.a, page.left + wing / 2, middle.left), (why.b, page.right - wing / 2, middle.right))
    for side, (term, x, edge) in enumerate(ends):
        sheet.pill(x, level, term, 12, wing, SIDES[side], least=wing)
        start = (x + math.copysign(wing / 2 - 6, edge - x), level)
        for row, share in enumerate(_shares(evidence)):
            sheet.band(start, (edge, top + (row + 0.5) * pitch - 1.5), 0.6 + 6 * share, SIDES[side])
        senses = [sense for sense in why.senses if sense.term == term]
        bottom = max(bottom, _senses(sheet, senses, x, level + 18, wing - 8))
    return bottom


def _senses(sheet: _Sheet, senses: list[Sense], x: float, y: float, room: float) -> float:
    for sense in list(dict.fromkeys(senses))[:3]:
        if sense.concept != sense.term:
            sheet.text(x, y + 7, sense.concept, 9, room, align="center")
            y += 14
        if len(senses) == 1:
            y = sheet.paragraph(x, y, sense.description, 8, room, align="center")
    return y


def _bars(
    sheet: _Sheet, evidence: list[Evidence], column: Strip, top: float, size: float, pitch: float
) -> float:
    """A row for each piece of evidence, over a bar as long as its weight. A tall row has the description."""
    for row, (item, share) in enumerate(zip(evidence, _shares(evidence), strict=True)):
        y, height = top + row * pitch, pitch - 3
        sheet.box(column, y, height, CARD, 4)
        sheet.box(Strip(column.left, max(column.width * share, 1)), y, height, BAR, 4)
        weight = f"{item.weight:.3f}" if item.weight % 1 else f"{item.weight:,.0f}"
        room = (
            column.width - 24 - sheet.text(column.right - 8, y + height / 2, weight, size, 90, align="right")
        )
        described = pitch > 3 * size and bool(item.description)
        sheet.text(column.left + 8, y + height / 2 - 6 * described, item.label, size, room)
        if described:
            sheet.text(column.left + 8, y + height / 2 + 7, item.description, 8, room, GREY)
    return top + len(evidence) * pitch


def _shares(evidence: list[Evidence]) -> list[float]:
    """Each weight over the greatest in size; 0 for one that counts against."""
    most = max((abs(item.weight) for item in evidence), default=0)
    return [item.weight / most if item.weight > 0 else 0.0 for item in evidence]
