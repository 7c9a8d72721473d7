"""A form's change to several parts of the draft, or of its knowledge base, at once."""

import hashlib
import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Generic, TypeVar

from ableapp.studies.conflicts import Conflict
from kb.frozen import Frozen

Whole = TypeVar("Whole", bound=Frozen)


def fingerprint(whole: Frozen, parts: Collection[str]) -> str:
    """What a form carries to show which state of these parts its editor saw."""
    shown = json.dumps(whole.model_dump(mode="json", include=set(parts)), sort_keys=True)
    return hashlib.sha256(shown.encode()).hexdigest()


@dataclass(frozen=True)
class PartsEdit(Generic[Whole]):
    edited: Whole  # only its `parts` count
    parts: tuple[str, ...]
    seen: str  # their fingerprint when the editing began

    def changes(self, current: Whole) -> bool:
        """False for an edit that was sent twice. A Conflict if someone else has changed these parts."""
        standing = fingerprint(current, self.parts)
        if fingerprint(self.edited, self.parts) == standing:
            return False
        if self.seen != standing:
            raise Conflict
        return True
