import re
from html import unescape

from django.urls import reverse
from django.utils.html import strip_tags


def url(name, study, *more):
    return reverse(name if ":" in name else f"monitoring:{name}", args=[study.pk, *more])


def words(response):
    return " ".join(unescape(strip_tags(response.text)).split())


def links(response, label):
    """The targets of the links whose words match."""
    found = re.findall(r'<a [^>]*href="([^"]+)"[^>]*>(.*?)</a>', response.text, re.DOTALL)
    return [unescape(target) for target, inner in found if re.search(label, strip_tags(inner).strip())]


def filled(form, changes=None):
    """What a browser would send, after `changes` to the fields with these labels or names."""
    names = {key: field.name for field in form for key in (field.label, field.name)}
    sent = {field.name: field.value() for field in form} | {
        names[key]: new for key, new in (changes or {}).items()
    }
    return {name: "" if value is None else value for name, value in sent.items() if value is not False}


def save(client, address, changes=None, **more):
    return client.post(address, filled(client.get(address).context["form"], changes) | more)
