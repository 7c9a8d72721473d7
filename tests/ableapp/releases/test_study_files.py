import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from ableapp.access.models import AuditEvent
from ableapp.cli import evaluate as command
from ableapp.demo.icu import ward_cells
from ableapp.files import read_table
from ableapp.jobs import queue
from ableapp.releases.actions.imports import start_import
from ableapp.releases.actions.study_files import export_study, import_study
from ableapp.studies import draft, storage
from ableapp.studies.actions import validations
from ableapp.studies.actions.drafts import change_item
from ableapp.studies.cases import open_cases
from ableapp.studies.models import Study
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.monitoring import places as ward
from tests.factories import zipped

LEARNERS = ("naive_bayes", "svm", "logistic")
TOML = b'[data]\ncases = "%s"\n[task]\noutcome = "y is a"\nvariables = ["x"]\n[parameters]\ncost_ratio = 2\n'


def awkward_masses():
    """Cells that a CSV file would not give back, or only after a question."""
    cells = factories.masses()
    cells["size"] = cells["size"] + ",5"
    cells["margin"] = cells["margin"].replace({"": "NA", "blurred": "=1+1"})
    cells["age"] = cells["age"].mask(cells.index % 9 == 0, "NA")
    cells["remark"] = ['="007"', " a\r\nb ", "Total", "'-x"] * 30
    return cells


def awkward_definition():
    return factories.definition(sealed="hospital is south") | {"variables": {"margin": {"accept": ["NA"]}}}


@pytest.fixture
def evaluated(tmp_path, capsys):
    def evaluate_export(iteration):
        _, content = export_study(iteration=iteration, by=iteration.author, with_data=True)
        zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "export")
        command.main([str(tmp_path / "export/study.toml"), "--json"])
        return json.loads(capsys.readouterr().out)

    return evaluate_export


@pytest.mark.parametrize("cost_method", ["threshold", "reweight"])
@pytest.mark.parametrize("learner", LEARNERS)
def test_an_exported_prediction_gives_the_stored_numbers(owner, evaluated, tmp_path, learner, cost_method):
    mapping = awkward_definition()
    mapping["parameters"] |= {"learner": learner, "cost_method": cost_method, "folds": 3}
    iteration = factories.run(factories.prediction_study(owner, awkward_masses(), mapping))
    assert evaluated(iteration) == iteration.result.to_data()
    assert read_table(tmp_path / "export/1-cases.parquet").cells.equals(awkward_masses().iloc[:90])
    assert AuditEvent.objects.first().event == "downloaded cases"


@pytest.mark.parametrize("learner", LEARNERS)
def test_an_exported_monitoring_study_gives_the_stored_numbers(owner, evaluated, learner):
    mapping = ward.definition(sealed_share=0.2, drugs=["noradrenaline"])
    mapping["parameters"]["learner"] = learner
    cells = {f"Ward 3/{name}": table for name, table in ward_cells(24, 3000).items()}
    iteration = factories.run(ward.monitoring_study(owner, cells, mapping))
    assert iteration.sealed and iteration.result.direction["noradrenaline"].accuracy
    assert evaluated(iteration) == iteration.result.to_data()


def test_an_export_holds_the_iterations_own_cases_or_is_refused(owner, evaluated):
    study = factories.prediction_study(owner, mapping=factories.definition(sealed_share=0.3))
    iteration = factories.run(study)
    validations.lift_seals(study=study, by=owner)
    assert evaluated(iteration) == iteration.result.to_data()
    validations.seal_cases(study=study, share=0.6, by=owner)
    with pytest.raises(Refusal, match="were sealed after it ran"):
        evaluated(iteration)


@pytest.mark.parametrize("kind", ["prediction", "monitoring"])
def test_an_imported_export_runs_to_the_same_numbers(owner, kind):
    if kind == "prediction":
        study = factories.prediction_study(owner, awkward_masses(), awkward_definition())
    else:
        study = ward.monitoring_study(
            owner, mapping=ward.definition(sealed_share=0.2, drugs=["noradrenaline"])
        )
    iteration = factories.run(study)
    _, content = export_study(iteration=iteration, by=owner, with_data=True)
    copy, notes = import_study(content=content, by=factories.person("colleague"))
    assert factories.run(copy).result == iteration.result
    assert not notes and not copy.seals.exists()


def test_a_study_file_alone_becomes_a_draft_and_keeps_the_rules_keys(study, owner, client):
    factories.run(study)
    before = {key: value["name"] for section, key, value in draft.rows(study) if section == "advice"}
    text = client.get(reverse("releases:export", args=[study.pk, 1])).getvalue()
    upload = SimpleUploadedFile("study.toml", text.replace(b"size < 16", b"size < 12"))
    client.post(reverse("releases:import_draft", args=[study.pk]), {"file": upload})
    assert draft.mapping(study)["advice"][1]["when"] == "size < 12"
    assert before == {key: value["name"] for section, key, value in draft.rows(study) if section == "advice"}


