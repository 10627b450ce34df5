"""One conversation, turn by turn. Analysts may open any, and visitors their own."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.db.models.functions import Length
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from conversations.accounts.access import analysts_only, is_analyst, turn_away
from conversations.catalog.models import Listing
from conversations.catalog.presenting import Card, Label, cards_of, labels_of, title_of
from conversations.dashboard import belief, explaining
from conversations.dashboard.paths import path_graph
from conversations.dashboard.tables import Table, number, respond, words
from conversations.dialogue.models import Conversation, State, Turn
from conversations.dialogue.presenting import answer_text, turn_text
from conversations.dialogue.views.access import owns
from engine.conversation import Kind, Stage
from engine.rfcr_plus.lookahead import HORIZON

STAGE_NAMES = {"opening": "Opening", "lqs": "LQS", "gqs": "GQS", "policy": "Policy", "list": "List"}
PLAIN_STAGE_NAMES = {
    "opening": "Your wish",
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
        conversation, analyst = _conversation(conversation_id), is_analyst(request)
    except Http404:
        return turn_away(request, request.get_full_path())
    catalog, own = conversation.catalog, owns(request, conversation)
    if not (analyst or (own and catalog.published)):
        return turn_away(request, request.get_full_path())
    turns = [turn for turn in conversation.turns.all() if turn.state != State.WITHDRAWN]
    position = next((at for at in range(len(turns)) if str(at + 1) == request.GET.get("turn")), len(turns) - 1)
    at, last_list = turns[position], next((turn for turn in reversed(turns) if turn.is_list), None)
    reactions = dict(conversation.feedback.values_list("item_id", "reaction"))
    rankings = at.snapshot["rankings"]
    shown = [at.snapshot["leaders"], reactions, *rankings.values(), *(turn.items for turn in turns)]
    cards = cards_of(catalog, {item for items in shown for item in items})
    contenders = at.snapshot.get("contenders", [])
    labels = labels_of(catalog, {pk for turn in turns for pk in turn.attributes} | {pk for pk, _ in contenders})
    stages = STAGE_NAMES if analyst else PLAIN_STAGE_NAMES

    context: dict[str, Any] = {
        "conversation": conversation,
        "catalog": catalog,
        "analyst": analyst,
        "own": own,
        "position": position + 1,
        "transcript": [_transcript_row(turn, stages, labels, cards) for turn in turns],
        "feedback": [(cards[item].title, reaction) for item, reaction in reactions.items() if item in cards],
        "paths": path_graph(catalog, conversation.background, turns[: position + 1], analyst),
        "leading": belief.leading_items(turns, at, cards),
        "entropy": belief.uncertainty(turns, at, plain=not analyst),
        "candidates": belief.candidates(turns, at),
    }
    if last_list:
        until_list = turns[: turns.index(last_list) + 1]
        ranks = explaining.rank_history(explaining.replayable(conversation), until_list, last_list.items)
        context["ranks"] = belief.rank_movement(until_list, at if at in until_list else last_list, ranks, cards)
    if analyst:
        context["said"] = _transcript_table(context["transcript"])
        context["contenders"] = _contenders(conversation, at, labels)
        context["rankings"] = _rankings(rankings | {"fused": at.snapshot["leaders"]}, cards) if rankings else None
    return respond(request, "dashboard/conversation.html", context)


@analysts_only
@require_safe
def why_not(request: HttpRequest, conversation_id: UUID) -> HttpResponse:
    conversation, text = _conversation(conversation_id), request.GET.get("item", "").strip()
    context: dict[str, Any] = {"conversation": conversation, "catalog": conversation.catalog, "text": text}
    if not (dialogue := explaining.replayable(conversation)):
        context["pruned"] = True
    elif text:
        listings = Listing.objects.current(conversation.catalog).select_related("item")
        found = [
            *listings.with_ids(conversation.catalog, [text]),
            *listings.matching(text).order_by(Length("title"))[:MATCHES_EXPLAINED],
        ]
        context["standings"] = explaining.standings(dialogue, list(dict.fromkeys(found)))
    return render(request, "dashboard/why_not.html", context)


def _conversation(conversation_id: UUID) -> Conversation:
    return get_object_or_404(Conversation.objects.select_related("catalog", "version", "profile"), pk=conversation_id)


def _transcript_row(
    turn: Turn, stages: Mapping[str, str], labels: Mapping[int, Label], cards: Mapping[int, Card]
) -> dict[str, Any]:
    options = [cards[pk].title for pk in turn.items if pk in cards] or [labels[pk].text for pk in turn.attributes]
    replies = {"yes": "Yes", "no": "No", "unsure": "Not sure", "none": "None of these"}
    return {
        "stage": stages.get(turn.stage, turn.stage),
        "text": turn_text(turn, labels),
        "options": options if turn.kind in (Kind.CHOICE, Kind.LIST) else (),
        "verdict": turn.answer,
        "answer": turn.answer and (replies.get(turn.answer) or answer_text(turn, labels)),
    }


def _transcript_table(transcript: list[dict[str, Any]]) -> Table:
    rows = (
        [number(place), *map(words, (row["stage"], row["text"], row["answer"] or "", " | ".join(row["options"])))]
        for place, row in enumerate(transcript, 1)
    )
    return Table("transcript", "Transcript", "", ["Turn", "Stage", "Question", "Answer", "Options"], rows)


def _contenders(conversation: Conversation, turn: Turn, labels: Mapping[int, Label]) -> Table:
    rows = [
        [words(labels[pk]), words("Asked" if pk in turn.attributes else ""), number(worth, ",.5g")]
        for pk, worth in turn.snapshot.get("contenders", [])
    ]
    reading = _worth_explained(conversation, turn)
    return Table("contenders", "Why this question", reading, ["Attribute", "Choice", "Worth"], rows)


def _rankings(rankings: dict[str, list[int]], cards: Mapping[int, Card]) -> Table:
    names = ["local", "global", "fused"]
    rows = [
        [number(rank), *(words(title_of(cards, item)) for item in items)]
        for rank, items in enumerate(zip(*(rankings[name] for name in names), strict=False), 1)
    ]
    reading = "The top ten by each sub-session’s own vectors, and by their fusion, as this turn began."
    return Table("rankings", "Local, global and fused rankings", reading, ["Rank", *map(str.capitalize, names)], rows)


def _worth_explained(conversation: Conversation, turn: Turn) -> str:
    if turn.kind == Kind.CHOICE:
        return "Each option was added, in this order, for the bits that it adds to those before it."
    if conversation.strategy == "rfcr-plus":
        pool = "the attributes with most paths from the user" if turn.stage == Stage.LQS else "all attributes"
        return (
            f"It was worth most among {pool}. Worth is the information expected of the answer, in bits; "
            f"in the last {HORIZON} questions before the first list, it is the estimated chance of a hit."
        )
    if (conversation.strategy, turn.stage) in (("rfcr-r-l", Stage.LQS), ("rfcr-r-g", Stage.GQS)):
        return "It was drawn at random: the worths are the draws."
    if conversation.strategy == "rfcr":
        local = "It had the most paths from the user among the attributes not yet asked."
        return local if turn.stage == Stage.LQS else "It split the candidates’ preference most evenly; 1 is in half."
    return f"{conversation.strategy} scored it highest."
