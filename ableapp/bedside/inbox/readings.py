"""Storing measurements: one row for each stay and minute."""

from collections.abc import Sequence

from ableapp.bedside.entries import Measurement
from ableapp.bedside.inbox.versions import Arbiter, Version, second_of
from ableapp.bedside.models import Reading, Stay, minute_of

LastValues = dict[str, tuple[int, float]]  # by the feed's name: a minute and a value


def changed_rows(stay: Stay, entries: Sequence[Measurement], arbiter: Arbiter) -> list[Reading]:
    """The rows to write. The stay's last values are brought up to date, and the caller saves it."""
    late = {minute for entry in entries if (minute := minute_of(entry.time)) <= (stay.latest or 0)}
    rows = {row.minute: row for row in stay.readings.filter(minute__in=late)}
    changed = {}
    for entry in entries:
        minute = minute_of(entry.time)
        second = second_of(entry.time)
        if minute not in rows:
            rows[minute] = Reading(stay=stay, minute=minute)
        row = rows[minute]
        for name, value in entry.values.items():
            if value is None:
                continue
            if version := arbiter.successor(_held(row, name), Version(second, entry.revision, [value])):
                _hold(row, name, version)
                changed[minute] = row
    for row in changed.values():
        _note(stay.last_values, row)
    return list(changed.values())


def _held(row: Reading, name: str) -> Version | None:
    if name not in row.measured:
        return None
    return Version.stored(row.seconds[name], [row.measured[name]], row.corrections.get(name, []))


def _hold(row: Reading, name: str, version: Version) -> None:
    [row.measured[name]] = version.value
    row.seconds[name] = version.second
    row.corrections.pop(name, None)
    if version.corrections:
        row.corrections[name] = version.corrections


def _note(last: LastValues, row: Reading) -> None:
    for name, value in row.measured.items():
        if name not in last or row.minute >= last[name][0]:
            last[name] = (row.minute, value)


def last_values(stay: Stay) -> LastValues:
    """Found afresh, from all its rows."""
    found: LastValues = {}
    for row in stay.readings.only("stay", "minute", "measured").iterator():
        _note(found, row)
    return found
