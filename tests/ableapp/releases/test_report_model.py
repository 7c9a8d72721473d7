"""The whole model in the report. `Reader` knows the printed page and nothing else."""

import io
import re
import zipfile
from html import unescape

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse
from django.utils.html import strip_tags
from scipy.stats import norm

from ableapp.datasets.actions.corrections import correct_value, exclude_case
from ableapp.releases.actions.releases import release_iteration
from ableapp.releases.actions.scoring import scoring_model
from ableapp.releases.actions.study_files import export_study, import_study
from ableapp.releases.report.document import report_file
from ableapp.studies import storage
from ableapp.studies.actions import validations
from learners.evaluation import PORTRAIT_FILE
from learners.released import score_patient, score_table
from tests import factories

ADVICE = [
    {"name": "Spiculated", "when": "margin is spiculated", "risk": "raises"},
    {"name": "Size", "trend": "size", "risk": "raises", "strength": "strong"},
    {"name": "Marker", "trend": "abs(marker - 2)", "risk": "raises"},
    {"name": "Both", "when": "age > 60 and size > 20", "risk": "raises"},
    {"name": "Product", "trend": "age * size", "risk": "raises", "strength": "slight"},
]
LEARNERS = {
    "additive": {},
    "logistic": {"learner": "logistic"},
    "svm": {"learner": "svm", "C": 1},
    "naive_bayes": {"learner": "naive_bayes"},
    "weka": {"cost_method": "reweight"},
}


def words(markup):
    return " ".join(unescape(strip_tags(markup)).split())


def number(text):
    is_date = re.fullmatch(r"\d{4}-\d\d-\d\d.*", text)
    return days(text) if is_date else float(text.replace("−", "-"))


def days(text):
    return (pd.Timestamp(text) - pd.Timestamp(0)) / pd.Timedelta(days=1)


def findings(row):
    """What a reader would look up in the table of each title."""
    age, size, marker = (float(row[name] or "nan") for name in ("age", "size", "marker"))
    both = None if np.isnan(size) and age > 60 else age > 60 and size > 20
    sides = {True: "holds", False: "does not hold", None: None}
    return {
        "Age": age,
        "Size": size,
        "Marker": marker,
        "Margin": row["margin"] or None,
        "Seen": days(row["seen"]),
        "The advice “Size”": size,
        "The advice “Marker”": abs(marker - 2),
        "The advice “Both”": sides[both],
        "The advice “Product”": age * size,
    }


class Reader:
    def __init__(self, section):
        self.start = number(re.search(r'class="start">(.*?)<', section)[1])
        self.tables = {}
        for table in re.findall(r'<table class="lookup">.*?</table>', section, re.DOTALL):
            title = words(re.search(r"<caption>(.*?)<", table, re.DOTALL)[1])
            self.tables[title] = dict(self.rows(table))
        self.example = self.rows(
            re.search(r'<table class="snug long example">.*?</table>', section, re.DOTALL)[0]
        )

    @staticmethod
    def rows(table):
        rows = re.findall(r"<tr.*?</tr>", table, re.DOTALL)[1:]
        return [[words(cell) for cell in re.findall(r"<t[hd].*?</t[hd]>", row, re.DOTALL)] for row in rows]

    def risk(self, values):
        total = self.start + sum(self.look_up(title, values[title]) for title in self.tables)
        return 1 / (1 + np.exp(-total))

    def look_up(self, title, value):
        rows = {key: number(adds) for key, adds in self.tables[title].items()}
        if_unknown = rows.pop("not known")
        first = next(iter(rows))
        if pd.isna(value):
            return if_unknown
        if isinstance(value, str):
            return rows[value] if value in rows else rows["any rarer level"]
        if first.startswith("each "):
            return rows[first] * (value - number(first.partition(" over ")[2]))
        if first == "step":
            x, half = round(value / rows["step"]) * rows["step"], rows["step"] / 2
            p0, p1 = (np.diff(norm.cdf([x - half, x + half], rows[f"m{n}"], rows[f"s{n}"]))[0] for n in "₀₁")
            return np.log(max(p1, 1e-75) / max(p0, 1e-75))
        if "higher" in rows:
            return next(adds for words, adds in rows.items() if self.fits(words, value))
        return np.interp(value, list(map(number, rows)), list(rows.values()))

    @staticmethod
    def fits(words, value):
        if words.startswith("under "):
            return value < number(words.removeprefix("under "))
        return words == "higher" or value <= number(words.removeprefix("up to "))


