import base64
import csv
import io
import re
from xml.etree import ElementTree

import pytest
from django.urls import reverse

from ableapp.datasets.actions.corrections import correct_value, exclude_case
from ableapp.releases.report.document import report_file
from ableapp.studies.actions import comments, validations
from tests import factories
from tests.ableapp.monitoring import places as ward


def report(iteration):
    """The downloaded page with single spaces and no embedded files, and those files' text by name."""
    page = report_file(iteration=iteration, by=iteration.author)[1].decode()
    links = re.findall(r'download="(.*?)"\s+href="data:.*?;base64,(.*?)"', page)
    files = {name: base64.b64decode(content).decode("utf-8-sig") for name, content in links}
    return " ".join(re.sub(r'"data:[^"]*"', '""', page).split()), files


def test_the_report_is_one_file_in_the_order_of_tripod(study):
    iteration = factories.run(study)
    page, files = report(iteration)
    headings = ["Abstract", "Introduction", "Methods", "Open science", "Patient and public involvement"]
    assert re.findall("<h2>(.*?) ?<", page) == [*headings, "Results", "Discussion"]
    assert not re.search(r'(href|src)="[^"]|<script|url\(|@import', page)
    assert "Not validated on unseen cases" in page and "For the authors" in page
    assert sum(name.endswith(".csv") for name in files) == page.count("<table") - page.count('"lookup"') + 1
    assert len([ElementTree.fromstring(text) for name, text in files.items() if name.endswith(".svg")]) == 9
    rows = {row[0]: row for text in files.values() for row in csv.reader(io.StringIO(text)) if row}
    assert rows["Missed (malignant)"][-1] == str(iteration.result.main.fn)


@pytest.mark.parametrize(
    ("parameters", "said", "unsaid"),
    [
        ({}, ["additive in log-odds", "5-fold", "risk of 25% or more"], ["kernel", "Platt"]),
        ({"learner": "naive_bayes"}, ["Naive Bayes, with numbers cut", "Platt"], ["kernel"]),
        ({"learner": "svm", "C": 0.5, "seed": 7}, ["linear kernel", "fixed at 0.5", "seed 7"], ["tuned"]),
        (
            {"learner": "logistic", "repeats": 2},
            ["ridge", "tuned on inner folds", "repeated 2 times"],
            ["Naive Bayes"],
        ),
        (
            {"cost_method": "reweight"},
            ["counted 3 times", "is not a risk", "normal curve"],
            ["Platt", "Brier"],
        ),
    ],
)
def test_the_methods_come_from_the_settings(owner, parameters, said, unsaid):
    mapping = factories.definition()
    mapping["parameters"] |= parameters
    page, _ = report(factories.run(factories.prediction_study(owner, mapping=mapping)))
    assert [words for words in said if words not in page] == []
    assert [words for words in unsaid if words in page] == []


def test_the_report_holds_nothing_of_a_single_case(owner):
    cells = factories.masses().assign(marker="")
    cells.loc[0, ["age", "size", "margin", "marker"]] = "107", "0.4321", "SECRET-level", "8765"
    cells.loc[110, "margin"] = "SECRET-sealed-level"
    task = {"variables": ["age", "size", "margin", "marker"], "subgroups": ["margin", "marker"]}
    mapping = factories.definition(
        **task, population="age > 18 and patient is not P00003", sealed="hospital is south"
    )
    mapping["advice"][0] |= {"why": "SECRET why", "name": "<b>Spiculated</b>"}
    mapping["weights"] = [{"when": "id is H00011", "times": 2}]
    study = factories.prediction_study(owner, cells, mapping)
    factories.run(study, reason="SECRET reason")
    correct_value(study=study, key=3, column="age", value="44", reason="SECRET correction", by=owner)
    exclude_case(study=study, key=4, reason="SECRET exclusion", by=owner)
    iteration = factories.run(study)
    comments.add_comment(study=study, subject="iteration", key="2", text="SECRET comment", by=owner)
    validations.open_sealed(iteration=iteration, by=owner)
    other = factories.masses(seed=3).assign(patient=lambda table: "N" + table["patient"], marker="")
    validations.validate_on(iteration=iteration, new={"cases": other}, source="SECRET file", by=owner)
    factories.run_jobs()

    page, files = report(iteration)
    assert not re.findall(r"SECRET.{9}|0\.4321|8,?765|[HP]000\d\d", page + "".join(files.values()))
    assert "<b>" not in page and "those in which hospital is south" in page
    assert "corrected 1 value and excluded 1 case" in page
    assert "On the sealed cases" in page and "On a new table" in page


def test_a_monitoring_report(owner, client):
    study = ward.monitoring_study(owner, mapping=ward.definition(sealed='patient is "SIM-0003" or age > 75'))
    iteration = factories.run(study)
    validations.open_sealed(iteration=iteration, by=owner)
    factories.run_jobs()
    page, files = report(iteration)
    assert "SIM-" not in page and not re.search(r'href="[^"]', page)
    assert "Nobody had approved" in page and "Low pressure" in page and "Fell short in validation" in page
    assert sum(name.endswith(".svg") for name in files) == 2
    assert "<style" not in client.get(reverse("releases:report", args=[study.pk, 1])).text
