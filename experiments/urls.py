from django.urls import include, path

urlpatterns = [
    path("", include(f"experiments.{part}.urls"))
    for part in ("participants", "studies", "builder", "coding", "results", "judges", "systems")
]
