from django.urls import include, path

from ableapp.releases.views import card, releases, scoring, study_files, watch

of_a_release = [
    path("", releases.release, name="release"),
    path("withdraw/", releases.withdraw, name="withdraw"),
    path("model/", releases.model, name="model"),
    path("card/", card.card, name="card"),
    path("watch/", watch.watch, name="watch"),
    path("watch/recalibrate/", watch.recalibrate, name="recalibrate"),
    path("patient/", scoring.patient, name="patient"),
    path("files/", scoring.files, name="files"),
    path("files/<int:file_id>/", scoring.scored_file, name="scored_file"),
    path("files/<int:file_id>/answers/", scoring.answers, name="answers"),
]
of_an_iteration = [
    path("release/", releases.new, name="new"),
    path("publish/", study_files.publish, name="publish"),
    path("publish/report/", study_files.report, name="report"),
    path("publish/report/download/", study_files.report_download, name="report_download"),
    path("publish/study-file/", study_files.export, {"with_data": False}, name="export"),
    path("publish/study-file/with-data/", study_files.export, {"with_data": True}, name="export_with_data"),
]

app_name = "releases"
urlpatterns = [
    path("studies/import/", study_files.import_study, name="import"),
    path("studies/imports/<int:import_id>/", study_files.waiting_import, name="waiting_import"),
    path("studies/<int:study_id>/settings/import/", study_files.import_draft, name="import_draft"),
    path("studies/<int:study_id>/releases/", releases.listing, name="list"),
    path("studies/<int:study_id>/releases/<int:number>/", include(of_a_release)),
    path("studies/<int:study_id>/iterations/<int:number>/", include(of_an_iteration)),
]
