"""The features through the REST API. The pages use this client too, for what they do not time."""

from collections.abc import Iterable
from copy import copy
from pathlib import Path
from typing import Any

import requests

from benchmarks.api import call
from benchmarks.interfaces.features import Clock, Feature
from benchmarks.interfaces.inputs import CODED, INTENDED_USE, Inputs
from learners.definition.schema import Plain
from tests.services import Able, wait_for


class Client:
    def __init__(self, able: Able, token: str) -> None:
        self.session = requests.Session()
        self.session.headers["Authorization"] = f"Bearer {token}"
        self.root = f"{able.url}/api/v1/"
        self.study_id = 0

    def new_study(self, kind: str) -> "Client":
        """A client whose addresses are those of a new study."""
        own = copy(self)
        own.study_id = self.post("studies", name="Simulated", kind=kind)["id"]
        own.root = f"{self.root}studies/{own.study_id}/"
        return own

    def get(self, address: str) -> Any:
        return call(self.session, self.root, "GET", address)

    def post(self, address: str, **body: object) -> Any:
        return call(self.session, self.root, "POST", address, json=body)

    def send(self, address: str, field: str, paths: Iterable[Path], **fields: object) -> Any:
        files = [(field, (path.name, path.read_bytes())) for path in paths]
        return call(self.session, self.root, "POST", address, files=files, data=fields)

    def wait(self, address: str) -> None:
        wait_for(lambda: not self.get(address)["job"]["is_active"], seconds=600)
        job = self.get(address)["job"]
        assert job["state"] == "done", job

    def upload(self, *paths: Path, **fields: object) -> Any:
        upload = f"uploads/{self.send('uploads', 'files', paths, **fields)['id']}"
        self.wait(upload)
        return self.post(f"{upload}/accept", drop={})

    def draft(self, definition: Plain) -> None:
        call(self.session, self.root, "PUT", "draft", json={"definition": definition, "revision": None})

    def run(self) -> str:
        iteration = f"iterations/{self.post('iterations')['number']}"
        self.wait(iteration)
        self.get(f"{iteration}/results")
        return iteration

    def release(self, **how: object) -> None:
        number = self.post("releases", iteration=3, intended_use=INTENDED_USE, **how)["number"]
        self.wait(f"releases/{number}")


def use(client: Client, inputs: Inputs, clock: Clock) -> None:
    study = client.new_study("prediction")
    _develop(study, inputs, clock)
    with clock.timing(Feature.STUDY_FILE):
        exported = inputs.cases.with_name("study.zip")
        exported.write_bytes(study.get("iterations/3/study-file?with_data=true"))
        client.send("study-files", "file", [exported])
    _put_to_use(study, inputs, clock)
    _revise(study, clock)

    ward = prepared_ward(client, inputs)
    with clock.timing(Feature.MONITORING):
        ward.run()


def prepared_ward(client: Client, inputs: Inputs) -> Client:
    ward = client.new_study("monitoring")
    ward.upload(*inputs.ward.values())
    ward.draft(inputs.monitoring)
    return ward


def _develop(study: Client, inputs: Inputs, clock: Clock) -> None:
    study.draft(inputs.unanswered)
    with clock.timing(Feature.READING):
        study.upload(inputs.cases)
        [question] = study.get("questions")["results"]
        study.post("answers", answers=[question["answers"][0]["sets"]])
    for feature, definition in inputs.runs.items():
        study.draft(definition)
        with clock.timing(feature):
            iteration = study.run()
        study.post(f"{iteration}/learning-curve/cancel")
    with clock.timing(Feature.CURVE):
        study.post("iterations/3/learning-curve")
        study.wait("iterations/3/learning-curve")
    with clock.timing(Feature.PORTRAIT):
        study.get("iterations/3/model")
    with clock.timing(Feature.REPORT):
        study.get("iterations/3/report")


def _put_to_use(study: Client, inputs: Inputs, clock: Clock) -> None:
    with clock.timing(Feature.RELEASE):
        study.release()
    with clock.timing(Feature.SCORING):
        scored = f"releases/1/files/{study.send('releases/1/files', 'file', [inputs.new_cases])['id']}"
        study.wait(scored)
        study.get(f"{scored}/answers.csv")
    with clock.timing(Feature.VALIDATION):
        validation = study.upload(inputs.new_cases, iteration=3)["validation"]["id"]
        study.wait(f"validations/{validation}")
    settle(study)
    with clock.timing(Feature.RECALIBRATION):
        study.release(recalibrate_on=validation)
    study.post("releases/2/withdraw", because="One watch is timed.")
    with clock.timing(Feature.WATCH):
        study.upload(inputs.later_export)
        study.wait("releases/1/watch")
    study.post("releases/1/withdraw", because="Its watch would follow each correction.")


def _revise(study: Client, clock: Clock) -> None:
    with clock.timing(Feature.HISTORY):
        study.get("draft/history")
        study.post("draft/history/3/restore")
    with clock.timing(Feature.CORRECTIONS):
        study.post("cases/1/correct", column=CODED, value="0.5", reason="A slip.")
        study.post("cases/2/exclude", reason="A double.")


def settle(study: Client) -> None:
    """Wait until the first release has been tried on the validation's cases."""
    wait_for(lambda: not any(trial["job"]["is_active"] for trial in study.get("releases/1")["trials"]))
