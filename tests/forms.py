"""The forms of a page, as a browser would send them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    action: str
    fields: dict = field(default_factory=dict)  # the values that it sends as it stands
    inputs: dict = field(default_factory=dict)  # each visible field's type
    choices: dict = field(default_factory=dict)  # of radio buttons, tick boxes and menus
    buttons: list = field(default_factory=list)  # what each adds to the fields

    def post(self, client, follow=False, **typed):
        return client.post(self.action, self.fields | typed, follow=follow)

    def offers(self, name):
        return name in self.fields or name in self.inputs or any(name in button for button in self.buttons)


class _Reader(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address = address
        self.forms = []
        self.form = None
        self.menu = None
        self.text_field = None

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form" and given.get("method") == "post":
            self.form = Form(urljoin(self.address, given.get("action") or "").partition("#")[0])
            self.forms.append(self.form)
        elif self.form and "disabled" not in given and (read := getattr(self, f"read_{tag}", None)):
            read(given.get("name"), given)

    def read_input(self, name, given):
        kind = given.get("type", "text")
        if not name:
            return
        if kind != "hidden":
            self.form.inputs[name] = kind
        if kind in ("radio", "checkbox"):
            self.form.choices.setdefault(name, []).append(given.get("value", "on"))
            if "checked" in given:
                self.form.fields.setdefault(name, []).append(given.get("value", "on"))
        elif kind != "file":
            self.form.fields.setdefault(name, []).append(given.get("value") or "")

    def read_textarea(self, name, given):
        if name:
            self.form.inputs[name] = "textarea"
            self.form.fields[name] = [""]
            self.text_field = name

    def read_select(self, name, given):
        self.menu = name
        if name:
            self.form.inputs[name] = "select"

    def read_option(self, name, given):
        if self.menu:
            value = given.get("value") or ""
            self.form.choices.setdefault(self.menu, []).append(value)
            if "selected" in given or self.menu not in self.form.fields:
                self.form.fields[self.menu] = [value]

    def read_button(self, name, given):
        if given.get("type", "submit") == "submit":
            self.form.buttons.append({name: given.get("value") or ""} if name else {})

    def handle_data(self, data):
        if self.text_field:
            self.form.fields[self.text_field] = [data.removeprefix("\n")]

    def handle_endtag(self, tag):
        if tag == "form":
            self.form = None
        elif tag == "select":
            self.menu = None
        elif tag == "textarea":
            self.text_field = None


def forms_in(text, address):
    reader = _Reader(address)
    reader.feed(text)
    return reader.forms


def forms_of(response):
    return forms_in(response.content.decode(), response.wsgi_request.get_full_path())


def form_with(response, name):
    """The page's first form with a field or a button of this name."""
    return next(form for form in forms_of(response) if form.offers(name))


def opened(client, address, name):
    return form_with(client.get(address), name)
