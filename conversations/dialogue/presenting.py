"""A conversation's turns and recommendations in words, for pages and the API alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.utils.translation import gettext

from conversations.catalog import nouns
from conversations.catalog.presenting import Card, Fact, descriptions_of
from conversations.dialogue import comparing, limits
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.events import Entry, Unwished
from conversations.dialogue.quoting import Quote, quote
from conversations.dialogue.replay import ROW, Replay
from conversations.dialogue.transcript import Transcript, Turn
from conversations.dialogue.verdicts import Verdict, verdicts_on
from conversations.dialogue.wishes import AnyWish, WordsWish
from conversations.serving.served import ServedModel
from engine.conversation import Kind

REFUSALS_SHOWN = 5  # "None of these" refuses many things at once, which would bury the rest


@dataclass(frozen=True)
class Recommendation:
    card: Card
    description: str
    quote: Quote | None  # from it, with the words that matched a request
    facts: list[Fact]  # all that are shown
    summary: list[Fact]  # those that its card has room for, and any that tell it from its neighbours
    score: float
    matches: list[Verdict]
    misses: list[Verdict]
    because: list[Card]
    reaction: str | None

    @property
    def badges(self) -> list[Verdict]:
        refused = [match for match in self.matches if not match.wanted]
        badges = [*self.misses, *(match for match in self.matches if match.wanted), *refused[:REFUSALS_SHOWN]]
        return list({badge.text: badge for badge in badges}.values())


class Obstacle(NamedTuple):
    """A must that stands between the person and any item at all."""

    wish: AnyWish
    frees: int  # items, if it is dropped


def obstacle(dialogue: Dialogue) -> Obstacle | None:
    """When the musts leave nothing: the one that frees most items, or the latest if no single one frees any."""
    musts = [wish for wish in dialogue.transcript.standing_wishes if wish.must]
    if not musts or dialogue.replay.strategy.eligible_count(ROW):
        return None

    def freed_by(dropped: Sequence[AnyWish]) -> int:
        without = dialogue.transcript.followed_by(Unwished(wish.id) for wish in dropped)
        return Replay(dialogue.conversation).follow(dialogue.served, without).strategy.eligible_count(ROW)

    best = max((Obstacle(wish, freed_by([wish])) for wish in reversed(musts)), key=lambda found: found.frees)
    return best if best.frees or freed_by(musts) else None


def summaries(served: ServedModel, cards: Sequence[Card]) -> list[list[Fact]]:
    """What each card says of its item."""
    rows = served.id_index.items.rows([card.pk for card in cards]).tolist()
    return comparing.for_cards([card.title for card in cards], list(map(served.facts_at, rows)))


def answer_text(turn: Turn) -> str:
    """The reply in a few words that make sense without their question."""
    if turn.is_list:
        return "keep looking" if turn.kept_looking else "none of these"
    if turn.chosen:
        return ", ".join(option.label for option in turn.options if option.id in turn.chosen)
    if turn.own_question:
        return f"{turn.text} {gettext('No preference')}"
    if turn.kind == Kind.CHOICE and (turn.number_facet or turn.chosen is None):
        reply = gettext("no preference") if turn.chosen is None else gettext("none of those")
        return f"{nouns.in_words(turn.options[0].noun or turn.options[0].facet)}: {reply}"
    names = [option.label for option in turn.options]
    options = names[0] if len(names) == 1 else f"{', '.join(names[:2])}{'…' if names[2:] else ''}"
    if turn.chosen is None:
        return gettext("%(options)s: either way") % {"options": options}
    return limits.negated(options) if len(names) == 1 else gettext("none of %(options)s") % {"options": options}


def answered_questions(transcript: Transcript) -> list[Turn]:
    return [turn for turn in transcript.answered if not turn.is_list]


def recommendations(dialogue: Dialogue, entries: Sequence[Entry], described: bool = False) -> list[Recommendation]:
    """Whole descriptions are read only if they are asked for, or could be quoted."""
    served = dialogue.served
    cards = {card.pk: card for card in served.cards([pk for entry in entries for pk in (entry.id, *entry.because)])}
    entries = [entry for entry in entries if entry.id in cards]
    items = [entry.id for entry in entries]
    typed = (wish for wish in dialogue.transcript.standing_wishes if isinstance(wish, WordsWish))
    rarities = {stem: 1 / math.log(2 + served.graph.texts.count_with(stem)) for wish in typed for stem in wish.stems}
    descriptions = descriptions_of(served.catalog, items) if described or rarities else {}
    all_facts = list(map(served.facts_at, dialogue.replay.rows(items).tolist()))
    return [
        Recommendation(
            card=cards[entry.id],
            description=descriptions.get(entry.id, ""),
            quote=quote(descriptions.get(entry.id, ""), rarities) if rarities else None,
            facts=[fact for fact in facts if fact.shown or fact in summary],
            summary=summary,
            score=entry.score,
            matches=[verdict for verdict in verdicts if verdict.met],
            misses=[verdict for verdict in verdicts if not verdict.met],
            because=[cards[pk] for pk in entry.because if pk in cards],
            reaction=dialogue.transcript.reactions.get(entry.id),
        )
        for entry, facts, verdicts, summary in zip(
            entries,
            all_facts,
            verdicts_on(dialogue.replay, items),
            comparing.for_cards([cards[item].title for item in items], all_facts),
            strict=True,
        )
    ]