def cells(cases, seed):
    rng = np.random.default_rng(seed)
    table = factories.masses(cases, seed)
    event = table["result"] == "malignant"
    table["patient"] = table["id"] = f"S{seed}" + table["id"]
    table["marker"] = np.exp(rng.normal(0.5 * event, 0.8)).round(1).astype(str)
    table["seen"] = (np.datetime64("2020-01-01") + rng.integers(0, 900, cases)).astype(str)
    table["days"] = np.where(event, rng.integers(10, 1500, cases), rng.integers(200, 3000, cases)).astype(str)
    for name in ("size", "marker"):
        table.loc[rng.random(cases) < 0.1, name] = ""
    return table


def run(owner, parameters=(), table=None, **task):
    mapping = factories.definition(variables=["age", "size", "margin", "marker", "seen"], **task)
    mapping["parameters"] |= {"folds": 2, **dict(parameters)}
    mapping |= {"advice": ADVICE, "variables": {"marker": {"type": "number", "decimal": "."}}}
    return factories.run(
        factories.prediction_study(owner, cells(300, 0) if table is None else table, mapping)
    )


def release(iteration, required=(), **how):
    made = release_iteration(
        iteration=iteration, intended_use="A test", by=iteration.author, required=required, **how
    )
    factories.run_jobs()
    made.refresh_from_db()
    return scoring_model(made)


def report(iteration, **how):
    return report_file(iteration=iteration, by=iteration.author, **how)[1].decode()


def readers(page):
    return [
        Reader(one) for one in re.findall(r'<section class="specification">.*?</section>', page, re.DOTALL)
    ]


def largest_error(reader, model, patients=None):
    patients = cells(300, 1) if patients is None else patients
    released = score_table(model, patients).table[model.score_name]
    by_hand = [reader.risk(findings(row)) for row in patients.to_dict("records")]
    assert released.notna().mean() > 0.9 and released.std() > 0.1
    return (released - by_hand).abs().max()


@pytest.mark.parametrize("learner", LEARNERS)
def test_the_printed_tables_give_the_releases_risks(owner, learner):
    iteration = run(owner, LEARNERS[learner])
    (before_release,) = readers(report(iteration))
    model = release(iteration)
    (reader,) = readers(report(iteration))
    assert largest_error(reader, model) < 0.005
    assert reader.tables == before_release.tables

    _, *steps, total, risk = reader.example
    for title, value, adds in steps:
        is_level = title == "Margin" or value.endswith(("holds", "hold"))
        looked_up = None if value == "not known" else value if is_level else number(value)
        assert reader.look_up(title, looked_up) == pytest.approx(number(adds), abs=6e-4)
    assert "not known" in [value for _, value, _ in steps]
    assert reader.start + sum(number(step[2]) for step in steps) == pytest.approx(number(total[2]))
    assert 1 / (1 + np.exp(-number(total[2]))) == pytest.approx(number(risk[2]), abs=5e-4)


@pytest.mark.parametrize("learner", ["additive", "logistic", "svm", "naive_bayes"])
def test_they_do_with_follow_up_and_after_a_recalibration(owner, learner):
    iteration = run(owner, LEARNERS[learner], follow_up="days", horizon=1000)
    first = release(iteration)
    elsewhere = cells(400, 2).query("result == 'malignant' or index % 2 == 0")
    trial = validations.validate_on(iteration=iteration, new={"cases": elsewhere}, source="A file", by=owner)
    factories.run_jobs()
    recalibrated = release(iteration, recalibrate_on=trial.pk, method="slope")
    of_first, of_recalibrated = readers(report(iteration))
    assert recalibrated.uncertainty.root.shape[1] == first.uncertainty.root.shape[1] + 1
    assert largest_error(of_first, first) < 0.005
    assert largest_error(of_recalibrated, recalibrated) < 0.005 < largest_error(of_first, recalibrated)


