from django.urls import include, path

_PARTS = ("accounts", "projects", "corpus", "workbench", "review", "jobs", "reports", "api")

urlpatterns = [path("", include(f"annotate.{part}.urls")) for part in _PARTS]
