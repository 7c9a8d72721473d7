"""Sealing cases after a run, and getting the lists back."""

from playwright.sync_api import expect

from tests.browser.steps import go, tab

SET_UP = """
from ableapp.access.actions import first_admin
from tests import factories
factories.run(factories.prediction_study(first_admin()))
"""


def test_withheld_cases_are_explained_and_a_new_run_lists_them(server, page, look):
    server.python(SET_UP)
    page.reload()
    page.get_by_role("link", name="Masses").click()
    go(page, "Sealed cases")
    expect(page.get_by_text("You will need to run again")).to_be_visible()
    look(page, "late-seal-form")
    page.get_by_label("Seal the cases where").fill("hospital is south")
    page.get_by_role("button", name="Count them first").click()
    expect(page.get_by_text("Results on 30 of them have already been shown")).to_be_visible()
    look(page, "late-seal-preview")
    page.get_by_role("button", name="Seal them").click()
    expect(page.locator(".headline")).to_have_text("30 cases are sealed.")
    expect(page.get_by_text("These cases are no independent test")).to_be_visible()
    look(page, "late-seal-made")

    go(page, "Results")
    explanation = page.get_by_text("30 of them were sealed after it ran")
    expect(explanation).to_be_visible()
    look(page, "late-seal-results")
    tab(page, "Cases")
    expect(explanation).to_be_visible()
    look(page, "late-seal-cases")

    page.get_by_role("link", name="Go to Run").click()
    expect(page.get_by_text("leaves out 30 cases")).to_be_visible()
    page.get_by_role("button", name="Run", exact=True).click()
    tab(page, "Cases")
    expect(page.get_by_role("link", name="Case 1", exact=True)).to_be_visible()
    page.get_by_role("link", name="Compare with 1").click()
    expect(explanation).to_be_visible()
    look(page, "late-seal-comparison")
