"""Each kind of drawing as a whole Plotly figure."""

from ableapp.web.charts import BLUE, GREY, ORANGE, Axis, Chart, Line, Strip, Timeline, Waterfall
from ableapp.web.plotly import parts, schema
from ableapp.web.plotly.schema import Figure

_STEP_HEIGHT = 26  # pixels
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
        traces += [_strip_line(line, strip, f"y{suffix}") for line in strip.lines if line.x]
    _name_each_once(traces)
    layout: schema.Layout = {
        "height": height + _TIMELINE_MARGINS,
        "annotations": titles,
        "shapes": [parts.landmark(landmark) for landmark in drawn.landmarks],
        "hovermode": "closest",
        "legend": {"y": 1 + 6 / height},
    }
    return Figure(traces, axes, layout)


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


def _strip_line(line: Line, strip: Strip, axis_name: str) -> schema.Trace:
    trace = parts.line(line)
    trace["yaxis"] = axis_name
    if line.has_tooltip:
        said = "%{text}" if line.notes else "%{y} " + parts.text(strip.unit)
        trace["hovertemplate"] = "Minute %{x}: " + said + "<extra></extra>"
    return trace


def _name_each_once(traces: list[schema.Trace]) -> None:
    """Lines of one name share an entry in the legend, whichever strips they are on."""
    named = set()
    for trace in traces:
        trace["legendgroup"] = trace["name"]
        trace["showlegend"] = trace["name"] not in named
        named.add(trace["name"])
