"""A conversation's page and its actions. Each works as a plain form, and htmx saves the reload."""

import re
from typing import Any

from django.http import Http404, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.utils.translation import gettext, gettext_lazy

from conversations.catalog import look
from conversations.catalog.models import FacetKind, Reaction
from conversations.catalog.presenting import Card
from conversations.catalog.quantities import CURRENCY, YEAR, as_money, unit_in_words
from conversations.common.errors import ConflictError
from conversations.common.languages import ENGLISH
from conversations.common.submissions import new_page_token
from conversations.dialogue import presenting
from conversations.dialogue.critiques import offered_critiques
from conversations.dialogue.dialogue import LONGEST_LIST
from conversations.dialogue.forms import AnswerForm, LengthForm, ReactionForm, WishChangeForm, WishForm
from conversations.dialogue.models import Origin
from conversations.dialogue.replies import Answer
from conversations.dialogue.requests import Request
from conversations.dialogue.transcript import State, Turn
from conversations.dialogue.views.access import Visit
from conversations.dialogue.views.results import sharing_address
from conversations.dialogue.wishes import RefusalWish
from engine.conversation import LIST_LENGTH
from engine.numbers import Ask, Bounds

_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")  # "1.500" euros, which a browser passes on as one and a half

# Named in the address, since an embedded page has no cookie to carry a message in.
NOTICES = {
    "moved": gettext_lazy("This conversation had moved on, perhaps in another tab. Here is where it stands."),
    "changed": gettext_lazy("Your answer is changed."),
    "puzzled": gettext_lazy(
        "Sorry, nothing in that matches this catalogue. Try other words, or answer a few questions."
    ),
    "compare": gettext_lazy("Tick two or three items to compare."),
    "gone": gettext_lazy("That item is no longer available."),
    "like": gettext_lazy("Liked. You’ll see more like it."),
    "dislike": gettext_lazy("Noted. You’ll see fewer like it."),
    "seen": gettext_lazy("Noted. It won’t come up again."),
}


def show(visit: Visit) -> HttpResponse:
    visit.dialogue.catch_up()
    return _page(visit, visit.dialogue.turn, visit.request.GET.get("notice"))


def revisit(visit: Visit, number: int) -> HttpResponse:
    answered = presenting.answered_questions(visit.dialogue.transcript)
    turn = next((turn for turn in answered if turn.number == number), None)
    return _page(visit, turn) if turn else redirect(visit.url)


def answer(visit: Visit) -> HttpResponse:
    given, dialogue = AnswerForm(visit.request.POST).checked(), visit.dialogue
    turn = dialogue.turn_numbered(given["turn"])
    if given["limit"] is not None and not given["answer"] and not given["chosen"] and turn.number_facet:
        return _set_limit(visit, turn, given["limit"])
    before = (turn.state, turn.chosen)
    # Going on with nothing ticked refuses nothing. "None of these" has a button of its own.
    reply = given["answer"] or (None if given["chosen"] else Answer.UNSURE)
    # Whoever answers an old page differently, after the back button say, means to change their answer.
    try:
        dialogue.answer(turn.number, reply, None if reply else given["chosen"], change=True)
    except ConflictError:
        if dialogue.turn_numbered(turn.number).state != State.WITHDRAWN:
            raise
        return _done(visit, "moved", fresh=False)
    changed = before[0] == State.ANSWERED and before[1] != dialogue.turn_numbered(turn.number).chosen
    return _done(visit, "changed" if changed else None, fresh=before[0] == State.OPEN)


def _set_limit(visit: Visit, turn: Turn, number: float) -> HttpResponse:
    """The person's own number, in the direction in which the question asked."""
    dialogue, [option, *_] = visit.dialogue, turn.options
    facet = dialogue.served.facets[turn.number_facet or 0]
    if facet.unit == CURRENCY and dialogue.language != ENGLISH and _THOUSANDS.fullmatch(visit.request.POST["limit"]):
        number = round(number * 1000)
    ends = {end: number for end in ("at_least", "at_most") if getattr(option, end) is not None}
    name = facet.noun(of_span=True) if option.at_least == option.at_most else facet.name
    if turn.chosen is not None:
        dialogue.answer(turn.number, Answer.UNSURE, change=True)
    dialogue.wish(Request(limits=[{"facet": name} | ends]))
    return _done(visit)


def show_list(visit: Visit) -> HttpResponse:
    visit.dialogue.show_list()
    return _done(visit)


def show_more(visit: Visit) -> HttpResponse:
    visit.dialogue.lengthen_list(LengthForm(visit.request.POST).checked()["length"])
    return _done(visit)


def wish(visit: Visit) -> HttpResponse:
    request = Request(**WishForm(visit.request.POST).checked())
    if request.like and not _card(visit, request.like):
        return _done(visit, "gone")
    visit.dialogue.wish(request)
    return _done(visit, "puzzled" if request.text and not visit.dialogue.transcript.understood else None)


def change_wish(visit: Visit, wish: int) -> HttpResponse:
    change = WishChangeForm(visit.request.POST).checked()["change"]
    if wish not in visit.dialogue.transcript.wishes:
        return _done(visit, "moved")
    if change == "remove":
        visit.dialogue.unwish(wish)
    else:
        visit.dialogue.insist(wish, must=change == "must")
    return _done(visit)


