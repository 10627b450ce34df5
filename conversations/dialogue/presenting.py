"""A conversation's turns and recommendations in words, for pages and the API alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from conversations.catalog.presenting import Card
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.events import Entry
from conversations.dialogue.transcript import Transcript, Turn
from conversations.dialogue.verdicts import Verdict, verdicts_on

REFUSALS_SHOWN = 5  # "None of these" refuses six things at once, which would bury the rest


@dataclass(frozen=True)
class Recommendation:
    card: Card
    kind: str  # what it is, such as its brand and type
    score: float
    matches: list[Verdict]
    misses: list[Verdict]
    because: list[Card]
    reaction: str | None

    @property
    def badges(self) -> list[Verdict]:
        refused = [match for match in self.matches if not match.wanted]
        return [*self.misses, *(match for match in self.matches if match.wanted), *refused[:REFUSALS_SHOWN]]


def answer_text(turn: Turn) -> str:
    """The reply in a few words that make sense without their question."""
    if turn.is_list:
        return "keep looking" if turn.kept_looking else "none of these"
    if turn.chosen:
        return ", ".join(option.label for option in turn.options if option.id in turn.chosen)
    names = [option.label for option in turn.options]
    options = names[0] if len(names) == 1 else f"{', '.join(names[:2])}{'…' if names[2:] else ''}"
    if turn.chosen is None:
        return f"{options}: either way"
    return f"not {options}" if len(names) == 1 else f"none of {options}"


def answered_questions(transcript: Transcript) -> list[Turn]:
    return [turn for turn in transcript.answered if not turn.is_list]


def recommendations(dialogue: Dialogue, entries: Sequence[Entry]) -> list[Recommendation]:
    served = dialogue.served
    cards = {card.pk: card for card in served.cards([pk for entry in entries for pk in (entry.id, *entry.because)])}
    entries = [entry for entry in entries if entry.id in cards]
    items = [entry.id for entry in entries]
    return [
        Recommendation(
            card=cards[entry.id],
            kind=served.kind_at(row),
            score=entry.score,
            matches=[verdict for verdict in verdicts if verdict.met],
            misses=[verdict for verdict in verdicts if not verdict.met],
            because=[cards[pk] for pk in entry.because if pk in cards],
            reaction=dialogue.transcript.reactions.get(entry.id),
        )
        for entry, row, verdicts in zip(
            entries, dialogue.replay.rows(items), verdicts_on(dialogue.replay, items), strict=True
        )
    ]
