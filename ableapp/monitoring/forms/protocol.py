"""The titration protocol that stands beside the models as a rival."""

from django.http import QueryDict

from ableapp.monitoring.forms.grids import PartsForm, Row, text
from kb.records.vocabulary import drug_label
from learners.definition.monitoring import MonitoringDraft, TitrationProtocol


class ProtocolForm(PartsForm[MonitoringDraft]):
    parts = ("protocol",)

    def __init__(self, data: QueryDict | None, draft: MonitoringDraft) -> None:
        super().__init__(data, draft)
        rows = [
            Row(drug, drug_label(drug), dict(draft.protocol_of(drug)))
            for drug in dict.fromkeys([*draft.task.drugs, *draft.protocol])
        ]
        columns = {
            "up": text("Raise it when", size=32, placeholder="never"),
            "down": text("Lower it when", size=32, placeholder="never"),
        }
        self.add_grid("protocol", "The titration protocol", "Drug", columns, rows)
        for row in rows:
            self.places |= {f"protocol.{row.key}.{way}": bound.name for way, bound in row.fields.items()}

    def edited(self) -> MonitoringDraft:
        """A drug's usual protocol is not stored, so that it goes on following the target."""
        own = {}
        for drug, entry in self.entered("protocol").items():
            protocol = TitrationProtocol(up=str(entry.get("up", "")), down=str(entry.get("down", "")))
            if protocol != self.whole.usual_protocol(drug):
                own[drug] = protocol
        return self.replacing(protocol=own)
