from django.urls import include, path

from experiments.participants.urls import public_pages
from regweb import manual, views

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("s/", include(public_pages)),  # first, because routes are tried in order and crowds come here
    path("", include("annotate.urls")),
    path("", include("experiments.urls")),
    path("", include("experiments.sample.urls")),
    path("help/", manual.show, name="help"),
    path("help/<path:page>", manual.show, name="help-page"),
]

handler400 = views.bad_request
handler403 = views.forbidden
handler404 = views.not_found
handler500 = views.server_error
