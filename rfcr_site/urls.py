from django.urls import include, path

from conversations.operations.metrics import metrics

urlpatterns = [
    path("api/", include("conversations.api.urls")),
    path("", include("conversations.dialogue.urls")),
    path("account/", include("conversations.accounts.urls")),
    path("dashboard/", include("conversations.dashboard.urls")),
    path("admin/", include("conversations.console.urls")),
    path("metrics", metrics, name="metrics"),
]

handler500 = "conversations.common.middleware.server_error"
