"""What a chart shows. `web.plotly` draws it for a page, and `releases.report.svg` for paper.

All words are plain text, which each of the two escapes for itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

BLUE = "#155e8b"
ORANGE = "#b85c00"
GREEN = "#1b7a5a"
PURPLE = "#7a4b9c"
GREY = "#66727d"
RED = "#a8322d"
ROW_HEIGHT = 28

Dash = Literal["solid", "dash", "dashdot", "dot", "longdash"]
Values = Sequence[float | None]  # None leaves a gap in a line


@dataclass(frozen=True)
class Pen:
    colour: str
    dash: Dash = "solid"
    width: float = 2.5


# Told apart by colour-blind readers too, since a dash pattern repeats each colour's meaning.
_PENS = (
    Pen(BLUE),
    Pen(ORANGE, "dash"),
    Pen(GREEN, "dashdot"),
    Pen(PURPLE, "dot"),
    Pen(RED, "longdash"),
    Pen(GREY),
)


def pen(position: int) -> Pen:
    """The look of a chart's first line (0), second line (1), and so on."""
    return _PENS[position % len(_PENS)]


@dataclass(frozen=True)
class Marker:
    symbol: str = "circle"  # one of Plotly's; on paper, a diamond or else a circle, filled or open
    size: int = 6


@dataclass(frozen=True)
class Line:
    """Points, which are joined by a line, marked, or both."""

    name: str
    x: Values
    y: Values
    pen: Pen = _PENS[0]
    marker: Marker | None = None
    is_joined: bool = True
    is_stepped: bool = False  # each value holds until the next x
    is_filled: bool = False  # down to zero
    intervals: Sequence[tuple[float, float]] = ()  # the low and high end of each point's error bar
    has_level_intervals: bool = False  # the error bars run along x
    notes: Sequence[str] = ()  # what pointing at each point says, in place of its value
    has_tooltip: bool = True


def guide(name: str, x: Values, y: Values, dash: Dash = "dot") -> Line:
    """A line of reference, such as chance."""
    return Line(name, x, y, Pen(GREY, dash, width=1.5), has_tooltip=False)


@dataclass(frozen=True)
class Bars:
    """One upright bar for each of the x axis's categories."""

    name: str
    heights: Values
    colour: str = BLUE
    is_hatched: bool = False


@dataclass(frozen=True)
class Axis:
    title: str = ""
    range: tuple[float, float] | None = None  # None fits it to the values
    percent: bool = False
    whole_numbers: bool = False
    step: float | None = None  # between ticks
    categories: Sequence[str] = ()  # named places at 0, 1, 2 and so on
    marks: Sequence[tuple[float, str]] = ()  # named places anywhere, as on a logarithmic scale

    @property
    def named_places(self) -> Sequence[tuple[float, str]]:
        """The ticks, if they are not plain numbers."""
        return self.marks or list(enumerate(self.categories))


@dataclass(frozen=True)
class Landmark:
    """An upright line across a chart, such as the threshold in use."""

    x: float
    label: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    lines: Sequence[Line] = ()
    bars: Sequence[Bars] = ()
    landmarks: Sequence[Landmark] = ()
    caption: str = ""  # how to read it
    shares_tooltip: bool = False  # pointing gives every line's value at that x

    @property
    def rows_height(self) -> int:
        """In pixels, what the y axis's categories need if it has any."""
        return ROW_HEIGHT * len(self.y.categories)


@dataclass(frozen=True)
class Step:
    label: str
    value: float


@dataclass(frozen=True)
class Waterfall:
    """How a start and some changes add up to a total. Each bar begins where the one above it ended."""

    title: str
    start: Step
    changes: Sequence[Step]
    total: Step
    caption: str = ""


@dataclass(frozen=True)
class Strip:
    """One row of a timeline."""

    title: str
    height: int  # in pixels
    lines: Sequence[Line]
    unit: str = ""
    range: tuple[float, float] | None = None  # None runs from zero to the highest value
    ticks: int = 5  # at most; 0 hides the scale


@dataclass(frozen=True)
class Timeline:
    """Strips that share an axis of minutes, along which the reader can zoom."""

    title: str
    x: Axis
    strips: Sequence[Strip]
    landmarks: Sequence[Landmark] = ()
    caption: str = ""
    origin: datetime | None = None  # of minute 0; with it, the axis shows dates and clock times


Drawing = Chart | Waterfall | Timeline
