"""Each kind of drawing as a whole Plotly figure."""

from datetime import datetime, timedelta

from ableapp.web.charts import BLUE, GREY, ORANGE, Axis, Chart, Line, Strip, Timeline, Waterfall
from ableapp.web.plotly import parts, schema
from ableapp.web.plotly.schema import Figure

_STEP_HEIGHT = 26  # pixels
_CHART_MARGINS = 110
_STRIP_TITLE_HEIGHT = 30
_TIMELINE_MARGINS = 110


def chart(drawn: Chart) -> Figure:
    traces = [*map(parts.bars, drawn.bars), *map(parts.line, drawn.lines)]
    axes = {"xaxis": parts.axis(drawn.x), "yaxis": parts.axis(drawn.y)}
    layout: schema.Layout = {
        "shapes": [parts.landmark(landmark) for landmark in drawn.landmarks],
        "hovermode": "x unified" if drawn.shares_tooltip else "closest",
        "showlegend": True,
    }
    if drawn.rows_height:
        layout["height"] = drawn.rows_height + _CHART_MARGINS
    return Figure(traces, axes, layout)


def waterfall(drawn: Waterfall) -> Figure:
    steps = [drawn.start, *drawn.changes, drawn.total]
    trace: schema.Trace = {
        "type": "waterfall",
        "orientation": "h",
        "x": [step.value for step in steps],
        "y": list(range(len(steps))),
        "measure": ["absolute", *["relative"] * len(drawn.changes), "total"],
        "increasing": {"marker": {"color": ORANGE}},
        "decreasing": {"marker": {"color": BLUE}},
        "totals": {"marker": {"color": GREY}},
        "connector": {"line": {"width": 1, "color": GREY}},
        "hoverinfo": "skip",
    }
    labels = parts.axis(Axis(categories=[step.label for step in steps]))
    labels.update({"autorange": "reversed", "zeroline": False, "showgrid": False})
    return Figure([trace], {"yaxis": labels}, {"height": max(320, 60 + _STEP_HEIGHT * len(steps))})


def timeline(drawn: Timeline) -> Figure:
    height = sum(strip.height + _STRIP_TITLE_HEIGHT for strip in drawn.strips)
    axes = {"xaxis": parts.axis(drawn.x)}
    axes["xaxis"].update({"anchor": "free", "position": 0})
    traces: list[schema.Trace] = []
    titles = []
    bottom = 1.0  # Plotly measures up from the foot, in shares of the height
    for number, strip in enumerate(drawn.strips, start=1):
        top = bottom - _STRIP_TITLE_HEIGHT / height
        bottom = max(top - strip.height / height, 0)
        suffix = str(number) if number > 1 else ""
        titles.append(_strip_title(strip, top))
        axes[f"yaxis{suffix}"] = _strip_axis(strip, bottom, top)
        traces += [_strip_line(line, strip, f"y{suffix}", drawn.origin) for line in strip.lines if line.x]
    _name_each_once(traces)
    layout: schema.Layout = {
        "height": height + _TIMELINE_MARGINS,
        "annotations": titles,
        "shapes": [parts.landmark(landmark) for landmark in drawn.landmarks],
        "hovermode": "closest",
        "legend": {"y": 1 + 6 / height},
    }
    if drawn.origin:
        _on_the_clock(drawn, drawn.origin, axes["xaxis"], layout["shapes"])
    return Figure(traces, axes, layout)


def _clock_time(origin: datetime, minute: float) -> str:
    """As text, since Plotly would move a number into the browser's time zone."""
    return (origin + timedelta(minutes=minute)).isoformat(" ", "minutes")


def _on_the_clock(drawn: Timeline, origin: datetime, axis: schema.Axis, shapes: list[schema.Shape]) -> None:
    axis["type"] = "date"
    axis["tickformat"] = "%H:%M<br>%-d %b %Y"
    if drawn.x.range:
        first, last = drawn.x.range
        axis["range"] = (_clock_time(origin, first), _clock_time(origin, last))
    for shape, landmark in zip(shapes, drawn.landmarks, strict=True):
        shape["x0"] = shape["x1"] = _clock_time(origin, landmark.x)


def _strip_title(strip: Strip, top: float) -> schema.Annotation:
    return {
        "text": parts.text(strip.title),
        "xref": "paper",
        "yref": "paper",
        "x": 0,
        "y": top,
        "xanchor": "left",
        "yanchor": "bottom",
        "font": {"weight": 600},
        "showarrow": False,
    }


def _strip_axis(strip: Strip, bottom: float, top: float) -> schema.Axis:
    axis: schema.Axis = {"domain": (bottom, top), "nticks": strip.ticks, "visible": strip.ticks > 0}
    if strip.range:
        axis.update({"range": strip.range, "zeroline": False})
    else:
        axis["rangemode"] = "tozero"
    return axis


def _strip_line(line: Line, strip: Strip, axis_name: str, origin: datetime | None) -> schema.Trace:
    trace = parts.line(line)
    trace["yaxis"] = axis_name
    if origin:
        trace["x"] = [None if minute is None else _clock_time(origin, minute) for minute in line.x]
    if line.has_tooltip:
        said = "%{text}" if line.notes else "%{y} " + parts.text(strip.unit)
        when = "%{x|%-d %b %H:%M}: " if origin else "Minute %{x}: "
        trace["hovertemplate"] = when + said + "<extra></extra>"
    return trace


def _name_each_once(traces: list[schema.Trace]) -> None:
    """Lines of one name share an entry in the legend, whichever strips they are on."""
    named = set()
    for trace in traces:
        trace["legendgroup"] = trace["name"]
        trace["showlegend"] = trace["name"] not in named
        named.add(trace["name"])
