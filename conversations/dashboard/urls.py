from django.urls import include, path

from conversations.dashboard.views import (
    conversation,
    evaluations,
    experiments,
    learned,
    listing,
    overview,
    questions,
    requests,
)

app_name = "dashboard"

_catalog = [
    path("", overview.overview, name="overview"),
    path("questions/", questions.questions, name="questions"),
    path("requests/", requests.requests, name="requests"),
    path("learned/", learned.learned, name="learned"),
    path("learned/correct/", learned.correct, name="correct"),
    path("conversations/", listing.conversations, name="conversations"),
    path("evaluations/", evaluations.evaluations, name="evaluations"),
    path("evaluations/sweep/", evaluations.sweep, name="sweep"),
    path("evaluations/compare/", evaluations.compare, name="compare"),
    path("evaluations/<int:pk>/", evaluations.evaluation, name="evaluation"),
    path("evaluations/<int:pk>/cancel/", evaluations.cancel, name="cancel-evaluation"),
    path("evaluations/<int:pk>/adopt/", evaluations.adopt_split, name="adopt-split"),
    path("experiments/", experiments.experiments, name="experiments"),
    path("experiments/<int:pk>/", experiments.report, name="experiment"),
    path("experiments/<int:pk>/end/", experiments.end, name="end-experiment"),
]

urlpatterns = [
    path("", overview.home, name="home"),
    path("catalogs/<slug:slug>/", include(_catalog)),
    path("conversations/<uuid:conversation_id>/", conversation.pictures, name="conversation"),
    path("conversations/<uuid:conversation_id>/why-not/", conversation.why_not, name="why-not"),
]
