from django.apps import AppConfig


class AnnotateConfig(AppConfig):
    name = "annotate"

    def ready(self) -> None:
        from annotate.handout import on_promotion
        from annotate.reports.project import find_project_source
        from annotate.reports.sources import register
        from annotate.review.queue import requeue

        register(find_project_source)
        on_promotion(requeue)
