"""A conversation's events in words, for its transcript. A line is never reworded by what happened after it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, assert_never

from django.template.defaultfilters import pluralize

from conversations.catalog.models import Reaction
from conversations.dialogue import events
from conversations.dialogue.presenting import answer_text
from conversations.dialogue.transcript import LIST_HEADING, State, Transcript, Turn
from conversations.dialogue.wishes import Wish
from engine.conversation import Kind

_ANSWERS = {"yes": "Yes", "no": "No", "unsure": "Not sure", "none": "None of these"}
_REACTIONS: dict[str, str] = {
    Reaction.CHOSEN: "Chose",
    Reaction.LIKE: "Liked",
    Reaction.DISLIKE: "Disliked",
    Reaction.SEEN: "Had seen",
}


class Line(NamedTuple):
    turn: int | None  # the one that was open, or that the line puts
    text: str
    details: Sequence[str] = ()  # options, or listed items
    stage: str = ""  # of a line that puts a turn
    answer: str = ""  # of a line that answers one: yes, no, unsure, none or some
    is_change: bool = False  # it undoes or replaces something that was said earlier

    @property
    def sentence(self) -> str:
        return f"{self.text} ({'; '.join(self.details)})" if self.details else self.text


def narrated(happened: Iterable[events.AnyEvent]) -> Iterator[Line]:
    so_far = Transcript()
    for event in happened:
        yield from _lines(event, so_far, so_far.turn.number if so_far.turns else None)
        so_far.add(event)


def _lines(event: events.AnyEvent, before: Transcript, turn: int | None) -> Iterator[Line]:
    match event:
        case events.Asked():
            options = [option.bare for option in event.options] if event.kind == Kind.CHOICE else []
            yield Line(event.turn, event.text, options, stage=event.stage)
        case events.Listed():
            if event.requested:
                yield Line(turn, "Show me now", answer="unsure")
            yield Line(event.turn, LIST_HEADING, [entry.title for entry in event.entries], stage="list")
        case events.Refilled(entries):
            old, new = ([entry.title for entry in listed] for listed in (before.turn.entries, entries))
            left = [f"Out: {entry.title}" for entry in before.turn.entries if not _is_in(entry, entries)]
            came = [f"In: {entry.title}" for entry in entries if not _is_in(entry, before.turn.entries)]
            if old != new or left:
                yield Line(turn, "The list changed", left + came or new)
        case events.Lengthened():
            yield Line(turn, "Show more", answer="unsure")
        case events.Answered():
            yield _answer_line(event, before)
        case events.Typed(text, understood):
            yield Line(turn, f"Typed “{text}”", () if understood else ["Nothing in it was understood"])
        case events.Wished(wishes):
            for wish in wishes:
                is_change = wish.id in before.wishes
                verb = "Changed a wish to" if is_change else "Wished for"
                yield Line(turn, f"{verb} {_wish_text(wish)}", is_change=is_change)
        case events.Unwished(wish_id):
            yield Line(turn, f"Took back the wish “{before.wishes[wish_id].label}”", is_change=True)
        case events.Reacted(item, reaction):
            verb = _REACTIONS[reaction] if reaction else "Took back the reaction to"
            yield Line(turn, f"{verb} {item.text}", is_change=item.id in before.reactions)
        case events.Followed(item):
            yield Line(turn, f"Opened the link of {item.text}")
        case events.Excluded(items, turned_down):
            cause = "turned down earlier in the visit" if turned_down else "excluded through the API"
            yield Line(turn, f"Left out: {len(items):,} item{pluralize(len(items))} {cause}")
        case events.Noticed(likings):
            yield Line(turn, f"{len(likings):,} rating{pluralize(len(likings))} changed outside this conversation")
        case _:
            assert_never(event)


def _answer_line(event: events.Answered, before: Transcript) -> Line:
    [asked] = (turn for turn in before.turns if turn.number == event.turn)
    answered = Turn(asked.put, asked.events_before, State.ANSWERED, event.chosen)
    answer = answered.answer or ""
    text = "Keep looking" if asked.is_list and before.chosen else _ANSWERS.get(answer) or answer_text(answered)
    if asked.state == State.OPEN:
        return Line(event.turn, text, answer=answer)
    return Line(before.turn.number, f"Changed the answer to “{asked.text}”: {text}", answer=answer, is_change=True)


def _wish_text(wish: Wish) -> str:
    return f"“{wish.label}”{', as a must' if wish.must else ', if possible'}"


def _is_in(entry: events.Entry, entries: Iterable[events.Entry]) -> bool:
    return any(other.id == entry.id for other in entries)
