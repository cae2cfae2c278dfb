from django.urls import path

from experiments.participants import views

urlpatterns = [
    path("s/<slug:slug>/", views.entry, name="study-entry"),
    path("s/<slug:slug>/<slug:token>/", views.step, name="participant"),
]
