"""What a request may hold: JSON that every database can store, with known names and the declared types."""

import json
import math
import re
from typing import IO, Any, TypeVar

from django.http import QueryDict
from pydantic import JsonValue
from rest_framework import parsers, serializers

from kb.errors import Problem, Refusal

Value = TypeVar("Value")

DEPTH = 32
LARGEST_INTEGER = 2**53
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
JSON_TYPES = (
    (serializers.CharField, (str,), "text in quotes"),
    (serializers.BooleanField, (bool,), "true or false"),
    (serializers.IntegerField | serializers.FloatField, (int, float), "a number"),
)


def _unstorable(value: object, depth: int) -> Problem | None:
    match value:
        case str() if UNSTORABLE.search(value):
            return Problem("This text has a NUL or a broken character.", "Remove it.")
        case float() if not math.isfinite(value):
            return Problem("This is not a finite number.", "Send null for a missing value.")
        case int() if abs(value) > LARGEST_INTEGER:
            return Problem("This whole number is too large.", "Send an id as text.")
        case dict() | list() if depth > DEPTH:
            return Problem("This is nested too deeply.")
    return None


def _check(value: object, where: tuple[str, ...] = ()) -> None:
    if problem := _unstorable(value, len(where)):
        raise Refusal(problem.what, problem.fix, where=".".join(where))
    if isinstance(value, dict):
        for name, part in value.items():
            _check(name, where)
            _check(part, (*where, name))
    elif isinstance(value, list):
        for position, part in enumerate(value):
            _check(part, (*where, str(position)))


def _unambiguous(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
    found: dict[str, Value] = {}
    for name, value in pairs:
        if name in found:
            raise Refusal(f'"{name}" is given twice in one object.', "Keep one.")
        found[name] = value
    return found


class JSONParser(parsers.BaseParser):
    """The framework would hold a subclass of its own to the forms' size limit, not to each endpoint's."""

    media_type = "application/json"

    def parse(
        self, stream: IO[bytes], media_type: str | None = None, parser_context: object = None
    ) -> JsonValue:
        try:
            data = json.load(stream, object_pairs_hook=_unambiguous)
        except Refusal:
            raise
        except json.JSONDecodeError as fault:
            raise Refusal(f"The request is not valid JSON: {fault}.") from None
        except (ValueError, RecursionError):
            raise Refusal(
                "The request is not UTF-8, or has too long a number or too deep a nesting."
            ) from None
        _check(data)
        return data


class Input(serializers.Serializer):
    """A misspelt name is refused, where ignoring it would silently do something else than was asked."""

    def to_internal_value(self, data: object) -> dict[str, Any]:
        if isinstance(data, dict):
            is_form = isinstance(data, QueryDict)
            faults = {name: [fault] for name in data if (fault := self._fault(name, data[name], is_form))}
            if faults:
                raise serializers.ValidationError(faults)
        return super().to_internal_value(data)

    def _fault(self, name: str, value: object, is_form: bool) -> str | None:
        if name not in self.fields:
            return Problem("This name is unknown.", f"Known: {', '.join(self.fields) or 'none'}.").message
        field = self.fields[name]
        if is_form:
            if value == "" and not getattr(field, "allow_blank", False):
                return "This is blank. Give a value, or leave it out."
        elif value is not None:
            for kind, types, words in JSON_TYPES:
                if isinstance(field, kind) and type(value) not in types:
                    return f"This must be {words}."
        return None
