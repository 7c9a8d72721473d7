"""A database column of JSON that the code sees as a typed value."""

from typing import Any

from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import Expression
from pydantic import TypeAdapter


class _TypedJSONField(models.JSONField):
    adapter: TypeAdapter[object]

    def from_db_value(
        self, value: str | None, expression: Expression, connection: BaseDatabaseWrapper
    ) -> object:
        return self.to_python(super().from_db_value(value, expression, connection))

    def to_python(self, value: object) -> object:
        return None if value is None else self.adapter.validate_python(value)

    def get_prep_value(self, value: object) -> object:
        return None if value is None else self.adapter.dump_python(value, mode="json", exclude_unset=True)

    def value_to_string(self, obj: models.Model) -> Any:
        return self.get_prep_value(self.value_from_object(obj))

    def deconstruct(self) -> Any:
        """To the database and its migrations, it is plain JSON."""
        name, _, args, kwargs = super().deconstruct()
        return name, "django.db.models.JSONField", args, kwargs


def typed_json(holds: Any, **options: Any) -> Any:
    """A field whose values are of the type `holds`. Annotate the model's attribute with that type."""
    field = _TypedJSONField(**options)
    field.adapter = TypeAdapter(holds)
    return field
