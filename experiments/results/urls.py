from django.urls import include, path

from experiments.results import compare_pages, views

_pages = [
    path("results/", views.results, name="study-results"),
    path("datasheet/", views.datasheet, name="study-datasheet"),
    path("compare/", compare_pages.compare, name="compare-study"),
    path("compare/answers/", compare_pages.with_answers, name="compare-answers"),
    path("compare/paper/", compare_pages.with_paper, name="compare-paper"),
    path("compare/names/<slug:other>/", compare_pages.match_names, name="match-names"),
    path("files/<str:name>", views.file, name="study-file"),
]

urlpatterns = [
    path("p/<slug:slug>/import-study/", views.import_zip, name="import-study"),
    path("p/<slug:slug>/studies/<slug:study>/", include(_pages)),
]
