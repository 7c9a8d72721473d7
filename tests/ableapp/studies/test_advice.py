import json

import pytest

from ableapp.studies import draft
from tests import factories


def rules(study):
    return {rule["name"]: rule for rule in draft.mapping(study)["advice"]}


def edit_url(study, position=0):
    return f"/studies/{study.pk}/advice/{study.items.filter(section='advice')[position].key}/edit/"


def preview(client, study, **fields):
    return client.post(f"/studies/{study.pk}/advice/preview/", fields)


def test_the_preview_counts_as_pandas_does(client, study):
    cells = factories.masses()
    groups = (
        preview(client, study, when="margin is SPICULATED", outcomes="yes").context["preview"].trial.groups
    )
    masks = [cells.margin == "spiculated", cells.margin.isin(["smooth", "blurred"]), cells.margin == ""]
    assert [(group.cases, group.events) for group in groups] == [
        (mask.sum(), (cells.result[mask] == "malignant").sum()) for mask in masks
    ]


@pytest.mark.parametrize(
    ("when", "shown"),
    [
        ("margin is spikulated", "<mark>spikulated</mark>"),
        ("result is malignant", "not among the variables known before the decision"),
        ("size > 3 and", "note error"),
        ("size > 300", "holds for none"),
    ],
)
def test_the_preview_shows_what_is_wrong(client, study, when, shown):
    assert shown in preview(client, study, when=when).text


def test_the_builders_rows_become_text(client, study):
    rows = [
        {"variable": "age", "operator": ">=", "values": ["65"]},
        {"variable": "margin", "operator": "is missing"},
    ]
    shown = preview(client, study, when="stale", tree=json.dumps({"group": "any", "items": rows})).context[
        "preview"
    ]
    assert shown.text == "age >= 65 or margin is missing"
    assert "could not be read" in preview(client, study, tree="{").text


def test_a_faulty_rule_is_not_saved_and_its_text_is_kept(client, study):
    fields = {"name": "spiculated", "when": "age > 70", "risk": "raises", "revision": 0}
    assert "Two rules are named" in client.post(f"/studies/{study.pk}/advice/new/", fields).text
    page = client.post(f"/studies/{study.pk}/advice/new/", fields | {"name": "Old", "when": "agee > 70"}).text
    assert "agee &gt; 70</textarea>" in page and len(rules(study)) == 2


def test_a_new_rule_sent_twice_is_one_rule_by_its_writer(client, study):
    key = client.get(f"/studies/{study.pk}/advice/new/").context["item"].key
    for _ in range(2):
        fields = {"name": "Old", "when": "age > 70", "risk": "raises", "revision": 0}
        assert client.post(f"/studies/{study.pk}/advice/{key}/edit/", fields).status_code == 302
    assert len(rules(study)) == 3 and rules(study)["Old"]["author"] == "Owner"


def test_two_editors_save_one_rule_and_neither_text_is_lost(client, study):
    other = factories.signed_in(factories.member(study, "editor"))
    fields = {"name": "Spiculated", "risk": "raises", "revision": 1}
    other.post(edit_url(study), fields | {"when": "margin is blurred"})
    refused = client.post(edit_url(study), fields | {"when": "size > 25"})
    assert "Editor changed this" in refused.text
    assert "margin is blurred" in refused.text and "size &gt; 25</textarea>" in refused.text
    assert rules(study)["Spiculated"]["when"] == "margin is blurred"
    client.post(
        edit_url(study),
        fields | {"when": "size > 25", "revision": refused.context["form"]["revision"].value()},
    )
    assert rules(study)["Spiculated"]["when"] == "size > 25"


def test_a_rule_switched_off_stays_in_the_draft_and_out_of_the_run(client, study):
    client.post(edit_url(study).replace("edit", "change"), {"do": "off", "revision": 1})
    assert rules(study)["Spiculated"]["enabled"] is False
    assert [rule["name"] for rule in factories.run(study).summary["advice"]] == ["Small"]


def test_a_rules_page_follows_it_through_a_renaming(client, study):
    factories.run(study)
    factories.run(study)
    client.post(edit_url(study), {"name": "Large", "when": "size > 22", "risk": "raises", "revision": 1})
    factories.run(study)
    spans = client.get(edit_url(study).removesuffix("edit/")).context["wordings"]
    assert [(span.first, span.last, span.rule.when) for span in spans] == [
        (1, 2, "margin is spiculated"),
        (3, 3, "size > 22"),
    ]


def test_a_comment_shows_with_its_author_and_never_leads_off_the_site(client, study):
    factories.run(study)
    response = client.post(
        f"/studies/{study.pk}/comments/on/case/3/", {"text": "Check it.", "next": "//example.invalid/"}
    )
    assert response["Location"] == f"/studies/{study.pk}/cases/3/#discussion"
    assert "<strong>Owner</strong>" in client.get(response["Location"]).text
