from ableapp.datasets.actions.corrections import exclude_case
from ableapp.datasets.actions.uploads import start_upload
from tests import factories
from tests.ableapp.datasets.helpers import as_file


def build(owner):
    study = factories.prediction_study(owner)
    factories.run(study)
    exclude_case(study=study, key=2, reason="Withdrew consent.", by=owner)
    upload = start_upload(study=study, files=[as_file("1,2\n3,4\n5,6\n")], by=owner)
    return {
        "study_id": study.pk,
        "number": 1,
        "upload_id": upload.pk,
        "position": 0,
        "key": 1,
        "owners only": {"purge"},
        "route variable": {"?": "name=age"},
        "route settle": {"?": "name=age"},
        "route restore": {"key": 2},
    }
