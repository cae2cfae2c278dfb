from django.urls import path

from experiments.coding import api, views

_STUDY = "p/<slug:slug>/studies/<slug:study>/coding/"

urlpatterns = [
    path("p/<slug:slug>/code/", views.to_code, name="to-code"),
    path("p/<slug:slug>/code/<slug:study>/", views.code, name="code"),
    path(_STUDY, views.review, name="study-coding"),
    path(f"{_STUDY}codes.csv", views.download_codes, name="download-codes"),
    path(f"{_STUDY}upload/", views.upload_codes, name="upload-codes"),
    path("api/v1/projects/<slug:slug>/studies/<slug:study>/codes/", api.AnswersToCode.as_view(), name="api-codes"),
]
