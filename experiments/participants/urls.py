from django.urls import include, path

from experiments.participants import api, preview, roster, views

public_pages = [
    path("<slug:slug>/", views.entry, name="study-entry"),
    path("<slug:slug>/<slug:token>/", views.step, name="participant"),
]
_pages = [
    path("preview/", preview.preview, name="preview-study"),
    path("participants/", roster.people, name="study-people"),
    path("payments/", roster.payments, name="study-payments"),
    path("participants/<slug:pseudonym>/", roster.person, name="study-person"),
    path("participants/<slug:pseudonym>/reinstate/", roster.reinstate, name="reinstate-participant"),
    path("participants/<slug:pseudonym>/erase/", roster.erase, name="erase-participant"),
]
_api = [
    path("responses/", api.ResponseList.as_view(), name="api-responses"),
    path("participants/", api.ParticipantList.as_view(), name="api-participants"),
    path("participants/<slug:pseudonym>/", api.ParticipantDetail.as_view(), name="api-participant"),
    path("participants/<slug:pseudonym>/exclusion/", api.Exclusion.as_view(), name="api-exclusion"),
]

urlpatterns = [
    path("p/<slug:slug>/studies/<slug:study>/", include(_pages)),
    path("api/v1/projects/<slug:slug>/studies/<slug:study>/", include(_api)),
]
