"""Backups are whole or refused, no file outlives its row, and a shortage is called by its name."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from zipfile import ZipFile

import numpy as np
import pandas as pd
import psutil
import psycopg
import pytest

from tests import factories
from tests.processes.site import FINISHED, QUICK, SLOW
from tests.services import Able, wait_for

pytestmark = pytest.mark.parametrize("able", ["hospital"], indirect=True)
SHORT_OF_MEMORY = """
import os, resource, sys, psutil
os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # its own pool reserves a gibibyte before the limit is set
from pathlib import Path
from ableapp.files import parquet, read_table
room = psutil.Process().memory_info().vms + 2**25
resource.setrlimit(resource.RLIMIT_AS, (room, room))
try:
    read_table(Path(sys.argv[1]))
except Exception as error:
    print(error)
"""


@contextmanager
def locked(postgres, table):
    """Whoever needs the table stops there. Gives a way to wait until someone has."""
    with psycopg.connect(postgres.url) as database:
        database.execute(f"LOCK TABLE {table}")
        waiting = f"SELECT 1 FROM pg_locks WHERE NOT granted AND relation = '{table}'::regclass"
        yield lambda: wait_for(lambda: database.execute(waiting).fetchone())


@pytest.fixture(scope="module")
def backup(site):
    site.visitor.wait(site.visitor.run(QUICK), FINISHED)
    site.able.run("backup", "whole.zip")
    return site.able.home / "whole.zip"


def test_a_backup_from_the_wrong_home_is_refused(site, postgres, tmp_path):
    assert "Check that ABLE_HOME" in Able(tmp_path, DATABASE_URL=postgres.url).refusal("backup", "empty.zip")
    assert not list(tmp_path.glob("empty.zip*"))


def test_a_backup_that_lacks_one_file_is_not_restored(backup, tmp_path):
    with ZipFile(backup) as whole, ZipFile(tmp_path / "partial.zip", "w") as partial:
        lost = next(name for name in whole.namelist() if "/models-" in name)
        for name in set(whole.namelist()) - {lost}:
            partial.writestr(name, whole.read(name))
    assert lost.removeprefix("files/") in Able(tmp_path).refusal("restore", "partial.zip")
    assert not list(tmp_path.glob("files/*"))


def test_a_study_deleted_during_a_backup_is_in_it_whole_and_then_leaves_the_disk(site, postgres):
    doomed = site.able.python(
        "from ableapp.access.actions import first_admin\nfrom tests import factories\n"
        "print(factories.prediction_study(first_admin()).pk)"
    ).strip()
    with locked(postgres, "tokens_token") as someone_waits:
        backing_up = site.able.start("backup", "during.zip")
        someone_waits()
        psutil.Process(backing_up.pid).suspend()
    site.visitor.post(f"/studies/{doomed}/settings/delete/", {"name": "Masses"})
    assert site.visitor.get(f"/studies/{doomed}/").status_code == 404
    psutil.Process(backing_up.pid).resume()
    assert backing_up.wait(120) == 0
    with ZipFile(site.able.home / "during.zip") as archive:
        assert any(name.startswith(f"files/studies/{doomed}/data/") for name in archive.namelist())
    wait_for(lambda: not list(site.able.home.glob(f"files/studies/{doomed}/**/*.parquet")))


def test_an_upload_whose_server_is_killed_before_its_row_is_saved_is_swept(site, postgres):
    with ThreadPoolExecutor(1) as pool, locked(postgres, "datasets_upload"):
        pool.submit(site.upload, factories.masses().to_csv(index=False))
        raw = wait_for(lambda: next(site.able.home.glob("files/studies/*/uploads/*/file-0"), None))
        site.web.kill()
    site.web = site.able.serve("--no-worker")
    wait_for(lambda: not raw.exists())
    assert site.visitor.wait(site.visitor.run(QUICK), FINISHED)


def test_a_restore_leaves_another_databases_files_alone(site, backup, tmp_path):
    shutil.copytree(site.able.home / f"files/studies/{QUICK}", tmp_path / "files/studies/9")
    assert "not this backup's" in Able(tmp_path).refusal("restore", str(backup))


@pytest.mark.parametrize("cases", [5_000, 50_000], ids=["as it is stored", "as it arrives"])
def test_an_upload_that_finds_no_room_says_so(site, cases):
    web = psutil.Process(site.web.pid)
    before = web.rlimit(psutil.RLIMIT_FSIZE)
    web.rlimit(psutil.RLIMIT_FSIZE, (100_000, before[1]))
    try:
        answer = site.upload(factories.masses(cases).to_csv(index=False))
    finally:
        web.rlimit(psutil.RLIMIT_FSIZE, before)
    assert answer.status_code == 507 and "disk is full" in answer.text
    assert not list(site.able.home.glob("files/studies/*/uploads/*/file-0"))


def test_a_sound_file_that_does_not_fit_in_memory_is_not_called_damaged(able, tmp_path):
    pd.DataFrame(np.random.default_rng(0).integers(0, 9, (1_000_000, 12))).to_parquet(tmp_path / "sound")
    said = subprocess.run([sys.executable, "-c", SHORT_OF_MEMORY, tmp_path / "sound"], capture_output=True)
    assert b"does not fit in this computer's memory" in said.stdout


def test_sixteen_cases_are_excluded_at_once_and_no_table_is_copied(site):
    def exclude(key):
        fields = {"reason": "A duplicate."}
        return site.visitor.post(f"/studies/{SLOW}/data/cases/{key}/", fields).status_code

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(exclude, range(1, 17))) == {302}
    assert "1,484" in site.visitor.get(f"/studies/{SLOW}/data/").text
    stored = [path.name for path in site.able.home.glob(f"files/studies/{SLOW}/data/*/*")]
    assert sorted(stored) == ["0.parquet", *["edits-0.parquet"] * 16]
