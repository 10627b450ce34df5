from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from conversations.accounts.access import analysts_only
from conversations.common.paging import page_of
from conversations.dialogue.models import Conversation


@analysts_only
def conversations(request: HttpRequest) -> HttpResponse:
    rows = Conversation.objects.select_related("catalog", "profile", "version")
    return render(request, "dashboard/conversations.html", {"page": page_of(request, rows)})