def test_a_zipped_folder_is_imported_with_its_table(owner):
    content = zipped(
        {
            "s/studies/a.toml": TOML % b"../data/t.csv",
            "s/data/t.csv": "x,y\n1,a\n2,b\n",
            "__MACOSX/._a.toml": "x",
        }
    )
    study, _ = import_study(content=content, by=owner)
    assert open_cases(study, by=owner, why="test").cells.to_dict("list") == {"x": ["1", "2"], "y": ["a", "b"]}


def test_no_path_leads_out_of_the_upload(owner, tmp_path):
    (outside := tmp_path / "outside.csv").write_text("x,y\n1,a\n2,b\n")
    knowledge = f'kind = "monitoring"\n[task]\ndrugs = ["a"]\n[knowledge]\nfile = "{outside}"\n'.encode()
    redcap = TOML % b"t.csv" + f'[reading.cases]\nredcap_dictionary = "{outside}"\n'.encode()
    for content in (
        zipped({"a.toml": TOML % bytes(outside)}),
        zipped({"a.toml": TOML % (b"../" * 12 + bytes(outside))}),
        zipped({"a.toml": redcap, "t.csv": "x,y\n1,a\n"}),
        zipped({"a.toml": knowledge}),
        knowledge,
    ):
        with pytest.raises(Refusal, match="zip file"):
            import_study(content=content, by=owner)
    assert import_study(content=TOML % bytes(outside), by=owner)[0].data is None
    assert Study.objects.count() == 1


def test_a_knowledge_file_in_the_zip_joins_the_draft(owner):
    toml = 'kind = "monitoring"\n[task]\ndrugs = ["a"]\n[knowledge]\nfile = "facts.kb"\n'
    study, _ = import_study(content=zipped({"a.toml": toml, "facts.kb": "opposite(up, down).\n"}), by=owner)
    knowledge = draft.mapping(study)["knowledge"]
    assert "file" not in knowledge and knowledge["rules"][-1]["text"] == "opposite(up, down)."


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"x,y\n1,2\n", "not valid TOML"),
        (lambda: TOML.replace(b"cost_ratio", b"cost_ration"), "parameters.cost_ration"),
        (lambda: zipped({"t.csv": "x"}), "holds no study files"),
        (lambda: zipped({"a.toml": TOML})[:60], "damaged"),
        (lambda: zipped({"a.toml": TOML % b"t.csv", "t.csv": bytes(140 * 2**20)}), "too large"),
        (lambda: zipped({"a.toml": TOML % b"t.csv" + b"#" * 2**21}), "too large"),
    ],
)
def test_a_faulty_file_makes_no_study(client, content, words):
    page = client.post(reverse("releases:import"), {"file": SimpleUploadedFile("study", content())})
    assert words in page.text and not Study.objects.exists()


@pytest.fixture
def busy_workers(monkeypatch):
    monkeypatch.setattr(queue, "wait_for", lambda job, seconds: None)


def packed(table="x,y\n1,a\n2,b\n"):
    return SimpleUploadedFile("study.zip", zipped({"a.toml": TOML % b"t.csv", "t.csv": table}))


def test_a_zip_file_waits_for_a_worker_and_only_its_sender_sees_it(client, owner, busy_workers):
    address = client.post(reverse("releases:import"), {"file": packed()})["Location"]
    assert "Waiting for a worker" in client.get(address).text and not Study.objects.exists()
    assert factories.signed_in(factories.person("other")).get(address).status_code == 404
    factories.run_jobs()
    assert "is now the draft" in client.get(address, follow=True).text
    assert Study.objects.get().data.tables["cases"]["rows"] == 2


def test_a_program_asks_until_its_import_has_ended(owner, busy_workers):
    api = Script(owner)
    begun = api("POST", "/study-files", files={"file": packed()}, status=201)
    assert begun["study"] is None and begun["job"]["is_active"]
    factories.run_jobs()
    assert api("GET", f"/study-files/{begun['id']}")["study"]["id"] == Study.objects.get().pk


def test_no_import_leaves_its_file_behind(client, owner, busy_workers, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        start_import(file=packed(), by=owner)
        faulty = start_import(file=packed("%PDF"), by=owner)
        factories.run_jobs()
        factories.do_chores()
    assert "a PDF document" in client.get(faulty.get_absolute_url()).text
    assert [file for file in storage.files() if "/imports/" in file] == []


def test_an_import_that_waits_undoes_no_later_edit(study, owner, client, busy_workers):
    waiting = start_import(file=packed(), by=owner, study=study)
    change_item(study=study, section="parameters", changes={"cost_ratio": 77}, by=owner)
    factories.run_jobs()
    assert "while you were editing" in client.get(waiting.get_absolute_url()).text
    assert draft.mapping(study)["parameters"]["cost_ratio"] == 77
