from django.urls import include, path

from ableapp.bedside.api import marks as marks_api
from ableapp.bedside.api import wards as wards_api
from ableapp.bedside.views import boards, marks, recommendations, wards

app_name = "bedside"
KEPT = "<int:number>/recommendations/<int:pk>/<int:place>/"
pages = [
    path("", wards.overview, name="overview"),
    path("marks/", marks.mark_list, name="mark_list"),
    path("<int:number>/", boards.beds, name="beds"),
    path("<int:number>/about/", wards.ward, name="ward"),
    path("<int:number>/retention/", wards.retention, name="keeping"),
    path("<int:number>/tick/", boards.tick, name="tick"),
    path("<int:number>/beds/<int:stay_id>/", boards.bed, name="bed"),
    path(KEPT, recommendations.recommendation, name="recommendation"),
    path(f"{KEPT}proof/", recommendations.proof, name="proof"),
]
urlpatterns = [
    path("studies/<int:study_id>/wards/", include(pages)),
    path("api/v1/", include([*wards_api.urlpatterns, *marks_api.urlpatterns])),
]
