"""One evaluation of a study of any kind, and the files in which it is kept."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from platform import python_version
from typing import Any, Self
from urllib.parse import quote

import pandas as pd

from kb.errors import Refusal
from learners.definition import KINDS, Definition, parse_definition, to_mapping
from learners.progress import Progress
from learners.training.model import Model

FORMAT = 1
INDEX_FILE = "evaluation.json"
SCORES_FILE = "scores.parquet"


def evaluate(
    table: pd.DataFrame | Mapping[str, pd.DataFrame],
    definition: Mapping[str, Any] | Definition,
    *,
    open_sealed: bool = False,
    progress: Progress | None = None,
) -> "Evaluation":
    """Cross-validate a study on its table, or on a monitoring study's tables.

    `definition` is a study file's mapping. `progress(fraction, words)` may raise, to cancel.

    >>> table = pd.DataFrame({"size": range(40), "biopsy": ["benign"] * 20 + ["malignant"] * 20})
    >>> task = {"outcome": "biopsy is malignant", "variables": ["size"]}
    >>> evaluate(table, {"task": task, "parameters": {"cost_ratio": 9}}).summary["events"]
    20
    """
    parsed = parse_definition(definition)
    evaluation = KINDS[parsed.kind].load("evaluate")(
        table, parsed, open_sealed=open_sealed, progress=progress
    )
    evaluation.summary["versions"] = dict(library_versions())
    return evaluation


@cache
def library_versions() -> dict[str, str]:
    versions = {"python": python_version()}
    for name in ("able-workbench", "numpy", "scipy", "pandas", "scikit-learn"):
        with suppress(metadata.PackageNotFoundError):  # ABLe itself may run from a bare checkout
            versions[name] = metadata.version(name)
    return versions


@dataclass(frozen=True)
class Evaluation:
    summary: dict[str, Any]  # plain data, without any single case
    scores: pd.DataFrame  # held-out results, by case key
    models: dict[Any, dict[str, Model]]  # by fold (a number or a text), then by arm
    definition: Any  # with its dictionary completed
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # further case-level results

    def to_files(self) -> dict[str, bytes]:
        """Parquet and JSON, split so that a page reads only what it shows."""
        index = {
            "format": FORMAT,
            "summary": self.summary,
            "definition": to_mapping(self.definition),
            "folds": list(self.models),
            "tables": list(self.tables),
        }
        files = {INDEX_FILE: _json(index), SCORES_FILE: self.scores.to_parquet(index=True)}
        files |= {table_file(name): table.to_parquet(index=True) for name, table in self.tables.items()}
        for fold, models in self.models.items():
            files[models_file(fold)] = _json({arm: model.to_data() for arm, model in models.items()})
        return files

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        index = json.loads(files[INDEX_FILE])
        if index.get("format") != FORMAT:
            raise Refusal("These results were stored by another version of ABLe.", "Run the iteration again.")
        return cls(
            index["summary"],
            read_scores(files[SCORES_FILE]),
            {fold: read_models(files[models_file(fold)]) for fold in index["folds"]},
            parse_definition(index["definition"]),
            {name: read_scores(files[table_file(name)]) for name in index["tables"]},
        )


def models_file(fold: int | str) -> str:
    return f"models-{quote(str(fold), safe='')}.json"


def table_file(name: str) -> str:
    return f"table-{quote(name, safe='')}.parquet"


def read_scores(content: bytes, columns: list[str] | None = None) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(content), columns=columns)


def read_models(content: bytes) -> dict[str, Model]:
    """One fold's models, by arm."""
    return {arm: Model.from_data(data) for arm, data in json.loads(content).items()}


def _json(data: Any) -> bytes:
    return json.dumps(data, allow_nan=False, separators=(",", ":")).encode()
