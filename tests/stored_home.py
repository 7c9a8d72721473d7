"""A small installation with one of everything, on simulated data.

`python -m tests.stored_home FILE.zip` stores one: the home, a backup of it, and what its pages said.
"""

import hashlib
import json
import re
import sqlite3
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.services import Able

FILL = "from tests import stored_studies; stored_studies.fill()"
READ = "from tests import stored_home; stored_home.read()"


def digest(tables):
    text = "".join(cells.to_csv(lineterminator="\n") for cells in tables.values())
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def read():
    """Print what is stored, after opening every page that links lead to and every model."""
    from django.apps import apps
    from django.conf import settings

    from ableapp.access.actions import first_admin
    from ableapp.releases.actions.scoring import score_patient
    from ableapp.releases.models import Release
    from ableapp.releases.status import release_status
    from ableapp.releases.watches import watch_of
    from ableapp.studies import draft, revisions, tables
    from ableapp.studies.models import DataVersion, Iteration, Study
    from ableapp.studies.results import for_counting
    from tests import factories
    from tests.crawl import crawl

    stored = ("studies", "datasets", "sources", "monitoring", "releases", "meetings", "bedside")
    rows = {
        one._meta.label: one.objects.count() for one in apps.get_models() if one._meta.app_label in stored
    }
    settings.ALLOWED_HOSTS.append("testserver")
    pages = dict(crawl(factories.signed_in(first_admin()), "/", each=4))
    for study in Study.objects.all():
        assert sorted(revisions.rows_at(study, study.revision)) == sorted(draft.rows(study))
    patient = {"age": 50, "size": 20, "margin": "smooth"}
    releases = Release.objects.filter(study__kind_name="prediction").order_by("pk")
    answers = [score_patient(release=one, values=patient, by=one.author) for one in releases]
    watches = [watch.result for watch in map(watch_of, releases) if watch]
    found = {
        "rows": rows,
        "cells": [digest(tables.load(one.tables)) for one in DataVersion.objects.order_by("pk")],
        "headlines": [one.headline.sentence for one in Iteration.objects.order_by("pk")],
        "scores": [
            round(for_counting(one).scores.select_dtypes("float").sum().sum(), 6)
            for one in Iteration.objects.order_by("pk")
        ],
        "risks": [round(one.risk, 9) for one in answers],
        "intervals": [[round(one.risk_low, 6), round(one.risk_high, 6)] for one in answers if one.risk_high],
        "answers": [[one.answer, one.points, one.horizon] for one in answers],
        "validated": [release_status(one).was_tested for one in releases],
        "watches": [[one.verdict, one.cases, one.known] for one in watches],
        "pages": len(pages),
    }
    print(json.dumps(found))


def store(target):
    with tempfile.TemporaryDirectory() as folder:
        able = Able(folder)
        able.run("migrate")
        able.python(FILL)
        able.run("backup", "backup.zip")
        sqlite3.connect(able.home / "able.sqlite3").executescript(
            "PRAGMA wal_checkpoint(TRUNCATE); VACUUM"
        ).connection.close()
        with zipfile.ZipFile(target, "w", zipfile.ZIP_LZMA) as archive:
            for path in sorted(able.home.rglob("*")):
                if path.is_file() and re.match(
                    r"files/|able\.sqlite3$|backup", name := str(path.relative_to(able.home))
                ):
                    archive.write(path, name)
            archive.writestr("expected.json", able.python(READ))


if __name__ == "__main__":
    store(Path(sys.argv[1]))
