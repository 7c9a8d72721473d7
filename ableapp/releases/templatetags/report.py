from django import template
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.text import slugify

from ableapp.releases.report.downloads import data_url
from ableapp.releases.report.svg import draw
from ableapp.web.charts import Chart

register = template.Library()


@register.simple_tag
def blank(wanted: str) -> str:
    """What only the authors can write."""
    return format_html('<p class="blank"><strong>For the authors:</strong> {}</p>', wanted)


@register.simple_tag
def figure(chart: Chart) -> str:
    url = data_url(draw(chart).encode(), "image/svg+xml")
    return render_to_string(
        "releases/report/figure.html", {"chart": chart, "url": url, "name": slugify(chart.title)}
    )
