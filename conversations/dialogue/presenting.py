"""A conversation's turns and recommendations in words, for pages and the API alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from conversations.catalog.presenting import Card, Label, question_text
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import State, Turn
from conversations.dialogue.replay import Entry, exchange_of
from engine.arrays import Indices
from engine.conversation import Kind
from engine.replies import evidence_of

LEADERS_SHOWN = 3
_HEADINGS: dict[str, str] = {Kind.LIST: "Here are your recommendations.", Kind.NAMED: "What do you have in mind?"}


class Wish(NamedTuple):
    """What the person said about one attribute."""

    label: Label
    wanted: bool

    @property
    def as_met(self) -> str:
        return self.label.text if self.wanted else f"not {self.label.text}"

    @property
    def as_missed(self) -> str:
        return f"not {self.label.text}" if self.wanted else self.label.text


@dataclass(frozen=True)
class Recommendation:
    card: Card
    kind: str  # what it is, such as its brand and type
    score: float
    matches: list[Wish]
    misses: list[Wish]
    because: list[Card]
    reaction: str | None


class Progress(NamedTuple):
    answered: int  # since the last list
    most: int


def turn_text(turn: Turn, labels: Mapping[int, Label]) -> str:
    return _HEADINGS.get(turn.kind) or question_text([labels[pk] for pk in turn.attributes])


def answer_text(turn: Turn, labels: Mapping[int, Label]) -> str:
    """The reply in a few words that make sense without their question."""
    names = [labels[pk].text for pk in turn.chosen or turn.attributes]
    if turn.is_list:
        return "none of these"
    if turn.chosen:
        return ", ".join(names)
    options = names[0] if len(names) == 1 else f"{', '.join(names[:2])}{'…' if names[2:] else ''}"
    if turn.chosen is None or turn.kind == Kind.NAMED:
        return f"{options}: either way"
    return f"not {options}" if len(names) == 1 else f"none of {options}"


def answered_questions(dialogue: Dialogue) -> list[Turn]:
    return [turn for turn in dialogue.turns if turn.state == State.ANSWERED and not turn.is_list]


def progress(dialogue: Dialogue) -> Progress:
    answered = 0
    for turn in dialogue.turns:
        if turn.state == State.ANSWERED and turn.kind != Kind.NAMED:
            answered = 0 if turn.is_list else answered + 1
    return Progress(answered, dialogue.conversation.settings["questions"])


def leaders(dialogue: Dialogue) -> list[Card]:
    gone = {*dialogue.reactions, *dialogue.background.excluded}
    offered = dialogue.served.on_offer([item for item in dialogue.turn.snapshot["leaders"] if item not in gone])
    return dialogue.served.cards(offered[:LEADERS_SHOWN])


def recommendations(dialogue: Dialogue, entries: list[Entry]) -> list[Recommendation]:
    """Those that fit every answer come first, and the near misses after them."""
    served = dialogue.served
    cards = {card.pk: card for card in served.cards([pk for item, _, own in entries for pk in (item, *own)])}
    entries = [entry for entry in entries if entry[0] in cards]
    rows = served.id_index.items.rows([entry[0] for entry in entries])
    verdicts = wishes_judged(dialogue, rows)
    found = [
        Recommendation(
            cards[item],
            served.kind_at(row),
            score,
            *verdict,
            [cards[pk] for pk in own if pk in cards],
            dialogue.reactions.get(item),
        )
        for (item, score, own), row, verdict in zip(entries, rows, verdicts, strict=True)
    ]
    return sorted(found, key=lambda recommendation: bool(recommendation.misses))


def wishes_judged(dialogue: Dialogue, rows: Indices) -> list[tuple[list[Wish], list[Wish]]]:
    """For each of the graph's items in `rows`, the wishes that it meets and those that it misses."""
    served = dialogue.served
    items = [set(served.graph.attributes_of(row).tolist()) for row in rows]
    verdicts: list[tuple[list[Wish], list[Wish]]] = [([], []) for _ in items]
    for turn in answered_questions(dialogue):
        for claim in evidence_of(exchange_of(turn, served), served.graph):
            if not claim.spoken:
                continue
            wishes = {row: Wish(served.labels[served.attribute_ids[row]], claim.wanted) for row in claim.attributes}
            for has, missed, (matches, misses) in zip(
                items, claim.violators(served.graph)[rows], verdicts, strict=True
            ):
                if missed:
                    misses += wishes.values()
                else:
                    matches += [wish for row, wish in wishes.items() if (row in has) == claim.wanted]
    return verdicts
