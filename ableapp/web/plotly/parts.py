"""A chart's lines, bars, axes and landmarks, in Plotly's terms."""

from html import escape

from ableapp.web.charts import GREY, Axis, Bars, Landmark, Line, Values
from ableapp.web.plotly import schema

_PALE = "33"  # a colour's opacity, in hexadecimal


def text(words: str) -> str:
    """Plotly reads tags in every label, so users' words are escaped."""
    return escape(words, quote=False)


def line(drawn: Line) -> schema.Trace:
    pen = drawn.pen
    modes = ["lines"] if drawn.is_joined else []
    trace: schema.Trace = {
        "type": "scatter",
        "name": text(drawn.name),
        "x": list(drawn.x),
        "y": list(drawn.y),
        "line": {"color": pen.colour, "dash": pen.dash, "width": pen.width},
    }
    if drawn.marker:
        modes.append("markers")
        trace["marker"] = {"color": pen.colour, "symbol": drawn.marker.symbol, "size": drawn.marker.size}
    trace["mode"] = "+".join(modes)
    if drawn.is_stepped:
        trace["line"]["shape"] = "hv"
    if drawn.is_filled:
        trace["fill"] = "tozeroy"
        trace["fillcolor"] = pen.colour + _PALE
    if drawn.intervals and drawn.has_level_intervals:
        trace["error_x"] = _error_bars(drawn, drawn.x)
    elif drawn.intervals:
        trace["error_y"] = _error_bars(drawn, drawn.y)
    if drawn.notes:
        trace["text"] = [text(note) for note in drawn.notes]
        trace["hoverinfo"] = "text"
    if not drawn.has_tooltip:
        trace["hoverinfo"] = "skip"
    return trace


def _error_bars(drawn: Line, values: Values) -> schema.ErrorBars:
    errors: schema.ErrorBars = {"array": [], "arrayminus": [], "thickness": 1, "color": drawn.pen.colour}
    for value, (low, high) in zip(values, drawn.intervals, strict=True):
        errors["array"].append(0 if value is None else high - value)
        errors["arrayminus"].append(0 if value is None else value - low)
    return errors


def bars(drawn: Bars) -> schema.Trace:
    return {
        "type": "bar",
        "name": text(drawn.name),
        "y": list(drawn.heights),
        "marker": {"color": drawn.colour, "pattern": {"shape": "/" if drawn.is_hatched else ""}},
    }


def axis(drawn: Axis) -> schema.Axis:
    written: schema.Axis = {"title": {"text": text(drawn.title)}}
    if drawn.range:
        written["range"] = drawn.range
    if drawn.percent:
        written["tickformat"] = ".0%"
    if drawn.whole_numbers:
        written["tickformat"] = ",d"
        written["zeroline"] = False
    if drawn.step:
        written["dtick"] = drawn.step
    if drawn.named_places:
        written["tickvals"] = [place for place, _ in drawn.named_places]
        written["ticktext"] = [text(name) for _, name in drawn.named_places]
        written["zeroline"] = False
    return written


def landmark(drawn: Landmark) -> schema.Shape:
    return {
        "type": "line",
        "x0": drawn.x,
        "x1": drawn.x,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": GREY, "width": 1.5, "dash": "dot"},
        "label": {"text": text(drawn.label), "textposition": "middle", "textangle": 0, "xanchor": "left"},
    }
