from django.apps import AppConfig


class AnnotateConfig(AppConfig):
    name = "annotate"

    def ready(self) -> None:
        from annotate.reports.project import find_project_source
        from annotate.reports.sources import register

        register(find_project_source)
