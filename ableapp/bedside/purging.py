"""A purged column leaves the findings of the stays that replay a study's case, or have become one."""

import json
import zlib

from ableapp.bedside.entries import PERSON
from ableapp.bedside.models import Stay
from ableapp.datasets.actions.purging import AFTERWARDS, Purge


def _forget(purge: Purge) -> None:
    if not purge.is_of_cases or purge.column in PERSON:  # the bedside's checks rest on those
        return
    stays = Stay.objects.filter(ward__study=purge.study, key__isnull=False)
    for stay in stays.iterator(50):
        if any(purge.column in findings for findings in stay.transfers.values_list("findings", flat=True)):
            _forget_finding(stay, purge.column)


def _forget_finding(stay: Stay, name: str) -> None:
    stay.findings.pop(name, None)
    stay.picture.get("treatment", {}).get("findings", {}).pop(name, None)
    stay.changed()  # so that an inference which is under way is dropped
    stay.save(update_fields=["findings", "picture", "revision", "waiting_since"])
    for transfer in stay.transfers.all():
        transfer.findings.pop(name, None)
        transfer.save(update_fields=["findings"])
    for kept in stay.recommendations.iterator():
        findings = kept.stored.get("findings")
        if isinstance(findings, dict) and name in findings:
            del findings[name]
            kept.packed = zlib.compress(json.dumps(kept.stored).encode())
            kept.save(update_fields=["packed"])


AFTERWARDS.append(_forget)
