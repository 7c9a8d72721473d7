"""The demo's drifting release, from the notice on the overview to a recalibrated release."""

from playwright.sync_api import expect

from tests.browser.steps import go

COMMAND = "demo"


def test_a_drift_is_seen_and_mended(page, look):
    page.get_by_role("link", name="Readmissions, a year after release (simulated)").click()
    notice = page.get_by_role("link", name="See the drift")
    for _ in range(240):  # the example is filled in after the others
        if notice.count():
            break
        page.wait_for_timeout(1000)
        page.reload()
    look(page, "watch-overview")
    notice.click()
    expect(page.locator(".headline")).to_contain_text("It has drifted: since October 2024")
    look(page, "watch")

    page.get_by_role("link", name="One patient").click()
    expect(page.get_by_text("Release 1 needs a look")).to_be_visible()
    look(page, "watch-scoring")
    go(page, "Meetings")
    page.get_by_role("button", name="meeting").first.click()
    page.get_by_role("link", name="Release 1 has drifted").click()
    look(page, "watch-slide")

    page.get_by_role("link", name="Its months").click()
    page.get_by_role("button", name="Try a recalibration").click()
    page.get_by_role("link", name="Go to what a recalibration would do").click()
    expect(page.get_by_role("link", name="Release this").first).to_be_in_viewport()
    page.get_by_role("link", name="Release this").first.click()
    page.get_by_label("Intended use").fill("An example.")
    page.get_by_role("button", name="Approve and release").click()
    page.get_by_role("link", name="Does it still hold?").click()
    expect(page.locator(".headline")).to_contain_text("Too early to tell")
    look(page, "watch-recalibrated")
