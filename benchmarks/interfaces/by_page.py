"""The features through the pages: their own forms are sent, and a page is asked again as often as it asks."""

import re
import time
from pathlib import Path

from benchmarks.interfaces.by_api import Client, prepared_ward, settle
from benchmarks.interfaces.features import Clock, Feature
from benchmarks.interfaces.inputs import CODED, INTENDED_USE, Inputs
from tests.forms import forms_in
from tests.visitor import Visitor

_ASKS_AGAIN = r'hx-get="{}"\s+hx-trigger="(?:load|every (\d+)(ms|s))"'


class Browser:
    def __init__(self, visitor: Visitor, study_id: int) -> None:
        self.visitor = visitor
        self.root = f"/studies/{study_id}/"
        self.address = ""
        self.text = ""

    def open(self, address: str) -> None:
        """Until the page has all that it waits for."""
        response = self.visitor.get(address if address.startswith("/") else self.root + address)
        response.raise_for_status()
        self.address = response.url.removeprefix(self.visitor.url)
        self.text = response.text
        while asks := re.search(_ASKS_AGAIN.format(re.escape(self.address)), self.text):
            time.sleep(int(asks[1] or 0) / (1000 if asks[2] == "ms" else 1))
            part = self.visitor.get(self.address, headers={"HX-Request": "true"})
            if onward := part.headers.get("HX-Redirect"):
                self.open(onward)
                return
            if part.status_code != 204:
                self.text = part.text

    def download(self, address: str) -> bytes:
        response = self.visitor.get(address if address.startswith("/") else self.root + address)
        assert "attachment" in response.headers["Content-Disposition"]
        return response.content

    def press(self, to: str = "", files: dict[str, Path] | None = None, **typed: str) -> None:
        """Send the form that posts `to` that address, or else to the page itself."""
        action = self.root + to if to else self.address
        form = next(form for form in forms_in(self.text, self.address) if form.action == action)
        contents = {field: (path.name, path.read_bytes()) for field, path in (files or {}).items()}
        response = self.visitor.post(action, form.fields | typed, files=contents)
        assert response.status_code == 302, response.text
        self.open(response.headers["Location"])

    def submit(self, address: str, files: dict[str, Path] | None = None, **typed: str) -> None:
        self.open(address)
        self.press(files=files, **typed)

    def upload(self, address: str, path: Path) -> None:
        self.submit(address, {"files": path})
        self.press()

    def expect(self, words: str) -> None:
        assert words in self.text, self.text


def use(visitor: Visitor, client: Client, inputs: Inputs, clock: Clock) -> None:
    study = client.new_study("prediction")
    browser = Browser(visitor, study.study_id)
    _develop(browser, study, inputs, clock)
    with clock.timing(Feature.STUDY_FILE):
        exported = inputs.cases.with_name("study.zip")
        exported.write_bytes(browser.download("iterations/3/publish/study-file/with-data/"))
        browser.submit("/studies/import/", {"file": exported})
    _put_to_use(browser, study, inputs, clock)
    _revise(browser, clock)

    browser = Browser(visitor, prepared_ward(client, inputs).study_id)
    with clock.timing(Feature.MONITORING):
        browser.submit("run/")
    browser.expect("AUC")


def _develop(browser: Browser, study: Client, inputs: Inputs, clock: Clock) -> None:
    study.draft(inputs.unanswered)
    with clock.timing(Feature.READING):
        browser.upload("data/upload/", inputs.cases)
        question, answer = re.findall(r'name="(question-\w+)"\s+value="(\w+)"', browser.text)[0]
        browser.press("data/answers/", **{question: answer})
    assert not study.get("questions")["results"]
    for number, (feature, definition) in enumerate(inputs.runs.items(), start=1):
        study.draft(definition)
        with clock.timing(feature):
            browser.submit("run/")
        browser.expect("Table 1")
        study.post(f"iterations/{number}/learning-curve/cancel")
    with clock.timing(Feature.CURVE):
        browser.submit("iterations/3/learning-curve/")
        browser.open("iterations/3/learning-curve/")
    browser.expect("<figure")
    with clock.timing(Feature.PORTRAIT):
        browser.open("iterations/3/model/")
    with clock.timing(Feature.REPORT):
        browser.open("iterations/3/publish/report/")


def _put_to_use(browser: Browser, study: Client, inputs: Inputs, clock: Clock) -> None:
    with clock.timing(Feature.RELEASE):
        browser.submit("iterations/3/release/", intended_use=INTENDED_USE)
    with clock.timing(Feature.SCORING):
        browser.submit("releases/1/files/", {"file": inputs.new_cases})
        browser.download(f"{browser.address}answers/")
    with clock.timing(Feature.VALIDATION):
        browser.upload("iterations/3/validation/upload/", inputs.new_cases)
    browser.expect("AUC")
    settle(study)
    [validation] = study.get("iterations/3/validations")["results"]
    with clock.timing(Feature.RECALIBRATION):
        recalibration = f"{validation['id']}-intercept"
        browser.submit("iterations/3/release/", intended_use=INTENDED_USE, recalibration=recalibration)
    study.post("releases/2/withdraw", because="One watch is timed.")
    with clock.timing(Feature.WATCH):
        browser.upload("data/upload/", inputs.later_export)
        browser.open("releases/1/watch/")
    assert study.get("releases/1/watch")["result"]
    study.post("releases/1/withdraw", because="Its watch would follow each correction.")


def _revise(browser: Browser, clock: Clock) -> None:
    with clock.timing(Feature.HISTORY):
        browser.open("history/draft/")
        browser.submit("history/draft/3/restore/")
    with clock.timing(Feature.CORRECTIONS):
        browser.submit(f"data/cases/1/?column={CODED}", value="0.5", reason="A slip.")
        browser.submit("data/cases/2/", reason="A double.")
