from django.urls import path

from annotate.reports import downloads

urlpatterns = [
    path("reports/<str:key>/bundle.zip", downloads.report_bundle, name="report-bundle"),
    path("reports/<str:key>/tables.<slug:extension>", downloads.report_file, name="report-file"),
    path("reports/<str:key>/parts/<slug:part>.<slug:extension>", downloads.report_file, name="report-part"),
]
