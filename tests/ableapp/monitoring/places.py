from ableapp.demo.icu import ward_cells
from ableapp.studies.actions.drafts import replace_draft
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.versions import add_cases
from tests import factories


def definition(**task):
    variables = ["map", "hr", "mpap", "noradrenaline", "nitroglycerin", "age"]
    return {
        "task": {"drugs": ["noradrenaline", "nitroglycerin"], "variables": variables} | task,
        "advice": [{"name": "Low pressure", "when": "map < 70", "drug": "noradrenaline", "dose": "up"}],
        "parameters": {"learner": "svm", "folds": 2, "C": 1.0},
    }


def monitoring_study(owner, cells=None, mapping=None):
    """A small simulated ward, whose stays have the keys 1 to 24."""
    study = create_study(name="Ward", kind="monitoring", by=owner)
    add_cases(study=study, cells=cells or ward_cells(24, 3000), note="Simulated", by=owner)
    replace_draft(study=study, mapping=definition() if mapping is None else mapping, by=owner)
    return study


def build(owner):
    study = monitoring_study(owner, ward_cells(8, 600))
    factories.run(study)
    minute = {"key": 1, "?": "at=30&drug=noradrenaline"}
    return {
        "study_id": study.pk,
        "number": 1,
        "key": study.items.get(section="advice").key,
        "posts that only read": {"question", "stays"},
        "route timeline": minute,
        "route entries": {"key": 1},
        "route why": minute,
        "route minutes": {"?": "drug=noradrenaline&task=intervention&recommended=up&actual=keep"},
    }
