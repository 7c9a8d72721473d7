"""One board with every danger and doubt, on the example ward's own model."""

from playwright.sync_api import expect

FILL = "from tests.browser import dangers; dangers.fill()"
TILES = {
    "1": ["MAP 45 LOW", "on nitroglycerin"],
    "2": ["MAP 45 LOW"],
    "3": ["MAP 45 LOW", "min ago", "Missing or too old"],
    "4": ["MAP 45 LOW", "HR NOT READ"],
    "5": ["MAP 135 HIGH", "on dobutamine"],
    "6": ["HR 150 HIGH"],
    "7": ["MAP 17 EXTREMELY LOW", "Look at the patient"],
    "8": ["MAP 15 EXTREMELY LOW", "Look at the patient"],
    "9": ["MAP, HR NOT READ", "min ago", "The readings have stopped"],
    "10": ["A bolus of phenylephrine"],
    "11": ["no time in its unit"],
    "12": ["Weight is given as 800"],
    "13": ["Admitted again with no discharge"],
    "14": ["MAP 45 LOW", "Another patient has come"],
    "15": ["Keep 0.1"],
    "16": ["MAP 45 LOW"],
}


def test_each_danger_shows_on_the_board(new_page, look, server):
    server.python(FILL)
    page = new_page(width=1920, height=1080)
    page.goto("/studies/1/wards/1/")
    for bed, phrases in TILES.items():
        for phrase in phrases:
            expect(page.get_by_role("region", name=f"Bed {bed}", exact=True)).to_contain_text(phrase)
    expect(page.locator(".bed:is(.off_target, .extreme) .keep")).to_have_count(0)
    last = page.locator(".bed").last.bounding_box()
    look(page, "dangers")
    assert last["y"] + last["height"] <= 1080

    page.set_viewport_size({"width": 1366, "height": 850})
    page.get_by_role("link", name="Bed 1", exact=True).click()
    look(page, "danger-bed")
    page.get_by_role("link", name="nitroglycerin").first.click()
    expect(page.locator(".alarm")).to_contain_text("below its target: 45 mmHg")
    page.get_by_label("I agree").check()
    page.get_by_role("button", name="Save my view").click()
    look(page, "danger-recommendation")

    page.goto("/studies/1/wards/1/about/")
    page.get_by_label("Minutes from one reading").fill("60")
    page.get_by_role("button", name="Save the intervals").click()
    page.get_by_label("Days for which a stay is kept").fill("90")
    page.get_by_role("button", name="Save the limit").click()
    expect(page.get_by_text("are deleted 90 days after its end")).to_be_visible()
    look(page, "ward")
    page.get_by_role("link", name="See every mark").click()
    page.get_by_label("View").select_option("Agreed")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("link", name="Bed 1: ")).to_be_visible()
    look(page, "marks-filtered")
