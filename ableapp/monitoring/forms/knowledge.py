"""The knowledge base: its tables for physicians, and its rules for data scientists."""

from django import forms
from django.http import QueryDict

from ableapp.monitoring.forms.grids import PartsForm, choice, number, text
from ableapp.studies.forms import condition_field
from ableapp.web.forms import Form, long_text
from kb.effects.model import Knowledge, KnowledgeRule
from kb.effects.revisions import predicate_of, without_revision

_NEEDED = {
    "effects": ("substance", "vital", "direction"),
    "products": ("name", "substance"),
    "relations": ("vital", "follower", "way"),
}


class TablesForm(PartsForm[Knowledge]):
    parts = (*_NEEDED, "response_minutes")
    response_minutes = forms.FloatField(
        label="An effect should show within this many minutes",
        help_text="Blank follows the sampling: 30 minutes for readings each minute, up to 120 for hourly "
        "ones. With frequent readings the 10 minutes before the entry count too, since doses are often "
        "charted late.",
        required=False,
        min_value=1,
        max_value=1440,
    )

    def __init__(self, data: QueryDict | None, knowledge: Knowledge, labels: dict[str, str]) -> None:
        super().__init__(data, knowledge, initial={"response_minutes": knowledge.response_minutes})
        named = [row.vital for row in knowledge.effects]
        named += [name for row in knowledge.relations for name in (row.vital, row.follower)]
        vitals = {"": ""} | labels | {name: name for name in named if name not in labels}
        effect = {
            "substance": text("More of the substance", size=12),
            "direction": choice(
                "Effect", {"": "", "up": "raises", "down": "lowers", "none": "does not move"}
            ),
            "vital": choice("The vital sign", vitals),
            "low": number("From the dose", "any", min_value=0),
            "high": number("To below", "any", min_value=0),
            "unit": text("Unit", size=9),
        }
        self.add_list("effects", "Drug effects", effect, [dict(row) for row in knowledge.effects])
        product = {"name": text("The product", size=16), "substance": text("Contains the substance", size=16)}
        self.add_list("products", "Products", product, [dict(row) for row in knowledge.products])
        relation = {
            "vital": choice("When a drug moves", vitals),
            "follower": choice("This moves too", vitals),
            "way": choice("Direction", {"": "", "same": "the same way", "opposite": "the other way"}),
        }
        self.add_list(
            "relations", "Related vital signs", relation, [dict(row) for row in knowledge.relations]
        )

    def clean(self) -> None:
        self.tables = {name: self.listed(name, needed) for name, needed in _NEEDED.items()}

    def edited(self) -> Knowledge:
        return self.replacing(**self.tables, response_minutes=self.cleaned_data["response_minutes"])


class KnowledgeRuleForm(PartsForm[Knowledge]):
    parts = ("rules",)
    name = forms.CharField(label="Name", max_length=120)
    description = long_text("Description", "What it says, in words for a physician.")
    text = condition_field(
        "The rule", "One clause or several, each ending in a full stop.", required=True, rows=12
    )
    enabled = forms.BooleanField(label="Use this rule", required=False, initial=True)

    def __init__(self, data: QueryDict | None, knowledge: Knowledge, name: str) -> None:
        """`name` is the rule to edit. If no rule has it, the form adds one."""
        self.position = [*(rule.name for rule in knowledge.rules), name].index(name)
        self.is_new = self.position == len(knowledge.rules)
        super().__init__(data, knowledge, initial={} if self.is_new else dict(knowledge.rules[self.position]))
        self.places = {f"rules.{self.position}.{key}": key for key in self.fields}

    def clean_text(self) -> str:
        return self.cleaned_data["text"].replace("\r\n", "\n")

    def edited(self) -> Knowledge:
        if "remove" in self.data:
            if not self.is_new and predicate_of(removed := self.whole.rules[self.position]):
                return without_revision(self.whole, removed, [rule.name for rule in self.whole.rules])
            return self.with_rules([])
        return self.with_rules(
            [KnowledgeRule(**{key: self.cleaned_data[key] for key in KnowledgeRule.model_fields})]
        )

    def with_rules(self, instead: list[KnowledgeRule]) -> Knowledge:
        """The knowledge with these in the place of the rule that is being edited."""
        rules = list(self.whole.rules)
        rules[self.position : self.position + 1] = instead
        return self.whole.model_copy(update={"rules": tuple(rules)})


class QuestionForm(Form):
    question = condition_field(
        "Question",
        "Premises joined by &. P is a stay, T a minute, M a drug and V a vital sign.",
        required=True,
        rows=2,
    )
    prove = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)


class RevisionForm(Form):
    condition = condition_field(
        "Condition", "For example: age >= 75 and drug is nitroglycerin", required=True
    )
    how = forms.ChoiceField(
        label="The rule then applies",
        choices={"exception": "everywhere but there (an exception)", "premise": "only there (a premise)"},
        initial="exception",
        widget=forms.RadioSelect,
    )
