from django.urls import include, path

from experiments.runs import api
from experiments.runs.views import comparing, shelf, trying

_pages = [
    path("", shelf.systems, name="systems"),
    path("train/", shelf.train, name="train"),
    path("upload-model/", shelf.upload_model, name="upload-model"),
    path("upload-output/", shelf.upload_output, name="upload-output"),
    path("slots/<slug:texts>.<slug:extension>", shelf.download_slots, name="download-slots"),
    path("split/", shelf.split, name="split-gold"),
    path("profiles/", shelf.profiles, name="profiles"),
    path("models/<int:model_id>/", shelf.model_page, name="model"),
    path("models/<int:model_id>/download/", shelf.download_model, name="download-model"),
    path("models/<int:model_id>/delete/", shelf.delete_model, name="delete-model"),
    path("models/<int:model_id>/try/", trying.try_model, name="try-model"),
    path("models/<int:model_id>/rewrite/", trying.rewrite, name="rewrite"),
    path("runs/<int:run_id>/delete/", shelf.delete_run, name="delete-run"),
    path("scores/", comparing.scores, name="scores"),
    path("outputs/", comparing.outputs, name="outputs"),
    path("complete/", comparing.complete, name="complete-runs"),
    path("preference-study/", comparing.to_preference_study, name="runs-to-study"),
]
_api = [
    path("models/", api.ModelList.as_view(), name="api-models"),
    path("models/<int:pk>/", api.ModelDetail.as_view(), name="api-model"),
    path("models/<int:pk>/predict/", api.StartPrediction.as_view(), name="api-predict"),
    path("models/<int:pk>/rewrite/", api.StartRewrite.as_view(), name="api-start-rewrite"),
    path("predictions/<int:pk>/", api.PredictionDetail.as_view(), name="api-prediction"),
    path("rewrites/<int:pk>/", api.RewriteDetail.as_view(), name="api-rewrite"),
    path("runs/", api.RunList.as_view(), name="api-runs"),
    path("runs/<int:pk>/", api.RunDetail.as_view(), name="api-run"),
]

urlpatterns = [
    path("p/<slug:slug>/systems/", include(_pages)),
    path("api/v1/projects/<slug:slug>/", include(_api)),
]
