"""Weka's ARFF, dense or sparse. Nominal attributes keep their declared levels."""

import re
from dataclasses import dataclass

from ableapp.files.table import Table, check_padding, check_size, column_names, frame_of
from kb.dictionary import Variable
from kb.errors import Refusal

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|[^\s,'"{{}}%]++|%.*|[^\s,]""")
_PLAIN_ROW = re.compile(r"""[^\s'"{}%]+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_ORDERS = {"d": "dmy", "M": "mdy", "y": "ymd"}


@dataclass(frozen=True)
class _Attribute:
    name: str
    variable: Variable
    omitted: str  # what a sparse row means by leaving it out


def read_arff(text: str, max_rows: int) -> Table:
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    attributes = []
    for number, line in lines:
        tokens = _tokens(line, number)
        if tokens and tokens[0].lower() == "@data":
            break
        if tokens and tokens[0].lower() != "@relation":
            attributes.append(_attribute(tokens, number))
    else:
        raise Refusal("This ARFF file has no @data section; it may have been cut short.", "Export it again.")
    rows = []
    for number, line in lines:
        if tokens := _tokens(line, number):
            rows.append(_row(tokens, attributes, number))
            check_size(len(rows), len(attributes), max_rows)
            check_padding(len(rows), len(attributes), len(text))
    notes: list[str] = []
    names = column_names([attribute.name for attribute in attributes], notes)
    columns = list(zip(*rows, strict=True)) or [()] * len(names)
    variables = {name: attribute.variable for name, attribute in zip(names, attributes, strict=True)}
    return Table(frame_of(columns, names), variables, notes)


def _fault(number: int, what: str) -> Refusal:
    return Refusal(f"Line {number} of this ARFF file {what}.", "Correct that line, or export the file again.")


def _tokens(line: str, number: int) -> list[str]:
    if _PLAIN_ROW.fullmatch(line):
        return line.split(",")
    tokens = []
    for found in _TOKEN.finditer(line):
        if found[0] in ("'", '"'):
            raise _fault(number, "has a quotation mark that is never closed")
        if not found[0].startswith("%"):
            tokens.append(found[0])
    return tokens


def _text(token: str) -> str:
    if token.startswith(("'", '"')):
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), token[1:-1])
    return "" if token == "?" else token


def _attribute(tokens: list[str], number: int) -> _Attribute:
    if len(tokens) < 3 or tokens[0].lower() != "@attribute":
        raise _fault(number, "should declare an attribute, with its name and type")
    name = _text(tokens[1])
    kind = tokens[2].lower()
    if kind == "{" and tokens[-1] == "}":
        values = [_text(token) for token in tokens[3:-1]]
        levels = tuple(dict.fromkeys(value.strip() for value in values if value.strip() not in ("", "?")))
        return _Attribute(name, Variable(type="category", levels=levels), values[0] if values else "")
    if kind in ("numeric", "real", "integer"):
        return _Attribute(name, Variable(), "0")  # left to inference, since it may be an id
    if kind == "string":
        return _Attribute(name, Variable(), "")
    if kind == "date":
        order = _ORDERS.get(_text(tokens[3])[:1]) if len(tokens) > 3 else None
        return _Attribute(name, Variable.model_validate({"type": "date", "date_order": order}), "")
    raise _fault(number, "declares a type other than numeric, nominal, string or date")


def _row(tokens: list[str], attributes: list[_Attribute], number: int) -> list[str]:
    if "{" in tokens[1:]:
        raise _fault(number, "gives its case a weight, which belongs in the study's weights")
    if tokens[0] != "{":
        if len(tokens) != len(attributes):
            raise _fault(number, f"has {len(tokens)} values where {len(attributes)} are declared")
        return list(map(_text, tokens))
    places = tokens[1:-1:2]
    values = tokens[2:-1:2]
    known = all(re.fullmatch("[0-9]{1,9}", place) and int(place) < len(attributes) for place in places)
    if tokens[-1] != "}" or len(places) != len(values) or not known:
        raise _fault(number, "is not a list of attribute numbers, each with its value")
    row = [attribute.omitted for attribute in attributes]
    for place, value in zip(places, values, strict=True):
        row[int(place)] = _text(value)
    return row
