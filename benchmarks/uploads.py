"""A CSV file through the upload's job to its preview, and on to a data version, beside pandas."""

import gc
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, best_of, peak_gib, with_seconds


def _upload(path: Path) -> tuple[float, float, float]:
    """In a new installation: the seconds of the job and of keeping its result, and the peak GiB."""
    import django
    from django.core.files import File
    from django.core.management import call_command

    django.setup()
    from ableapp.access.actions import register
    from ableapp.datasets.actions.accepting import accept_upload
    from ableapp.datasets.actions.uploads import start_upload
    from ableapp.jobs import running
    from ableapp.studies import kinds
    from ableapp.studies.actions.studies import create_study

    call_command("migrate", verbosity=0)
    kinds.load_libraries()
    gc.freeze()  # both as a worker does, before it takes any job
    user = register(username="timer", name="Timer", password=os.urandom(16).hex())
    study = create_study(name="Simulated", kind="prediction", by=user)

    def read() -> Any:
        with path.open("rb") as file:
            upload = start_upload(study=study, files=[File(file, path.name)], by=user)
        running.run(upload.job_id)
        upload.refresh_from_db()
        return upload

    upload, reading = with_seconds(read)
    keeping = best_of(lambda: accept_upload(upload=upload, by=user), runs=1)
    return reading, keeping, peak_gib()


def _in_own_process(path: Path) -> list[float]:
    with tempfile.TemporaryDirectory() as home:
        own = {"ABLE_HOME": home, "DATABASE_URL": "", "CELERY_BROKER_URL": ""}
        environment = os.environ | own | {"DJANGO_SETTINGS_MODULE": "ableapp.settings"}
        return json.loads(
            subprocess.check_output([sys.executable, "-m", __spec__.name, path], env=environment)
        )


def measure() -> Iterator[Row]:
    import pandas as pd
    import pyarrow.csv

    from benchmarks.files import simulated

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cases.csv"
        for rows, target in ((1_000, ""), (100_000, ""), (1_000_000, "under 15 s and 2 GiB")):
            pyarrow.csv.write_csv(simulated(rows), path)
            reading, keeping, peak = _in_own_process(path)
            yield Row(
                f"Upload, preview and keep a CSV file of {rows:,} rows × 30 columns",
                reading + keeping,
                target,
                "pandas: read_csv and to_parquet, with no checks",
                best_of(lambda: pd.read_csv(path).to_parquet(), 1),
                f"{reading:.2f} s to the preview; peak {peak:.2f} GiB",
            )


if __name__ == "__main__":
    print(json.dumps(_upload(Path(sys.argv[1]))))
