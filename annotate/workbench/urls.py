from django.urls import path

from annotate.workbench import api, views

urlpatterns = [
    path("api/v1/projects/<slug:slug>/next/", api.NextText.as_view(), name="api-next"),
    path("api/v1/assignments/<int:pk>/", api.OwnAssignment.as_view(), name="api-assignment"),
    path("api/v1/assignments/<int:pk>/revisions/", api.Revisions.as_view(), name="api-revisions"),
    path("api/v1/assignments/<int:pk>/moved/", api.MovedSpans.as_view(), name="api-moved"),
    path("api/v1/projects/<slug:slug>/assignments/", api.Assignments.as_view(), name="api-assignments"),
    path("p/<slug:slug>/annotate/", views.workbench, name="annotate"),
    path("p/<slug:slug>/annotate/mine/", views.own_texts, name="own-texts"),
    path("p/<slug:slug>/guidelines/", views.edit_guidelines, name="guidelines"),
    path("p/<slug:slug>/detector/", views.start_training, name="detector-train"),
]
