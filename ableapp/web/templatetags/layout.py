"""Composing pages. `{% slot "name" %}` marks a place that apps which the page may not import can fill."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Protocol

from django import template
from django.template import Engine
from django.utils.html import format_html
from django.utils.safestring import mark_safe

register = template.Library()
Filler = Callable[[template.Context], Mapping[str, object] | None]
_FILLERS: dict[str, list[tuple[str, Filler]]] = defaultdict(list)


def fills(name: str, template_name: str) -> Callable[[Filler], Filler]:
    """Register a function from the page's context to what the template adds, or None to show nothing."""

    def add(filler: Filler) -> Filler:
        _FILLERS[name].append((template_name, filler))
        return filler

    return add


def shows(name: str, template_name: str) -> None:
    """Always put this template into the slot. It sees the page's context."""
    _FILLERS[name].append((template_name, lambda context: {}))


class Includable(Protocol):
    @property
    def template(self) -> str: ...

    @property
    def context(self) -> Mapping[str, object]: ...


def _included(context: template.Context, template_name: str, added: Mapping[str, object]) -> str:
    with context.push(dict(added)):
        return Engine.get_default().get_template(template_name).render(context)


@register.simple_tag(takes_context=True)
def slot(context: template.Context, name: str) -> str:
    parts = []
    for template_name, filler in _FILLERS[name]:
        added = filler(context)
        if added is not None:
            parts.append(_included(context, template_name, added))
    return mark_safe("".join(parts))  # each part is a rendered template


@register.simple_tag(takes_context=True)
def panel(context: template.Context, part: Includable) -> str:
    return _included(context, part.template, part.context)


@register.simple_tag(takes_context=True)
def link(context: template.Context, url: str, label: str, under: str | bool = False) -> str:
    """A link of a navigation, current on its own page, or on all pages `under` it or under that path."""
    path = context["request"].path
    prefix = under if isinstance(under, str) else url
    is_current = path.startswith(prefix) if under else path == url
    markup = '<a href="{}" aria-current="page">{}</a>' if is_current else '<a href="{}">{}</a>'
    return format_html(markup, url, label)
