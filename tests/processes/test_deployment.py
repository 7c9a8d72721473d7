"""The composed deployment, without Docker: its file is validated, and its commands run with its settings."""

import json
import os
import re
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest
import requests
import yaml

from tests.services import Able, wait_for
from tests.visitor import Visitor

CHECKOUT = Path(__file__).resolve().parents[2]
GIVEN = {
    "ABLE_URL": "https://able.example.org",
    "POSTGRES_PASSWORD": "only for this test",
    "ABLE_SECRET_KEY": secrets.token_urlsafe(48),
}
EVERYTHING = """
import hashlib, json
from django.apps import apps
from django.conf import settings
skipped = ("auth.", "content", "sessions.", "jobs.worker", "jobs.chore", "access.auditevent")
rows = {
    model._meta.label_lower: list(model._base_manager.order_by("pk").values())
    for model in apps.get_models() if not model._meta.label_lower.startswith(skipped)
}
files = {
    str(path.relative_to(settings.MEDIA_ROOT)): hashlib.sha256(path.read_bytes()).hexdigest()
    for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()
}
plain = lambda one: str(bytes(one) if isinstance(one, memoryview) else one)
print(json.dumps([rows, files], default=plain, sort_keys=True))
"""


def compose_config(folder, **environment):
    if not shutil.which("docker-compose"):
        pytest.skip("docker-compose is not installed")
    command = [
        "docker-compose",
        "-f",
        shutil.copy(CHECKOUT / "docker-compose.yml", folder),
        "config",
    ]  # away from any .env
    return subprocess.run(
        command, cwd=folder, env={"PATH": os.environ["PATH"]} | environment, capture_output=True, text=True
    )


def test_the_file_has_no_default_password(tmp_path):
    refused = compose_config(tmp_path, ABLE_URL=GIVEN["ABLE_URL"])
    assert refused.returncode and "POSTGRES_PASSWORD" in refused.stderr


def test_the_manual_fetches_the_backup_from_the_images_working_directory():
    working_directory = re.findall(r"^WORKDIR (.+)", (CHECKOUT / "Dockerfile").read_text(), re.MULTILINE)[-1]
    manual = (CHECKOUT / "docs/how-to/deployment.md").read_text(encoding="utf-8")
    assert f"docker compose cp web:{working_directory}/able-backup.zip" in manual


def test_a_laptops_studies_move_to_the_composed_services_behind_a_proxy(tmp_path, postgres, redis):
    services = yaml.safe_load(compose_config(tmp_path, **GIVEN).stdout)["services"]
    environment = services["web"]["environment"] | {
        "DATABASE_URL": postgres.url,
        "CELERY_BROKER_URL": redis.url,
    }
    assert services["worker"]["environment"] == services["web"]["environment"]
    assert environment["ABLE_SECRET_KEY"] == GIVEN["ABLE_SECRET_KEY"]
    laptop = Able(tmp_path / "laptop")
    laptop.run("migrate")
    laptop.python("from tests.stored_studies import fill; fill()")
    laptop.run("backup", str(tmp_path / "backup.zip"))

    with Able(tmp_path / "hospital", **environment) as able:

        def here(command):
            return [part.replace("8000", str(able.port)).replace("0.0.0.0", "127.0.0.1") for part in command]

        def healthy(service):
            program, *arguments = here(services[service]["healthcheck"]["test"][1:])
            command = [*(able.command if program == "able" else able.command[:1]), *arguments]
            behind_a_proxy = able.environment | {
                "http_proxy": able.url.replace("http", "nowhere"),
                "no_proxy": "",
            }
            return not subprocess.run(command, env=behind_a_proxy, capture_output=True).returncode

        able.start(*here(services["web"]["command"])[1:])
        wait_for(lambda: "answers at" in able.output() and healthy("web"))
        assert "no issues" in able.run("check", "--deploy", "--fail-level", "WARNING")
        able.run("restore", str(tmp_path / "backup.zip"))
        assert json.loads(able.python(EVERYTHING)) == json.loads(laptop.python(EVERYTHING))
        assert able.start("restore", str(tmp_path / "backup.zip")).wait(60) == 1

        assert not healthy("worker")
        able.start(*services["worker"]["command"][1:])
        wait_for(lambda: healthy("worker"))
        plain = requests.get(able.url, allow_redirects=False, timeout=60)
        assert plain.headers["Location"].startswith("https://")
        proxied = {"Host": "able.example.org", "X-Forwarded-Proto": "https", "Origin": GIVEN["ABLE_URL"]}
        visitor = Visitor(able, able.link().replace(GIVEN["ABLE_URL"], able.url), proxied)
        assert visitor.wait(visitor.run(1), "Table 1")
        assert not re.search("/sign-in/.", able.output())


def test_a_damaged_backup_is_refused(tmp_path):
    with Able(tmp_path) as able:
        able.run("migrate")
        able.run("backup", "backup.zip")
        (tmp_path / "cut.zip").write_bytes((tmp_path / "backup.zip").read_bytes()[:-200])
        assert able.start("restore", "cut.zip").wait(60) == 1
        assert "not a whole backup" in able.output()


def test_after_a_restore_no_study_gets_a_deleted_ones_number(tmp_path):
    new_study = (
        "from tests.factories import *; study = create_study(name='x', kind='prediction', by=person(%r)); "
    )
    old, new = Able(tmp_path / "old"), Able(tmp_path / "new")
    old.run("migrate")
    old.python(new_study % "first" + "study.delete()")
    old.run("backup", "backup.zip")
    new.run("restore", str(old.home / "backup.zip"))
    assert new.python(new_study % "second" + "print(study.pk)").strip() == "2"


@pytest.mark.parametrize("setting", ["ABLE_URL", "ABLE_TIME_ZONE", "ABLE_IDLE_MINUTES"])
def test_a_mistyped_setting_is_refused_by_name(tmp_path, setting):
    with Able(tmp_path, **{setting: "Berlin"}) as able:
        assert able.start("link").wait(60) == 1
        assert setting in able.output() and "Traceback" not in able.output()
