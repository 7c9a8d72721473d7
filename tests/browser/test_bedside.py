"""The example ward, replayed."""

import os
import re
import signal

from playwright.sync_api import expect

from tests.browser.steps import go
from tests.services import wait_for

EXAMPLE = """
from ableapp.access.models import User
from ableapp.demo.icu import ward
ward(User.objects.get())
"""


def test_a_replayed_recommendation_is_proved_and_disputed(new_page, look, server):
    server.python(EXAMPLE)
    page = new_page(width=1920, height=1080)
    page.get_by_role("link", name="Intensive care ward").click()
    go(page, "Bedside")
    replay = page.get_by_role("button", name="Replay the example ward")
    wait_for(lambda: page.reload() and page.wait_for_timeout(500) is None and replay.count(), 300)
    replay.click()
    expect(page.get_by_text("not a medical device")).to_be_visible()
    expect(page.locator(".bed .vitals:has(.vital)")).to_have_count(8, timeout=120_000)
    board = page.url

    page.get_by_role("main").get_by_role("link", name="Bedside").click()
    look(page, "wards")
    page.get_by_label("Which stays?").fill(", ".join(map(str, range(1, 17))))
    page.get_by_label("Start at this hour").fill("8")
    page.get_by_role("button", name="Start the replay").click()
    advice = page.locator(".drugs .advice a").filter(has_text=re.compile("Noradrenaline|Nitroglycerin"))
    expect(advice.first).to_be_visible()
    first = page.locator(".bed header").first.text_content()
    expect(page.locator(".bed header").first).not_to_have_text(first)
    expect(advice.first).to_be_visible()
    with page.expect_response(lambda answer: answer.url == board and answer.request.method == "POST"):
        page.get_by_label("Speed").select_option("Paused")
    look(page, "board")
    page.set_viewport_size({"width": 820, "height": 1180})
    look(page, "board-tablet")

    page.get_by_label("Speed").select_option("A minute a second")
    advice.first.click()
    expect(page.locator(".headline")).to_contain_text("not checked")
    page.get_by_role("link", name="Show the proof").click()
    expect(page.locator(".proof").first).to_contain_text(re.compile("should go (up|down) after the change"))
    page.get_by_label("I disagree").check()
    page.get_by_label("Why?").fill("I would give fluid first.")
    page.set_viewport_size({"width": 1920, "height": 1080})
    look(page, "recommendation")
    page.get_by_role("button", name="Save my view").click()
    expect(page.get_by_text("noted for the next meeting")).to_be_visible()
    page.get_by_role("heading", level=1).get_by_role("link").click()
    look(page, "bed")
    page.get_by_role("link", name="the board").click()
    page.get_by_role("link", name="Marks", exact=True).click()
    expect(page.get_by_text("I would give fluid first.")).to_be_visible()
    look(page, "marks")

    page.goto(board)
    expect(page.locator(".drugs").first).to_be_visible()
    os.kill(
        server.processes[0].pid, signal.SIGSTOP
    )  # a server that hangs is harder to notice than a dead one
    try:
        expect(page.get_by_text("This page has lost its server")).to_be_visible(timeout=10_000)
        expect(page.locator(".drugs:visible")).to_have_count(0)
        look(page, "board-lost")
    finally:
        os.kill(server.processes[0].pid, signal.SIGCONT)
    expect(page.locator(".drugs").first).to_be_visible()
