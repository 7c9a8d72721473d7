import json
import re
from datetime import datetime
from math import inf, nan
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ableapp.web.charts import (
    Axis,
    Bars,
    Chart,
    Landmark,
    Line,
    Marker,
    Spread,
    Step,
    Strip,
    Timeline,
    Waterfall,
)
from ableapp.web.svg import files, pictures
from ableapp.web.templatetags.figures import chart

WORDS = "<b>\"bold\x01'</b>"
LINE = Line(WORDS, [0, 1], [0.2, 0.4], intervals=[(0.1, 0.5), None], notes=[WORDS, ""])
NAMED = Axis(WORDS, categories=[WORDS], details=[WORDS])
DRAWINGS = [
    Chart(WORDS, NAMED, Axis(WORDS), [LINE], [Bars(WORDS, [1])], [Landmark(0, WORDS)], caption=WORDS),
    Chart(WORDS, Axis(marks=[(1, WORDS)]), NAMED, bars=[Bars(WORDS, [1])], spread=Spread(WORDS, [0, 1], [3])),
    Waterfall("", Step(WORDS, 1), [Step(WORDS, 2)], Step(WORDS, 3)),
    Timeline("", Axis(), [Strip(WORDS, 5, [LINE]), Strip("", 2, [Line("", [0], [1])], unit=WORDS)]),
]


def saved(drawing):
    return ElementTree.fromstring(files.as_file(pictures.of(drawing), drawing.title))


def labels(picture):
    return {text.text: text.attrib for text in picture.iterfind(".//{*}text")}


def corners(picture, kind):
    """Of the first path that has this attribute, in percent of its panel."""
    box = picture.find(f".//{{*}}path[@{kind}]/..")
    width, height = map(float, box.get("viewBox").split()[2:])
    points = re.findall(r"([-\d.]+),([-\d.]+)", box[0].get("d"))
    return [(round(100 * float(x) / width), round(100 * float(y) / height)) for x, y in points]


@pytest.mark.parametrize("drawing", DRAWINGS, ids=lambda drawing: type(drawing).__name__)
def test_words_stay_text_on_a_page_and_in_a_file(drawing):
    assert "<b>" not in chart(drawing) and "&lt;b&gt;" in chart(drawing)
    assert saved(drawing).find(".//{*}b") is None


@pytest.mark.parametrize(
    ("axis", "value", "label"),
    [
        (Axis(range=(0, 10)), 4, "4"),
        (Axis(range=(0, 1), percent=True), 0.6, "60%"),
        (Axis(range=(-3, 3)), -2, "−2"),
        (Axis(range=(0.1, 10), is_logarithmic=True), 0.5, "0.5"),
        (Axis(range=(0.9, 1.3), is_logarithmic=True), 1.1, "1.1"),
        (Axis(categories=["a", "b", "c"]), 2, "c"),
        (Axis(range=(0, 300), origin=datetime(2020, 1, 1, 22, 20)), 100, "00:00"),
    ],
)
def test_a_point_lies_where_its_axis_says(axis, value, label):
    def point(x, y, across, up):
        picture = saved(Chart("", x, y, [Line("", [across], [up], marker=Marker(), is_joined=False)]))
        return picture.find(".//{*}circle").attrib, labels(picture)[label]

    other = Axis(range=(1000, 2000))
    circle, text = point(axis, other, value, 1500)
    assert circle["cx"] == text["x"]
    circle, text = point(other, axis, 1500, value)
    assert circle["cy"] == text["y"]


def test_a_stepped_line_and_its_band_hold_until_the_next_x():
    line = Line("", [0, 5, 10], [2, 6, 6], is_stepped=True, band=[(1, 3), (5, 8), (5, 8)])
    picture = saved(Chart("", Axis(range=(0, 10)), Axis(range=(0, 10)), [line]))
    assert corners(picture, "stroke")[:3] == [(0, 80), (50, 80), (50, 40)]
    assert {(50, 70), (50, 20), (50, 50), (50, 90)} <= set(corners(picture, "fill-opacity"))


def test_rows_run_from_the_top_and_their_bars_from_a_ratio_of_one():
    ratios = Axis(range=(0.1, 10), is_logarithmic=True)
    bars = Bars("", [10, 0.1], intervals=[(1, inf), None])
    picture = saved(Chart("", ratios, Axis(categories=["first", "second"]), bars=[bars]))
    first, second = picture.findall(".//{*}g/{*}rect")
    assert (first.get("x"), first.get("width"), second.get("x")) == ("50.00%", "50.00%", "0.00%")
    assert labels(picture)["first"]["y"] == "25.00%"
    interval = picture.find(".//{*}g[@data-series]/{*}line")
    assert (interval.get("x1"), interval.get("x2")) == ("50.00%", "100.00%")


def test_each_step_of_a_waterfall_begins_where_the_last_ended():
    drawing = Waterfall("", Step("Start", 1), [Step("Up", 2), Step("Down", -1)], Step("All", 2))
    bars = saved(drawing).findall(".//{*}g/{*}rect")
    unit = float(bars[0].get("width")[:-1])
    drawn = [[round(float(bar.get(key)[:-1]) / unit) for key in ("x", "width")] for bar in bars]
    assert drawn == [[0, 1], [1, 2], [2, 1], [0, 2]]


VALUES = st.none() | st.sampled_from([nan, inf, -inf, 0]) | st.floats(-1e12, 1e12)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(VALUES, VALUES), max_size=4), st.booleans())
def test_any_values_can_be_drawn(points, is_logarithmic):
    line = Line("", [x for x, _ in points], [y for _, y in points], marker=Marker())
    axis = Axis(is_logarithmic=is_logarithmic)
    [panel] = pictures.of(Chart("", axis, axis, [line])).panels
    assert not re.search("nan|inf", panel.markup)
    assert len(json.loads(panel.values, parse_constant=pytest.fail)["series"][0]["x"]) == len(points)


def test_a_remembered_chart_never_stands_in_for_another():
    def drawn(middle):
        heights = np.zeros(2001)
        heights[1000] = middle
        return chart(Chart("Long", Axis(), Axis(), [Line("", range(2001), heights)]))

    assert drawn(1) is drawn(1)
    assert drawn(1) != drawn(2)
