from django.urls import include, path

urlpatterns = [
    path("api/", include("conversations.api.urls")),
    path("", include("conversations.dialogue.urls")),
    path("account/", include("conversations.accounts.urls")),
    path("dashboard/", include("conversations.dashboard.urls")),
    path("admin/", include("conversations.console.urls")),
]

handler500 = "conversations.common.middleware.server_error"
