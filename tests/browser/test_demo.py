"""A tour of the example studies."""

import re

from playwright.sync_api import expect

from tests.browser.steps import go, tab

COMMAND = "demo"


def test_the_first_example_shows_what_its_interview_was_worth(page, look):
    first = page.get_by_role("main").locator("a[href^='/studies/']:not(.button)").first
    expect(first).to_have_text("Diabetes, one year on")
    first.click()
    go(page, "Task")
    look(page, "diabetes-task")
    go(page, "Advice")
    page.get_by_role("link", name="Take the interview").click()
    expect(page.get_by_role("group", name="HDL", exact=True).get_by_label("Lowers")).to_be_checked()
    look(page, "diabetes-interview")
    go(page, "Overview")
    page.goto(f"{page.url}iterations/1/")
    expect(page.get_by_text("All the advice was written blind")).to_be_visible()
    expect(page.get_by_text("With your advice, 15 cases do better")).to_be_visible()
    look(page, "diabetes-results")
    tab(page, "Advice")
    expect(page.get_by_text("Searching the cases")).to_have_count(0)
    look(page, "diabetes-advice")
    page.get_by_role("link", name="Body mass index").first.click()
    expect(page.get_by_text("Searching the cases")).to_have_count(0)
    look(page, "diabetes-trend")
    tab(page, "Validation")
    page.get_by_role("button", name=re.compile("sealed", re.IGNORECASE)).click()
    expect(page.get_by_text(re.compile(r"Misses \d+ of 2\d\d")).first).to_be_visible()
    expect(page.get_by_text("The advice changes the AUC by +0.0")).to_be_visible()
    look(page, "diabetes-validation")


def test_the_papers_four_steps_can_be_reviewed(page, look):
    page.get_by_role("link", name="Discordant biopsies").click()
    study = page.url
    for number in range(1, 5):
        page.goto(f"{study}iterations/{number}/")
        expect(page.locator(".headline")).to_contain_text(re.compile(r"Misses \d+ of \d+ malignant cases"))
    look(page, "results")
    for name in ("Advice", "Cases", "For the statistician", "Validation", "Threshold"):
        tab(page, name)
        expect(page.get_by_text("Searching the cases")).to_have_count(0)
        look(page, f"results-{name.split()[-1].lower()}")
    page.get_by_label("Try another threshold").fill("1")
    expect(page.get_by_role("status")).to_contain_text("Exploring")
    page.get_by_role("link", name="10 missed").first.click()
    expect(page.get_by_role("heading", name=re.compile(r"Missed.*\(10\)"))).to_be_visible()
    page.get_by_role("link", name=re.compile(r"^Case \d")).first.click()
    look(page, "case")
    for name in (
        "Overview",
        "Task",
        "Advice",
        "Parameters",
        "Run",
        "Sealed cases",
        "Members",
        "Audit trail",
        "History",
    ):
        go(page, name)
        look(page, name.split()[0].lower())
    expect(page.get_by_text("Cost ratio 50 → 150")).to_be_visible()
    page.get_by_role("link", name="Compare with iteration 2").click()
    expect(page.locator(".headline")).to_contain_text("60 cases that both hold")
    look(page, "compare")


def test_the_four_learners_are_compared_on_a_tablet(new_page, look):
    page = new_page(width=820, height=1100)
    look(page, "studies")
    page.get_by_role("link", name="Wisconsin").click()
    go(page, "Run")
    page.get_by_role("button", name="Compare the learners").click()
    expect(page.get_by_text("Paired on the 569 cases")).to_have_count(3)
    look(page, "batch")
    page.get_by_role("link", name="Administration").click()
    for name in ("Jobs and workers", "Audit trail", "Accounts"):
        page.get_by_role("link", name=name).click()
        look(page, f"admin-{name.split()[0].lower()}")
