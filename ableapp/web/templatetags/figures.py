"""Numbers and charts, written the same way on every page."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import wraps

import pandas as pd
from django import template
from django.template.loader import render_to_string
from pydantic_core import to_json

from ableapp.web.charts import Chart, Drawing
from ableapp.web.memory import MEMORY
from ableapp.web.responses import data_url
from ableapp.web.svg import files, pictures
from learners.words import grammar, numbers
from learners.words.numbers import NO_FIGURE

register = template.Library()
_CHARTS_KEPT = 500


def _absent(value: object) -> bool:
    return bool(pd.isna(value)) or value == ""


def _register_format(write: Callable[..., str]) -> None:
    """A template gives "" for a value that is not there, and a table NaN; the formats expect None."""

    @wraps(write)
    def shown(value: object, *digits: int) -> str:
        return write(None if _absent(value) else value, *digits)

    register.filter(shown)


for _format in (
    numbers.count,
    numbers.percent,
    numbers.fixed,
    numbers.signed,
    numbers.p_value,
    numbers.percent_range,
    numbers.fixed_range,
):
    _register_format(_format)
register.filter(numbers.more_or_fewer)
register.filter(numbers.counts)
register.filter("cases", grammar.counted_cases)


@register.filter
def cell(value: object, decimals: int | None = None) -> str:
    """One value of a typed table, rounded if its column's precision is given."""
    if _absent(value):
        return NO_FIGURE
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, float):
        return str(value)
    if decimals is not None:
        return f"{value:z.{decimals}f}"
    is_calculated = float(f"{value:.10g}") != value
    return f"{value:.4g}" if is_calculated and abs(value) < 1000 else f"{value:.10g}"


@register.filter(expects_localtime=True)
def when(moment: datetime | None) -> str:
    return f"{moment.day} {moment:%b %Y, %H:%M}" if moment else ""


@register.filter
def at(holder: object, key: str | int) -> object:
    """What `holder.key` would be in a template, for a key that is itself a variable."""
    if not holder:
        return None
    if isinstance(holder, Mapping):
        return holder.get(key)
    if isinstance(holder, Sequence) and isinstance(key, int):
        return holder[key]
    return getattr(holder, str(key))


@register.simple_tag
def chart(drawing: Drawing | None) -> str:
    """Most charts show stored results, and so are asked for again and again."""
    if not drawing:
        return ""
    content = to_json(drawing, fallback=_plain)
    return MEMORY.remember("charts", content, lambda: _figure(drawing), keep=_CHARTS_KEPT)


def _plain(value: object) -> object:
    """An array in full, where its `repr` would leave out the middle."""
    return list(value) if isinstance(value, Iterable) else repr(value)


def _figure(drawing: Drawing) -> str:
    picture = pictures.of(drawing)
    file = data_url(files.as_file(picture, drawing.title).encode(), "image/svg+xml")
    return render_to_string("parts/chart.html", {"chart": drawing, "picture": picture, "file": file})


@register.simple_tag
def legend(charts: Iterable[Chart]) -> str:
    """One legend for many small charts."""
    return render_to_string("parts/legend.html", {"keys": pictures.legend(charts)})
