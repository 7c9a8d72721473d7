from pathlib import Path

from ableapp.access import audit
from ableapp.cli import archive
from ableapp.cli.management.commands import backup


class Command(backup.Command):
    help = "Fill an installation that has no studies from a backup. The backup's accounts replace its own."

    def handle(self, *args: str, file: Path, **options: object) -> None:
        archive.restore(file)
        audit.record("restored a backup", by=None)
        self.stdout.write(f"Restored {file}. Everyone signs in again, with the password that they had.")
