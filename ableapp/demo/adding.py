"""What every example study begins with."""

import pandas as pd

from ableapp.access.models import User
from ableapp.studies.actions.drafts import replace_draft
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.models import Study
from learners.definition import Draft


def add_study(
    *,
    example: str,
    name: str,
    question: str,
    cells: dict[str, pd.DataFrame],
    note: str,
    draft: Draft,
    by: User,
) -> Study:
    """`note` says where the tables come from."""
    study = create_study(name=name, question=question, kind=draft.kind, example=example, by=by)
    add_cases(study=study, cells=cells, note=note, by=by)
    replace_draft(
        study=study, mapping=draft.model_dump(mode="json", by_alias=True, exclude_unset=True), by=by
    )
    return study
