"""The default monitoring model beside the alternatives, on the public intensive care records."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.harness import Row, with_seconds
from kb.records import Records, RecordSettings, load_records
from learners.definition.monitoring import PAPER_VARIABLES
from learners.monitoring.evaluation.run import evaluate
from learners.monitoring.summary.drugs import DirectionFigures

ICU = Path(__file__).resolve().parents[2] / "shared" / "data" / "icu"
SOURCES = {"MIMIC-IV demo": "mimic-iv-demo", "eICU demo": "eicu-demo"}
FILES = {"stays": "patients.csv", "vitals": "vitals.csv.gz", "doses": "doses.csv.gz"}
DRUGS = ("noradrenaline", "phenylephrine", "nitroglycerin")
STUDIES = {
    "the default": [{"task": {"drugs": DRUGS}}],
    "the default, each drug by itself": [{"task": {"drugs": [drug]}} for drug in DRUGS],
    "the titration state, logistic": [{"task": {"drugs": DRUGS}, "parameters": {"learner": "logistic"}}],
    "the paper's variables and SVM": [
        {"task": {"drugs": DRUGS, "variables": PAPER_VARIABLES}, "parameters": {"learner": "svm"}}
    ],
}


def _records(folder: Path) -> Records:
    tables = {name: pd.read_csv(folder / file) for name, file in FILES.items()}
    doses = tables["doses"]
    by_volume = doses["drug"][doses["unit"].str.lower() == "ml/h"].unique()
    products = {drug: {"concentration": "unknown"} for drug in by_volume}
    return load_records(tables, RecordSettings.model_validate({"products": products}))


def _directions(records: Records, variant: str) -> dict[str, DirectionFigures]:
    summaries = [evaluate(records, study).result for study in STUDIES[variant]]
    return {drug: figures for summary in summaries for drug, figures in summary.learned_directions.items()}


def _areas(areas: list[float | None]) -> str:
    return ", ".join(f"{area:.3f}" for area in areas)


def measure() -> Iterator[Row]:
    for source, folder in SOURCES.items():
        if not (ICU / folder).is_dir():
            continue
        records = _records(ICU / folder / "tidy")
        for variant in STUDIES:
            directions, seconds = with_seconds(partial(_directions, records, variant))
            figures = [directions[drug] for drug in DRUGS]
            note = f"AUC {_areas([one.auc for one in figures])}"
            if variant == "the default":
                note += f"; pressure alone {_areas([one.pressure.auc for one in figures])}"
                note += f"; protocol {_areas([one.protocol and one.protocol.auc for one in figures])}"
            yield Row(f"{source}, {variant}", seconds, note=note)
