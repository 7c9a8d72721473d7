import os
import re
import subprocess
import sys
from pathlib import Path

from tests.ableapp.api.live import token_of

MANUAL = Path(__file__).resolve().parents[2] / "docs/reference/api.md"


def test_the_manuals_script_goes_from_a_table_to_a_scored_patient(able, shared):
    able.serve()
    if able.environment["CELERY_BROKER_URL"]:
        able.start("worker")
    token, script = token_of(able), re.search("```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    done = subprocess.run(
        [sys.executable, "-c", script, shared / "data/mammographic/mammographic_masses.csv"],
        env=os.environ | {"ABLE_URL": able.url, "ABLE_TOKEN": token},
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stderr
    *runs, answer = done.stdout.splitlines()
    assert [line.split()[0] for line in runs] == ["3:1", "9:1", "49:1"]
    assert "biopsy" in answer.lower() and 0.7 < float(answer.split()[-1]) < 1
    assert not re.search(f'{token}|spiculated|File "', able.output())
