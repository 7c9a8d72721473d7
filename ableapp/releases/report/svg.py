"""Charts drawn as SVG on the server, so that a report needs no script."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from math import ceil, floor, log10

from ableapp.web.charts import GREY, Axis, Bars, Chart, Landmark, Line, Pen

WIDTH = 440
PLOT_HEIGHT = 250
LEFT = 58
RIGHT = 16
BELOW = 44
LEGEND_ROW = 17
_LETTER = 6.6  # the usual width of one, which is all that a legend needs
_GRID = "#e6eaee"
_DASHES = {"dash": "8 5", "dot": "2 4", "dashdot": "8 4 2 4", "longdash": "14 5"}

Attribute = str | float | None
Point = tuple[float, float]


def _tag(name: str, content: str = "", /, **attributes: Attribute) -> str:
    written = ""
    for key, value in attributes.items():
        if value is not None:
            shown = f"{value:.1f}" if isinstance(value, float) else str(value)
            written += f' {key.replace("_", "-")}="{escape(shown)}"'
    return f"<{name}{written}>{content}</{name}>"


def _text(words: str, x: float, y: float, anchor: str = "middle", **more: Attribute) -> str:
    printable = "".join(letter for letter in words if letter.isprintable())  # XML has no control characters
    return _tag("text", escape(printable), x=x, y=y, text_anchor=anchor, **more)


@dataclass(frozen=True)
class _Scale:
    """An axis whose values from `low` to `high` are drawn from `start` to `end`."""

    axis: Axis
    low: float
    high: float
    start: float
    end: float

    @classmethod
    def of(cls, axis: Axis, values: Sequence[float | None], start: float, end: float) -> "_Scale":
        if axis.range:
            return cls(axis, *axis.range, start, end)
        if axis.categories:
            return cls(axis, -0.5, len(axis.categories) - 0.5, start, end)
        known = [0, *(value for value in values if value is not None)]
        headroom = 0.04 * (max(known) - min(known)) or 1
        return cls(axis, min(known), max(known) + headroom, start, end)

    def at(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start)

    def ticks(self) -> list[tuple[float, str]]:
        if self.axis.named_places:
            return list(self.axis.named_places)
        step = max(_round_step((self.high - self.low) / 6), self.axis.step or 0)
        values = [count * step for count in range(ceil(self.low / step), floor(self.high / step) + 1)]
        return [(value, self._label(value)) for value in values]

    def _label(self, value: float) -> str:
        written = f"{100 * value:,.6g}%" if self.axis.percent else f"{value:,.6g}"
        return written.replace("-", "−")


def _round_step(least: float) -> float:
    """The first of … 0.5, 1, 2, 5, 10 … that is at least `least`."""
    power = 10 ** floor(log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _stroke(pen: Pen) -> dict[str, Attribute]:
    return {
        "stroke": pen.colour,
        "stroke_width": 0.8 * pen.width,
        "stroke_dasharray": _DASHES.get(pen.dash),
        "fill": "none",
    }


def _fill(bars: Bars) -> dict[str, Attribute]:
    """A hatched bar is drawn pale, which tells it apart on paper without colour."""
    return {"fill": bars.colour, "stroke": bars.colour, "fill_opacity": "0.25" if bars.is_hatched else None}


def _listed(points: list[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _points(line: Line, x: _Scale, y: _Scale) -> list[Point]:
    pairs = zip(line.x, line.y, strict=True)
    points = [(x.at(across), y.at(up)) for across, up in pairs if across is not None and up is not None]
    if not line.is_stepped:
        return points
    corners = []
    for (left, level), (right, _) in pairwise(points):
        corners += [(left, level), (right, level)]
    return corners


def _line(line: Line, x: _Scale, y: _Scale) -> Iterator[str]:
    points = _points(line, x, y)
    colour = line.pen.colour
    if line.is_filled and points:
        outline = [(points[0][0], y.at(0)), *points, (points[-1][0], y.at(0))]
        yield _tag("polygon", points=_listed(outline), fill=colour, fill_opacity="0.2")
    if line.is_joined:
        yield _tag("polyline", points=_listed(points), **_stroke(line.pen))
    for across, up, (low, high) in zip(line.x, line.y, line.intervals, strict=False):
        if across is None or up is None:
            continue
        if line.has_level_intervals:
            yield _tag("line", x1=x.at(low), x2=x.at(high), y1=y.at(up), y2=y.at(up), stroke=colour)
        else:
            yield _tag("line", x1=x.at(across), x2=x.at(across), y1=y.at(low), y2=y.at(high), stroke=colour)
    if line.marker:
        yield from (_mark(line, *point) for point in points)


def _mark(line: Line, across: float, up: float) -> str:
    is_open = line.marker and line.marker.symbol.endswith("-open")
    fill = "none" if is_open else line.pen.colour
    if line.marker and line.marker.symbol.startswith("diamond"):
        corners = [(across - 5, up), (across, up - 5), (across + 5, up), (across, up + 5)]
        return _tag("polygon", points=_listed(corners), fill=fill, stroke=line.pen.colour)
    return _tag("circle", cx=across, cy=up, r=4 if is_open else 3, fill=fill, stroke=line.pen.colour)


def _bars(series: Sequence[Bars], x: _Scale, y: _Scale) -> Iterator[str]:
    group_width = 0.8 * min(x.at(1) - x.at(0), (x.end - x.start) / 2)
    for position, bars in enumerate(series):
        width = group_width / len(series)
        for category, value in enumerate(bars.heights):
            if value:
                left = x.at(category) - group_width / 2 + position * width
                height = y.at(0) - y.at(value)
                yield _tag("rect", x=left, y=y.at(value), width=width, height=height, **_fill(bars))


def _landmarks(landmarks: Sequence[Landmark], x: _Scale, y: _Scale) -> Iterator[str]:
    for landmark in landmarks:
        at = x.at(landmark.x)
        yield _tag("line", x1=at, x2=at, y1=y.start, y2=y.end, **_stroke(Pen(GREY, "dot", width=1.5)))
        yield _text(landmark.label, at + 4, y.end + 12, "start", fill=GREY)


def _legend(entries: Sequence[Line | Bars]) -> tuple[list[str], float]:
    """Its drawing and its height."""
    parts = []
    left = float(LEFT)
    middle = LEGEND_ROW / 2
    for entry in entries:
        width = 42 + _LETTER * len(entry.name)
        if left > LEFT and left + width > WIDTH:
            left = LEFT
            middle += LEGEND_ROW
        if isinstance(entry, Bars):
            parts.append(_tag("rect", x=left + 10, y=middle - 5, width=14, height=10, **_fill(entry)))
        elif entry.is_joined:
            parts.append(_tag("line", x1=left, x2=left + 24, y1=middle, y2=middle, **_stroke(entry.pen)))
        else:
            parts.append(_mark(entry, left + 17, middle))
        parts.append(_text(entry.name, left + 29, middle + 4, "start"))
        left += width
    return parts, middle + LEGEND_ROW


def _frame(x: _Scale, y: _Scale) -> Iterator[str]:
    for value, words in x.ticks():
        yield _tag("line", x1=x.at(value), x2=x.at(value), y1=y.start, y2=y.end, stroke=_GRID)
        yield _text(words, x.at(value), y.start + 16)
    for value, words in y.ticks():
        yield _tag("line", x1=x.start, x2=x.end, y1=y.at(value), y2=y.at(value), stroke=_GRID)
        yield _text(words, x.start - 6, y.at(value) + 4, "end")
    yield _tag("path", d=f"M{x.start},{y.end}V{y.start}H{x.end}", fill="none", stroke=GREY)
    yield _text(x.axis.title, (x.start + x.end) / 2, y.start + 36)
    yield _text(y.axis.title, -(y.start + y.end) / 2, 12, transform="rotate(-90)")


def _scales(chart: Chart, top: float) -> tuple[_Scale, _Scale]:
    across = [value for line in chart.lines for value in line.x]
    up = [value for line in chart.lines for value in line.y]
    up += [high for line in chart.lines for _, high in line.intervals]
    up += [value for bars in chart.bars for value in bars.heights]
    left = max([LEFT, *(_LETTER * len(name) + 10 for name in chart.y.categories)])
    bottom = top + (chart.rows_height or PLOT_HEIGHT)
    return _Scale.of(chart.x, across, left, WIDTH - RIGHT), _Scale.of(chart.y, up, bottom, top)


def draw(chart: Chart) -> str:
    legend, top = _legend([*chart.bars, *chart.lines])
    x, y = _scales(chart, top)
    drawn = [
        *_bars(chart.bars, x, y),
        *(part for line in reversed(chart.lines) for part in _line(line, x, y)),  # the first lies on top
        *_landmarks(chart.landmarks, x, y),
    ]
    plot_area = _tag("rect", x=x.start, y=top, width=x.end - x.start, height=y.start - top)
    clipped = _tag("clipPath", plot_area, id="plot") + _tag("g", "".join(drawn), clip_path="url(#plot)")
    height = y.start + BELOW
    paper = _tag("rect", width=WIDTH, height=height, fill="#fff")
    return _tag(
        "svg",
        "".join([paper, *_frame(x, y), clipped, *legend]),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {WIDTH} {height}",
        width=WIDTH,
        height=height,
        font_family="Helvetica, Arial, sans-serif",
        font_size=12,
        fill="#1b2630",
    )
