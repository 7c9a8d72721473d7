import json

import pytest

from ableapp.web import plotly
from ableapp.web.charts import Axis, Bars, Chart, Landmark, Line, Step, Strip, Timeline, Waterfall

WORDS = "<b>bold</b>"
LINE = Line(WORDS, [0, 1], [0.2, 0.4], intervals=[(0.1, 0.5), (0.4, 0.4)], notes=[WORDS, ""])
DRAWINGS = [
    Chart("", Axis(WORDS, categories=[WORDS]), Axis(WORDS), [LINE], [Bars(WORDS, [1])], [Landmark(0, WORDS)]),
    Waterfall("", Step(WORDS, 1), [Step(WORDS, 2)], Step(WORDS, 3)),
    Timeline("", Axis(), [Strip(WORDS, 50, [LINE]), Strip("", 20, [Line("", [0], [1])], unit=WORDS)]),
]


@pytest.mark.parametrize("drawing", DRAWINGS, ids=lambda drawing: type(drawing).__name__)
def test_plotly_accepts_the_figure_and_its_words_stay_text(drawing):
    from plotly.graph_objects import Figure

    written = plotly.to_json(drawing)
    spec = json.loads(written)
    assert len(Figure(spec["data"], spec["layout"]).data) == len(spec["data"])  # it refuses an unknown key
    assert "<b>" not in written and "&lt;b&gt;" in written


def test_error_bars_reach_the_ends_of_the_interval():
    errors = json.loads(plotly.to_json(Chart("", Axis(), Axis(), [LINE])))["data"][0]["error_y"]
    assert errors["array"] == pytest.approx([0.3, 0])
    assert errors["arrayminus"] == pytest.approx([0.1, 0])
