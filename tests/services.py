"""Real servers for the tests: ABLe itself, PostgreSQL and Redis, each on a free loopback port.

`python -m tests.services COMMAND…` runs a command with ABLE_TEST_DATABASE_URL set to a new PostgreSQL server.
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

QUICK_SWEEP = {"ABLE_JOB_STALE_SECONDS": "3", "ABLE_JOB_ATTEMPTS": "20"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(found, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Able:
    """One installation, whose processes are started as a user would start them."""

    def __init__(self, home, command=(sys.executable, "-m", "ableapp.cli"), **environment):
        self.home, self.command, self.port = Path(home), list(command), free_port()
        self.home.mkdir(parents=True, exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.home / "output.log"
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.environment = (
            inherited | {"ABLE_HOME": str(home), "DATABASE_URL": "", "CELERY_BROKER_URL": ""} | environment
        )
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            self.kill(process)

    def kill(self, process):
        """With all that it has started."""
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def start(self, *arguments):
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [*self.command, *arguments],
                env=self.environment,
                cwd=self.home,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def serve(self, *arguments, command="serve"):
        """Start the web server, and wait until it has announced itself."""
        before = len(self.output())
        process = self.start(command, "--port", str(self.port), *arguments)
        wait_for(
            lambda: re.search("/sign-in/|answers at", self.output()[before:]) or process.poll() is not None
        )
        assert process.poll() is None, self.output()
        return process

    def run(self, *arguments):
        done = self._call(arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, *arguments):
        """What a command says as it fails."""
        done = self._call(arguments)
        assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def _call(self, arguments):
        command = [*self.command, *arguments]
        return subprocess.run(command, env=self.environment, cwd=self.home, capture_output=True, text=True)

    def python(self, code):
        """Run code in the installation, with the tests' own modules at hand."""
        checkout = str(Path(__file__).resolve().parents[1])
        return self.run("shell", "--no-imports", "-c", f"import sys; sys.path.append({checkout!r})\n{code}")

    def link(self, *username):
        return self.run("link", *username, "--port", str(self.port)).strip()

    def output(self):
        return self.log.read_text() if self.log.exists() else ""


class Redis:
    def __init__(self):
        if not shutil.which("redis-server"):
            pytest.skip("Redis is not installed")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: answers(self.port))

    @contextmanager
    def hanging(self):
        """It takes connections, and answers nothing."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def stop(self):
        self.process.kill()
        self.process.wait()


class Postgres:
    def __init__(self):
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
        if not found:
            pytest.skip("PostgreSQL is not installed")
        self.programs, self.port = Path(found).resolve().parent, free_port()
        self.url = f"postgres://able@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.folder = tempfile.TemporaryDirectory(prefix="able-postgres-")
        if self.user:
            shutil.chown(self.folder.name, self.user)
        self._run("initdb", "--username=able", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")

    def _run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder.name, *arguments]
        subprocess.run(command, user=self.user, cwd=self.folder.name, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder.name} -F"
        self._run("pg_ctl", "start", "--wait", "-o", options, "-l", f"{self.folder.name}/log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def log(self):
        return Path(self.folder.name, "log").read_text()


@contextmanager
def running(service):
    service.start()
    try:
        yield service
    finally:
        service.stop()


if __name__ == "__main__":
    with running(Postgres()) as postgres:
        sys.exit(
            subprocess.run(sys.argv[1:], env=os.environ | {"ABLE_TEST_DATABASE_URL": postgres.url}).returncode
        )
