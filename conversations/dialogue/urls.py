from collections.abc import Callable

from django.urls import URLPattern, include, path
from django.views.decorators.http import require_POST, require_safe

from conversations.dialogue.views import account, doors, start, talk


def _actions(door: Callable[[doors.VisitView], doors.VisitView]) -> list[URLPattern]:
    return [
        path("", require_safe(door(talk.show)), name="show"),
        path("answer/", require_POST(door(talk.answer)), name="answer"),
        path("list/", require_POST(door(talk.show_list)), name="list"),
        path("react/", require_POST(door(talk.react)), name="react"),
        path("turns/<int:number>/", require_safe(door(talk.revisit)), name="revisit"),
        path("items/<int:item>/", require_safe(door(talk.follow)), name="follow"),
    ]


urlpatterns = [
    path("", start.home, name="home"),
    path("talk/<uuid:conversation_id>/", include((_actions(doors.on_site), "talk"))),
    path("c/<slug:slug>/", start.on_site, name="start"),
    path("embed/<slug:slug>/", start.in_frame, name="embed"),
    path("embed/talk/<str:token>/", include((_actions(doors.in_frame), "frame"))),
    path("account/", account.overview, name="account"),
    path("account/ratings/<slug:slug>/", account.own_ratings, name="own-ratings"),
    path("account/export/", account.export, name="export-account"),
    path("account/delete/", account.delete, name="delete-account"),
]
