"""The part of Plotly's figure schema that we write. Plotly itself ignores a misspelt key."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict


class Text(TypedDict):
    text: str


class Stroke(TypedDict, total=False):
    color: str
    dash: str
    width: float
    shape: str


class Marker(TypedDict, total=False):
    color: str
    symbol: str
    size: int
    pattern: dict[str, str]


class ErrorBars(TypedDict):
    array: list[float]
    arrayminus: list[float]
    thickness: float
    color: str


class Trace(TypedDict, total=False):
    type: str
    name: str
    x: Sequence[float | str | None]
    y: list[float | None]
    mode: str
    line: Stroke
    marker: Marker
    fill: str
    fillcolor: str
    error_x: ErrorBars
    error_y: ErrorBars
    text: list[str]
    hoverinfo: str
    hovertemplate: str
    yaxis: str
    legendgroup: str
    showlegend: bool
    # Of a waterfall:
    orientation: str
    measure: list[str]
    increasing: dict[str, Marker]
    decreasing: dict[str, Marker]
    totals: dict[str, Marker]
    connector: dict[str, Stroke]


class Axis(TypedDict, total=False):
    title: Text
    type: str
    range: tuple[float, float] | tuple[str, str]
    rangemode: str
    autorange: str
    domain: tuple[float, float]
    anchor: str
    position: float
    tickformat: str
    tickvals: list[float]
    ticktext: list[str]
    dtick: float
    nticks: int
    zeroline: bool
    showgrid: bool
    visible: bool


class ShapeLabel(Text):
    textposition: str
    textangle: int
    xanchor: str


class Shape(TypedDict):
    type: str
    x0: float | str
    x1: float | str
    yref: str
    y0: float
    y1: float
    line: Stroke
    label: ShapeLabel


class Annotation(Text):
    xref: str
    yref: str
    x: float
    y: float
    xanchor: str
    yanchor: str
    font: dict[str, int]
    showarrow: bool


class Layout(TypedDict, total=False):
    height: int
    hovermode: str
    showlegend: bool
    legend: dict[str, float]
    shapes: list[Shape]
    annotations: list[Annotation]


@dataclass(frozen=True)
class Figure:
    traces: list[Trace]
    axes: dict[str, Axis]  # by their key in the layout: xaxis, yaxis, yaxis2 and so on
    layout: Layout
