"""A column of simulated names, kept by mistake."""

import io

import pandas as pd
import pytest
from django.core.management import call_command

from ableapp.access.models import AuditEvent
from ableapp.datasets import previews
from ableapp.datasets.actions.accepting import accept_upload
from ableapp.datasets.actions.corrections import correct_value
from ableapp.datasets.actions.purging import purge_column
from ableapp.datasets.actions.uploads import start_upload
from ableapp.datasets.actions.variables import add_derived, save_variable
from ableapp.releases.actions.releases import release_iteration
from ableapp.studies import tables
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.actions.iterations import start_iteration
from ableapp.studies.actions.studies import create_study
from ableapp.studies.actions.versions import add_cases
from ableapp.studies.kinds import kind_of
from ableapp.studies.models import Iteration
from kb.dictionary import Variable
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.datasets.helpers import as_file, stored, text, uploaded, url


def with_names(cells):
    return cells.assign(surname=[f"Secret{'abc'[number % 3]}" for number in range(len(cells))])


def everything_stored(files):
    database = io.StringIO()
    call_command("dumpdata", stdout=database)
    contents = {
        path: pd.read_parquet(path).to_csv() if path.suffix == ".parquet" else path.read_text()
        for path in files
    }
    return contents | {"the database": database.getvalue()}


def test_a_purged_column_is_nowhere_and_all_else_is_as_it_was(client, study, owner, on_disk):
    uploaded(study, with_names(factories.masses()))
    study.refresh_from_db()
    factories.run(study)
    described = Variable(replace={"Secretc": "Secretb"})
    save_variable(study=study, name="surname", variable=described, revision=None, by=owner)
    add_derived(study=study, name="kin", variable=Variable(formula="surname is Secreta"), by=owner)
    correct_value(study=study, key=1, column="surname", value="Secretb", reason="Not Secreta.", by=owner)
    correct_value(study=study, key=1, column="age", value="99", reason="Checked.", by=owner)
    iteration = factories.run(study)
    others = with_names(factories.masses(seed=1))
    others[["id", "patient"]] = "V" + others[["id", "patient"]]
    accept_upload(
        upload=start_upload(study=study, files=[as_file(others)], iteration=iteration, by=owner), by=owner
    )
    factories.run_jobs()
    release_iteration(iteration=iteration, intended_use="A test.", by=owner)
    factories.run_jobs()
    start_upload(study=study, files=[as_file(others)], by=owner)
    before = stored(study)

    page = text(
        client.post(url("purge", study), {"column": "cases/surname", "understood": "on"}, follow=True)
    )
    assert "is purged from every version" in page and "was purged with its column" in page
    assert [place for place, content in everything_stored(on_disk()).items() if "Secret" in content] == []
    assert stored(study).equals(before.drop(columns="surname"))
    assert AuditEvent.objects.filter(target="column 8 of cases").count() == 1
    assert Iteration.objects.get(pk=iteration.pk).result == iteration.result
    assert client.get(kind_of(study).links.case_url(study, 1)).status_code == 200
    assert factories.run(study).headline.figures == iteration.headline.figures

    upload = start_upload(study=study, files=[as_file(with_names(factories.masses()))], by=owner)
    assert previews.open_preview(upload, by=owner).main_file.dropped_before == ["surname"]
    accept_upload(upload=upload, drop={"cases": ["surname"]}, by=owner)
    assert stored(study).equals(before.drop(columns="surname"))


@pytest.mark.parametrize("column", ["id", "patient", "age", "result", "hospital"])
def test_a_column_that_an_iteration_uses_stays(study, owner, column):
    add_derived(study=study, name="far", variable=Variable(formula="hospital is south"), by=owner)
    change_item(study=study, section="task", changes={"subgroups": ["far"]}, by=owner)
    with pytest.raises(Refusal, match="The next run would use"):
        purge_column(study=study, table="cases", column=column, by=owner)
    start_iteration(study=study, by=owner)
    with pytest.raises(Refusal, match="Iteration 1 uses"):
        purge_column(study=study, table="cases", column=column, by=owner)


def test_a_column_by_which_cases_are_sealed_stays(sealed, owner):
    with pytest.raises(Refusal, match="sealed"):
        purge_column(study=sealed, table="cases", column="hospital", by=owner)


def test_only_an_owner_purges_through_the_api(study, owner):
    Script(factories.member(study, "editor"), study)("POST", "/purge", {"column": "hospital"}, status=403)
    Script(owner, study)("POST", "/purge", {"column": "hospital"}, status=204)
    assert "hospital" not in stored(study)


def test_a_monitoring_study_loses_a_column_that_is_not_mapped(owner):
    study = create_study(name="Ward", kind="monitoring", by=owner)
    records = {
        "stays": {"stay_id": ["a", "b"], "age": ["50", "60"], "surname": ["Secreta", "Secretb"]},
        "vitals": {
            "stay_id": ["a"],
            "minute": ["0"],
            "variable": ["map"],
            "value": ["70"],
            "nurse": ["Secretc"],
        },
    }
    cells = {name: pd.DataFrame(columns, dtype="str") for name, columns in records.items()}
    add_cases(study=study, cells=cells, note="Uploaded", by=owner)
    purge_column(study=study, table="stays", column="surname", by=owner)
    purge_column(study=study, table="vitals", column="nurse", by=owner)
    assert not any("Secret" in one.to_csv() for one in tables.load(study.data.tables).values())
    with pytest.raises(Refusal, match="would use"):
        purge_column(study=study, table="vitals", column="value", by=owner)
