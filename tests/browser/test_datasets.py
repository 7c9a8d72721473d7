"""From a file as it was saved to results, by mouse and keyboard alone."""

import re
import tomllib

import pandas as pd
from playwright.sync_api import expect

import learners
from tests import factories
from tests.browser.steps import go

NAMES = ["birads", "age", "shape", "margin", "density", "severity"]
CODES = {
    "shape": dict(enumerate(["round", "oval", "lobular", "irregular"], 1)),
    "margin": dict(
        enumerate(["circumscribed", "microlobulated", "obscured", "ill-defined", "spiculated"], 1)
    ),
    "density": dict(enumerate(["high", "iso", "low", "fat-containing"], 1)),
    "severity": {0: "benign", 1: "malignant"},
}


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def new_study(page, name):
    page.goto("/studies/new/")
    page.get_by_label("Name of the study").fill(name)
    page.get_by_label("Name of the study").press("Enter")
    go(page, "Data")
    return int(re.findall(r"/studies/(\d+)/", page.url)[0])


def upload(page, path):
    page.get_by_label("The file", exact=True).set_input_files(path)
    press(page, "Upload and preview")


def in_study(server, number, code):
    return server.python(
        "from ableapp.studies import draft, results\n"
        "from ableapp.studies.actions.drafts import replace_draft\n"
        "from ableapp.studies.models import Study\n"
        f"study = Study.objects.get(pk={number})\n{code}"
    )


def define(server, number, mapping):
    """The task, advice and costs have browser tests of their own."""
    in_study(
        server,
        number,
        f"replace_draft(study=study, mapping=draft.mapping(study) | {mapping}, by=study.author)",
    )


def test_the_raw_mammography_file_gives_the_clean_files_results(page, look, server, shared):
    number = new_study(page, "Raw masses")
    look(page, "data-empty")
    upload(page, shared / "data/mammographic/mammographic_masses.data")
    look(page, "preview-question")
    press(page, "It is a case")
    for place, name in enumerate(NAMES, 1):
        page.get_by_label(f"Name of column {place}").fill(name)
    look(page, "preview-names")
    press(page, "Use these names")
    expect(page.locator(".headline")).to_contain_text("961 rows and 6 columns")
    press(page, "Keep these data")
    for name, meanings in CODES.items():
        follow(page, name)
        for code, meaning in meanings.items():
            page.get_by_label(f"{code} means").fill(meaning)
        press(page, "Save the variable")
        expect(page.locator(".levels-seen")).to_contain_text(meanings[1])
        if name == "margin":
            look(page, "variable")
        follow(page, "All variables")
    expect(page.get_by_text("“55”")).to_be_visible()
    look(page, "data")

    mapping = tomllib.loads((shared / "studies/mammography.toml").read_text())
    clean = pd.read_csv(shared / "studies" / mapping.pop("data")["cases"], dtype="str").fillna("")
    del mapping["task"]["case_id"]
    define(server, number, mapping)
    go(page, "Run")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".headline")).to_contain_text("of 445 malignant cases")
    scores = in_study(
        server, number, "print(*results.for_counting(study.iterations.get()).scores['data_rules'])"
    )
    expected = learners.evaluate(clean, mapping).scores["data_rules"]
    assert abs(expected - list(map(float, scores.split()))).max() < 1e-12


def test_a_case_is_corrected_and_next_months_export_keeps_the_correction(new_page, look, server, tmp_path):
    page = new_page(width=820, height=1100)
    number = new_study(page, "Two exports")
    cells = factories.masses(12_000).assign(surname="Placeholder")  # large enough to wait for the worker
    cells.loc[[4, 9], "size"], cells.loc[14, "age"] = "<5", "455"
    cells.to_csv(tmp_path / "january.csv", index=False)
    upload(page, tmp_path / "january.csv")
    expect(page.get_by_role("checkbox", name="surname")).to_be_checked()
    look(page, "preview")
    press(page, "Keep these data")
    define(server, number, factories.definition())
    page.reload()
    look(page, "data-attention")
    page.get_by_role("radio", name="Read it as").check()
    expect(page.get_by_role("textbox", name="read it as")).to_have_value("2.5")
    press(page, "Save the answer")
    expect(page.get_by_text("Settle before a run")).to_have_count(0)
    follow(page, "Correct case 15")
    follow(page, "Cancel")
    look(page, "correct")
    follow(page, "Correct age")
    page.get_by_label("The right value").fill("45")
    page.get_by_label("Why?").fill("A doubled key: the notes say 45.")
    press(page, "Save the correction")
    expect(page.get_by_text("This case was corrected")).to_be_visible()
    look(page, "case-corrected")

    cells.loc[20, "size"] = "33"
    cells[1:].replace("spiculated", "stellate")[:11_990].to_csv(tmp_path / "february.csv", index=False)
    go(page, "Data")
    follow(page, "Upload a newer export")
    upload(page, tmp_path / "february.csv")
    expect(page.get_by_role("checkbox", name="Case 15: age is 45")).to_be_checked()
    expect(page.get_by_text("The rule “Spiculated”")).to_be_visible()
    look(page, "preview-changes")
    press(page, "Keep these data")
    page.get_by_role("link", name="see all versions").click()
    expect(page.get_by_text("the notes say 45")).to_have_count(2)
    look(page, "versions")


