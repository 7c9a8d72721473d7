"""The web server, and on a laptop the worker that lives and dies with it."""

import os
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.urls import reverse

from ableapp.access import actions
from ableapp.access.models import User
from ableapp.cli.server.connections import OPEN_AT_MOST, Server
from ableapp.cli.server.site import Site
from ableapp.cli.server.threads import Dispatcher
from kb import limits
from kb.errors import Refusal


def sign_in_url(user: User, port: int, *, reset: bool = False) -> str:
    path = reverse("access:link", args=[actions.issue_sign_in_link(user=user, by=None, reset_password=reset)])
    return (settings.ABLE_URL or f"http://127.0.0.1:{port}") + path


def _allow_open_files(wanted: int) -> None:
    now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= now < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, most) if most > 0 else wanted, most))


def listen(site: Site, host: str, port: int) -> Server:
    proxy = {"trusted_proxy": "*", "trusted_proxy_headers": {"x-forwarded-proto", "x-forwarded-for"}}
    _allow_open_files(4 * OPEN_AT_MOST)
    try:
        return Server(
            site,
            host=host,
            port=port,
            dispatcher=Dispatcher(),
            connection_limit=2 * OPEN_AT_MOST,
            asyncore_use_poll=True,  # `select` stops at 1,024
            recv_bytes=2**18,
            max_request_body_size=limits.FILE_BYTES + 2**20,
            ident="ABLe",
            **(proxy if settings.BEHIND_TLS else {}),
        )
    except OSError as error:
        raise Refusal(
            f"Port {port} cannot be used: {error.strerror}.",
            "Is ABLe already running? If not, choose another with --port.",
        ) from None


def _kill_group(worker: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(worker.pid, signal.SIGKILL)  # its jobs are rows, which the next worker takes up


@contextmanager
def own_worker() -> Iterator[None]:
    """Keep a worker running. It watches its standard input, and so ends even if this process is killed."""
    stopping = threading.Event()

    def supervise() -> None:
        command = [sys.executable, "-m", "ableapp.cli", "worker", "--until-input-ends"]
        while not stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as worker:
                while not stopping.wait(0.2) and worker.poll() is None:
                    pass
                _kill_group(worker)
            stopping.wait(2)

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
