"""The `able` command. Commands that need no database do not load Django."""

import gc
import os
import sys
from importlib import import_module

from kb.errors import Refusal

# Each is a module of this package with `main(arguments)`.
STANDALONE = {
    "evaluate": "run one iteration of a study file and print its results",
    "validate": "try a study file's model on a table of new patients",
    "infer": "print what a knowledge base derives",
    "score": "score a file of new patients with an exported model",
}
WITH_DATABASE = {
    "demo": "add the example studies, then serve",
    "serve": "start the web server and a worker",
    "worker": "start a Celery worker",
    "link": "print a sign-in link",
    "backup": "write the database and all files to one archive",
    "restore": "fill an empty installation from such an archive",
    "health": "fail unless this machine's worker, the broker and the disk are well",
}


def usage() -> str:
    rows = "\n".join(f"  {name:<10}{does}" for name, does in (WITH_DATABASE | STANDALONE).items())
    return f"usage: able COMMAND [options]\n\n{rows}\n\n`able COMMAND --help` lists a command's options."


def _with_django() -> None:
    from django.core.management import execute_from_command_line
    from django.db import InterfaceError, OperationalError

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ableapp.settings")
    try:
        execute_from_command_line(["able", *sys.argv[1:]])
    except (InterfaceError, OperationalError) as error:
        raise Refusal(f"The database cannot be used: {error}", "Check DATABASE_URL and ABLE_HOME.") from None


def main() -> None:
    # At Python's 700, collecting takes up to a fifth of the time to load the libraries.
    gc.set_threshold(10_000)
    command = sys.argv[1] if len(sys.argv) > 1 else "--help"
    try:
        if command in ("-h", "--help"):
            print(usage())
        elif command in STANDALONE:
            import_module(f"ableapp.cli.{command}").main(sys.argv[2:])
        else:
            _with_django()
    except Refusal as refusal:
        sys.exit(str(refusal))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except KeyboardInterrupt:
        sys.exit(130)