def test_next_months_file_is_put_in_the_studys_terms_and_a_column_is_purged(page, look, server, tmp_path):
    number = new_study(page, "Next month")
    cells = factories.masses().rename(columns={"age": "creatinine (mg/dl)"}).assign(ward="Placeholder")
    cells.to_csv(tmp_path / "march.csv", index=False)
    upload(page, tmp_path / "march.csv")
    press(page, "Keep these data")
    variables = ["creatinine (mg/dl)", "size", "margin"]
    define(server, number, factories.definition(variables=variables, sealed="hospital is south"))

    cells = cells.rename(columns={"creatinine (mg/dl)": "creatinine (µmol/l)", "margin": "Margin type"})
    cells["creatinine (µmol/l)"] = cells["creatinine (µmol/l)"].astype(int) * 80
    cells["size"] = cells["size"].astype(int) * 10
    newcomer = cells[:1].assign(id="N1", patient="Q1", hospital="South Clinic")
    pd.concat([newcomer, cells]).to_csv(tmp_path / "april.csv", index=False)
    follow(page, "Upload a newer export")
    upload(page, tmp_path / "april.csv")
    expect(page.get_by_text("Was it renamed?")).to_be_visible()
    look(page, "preview-renamed")
    press(page, "All were renamed so")
    expect(page.get_by_text("Cases are sealed by")).to_be_visible()
    look(page, "preview-sealing-value")
    press(page, "It is “south”")
    expect(page.get_by_text("Has their unit changed?")).to_be_visible()
    look(page, "preview-jump")
    press(page, "No, they are in")
    page.get_by_role("radio", name="To get mg/dl, multiply by").check()
    page.get_by_role("textbox", name="to get mg/dl, multiply by").fill("0.0125")
    look(page, "preview-unit")
    press(page, "Keep these data")
    expect(page.get_by_text("90 cases with 8 columns")).to_be_visible()
    look(page, "data-converted")
    with page.expect_download() as download:
        follow(page, "as stored")
    assert pd.read_excel(download.value.path(), engine="openpyxl")["creatinine (mg/dl)"].between(30, 85).all()

    page.get_by_role("link", name="see all versions").click()
    look(page, "versions-purge")
    follow(page, "Purge a column")
    page.get_by_label("The column").select_option("size")
    page.get_by_label("I understand").check()
    press(page, "Purge the column")
    expect(page.get_by_text("would use “size”").first).to_be_visible()
    look(page, "purge")
    page.get_by_label("The column").select_option("ward")
    press(page, "Purge the column")
    expect(page.get_by_text("“ward” is purged")).to_be_visible()


def test_questions_are_answered_on_the_data_task_and_run_pages(page, look, server, tmp_path):
    number = new_study(page, "Doubts")
    cells = factories.masses().assign(
        temp=[f"{36 + row % 30 / 10:.1f}" for row in range(120)],
        bp=[f"{100 + row % 60}/{60 + row % 30}" for row in range(120)],
        history=["copd; diabetes", "copd", "ckd", "diabetes"] * 30,
        grade=["1", "2", "3"] * 40,
        smoker=["0", "1", "NASK", "0", "1"] * 24,
    )
    cells.loc[:2, "temp"] = ["98.2", "99.1", "100.4"]
    cells.loc[3:8, "age"] = "-1"
    cells.to_csv(tmp_path / "cases.csv", index=False)
    upload(page, tmp_path / "cases.csv")
    press(page, "Keep these data")
    expect(page.get_by_role("heading", name="5 questions about your data")).to_be_visible()
    look(page, "data-questions")
    press(page, "Save the answers")
    expect(page.get_by_role("row", name="bp_systolic")).to_contain_text("100 to 159")
    expect(page.get_by_role("row", name="smoker")).to_contain_text("Yes or no")
    look(page, "data-answered")
    follow(page, "temp")
    look(page, "variable-answered")

    definition = factories.definition()
    del definition["task"]["patient_id"]
    define(server, number, {section: definition[section] for section in ("task", "parameters")})
    go(page, "Task")
    for name in ("bp", "history", "grade"):
        page.locator("#id_variables").get_by_label(name, exact=True).check()
    page.get_by_role("radio", name="Codes").check()
    look(page, "task-codes")
    press(page, "Save the task")
    go(page, "Run")
    look(page, "run-question")
    press(page, "Save the answer")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".headline")).to_contain_text("malignant cases")
    used = in_study(server, number, "print(*study.iterations.get().definition.task.variables, sep='|')")
    assert {"bp_diastolic", "history: ckd", "grade"} <= set(used.strip().split("|"))
