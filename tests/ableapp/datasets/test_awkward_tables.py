"""The awkward tables beside the checkout give their right result after one answer at most, everywhere."""

import json
import re
import tomllib

import pytest
import tomli_w

from ableapp.cli.evaluate import main
from ableapp.files import read_table
from ableapp.studies.actions.drafts import replace_draft
from kb.dictionary import infer_dictionary, typed_table
from kb.doubts import merged, questions_in
from kb.errors import Refusal
from tests import factories
from tests.ableapp.api.helpers import Script
from tests.ableapp.datasets.helpers import answer, as_file, choosing, send, url


def held(summary):
    return summary["advice"][0]["fires"]


def auc(summary):
    return summary["arms"]["data"]["auc"]


def median(summary):
    return summary["cohort"][0]["all"]["median"]


def events(summary):
    return summary["cases"], summary["events"]


# By case: the right answer, if there is a question; what to look at; and its right value.
CASES = {
    "bp-pair-is-category": ("two measurements", auc, 1),
    "constant-column-no-notice": (None, lambda summary: '"ward"' in summary["data_notes"][0], True),
    "fahrenheit-among-celsius": ("they are in °F", held, 19),
    "flagged-lab-called-free-text": (None, median, 34.5),
    "header-case": (None, events, (6, 3)),
    "icd-codes-read-as-numbers": ("codes", held, 2),
    "lab-with-limit-and-unit-is-category": ("read it as", median, 8.5),
    "lab-with-word-is-category": ("read it as", median, 6),
    "missing-code-minus-one": ("not known: treat as missing", held, 4),
    "mixed-units-called-free-text": ("mg/L", lambda summary: summary["cohort"][0]["all"]["min"], 11),
    "multiselect-read-as-decimals": ("they are lists", held, 4),
    "multiselect-words": ("they are lists", held, 4),
    "nul-in-one-cell": (None, events, (6, 3)),
    "repeated-patients-unnoticed": ("yes, and use them all", lambda summary: summary["patients"], 40),
    "same-day-death-is-survivor": (None, events, (8, 4)),
    "serial-and-text-dates": (None, lambda summary: summary["cohort"][1]["all"]["min"], "2021-01-03"),
    "unit-in-cell-is-category": (None, auc, 1),
    "unknown-outcome-is-non-event": ("the outcome is not known", events, (6, 3)),
    "workbook-half-swapped-dates": ("swap them back", held, 4),
}


@pytest.fixture(params=CASES)
def case(request, shared):
    folder = shared / "faults/tables" / request.param
    mapping = tomllib.loads((folder / "study.toml").read_text())
    return folder / mapping.pop("data")["cases"], mapping, *CASES[request.param]


def test_by_command(case, tmp_path, capsys):
    table, mapping, right, figure, expected = case
    path = tmp_path / "study.toml"
    command = [str(path), "--data", str(table), "--json"]
    if right:
        path.write_text(tomli_w.dumps(mapping))
        with pytest.raises(Refusal) as refused:
            main(command)
        assert len(questions_in(refused.value.problems)) == 1
        [line] = [line for line in str(refused.value).splitlines() if line.startswith(f"  - {right}")]
        lines = [re.search(r"Under (\[.*?\]), write", line)[1], *re.findall("`(.*?)`", line)]
        mapping = merged(mapping, tomllib.loads("\n".join(lines)))
    path.write_text(tomli_w.dumps(mapping))
    main(command)
    assert figure(json.loads(capsys.readouterr().out)) == expected


def test_by_api(case, owner, empty):
    table, mapping, right, figure, expected = case
    api = Script(owner, empty)
    replace_draft(study=empty, mapping=mapping, by=owner)

    def chosen(questions):
        return [one["sets"] for question in questions for one in question["answers"] if one["label"] == right]

    sent = api("POST", "/uploads", files={"files": as_file(table.read_bytes(), table.name)}, status=202)
    for sets in chosen(sent["preview"]["files"][0]["questions"]):
        api("POST", f"/uploads/{sent['id']}/read", {"sets": sets}, status=202)
    api("POST", f"/uploads/{sent['id']}/accept", status=201)
    if answers := chosen(api("GET", "/questions")["results"]):
        api("POST", "/answers", {"answers": answers}, status=204)
    api("POST", "/iterations", status=202)
    factories.run_jobs()
    assert figure(api("GET", "/iterations/1/results")["summary"]) == expected


def test_by_page(case, client, owner, empty):
    table, mapping, right, figure, expected = case
    replace_draft(study=empty, mapping=mapping, by=owner)
    upload, page = send(client, empty, table.read_bytes(), table.name)
    if "A question about" in page:
        answer(client, upload, answer="0-0")
    client.post(upload.get_absolute_url())
    if (run := client.get(f"/studies/{empty.pk}/run/")).context.get("questions"):
        client.post(url("answer", empty) + "?run", choosing(run.context["answers"], right))
    empty.refresh_from_db()
    iteration = factories.run(empty)
    assert figure(iteration.result.to_data()) == expected
    for place in (url("data", empty), iteration.get_absolute_url(), f"/studies/{empty.pk}/advice/"):
        assert client.get(place, follow=True).status_code == 200


def test_real_numbers_beside_decimal_commas_keep_their_value(shared):
    table = read_table(shared / "faults/uploads/mixed.xlsx")
    typed = typed_table(table.cells, infer_dictionary(table.cells, table.variables), ["Creatinine"])
    assert typed["Creatinine"][:4].tolist() == [1.73, 1.125, 0.875, 1.31]
