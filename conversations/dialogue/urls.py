from collections.abc import Callable

from django.urls import URLPattern, include, path
from django.views.decorators.http import require_POST, require_safe

from conversations.dialogue.views import access, account, history, look, results, start, talk


def conversation_urls(let_in: Callable[[access.VisitView], access.VisitView]) -> list[URLPattern]:
    return [
        path("", require_safe(let_in(talk.show)), name="show"),
        path("answer/", require_POST(let_in(talk.answer)), name="answer"),
        path("list/", require_POST(let_in(talk.show_list)), name="list"),
        path("more/", require_POST(let_in(talk.show_more)), name="more"),
        path("compare/", require_safe(let_in(results.compare)), name="compare"),
        path("react/", require_POST(let_in(talk.react)), name="react"),
        path("wishes/", require_POST(let_in(talk.wish)), name="wish"),
        path("wishes/<int:wish>/", require_POST(let_in(talk.change_wish)), name="change-wish"),
        path("turns/<int:number>/", require_safe(let_in(talk.revisit)), name="revisit"),
        path("items/<int:item>/", require_safe(let_in(talk.follow)), name="follow"),
    ]


urlpatterns = [
    path("", start.home, name="home"),
    path("talk/<uuid:conversation_id>/", include((conversation_urls(access.on_site), "talk"))),
    path("c/<slug:slug>/", start.on_site, name="start"),
    path("c/<slug:slug>/logo/", look.logo, name="logo"),
    path("c/<slug:slug>/picks/<str:token>/", results.shared, name="shared"),
    path("embed/<slug:slug>/", start.in_frame, name="embed"),
    path("embed/talk/<str:token>/", include((conversation_urls(access.in_frame), "frame"))),
    path("account/", account.overview, name="account"),
    path("account/ratings/<slug:slug>/", account.own_ratings, name="own-ratings"),
    path("account/history/", history.bring, name="bring-history"),
    path("account/history/<slug:slug>/", history.review, name="own-history"),
    path("account/export/", account.export, name="export-account"),
    path("account/delete/", account.delete, name="delete-account"),
]
