"""One conversation, turn by turn. Analysts may open any, and visitors their own."""

from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db.models.functions import Length
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from conversations.accounts.access import analysts_only, is_analyst, turn_away
from conversations.catalog.models import Listing
from conversations.common.errors import ConflictError
from conversations.dashboard import belief
from conversations.dashboard.explaining import Hindsight
from conversations.dashboard.paths import path_graph
from conversations.dashboard.tables import Table, number, respond, words
from conversations.dialogue.events import Asked, Belief, Listed
from conversations.dialogue.narrating import Line, narrated
from conversations.dialogue.storage import StoredConversation
from conversations.dialogue.transcript import Turn
from conversations.dialogue.views.access import owns
from conversations.serving.served import served_model

STAGE_NAMES = {"lqs": "LQS", "gqs": "GQS", "policy": "Policy", "owner": "Owner’s", "list": "List"}
PLAIN_STAGE_NAMES = {"owner": "Narrowing down"} | {
    "lqs": "From your history",
    "gqs": "Narrowing down",
    "policy": "Narrowing down",
    "list": "List",
}
MATCHES_EXPLAINED = 5


@never_cache
@require_safe
def pictures(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    try:
        stored, analyst = StoredConversation.load(conversation_id), is_analyst(request)
    except Http404:
        return turn_away(request, request.get_full_path())
    conversation, transcript, turns = stored.conversation, stored.transcript, stored.transcript.turns
    catalog, is_theirs = conversation.catalog, owns(request, conversation)
    if not (analyst or (is_theirs and catalog.published)):
        return turn_away(request, request.get_full_path())
    at, hindsight = _turn_asked_for(request, turns) or turns[-1], Hindsight(stored)
    stages = STAGE_NAMES if analyst else PLAIN_STAGE_NAMES
    lines = [line._replace(stage=stages.get(line.stage, line.stage)) for line in narrated(transcript.events)]

    context: dict[str, Any] = {
        "conversation": conversation,
        "catalog": catalog,
        "analyst": analyst,
        "is_theirs": is_theirs,
        "turns": turns,
        "at": at,
        "lines": lines,
        "leading": belief.leading_items(turns, at),
        "entropy": belief.uncertainty(turns, at, plain=not analyst),
        "candidates": belief.candidates(turns, at),
    }
    with suppress(ConflictError):  # the catalogue has no model at all
        then = hindsight.served_at(at)
        context["paths"] = path_graph(then or served_model(catalog), transcript.before(at), at, analyst)
        context["paths_are_todays"] = then is None
    if (last_list := _last_list(turns)) and isinstance(last_list.put, Listed):
        until_list = turns[: turns.index(last_list) + 1]
        ranks = hindsight.ranks(until_list, [entry.id for entry in last_list.put.entries])
        context["ranks"] = belief.rank_movement(until_list, at if at in until_list else last_list, ranks)
    if analyst:
        context["said"] = _transcript_table(lines)
        context["contenders"] = _contenders(at.put) if isinstance(at.put, Asked) else None
        context["rankings"] = _rankings(at.belief) if at.belief.rankings else None
    return respond(request, "dashboard/conversation.html", context)


@analysts_only
@require_safe
def why_not(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    stored, text = StoredConversation.load(conversation_id), request.GET.get("item", "").strip()
    catalog, turns, hindsight = stored.conversation.catalog, stored.transcript.turns, Hindsight(stored)
    at = _turn_asked_for(request, turns) or _last_list(turns) or turns[-1]
    context = {"conversation": stored.conversation, "catalog": catalog, "text": text, "turns": turns, "at": at}
    context["is_todays"] = not hindsight.served_at(at)
    if not (served := hindsight.served_at(at) or hindsight.served_today()):
        context["pruned"] = True
    elif text:
        listings = Listing.objects.current(catalog).select_related("item")
        by_title = listings.matching(text).order_by(Length("title"))[:MATCHES_EXPLAINED]
        found = dict.fromkeys([*listings.with_ids(catalog, [text]), *by_title])
        context["explanations"] = hindsight.explain(at, served, list(found))
    return render(request, "dashboard/why_not.html", context)


def _turn_asked_for(request: HttpRequest, turns: list[Turn]) -> Turn | None:
    return next((turn for turn in turns if str(turn.number) == request.GET.get("turn")), None)


def _last_list(turns: list[Turn]) -> Turn | None:
    return next((turn for turn in reversed(turns) if turn.is_list), None)


def _transcript_table(lines: list[Line]) -> Table:
    rows = (
        [number(line.turn or 0), *map(words, (line.stage or "Said", line.text, " | ".join(line.details)))]
        for line in lines
    )
    return Table("transcript", "Transcript", "", ["Turn", "Stage", "Text", "Options"], rows)


def _contenders(asked: Asked) -> Table:
    options = {option.id for option in asked.options}
    rows = [
        [words(contender.name), words("Asked" if contender.id in options else ""), number(contender.worth, ",.5g")]
        for contender in asked.contenders
    ]
    return Table("contenders", "Why this question", asked.reason, ["Attribute", "Choice", "Worth"], rows)


def _rankings(believed: Belief) -> Table:
    names, rankings = zip(*believed.rankings, ("fused", believed.leaders), strict=True)
    rows = [
        [number(rank), *(words(item.text) for item in items)]
        for rank, items in enumerate(zip(*rankings, strict=False), 1)
    ]
    reading = "The top ten by each sub-session’s own vectors, and by their fusion, as this turn began."
    return Table("rankings", "Local, global and fused rankings", reading, ["Rank", *map(str.capitalize, names)], rows)
