"""Composing pages. `{% slot "name" %}` marks a place that apps which the page may not import can fill."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from django import template
from django.template import Engine
from django.utils.html import format_html, format_html_join

register = template.Library()
Filler = Callable[[template.Context], dict[str, Any] | None]
_FILLERS: dict[str, list[tuple[str, Filler]]] = defaultdict(list)


def fills(name: str, template_name: str) -> Callable[[Filler], Filler]:
    """Register a function from the page's context to what the template adds, or None to show nothing."""

    def add(filler: Filler) -> Filler:
        _FILLERS[name].append((template_name, filler))
        return filler

    return add


def _included(context: template.Context, template_name: str, added: dict[str, Any]) -> str:
    with context.push(added):
        return Engine.get_default().get_template(template_name).render(context)


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str) -> str:
    fillings = ((template_name, filler(context)) for template_name, filler in _FILLERS[name])
    parts = (
        (_included(context, template_name, added),) for template_name, added in fillings if added is not None
    )
    return format_html_join("", "{}", parts)


@register.simple_tag(takes_context=True)
def panel(context: template.Context, part: Any) -> str:
    return _included(context, part.template, part.context)


@register.simple_tag(takes_context=True)
def link(context: template.Context, url: str, label: str, under: str | bool = False) -> str:
    """A link of a navigation, current on its own page, or on all pages `under` it or under that path."""
    path = context["request"].path
    current = path.startswith(url if under is True else under) if under else path == url
    return format_html(
        '<a href="{}" aria-current="page">{}</a>' if current else '<a href="{}">{}</a>', url, label
    )
