from django.urls import URLPattern, URLResolver, include, path

from ableapp.monitoring.views import (
    advice,
    definition,
    effects,
    entries,
    held_back,
    knowledge,
    records,
    results,
    timeline,
)

of_an_iteration = [
    path("summary/", results.summary, name="results"),
    path("recommendations/", results.recommendations, name="recommendations"),
    path("recommendations/minutes/", results.minutes, name="minutes"),
    path("recommendations/conflicts/", held_back.page, name="held_back"),
    path("effects/", effects.effects, name="effects"),
    path("effects/list/", effects.listing, name="effect_list"),
    path("dosing-advice/", advice.verdicts, name="verdicts"),
    path("dosing-advice/<rule:key>/", advice.rule, name="rule"),
]

of_a_study: list[URLPattern | URLResolver] = [
    path("records/", records.overview, name="records"),
    path("records/columns/", records.columns, name="columns"),
    path("records/names/", records.names, name="names"),
    path("records/stays/", records.stays, name="stays"),
    path("records/stays/<int:key>/", timeline.page, name="timeline"),
    path("records/stays/<int:key>/why/", timeline.why, name="why"),
    path("records/stays/<int:key>/entries/", entries.page, name="entries"),
    path("dosing-task/", definition.task, name="task"),
    path("dosing-task/derived/", definition.derived, name="derived"),
    path("ranges/", definition.ranges, name="ranges"),
    path("protocol/", definition.protocol, name="protocol"),
    path("dosing-parameters/", definition.parameters, name="parameters"),
    path("knowledge/", knowledge.tables, name="knowledge"),
    path("knowledge/approval/", knowledge.approve, name="approve"),
    path("knowledge/rules/", knowledge.rules, name="knowledge_rules"),
    path("knowledge/rules/edit/", knowledge.edit_rule, name="edit_rule"),
    path("knowledge/rules/revise/", knowledge.revise, name="revise"),
    path("knowledge/rules/revise/remove/", knowledge.remove_revision, name="remove_revision"),
    path("knowledge/question/", knowledge.question, name="question"),
    path("iterations/<int:number>/", include(of_an_iteration)),
]

app_name = "monitoring"
urlpatterns = [path("studies/<int:study_id>/", include(of_a_study))]
