"""How a kind of study arranges its draft and its tables. Sealing and the door to the cases rest on this."""

from abc import ABC, abstractmethod
from enum import Enum
from typing import Any, Generic, TypeVar

import pandas as pd
from django.apps import apps

from ableapp.studies.models import Study
from ableapp.studies.tables import Tables
from learners.definition import Draft

D = TypeVar("D", bound=Draft)


class Shape(Enum):
    """How a section of the definition is split into the draft's items."""

    WHOLE = "one item"
    LIST = "an item for each entry, under a permanent key"
    NAMED = "an item for each name"


class Layout(ABC, Generic[D]):
    sections: dict[str, Shape]  # by their keys in the study file; "" is its top level
    table_sections: tuple[str, ...] = ()  # those on which `main_table` and `only` rest

    @abstractmethod
    def main_table(self, tables: Tables, draft: D) -> str:
        """The name of the table with a row for each case. Its index holds their keys."""

    @abstractmethod
    def id_columns(self, tables: Tables, draft: D) -> tuple[str | None, str | None]:
        """The main table's columns that identify the case and the patient, where they are known."""

    @abstractmethod
    def sealed_keys(self, tables: Tables, draft: D) -> pd.Index:
        """The cases that the task's `sealed` and `sealed_share` select."""

    @abstractmethod
    def only(self, tables: Tables, draft: D, keys: pd.Index) -> Tables:
        """The tables with the rows of these cases alone."""

    def cells(self, tables: Tables, draft: D) -> pd.DataFrame:
        """The main table."""
        return tables[self.main_table(tables, draft)]


def layout_named(kind: str) -> Layout[Draft]:
    app: Any = apps.get_app_config(kind)
    return app.kind.layout


def layout_of(study: Study) -> Layout[Draft]:
    return layout_named(study.kind_name)
