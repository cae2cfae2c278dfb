from django.urls import path

from annotate.review import agreement, api, views

urlpatterns = [
    path("p/<slug:slug>/agreement/", agreement.agreement_page, name="agreement"),
    path("p/<slug:slug>/review/", views.review_queue, name="review"),
    path("p/<slug:slug>/review/next/", views.review_next, name="review-next"),
    path("p/<slug:slug>/review/unanimous/", views.accept_unanimous, name="review-unanimous"),
    path("p/<slug:slug>/review/<int:pk>/", views.review_text, name="review-text"),
    path("p/<slug:slug>/review/<int:pk>/offered/", views.set_offered, name="review-offered"),
    path("p/<slug:slug>/progress/", views.progress, name="progress"),
    path("api/v1/projects/<slug:slug>/review/", api.Queue.as_view(), name="api-review-queue"),
    path("api/v1/projects/<slug:slug>/review/<int:pk>/", api.Review.as_view(), name="api-review"),
    path("api/v1/projects/<slug:slug>/review/<int:pk>/options/", api.Options.as_view(), name="api-review-options"),
    path("api/v1/projects/<slug:slug>/review/<int:pk>/moved/", api.ReviewedSpans.as_view(), name="api-review-moved"),
]
