from django.http import HttpResponse
from django.urls import path

urlpatterns = [
    path("", lambda request: HttpResponse(), name="home"),
    path("p/<slug:slug>/", lambda request, slug: HttpResponse(), name="project"),
]
