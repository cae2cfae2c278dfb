from django.urls import path

from experiments.sample import views

urlpatterns = [path("sample/", views.start_sample, name="sample")]
