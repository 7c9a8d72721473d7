"""The one way to say that someone else was faster."""

from ableapp.studies.models import DraftItem
from kb.errors import Refusal
from learners.definition.schema import Plain


class Conflict(Refusal):
    """What an editor saw has changed since. `current` is what is stored now, as the API would give it."""

    def __init__(self, current: Plain | None = None, *, happened: str = "Someone changed") -> None:
        super().__init__(f"{happened} this while you were editing it, so your version is not saved yet.")
        self.current = current

    @classmethod
    def over(cls, item: DraftItem) -> "Conflict":
        current = {"section": item.section, "key": item.key, "revision": item.revision, "value": item.value}
        return cls(current, happened=f"{item.editor} changed" if item.revision else "Someone removed")
