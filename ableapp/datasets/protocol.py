"""What uploads and corrections need to know of a kind of study."""

from ableapp.studies.kinds import kind_of
from ableapp.studies.layout import layout_of
from ableapp.studies.models import Study
from ableapp.studies.parts.uploads import UploadsPart
from learners.definition import Draft


def uploads_of(study: Study) -> UploadsPart[Draft]:
    return kind_of(study).uploads


def has_dictionary(study: Study) -> bool:
    """Whether editors describe the main table's columns on the data page."""
    return "variables" in layout_of(study).sections
