from django.urls import path

from conversations.dashboard.views import conversation, listing

app_name = "dashboard"
urlpatterns = [
    path("", listing.conversations, name="home"),
    path("conversations/<uuid:conversation_id>/", conversation.pictures, name="conversation"),
    path("conversations/<uuid:conversation_id>/why-not/", conversation.why_not, name="why-not"),
]
