"""Confusion matrices and the paper's Table 1, arranged for their templates."""

from urllib.parse import urlencode

import pandas as pd
from django.urls import reverse

from ableapp.prediction.words import ARMS
from ableapp.studies.kinds import Mapping
from ableapp.studies.models import Iteration
from learners.metrics.confusion import classification
from learners.metrics.patients import Patients

CELLS = {"tp": "found", "fn": "missed", "fp": "needless", "tn": "spared"}


def matrix(
    arm: str, figures: Mapping, iteration: Iteration | None, threshold: float | None = None
) -> Mapping:
    """Given the iteration, each cell links to its cases."""
    urls = {}
    if iteration:
        page = reverse("prediction:cases", args=[iteration.study_id, iteration.number])
        explored = {} if threshold is None else {"threshold": threshold}
        urls = {
            cell: f"{page}?{urlencode({'show': show, 'arm': arm} | explored)}" for cell, show in CELLS.items()
        }
    return {"title": ARMS[arm], "figures": figures, "urls": urls}


def acts(scores: pd.DataFrame, arm: str, threshold: float | None) -> pd.Series:
    """The stored decisions, or those that another threshold would give. Current practice has no score."""
    return scores[f"act_{arm}"] if threshold is None or arm == "baseline" else scores[arm] >= threshold


def explored(iteration: Iteration, scores: pd.DataFrame, threshold: float | None) -> list[Mapping]:
    y, patients = scores["event"].to_numpy(), Patients(scores["patient"].to_numpy(), len(scores))
    return [
        matrix(
            arm,
            classification(y, acts(scores, arm, threshold).to_numpy(), patients).to_data(),
            iteration,
            threshold,
        )
        for arm in ARMS
        if f"act_{arm}" in scores
    ]


def table_one(iterations: list[Iteration]) -> Mapping:
    """A block of columns for each iteration. Current practice is shown again only where it differs."""
    blocks: list[Mapping] = []
    baseline = None
    for iteration in iterations:
        arms = {arm: iteration.summary["arms"][arm] for arm in ARMS}
        counts = [arms["baseline"][cell] for cell in CELLS]
        columns = [
            {"title": ARMS[arm], "main": arm == iteration.summary["arm"]} | figures
            for arm, figures in arms.items()
            if figures and (arm != "baseline" or counts != baseline)
        ]
        blocks.append({"iteration": iteration, "columns": columns})
        baseline = counts
    return {"blocks": blocks, "columns": [column for block in blocks for column in block["columns"]]}