@pytest.mark.parametrize(
    ("required", "task"),
    [(None, {}), (["size"], {}), (["margin"], {}), ([], {"population": "size > 1 or margin is smooth"})],
)
def test_the_release_scores_the_patient_of_the_worked_example(owner, required, task):
    iteration = run(owner, **task)
    (before_release,) = readers(report(iteration))
    model = release(iteration, required)
    page = report(iteration)
    (reader,) = readers(page)
    patient = {
        title.lower(): None if value == "not known" else value
        for title, value, _ in reader.example
        if title.lower() in model.inputs
    }
    assert score_patient(model, patient)["risk"] == pytest.approx(number(reader.example[-1][2]), abs=0.005)
    assert ("If any of these is not known, stop" in page) == bool(model.required)
    if required is None:
        assert before_release.example == reader.example


def test_no_example_is_worked_if_a_required_variable_was_hardly_ever_known(owner):
    table = cells(300, 0)
    iteration = run(owner, table=table.assign(marker=table["marker"].where(np.arange(300) < 8, "")))
    release(iteration, ["marker"])
    page = report(iteration)
    assert "Working out a patient" in page
    assert "A worked example" not in page


def test_rare_levels_are_printed_only_on_request(owner):
    table = cells(300, 0)
    table.loc[:4, ["margin", "result"]] = "SECRET-a", "malignant"
    table.loc[5:9, ["margin", "result"]] = "SECRET-b", "benign"
    iteration = run(owner, table=table)
    model = release(iteration)
    page = report(iteration)
    assert "SECRET" not in page and "rare value of Margin" in words(page)
    assert largest_error(readers(report(iteration, with_rare=True))[0], model, table) < 0.005


def test_the_release_of_an_iteration_without_a_portrait_is_printed_too(owner):
    iteration = run(owner, LEARNERS["naive_bayes"])
    storage.delete(f"{iteration.folder}/{PORTRAIT_FILE}")
    model = release(iteration)
    page = report(iteration)
    assert "Run it again for the effect plots" in words(page)
    assert largest_error(readers(page)[0], model) < 0.005


def test_a_model_without_separate_parts_is_not_printed(owner):
    page = report(run(owner, {"learner": "svm", "kernel": "rbf", "C": 1}))
    assert not readers(page) and "weighs its findings together" in page


def test_every_item_of_tripod_is_named(study):
    named = ", ".join(re.findall(r'"tripod">TRIPOD\+AI (.*?)<', report(factories.run(study)))).split(", ")
    parts = {3: 3, 5: 2, 6: 3, 8: 3, 9: 3, 12: 7, 18: 6, 20: 3, 23: 2, 27: 3}
    items = [f"{item}{part}" for item in range(1, 28) for part in "abcdefg"[: parts.get(item, 0)] or [""]]
    assert set(named) == set(items)


@pytest.fixture
def exported(owner):
    study = factories.prediction_study(owner, mapping=factories.definition(sealed="hospital is south"))
    factories.run(study)
    correct_value(study=study, key=3, column="age", value="44", reason="A slip", by=owner)
    exclude_case(study=study, key=4, reason="Withdrew", by=owner)
    return export_study(iteration=factories.run(study), with_data=True, by=owner)[1]


def test_an_imported_study_reports_what_was_done_before(exported, owner):
    for iterations in (2, 3):  # it is exported and imported once more
        iteration = factories.run(import_study(content=exported, by=owner).study)
        text = words(report(iteration))
        assert "had corrected 1 value and excluded 1 case" in text and "had sealed 30 cases" in text
        assert f"Before the import, {iterations} had been run" in text
        assert "No cases were set aside" not in text
        exported = export_study(iteration=iteration, with_data=True, by=owner)[1]


@pytest.mark.parametrize("provenance", [None, '{"sealed": -1}', "["])
def test_an_import_that_does_not_say_denies_nothing(exported, owner, provenance):
    sink = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(exported)) as old, zipfile.ZipFile(sink, "w") as new:
        for name in old.namelist():
            if content := provenance if name == "provenance.json" else old.read(name):
                new.writestr(name, content)
    text = words(report(factories.run(import_study(content=sink.getvalue(), by=owner).study)))
    assert "Values may have been corrected, and cases excluded or sealed" in text
    assert "There no value" not in text


def test_the_page_offers_the_rare_levels_and_so_does_the_download(study, client):
    factories.run(study)
    page = client.get(reverse("releases:report", args=[study.pk, 1]), {"rare": 1}).text
    assert "check that none of it points to a patient" in page and "?rare=1" in page
