"""Charts as Plotly's figures. static/charts.js gives them their common look and draws them."""

import json

from ableapp.web.charts import Chart, Drawing, Timeline, Waterfall
from ableapp.web.plotly import figures


def to_json(drawing: Drawing) -> str:
    match drawing:
        case Chart():
            figure = figures.chart(drawing)
        case Waterfall():
            figure = figures.waterfall(drawing)
        case Timeline():
            figure = figures.timeline(drawing)
    spec = {
        "data": figure.traces,
        "layout": {**figure.layout, **figure.axes},
        "zoomable": isinstance(drawing, Timeline),
    }
    return json.dumps(spec, allow_nan=False, separators=(",", ":"))
