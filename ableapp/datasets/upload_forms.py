import re

from django import forms
from django.http import HttpRequest, QueryDict

from ableapp.datasets.options import UploadOptions
from ableapp.web.forms import Form
from kb.errors import Refusal


class _Files(forms.FileInput):
    allow_multiple_selected = True


class UploadForm(Form):
    """The action checks the files, so that an empty one gets the reader's own words."""

    files = forms.Field(label="The file", required=False, widget=forms.FileInput)  # type: ignore[assignment]
    redcap = forms.Field(
        label="REDCap data dictionary",
        help_text="Only for an export from REDCap. Labels, levels and checkboxes are taken from it.",
        required=False,
        widget=forms.FileInput,
    )

    def __init__(self, request: HttpRequest | None, *, several: bool) -> None:
        if request and request.method == "POST":
            super().__init__(request.POST, request.FILES)
        else:
            super().__init__()
        if several:
            self.fields["files"].label = "The files, all at once"
            self.fields["files"].widget = _Files()


class LayoutForm(Form):
    """Where the table is in a file, for when the reader's guess was wrong."""

    sheet = forms.ChoiceField(label="Sheet", required=False)
    delimiter = forms.ChoiceField(
        label="Cells are separated by",
        required=False,
        choices=[("", "Find out"), (",", "Commas"), (";", "Semicolons"), ("\t", "Tabs"), ("|", "Bars")],
    )
    header_row = forms.IntegerField(label="Row with the column names", min_value=1, required=False)
    no_header = forms.BooleanField(label="The file has no column names", required=False)
    skip_rows = forms.RegexField(
        r"^\d{1,9}(?:[\s,]+\d{1,9})*[\s,]*$",
        label="Rows to leave out",
        help_text="Their numbers as a spreadsheet shows them, such as 2, 963.",
        error_messages={"invalid": "Write row numbers, separated by commas."},
        required=False,
        strip=True,
    )

    def __init__(
        self, data: QueryDict | None, options: UploadOptions, sheets: list[str], position: int
    ) -> None:
        self.options = options
        initial = options.model_dump(include={"sheet", "delimiter", "header_row"})
        initial["skip_rows"] = ", ".join(map(str, options.skip_rows))
        initial["no_header"] = options.header is False
        super().__init__(data, initial=initial, auto_id=f"file{position}_%s")
        if len(sheets) > 1:
            self.offer("sheet", {sheet: sheet for sheet in sheets})
        else:
            del self.fields["sheet"]
        if sheets:
            del self.fields["delimiter"]

    def value(self) -> UploadOptions:
        if not self.is_valid():
            raise Refusal(" ".join(str(error) for errors in self.errors.values() for error in errors))
        given = self.cleaned_data
        if given.get("sheet") and given["sheet"] != self.options.sheet:
            return UploadOptions(member=self.options.member, sheet=given["sheet"])  # the rest was of another
        no_header = given["no_header"]
        chosen = {
            "delimiter": given.get("delimiter") or None,
            "header": False if no_header else None,
            "header_row": None if no_header else given["header_row"],
            "skip_rows": [number for text in re.findall(r"\d+", given["skip_rows"]) if (number := int(text))],
            "names": self.options.names if no_header and self.options.header is False else (),
        }
        return UploadOptions.model_validate(self.options.model_dump() | chosen)
