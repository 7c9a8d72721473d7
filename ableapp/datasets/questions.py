"""A study's open questions: those about its columns, and those that only its task brings up."""

from ableapp.access.models import User
from ableapp.datasets import profiles
from ableapp.datasets.protocol import has_dictionary
from ableapp.studies import draft
from ableapp.studies.actions.iterations import runnable
from ableapp.studies.cases import open_cases
from ableapp.studies.models import Study
from kb.doubts import Question, questions_in
from kb.errors import Refusal


def stopping_a_run(study: Study, *, by: User) -> list[Question]:
    try:
        runnable(study, draft.rows(study), by=by)
    except Refusal as refusal:
        return questions_in(refusal.problems)
    return []


def about_columns(study: Study, *, by: User) -> list[Question]:
    """Of every column, whether or not the task uses it."""
    if not has_dictionary(study):
        return []
    cases = open_cases(study, by=by, why="data dictionary")
    return [question for name in cases.cells for question in profiles.described(cases, name).questions]
