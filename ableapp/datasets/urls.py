from django.urls import include, path

from ableapp.datasets.views import answers, corrections, purging, uploads, variables

of_a_study = [
    path("data/", variables.data, name="data"),
    path("data/variable/", variables.variable, name="variable"),
    path("data/variable/settle/", variables.settle, name="settle"),
    path("data/answers/", answers.answer, name="answer"),
    path("data/derive/", variables.derive, name="derive"),
    path("data/export/", variables.export, name="export"),
    path("data/purge/", purging.purge, name="purge"),
    path("data/versions/", corrections.versions, name="versions"),
    path("data/cases/<int:key>/", corrections.correct, name="correct"),
    path("data/cases/<int:key>/restore/", corrections.restore, name="restore"),
    path("data/upload/", uploads.choose, name="upload"),
    path("data/uploads/<int:upload_id>/", uploads.preview, name="preview"),
    path("data/uploads/<int:upload_id>/files/<int:position>/", uploads.read_again, name="read_again"),
    path("data/uploads/<int:upload_id>/discard/", uploads.discard, name="discard"),
    path("iterations/<int:number>/validation/upload/", uploads.choose, name="validate"),
]

app_name = "datasets"
urlpatterns = [path("studies/<int:study_id>/", include(of_a_study))]
