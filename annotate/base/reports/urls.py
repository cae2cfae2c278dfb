from django.urls import path

from annotate.base.reports import downloads, views
from reg_core.stats.analyses.files import FILE_ANALYSES

urlpatterns = [
    path("analyse/", views.analyses, name="analyses"),
    *(path(f"analyse/{kind}/", views.analyse, {"kind": kind}, name=f"analyse-{kind}") for kind in FILE_ANALYSES),
    path("reports/<str:key>/", views.analysis, name="analysis"),
    path("reports/<str:key>/bundle.zip", downloads.report_bundle, name="report-bundle"),
    path("reports/<str:key>/tables.<slug:extension>", downloads.report_file, name="report-file"),
    path("reports/<str:key>/parts/<slug:part>.<slug:extension>", downloads.report_file, name="report-part"),
]
