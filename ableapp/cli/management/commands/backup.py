from argparse import ArgumentParser
from pathlib import Path

from django.core.management import BaseCommand

from ableapp.access import audit
from ableapp.cli import archive


class Command(BaseCommand):
    help = "Write the database and all files to one archive. It holds patients' data, unencrypted."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: str, file: Path, **options: object) -> None:
        archive.backup(file)
        audit.record("made a backup", by=None)
        self.stdout.write(f"Wrote {file}. It holds patients' data, unencrypted: keep it as safe as they are.")
