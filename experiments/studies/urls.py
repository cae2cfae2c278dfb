from django.urls import include, path

from experiments.studies import api, services
from experiments.studies.views import phrases, planning, running, texts

_pages = [
    path("", running.overview, name="study"),
    path("phrases/", phrases.phrases, name="study-phrases"),
    path("delete/", running.delete, name="delete-study"),
    path("open/", running.move, {"to": "open"}, name="open-study"),
    path("pause/", running.move, {"to": "pause"}, name="pause-study"),
    path("close/", running.move, {"to": "close"}, name="close-study"),
    path("copy/", running.copy, name="copy-study"),
    path("redraw/", running.redraw, name="redraw-study"),
    path("sample/", running.raise_sample, name="raise-sample"),
    path("plan/", planning.use_proposal, name="use-proposal"),
    path("texts/", texts.texts, name="study-texts"),
    path("texts/<int:text_pk>/", texts.text, name="study-text"),
]
_api = [
    path("", api.StudyDetail.as_view(), name="api-study"),
    path("open/", api.MoveStudy.as_view(move=services.open_study), name="api-open-study"),
    path("pause/", api.MoveStudy.as_view(move=services.pause_study), name="api-pause-study"),
    path("close/", api.MoveStudy.as_view(move=services.close_study), name="api-close-study"),
    path("copy/", api.CopyStudy.as_view(), name="api-copy-study"),
]

urlpatterns = [
    path("p/<slug:slug>/studies/<slug:study>/", include(_pages)),
    path("api/v1/projects/<slug:slug>/studies/", api.StudyList.as_view(), name="api-studies"),
    path("api/v1/projects/<slug:slug>/studies/<slug:study>/", include(_api)),
]
