"""What a user can say about an uploaded file."""

from ableapp.files import ReadOptions


class UploadOptions(ReadOptions):
    """Also how the file's names, values and units answer to those that the study has."""

    renamed: dict[str, str] = {}  # a header -> the study's column; itself, for a new column
    respelt: dict[str, dict[str, str]] = {}  # by column: a text -> the study's; itself, for a new value
    units: dict[str, str] = {}  # by column, where the file states none; "" for the study's
    afresh: bool = False  # what was said of earlier uploads does not hold for this one
