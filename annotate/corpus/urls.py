from django.urls import path

from annotate.corpus import api, pronouns, text_pages, views

urlpatterns = [
    path("p/<slug:slug>/texts/", views.texts, name="texts"),
    path("p/<slug:slug>/texts/<int:document_id>/", text_pages.text, name="text"),
    path("p/<slug:slug>/texts/<int:document_id>/correct/", text_pages.correct, name="correct-text"),
    path("p/<slug:slug>/texts/<int:document_id>/delete/", text_pages.delete, name="delete-text"),
    path(
        "p/<slug:slug>/texts/<int:document_id>/marks/<int:assignment_id>/delete/",
        text_pages.delete_marks,
        name="delete-marks",
    ),
    path("p/<slug:slug>/texts/roles/", views.missing_roles, name="missing-roles"),
    path("p/<slug:slug>/import/", views.import_page, name="import"),
    path("p/<slug:slug>/export/", views.export_page, name="export"),
    path("p/<slug:slug>/export/<slug:marks>.<slug:format>", views.export_file, name="export-file"),
    path("p/<slug:slug>/pronouns/", pronouns.pronouns_page, name="pronouns"),
    path("api/v1/projects/<slug:slug>/texts/", api.Texts.as_view(), name="api-texts"),
    path("api/v1/projects/<slug:slug>/texts/<int:pk>/", api.OneText.as_view(), name="api-text"),
]