def react(visit: Visit) -> HttpResponse:
    given = ReactionForm(visit.request.POST).checked()
    if not _card(visit, given["item"]) and given["reaction"]:
        return _done(visit, "gone")
    visit.dialogue.react(given["item"], given["reaction"] or None)
    return _done(visit, given["reaction"], fresh=visit.dialogue.turn.is_list)


def follow(visit: Visit, item: int) -> HttpResponse:
    card = _card(visit, item)
    if not (card and card.url):
        return _done(visit, "gone")
    visit.dialogue.follow(card.pk)
    return redirect(card.url)


def _card(visit: Visit, item: int) -> Card | None:
    """An item that the person has been shown stays within reach when it is hidden. A deleted one gives None."""
    dialogue = visit.dialogue
    if item >= 2**63 or not dialogue.could_show(item):
        raise Http404
    return next(iter(dialogue.served.cards([item])), None)


def _done(visit: Visit, notice: str | None = None, fresh: bool = False) -> HttpResponse:
    """`fresh` says that the open turn was planned in this very request."""
    if not visit.request.htmx:  # type: ignore[attr-defined]
        return redirect(visit.url + (f"?notice={notice}" if notice in NOTICES else ""))
    if not fresh:
        visit.dialogue.catch_up()
    return _page(visit, visit.dialogue.turn, notice, fragment=True)


def _page(visit: Visit, turn: Turn, notice: str | None = None, fragment: bool = False) -> HttpResponse:
    dialogue, transcript = visit.dialogue, visit.dialogue.transcript
    answered = presenting.answered_questions(transcript)
    template = "dialogue/_list.html" if turn.is_list else "dialogue/_question.html"
    buttons = look.buttons_of(dialogue.served.catalog)
    reacted = buttons | {"like": gettext("Liked"), "dislike": gettext("Disliked")} if transcript.reactions else {}
    context = {
        "catalog": dialogue.served.catalog,
        "buttons": buttons,
        "just_chosen": fragment and notice == Reaction.CHOSEN,
        "conversation": dialogue.conversation,
        "csrf_token": new_page_token() if visit.token else get_token(visit.request),
        "url": visit.url,
        "embedded": visit.embedded,
        "notice": NOTICES.get(notice or ""),
        "just_removed": next(reversed(transcript.reactions), None) if notice in ("dislike", "seen") else None,
        "turn": turn,
        "wishes": transcript.standing_wishes,
        "refuses": any(isinstance(wish, RefusalWish) for wish in transcript.standing_wishes),
        "answers": [(earlier.number, presenting.answer_text(earlier)) for earlier in answered],
        "reactions": [
            (transcript.titles[item], reacted[reaction])
            for item, reaction in transcript.reactions.items()
            if item not in turn.items  # a card has buttons of its own
        ],
    } | (_list_context(visit) if turn.is_list else _question_context(visit, turn, answered))
    if fragment:
        return HttpResponse(render_to_string(template, context))
    context |= {"turn_template": template, "is_trial": dialogue.conversation.origin != Origin.REAL}
    return render(visit.request, "dialogue/talk.html", context)


def _question_context(visit: Visit, turn: Turn, answered: list[Turn]) -> dict[str, Any]:
    progress, served = visit.dialogue.progress, visit.dialogue.served
    facet = served.facets.get(turn.number_facet or 0)
    is_budget = served.graph.limits.get(turn.number_facet or 0) == Ask.BUDGET
    return {
        "is_budget": is_budget,
        "is_age": facet and facet.means_an_age(Bounds.of(turn.options[0].at_least, turn.options[0].at_most)),
        "unit_leads": is_budget and as_money("1", "¤").startswith("¤"),
        "unit": facet and {CURRENCY: facet.currency, YEAR: ""}.get(facet.unit, unit_in_words(facet.unit)),
        "pictured": any(option.picture for option in turn.options),
        "revisiting": turn.state == State.ANSWERED,
        "position": progress.answered + 1,
        "most": max(progress.most, progress.answered + 1),
        "previous": max((earlier.number for earlier in answered if earlier.number < turn.number), default=None),
        "leaders": visit.dialogue.leaders if answered or visit.dialogue.transcript.wishes else (),
    }


def _list_context(visit: Visit) -> dict[str, Any]:
    dialogue = visit.dialogue
    listed = presenting.recommendations(dialogue, dialogue.turn.entries)
    rows = dialogue.replay.rows(dialogue.turn.items)
    chosen = [item for item, reaction in dialogue.transcript.reactions.items() if reaction == Reaction.CHOSEN]
    has_prices = any(
        facet.unit == CURRENCY and facet.kind == FacetKind.NUMBER for facet in dialogue.served.facets.values()
    )
    return {
        "fits": [entry for entry in listed if not entry.misses],
        "near_misses": [entry for entry in listed if entry.misses],
        "chosen": dialogue.served.cards(chosen[-1:]),
        "critiques": offered_critiques(dialogue.served, rows.tolist()),
        "offers_seen": look.offers_seen(dialogue.served.catalog, has_prices),
        "obstacle": presenting.obstacle(dialogue),
        "longer": len(listed) == dialogue.turn.length < LONGEST_LIST and len(listed) + LIST_LENGTH,
        "sharing": visit.request.build_absolute_uri(sharing_address(dialogue.served.catalog, dialogue.turn.items)),
        "start_again": visit.start_url,
    }
