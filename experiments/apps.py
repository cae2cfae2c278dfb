from django.apps import AppConfig


class ExperimentsConfig(AppConfig):
    name = "experiments"

    def ready(self) -> None:
        from annotate.base.projects.deleting import before_deleting
        from annotate.base.projects.views import OTHER_WORK
        from annotate.base.reports.sources import register
        from annotate.corpus.signals import text_deleted, texts_added
        from experiments.coding.answers import studies_to_code
        from experiments.judges.report import find_judge_source
        from experiments.results.comparison import find_study_comparison
        from experiments.results.report import find_study_source
        from experiments.studies.services import hide_studies
        from experiments.systems.comparing.scores import find_comparison
        from experiments.versions.identity import recognise, remember

        register(find_study_source)
        register(find_judge_source)
        register(find_study_comparison)
        register(find_comparison)
        OTHER_WORK.append(("Code", "to-code", studies_to_code))
        text_deleted.connect(remember)
        texts_added.connect(recognise)
        before_deleting(lambda project: hide_studies(project.studies.all()))
