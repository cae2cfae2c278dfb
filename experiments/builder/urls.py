from django.urls import path

from experiments.builder import views

urlpatterns = [
    path("p/<slug:slug>/studies/", views.studies, name="studies"),
    path("p/<slug:slug>/new-study/file/", views.create_from_file, name="study-from-file"),
    path("p/<slug:slug>/new-study/<slug:way>/", views.create, name="new-study"),
    path("p/<slug:slug>/new-study/<slug:way>/template.csv", views.template, name="table-template"),
    path("p/<slug:slug>/studies/<slug:study>/settings/", views.change, name="study-settings"),
]
