import gc
import signal
import sys
from argparse import ArgumentParser
from contextlib import nullcontext
from pathlib import Path

from django.conf import settings
from django.core.management import BaseCommand, call_command
from django.core.wsgi import get_wsgi_application

from ableapp.access.actions import first_admin
from ableapp.access.models import User
from ableapp.bedside.models import Ward
from ableapp.cli import serving
from ableapp.cli.server.site import Site
from ableapp.cli.server.warming import warm_up
from ableapp.jobs.celery import prepare_broker


class Command(BaseCommand):
    help = "Bring the database up to date, then start the web server and a worker."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
        parser.add_argument("--no-worker", action="store_true", help="workers are started with `able worker`")

    def prepare(self, admin: User) -> None:
        """What to do between migrating and serving."""

    def handle(self, *args: str, host: str, port: int, no_worker: bool, **options: object) -> None:
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: sys.exit())
        gc.set_threshold(100_000)  # until `warm_up`: collecting often would take a fifth of a first start
        site = Site(get_wsgi_application())
        server = serving.listen(site, host, port)
        call_command("migrate", verbosity=0)
        call_command("clearsessions")
        for leftover in Path(settings.FILE_UPLOAD_TEMP_DIR).iterdir():
            leftover.unlink()
        prepare_broker()
        if Ward.objects.filter(is_replay=False).exists():
            site.feeds.start()
        admin = first_admin()
        with nullcontext() if no_worker else serving.own_worker():
            self.prepare(admin)
            warm_up()
            self.stdout.write(f"ABLe keeps its data in {settings.ABLE_HOME}. Ctrl-C stops it.")
            if settings.ABLE_URL:  # a server's output is a log, which must not let its readers in
                self.stdout.write(f"It answers at {settings.ABLE_URL}. `able link` prints a sign-in link.")
            else:
                link = serving.sign_in_url(admin, server.effective_port)
                self.stdout.write(f"Sign in with this link, which works once:\n\n  {link}\n")
            self.stdout.flush()
            server.run()
