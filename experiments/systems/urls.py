from django.urls import include, path

from experiments.systems import views
from experiments.systems.comparing import views as comparing
from experiments.systems.models import api as models_api
from experiments.systems.models import language_models
from experiments.systems.models import views as models
from experiments.systems.outputs import api as outputs_api
from experiments.systems.outputs import views as outputs
from experiments.systems.trying import api as trying_api
from experiments.systems.trying import views as trying

_pages = [
    path("", views.systems, name="systems"),
    path("train/", models.train, name="train"),
    path("language-model/", language_models.add_language_model, name="add-language-model"),
    path("models/<int:model_id>/preview/", language_models.preview_run, name="preview-run"),
    path("upload-model/", models.upload_model, name="upload-model"),
    path("upload-output/", outputs.upload_output, name="upload-output"),
    path("slots/<slug:texts>.<slug:extension>", outputs.download_slots, name="download-slots"),
    path("split/", models.split, name="split-gold"),
    path("splits/<int:pk>/delete/", models.delete_drawn_split, name="delete-split"),
    path("profiles/", models.profiles, name="profiles"),
    path("models/<int:model_id>/", models.model_page, name="model"),
    path("models/<int:model_id>/download/", models.download_model, name="download-model"),
    path("models/<int:model_id>/delete/", models.delete_model, name="delete-model"),
    path("models/<int:model_id>/try/", trying.try_model, name="try-model"),
    path("models/<int:model_id>/rewrite/", trying.rewrite, name="rewrite"),
    path("runs/<int:run_id>/delete/", outputs.delete_run, name="delete-run"),
    path("scores/", comparing.scores, name="scores"),
    path("outputs/", comparing.outputs, name="outputs"),
    path("outputs/passages.<slug:extension>", comparing.download_passages, name="download-passages"),
    path("complete/", comparing.complete, name="complete-runs"),
    path("preference-study/", comparing.to_study, name="runs-to-study"),
]
_api = [
    path("models/", models_api.ModelList.as_view(), name="api-models"),
    path("models/<int:pk>/", models_api.ModelDetail.as_view(), name="api-model"),
    path("models/<int:pk>/predict/", trying_api.StartPrediction.as_view(), name="api-predict"),
    path("models/<int:pk>/rewrite/", trying_api.StartRewrite.as_view(), name="api-start-rewrite"),
    path("predictions/<int:pk>/", trying_api.PredictionDetail.as_view(), name="api-prediction"),
    path("rewrites/<int:pk>/", trying_api.RewriteDetail.as_view(), name="api-rewrite"),
    path("slots/<slug:texts>/", outputs_api.Slots.as_view(), name="api-slots"),
    path("runs/", outputs_api.RunList.as_view(), name="api-runs"),
    path("runs/<int:pk>/", outputs_api.RunDetail.as_view(), name="api-run"),
]

urlpatterns = [
    path("p/<slug:slug>/systems/", include(_pages)),
    path("api/v1/projects/<slug:slug>/", include(_api)),
]
