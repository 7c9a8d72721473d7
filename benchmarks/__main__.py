"""`python -m benchmarks [TOPIC…]` measures, and rewrites those topics' tables in docs/benchmarks.md."""

import json
import re
import subprocess
import sys
from collections import defaultdict
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row

PAGE = Path(__file__).resolve().parents[1] / "docs/benchmarks.md"
TABLE = r"(<!-- {} -->\n)(?:\|.*\n)*"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def time_columns(rows: list[Row]) -> dict[str, list[str]]:
    columns = defaultdict(list)
    for row in rows:
        for title, seconds in (row.times or {"Time": row.seconds}).items():
            columns[title].append("–" if seconds is None else duration(seconds))
    return columns


def table(rows: list[Row]) -> str:
    def peer(row: Row) -> str:
        if not row.peer_seconds:
            return ""
        ratio = row.peer_seconds / row.seconds
        lead = f"{max(ratio, 1 / ratio):.1f}× {'faster' if ratio >= 1 else 'slower'} than"
        return (
            f"{'level with' if lead.startswith('1.0×') else lead} {row.peer} ({duration(row.peer_seconds)})"
        )

    columns = {
        "What": [row.what for row in rows],
        **time_columns(rows),
        "Beside a peer": list(map(peer, rows)),
        "Target": [row.target for row in rows],
        "Note": [row.note for row in rows],
    }
    filled = [[title, "---", *cells] for title, cells in columns.items() if any(cells)]
    return "".join(f"| {' | '.join(line)} |\n" for line in zip(*filled, strict=True))


def main(topics: list[str]) -> None:
    for topic in topics or re.findall(TABLE.format(r"(?:\w+)"), PAGE.read_text()):
        topic = topic.strip("<!->\n ")
        # Each in a process of its own, so that none inherits another's memory or caches.
        output = subprocess.check_output([sys.executable, "-m", "benchmarks", "--rows", topic], text=True)
        measured = table([Row(**row) for row in json.loads(output.splitlines()[-1])])
        print(f"{topic}\n{measured}", flush=True)
        PAGE.write_text(re.sub(TABLE.format(topic), lambda old, new=measured: old[1] + new, PAGE.read_text()))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--rows"]:
        print(json.dumps([asdict(row) for row in import_module(f"benchmarks.{sys.argv[2]}").measure()]))
    else:
        main(sys.argv[1:])
