"""Which items a list holds."""

from collections.abc import Sequence

import numpy as np

from conversations.catalog.models import Reaction
from conversations.dialogue.events import Entry
from conversations.dialogue.replay import Replay
from conversations.dialogue.transcript import Transcript
from engine.data import WARM_LIKING

STAYS_LISTED = (Reaction.LIKE, Reaction.CHOSEN)


def filled(shown: Sequence[Entry], count: int, replay: Replay, transcript: Transcript) -> list[Entry]:
    """A list of `count` items that keeps what it can of those already `shown`, so that cards stay where they are.

    The best of the other items fill the gaps, and displace near misses if they fit everything. Liked items are never
    displaced. Near misses come last.
    """
    likings, pinned = transcript.likings, pinned_items(transcript)
    gone = (likings.keys() - pinned) | transcript.excluded.keys()
    earlier = {entry.id: entry for entry in shown}
    scores = {item: earlier[item].score for item in replay.served.on_offer(list(earlier)) if item not in gone}
    scores |= {item: score for item, score in replay.best(count).items() if item not in scores}
    titles = {card.pk: card.title for card in replay.served.cards(list(scores))}
    items = list(titles)

    missed, barred = np.zeros((2, len(items)), bool)
    for evidence, violators in replay.judge(items):
        missed |= violators
        barred |= violators & evidence.must
    fits = {item: not missed[place] for place, item in enumerate(items) if not barred[place]}
    # Both sorts are stable, so within each group the order stays that of first showing and then of rank.
    kept = set(sorted(fits, key=lambda item: (item not in pinned, not fits[item]))[:count]) if shown else fits.keys()
    listed = sorted((item for item in fits if item in kept), key=lambda item: not fits[item])

    new = [item for item in listed if item not in earlier]
    because = dict(zip(new, replay.reasons(new), strict=True))
    for item in kept & earlier.keys():
        because[item] = [liked for liked in earlier[item].because if likings.get(liked, 0) >= WARM_LIKING]
    return [Entry(item, titles[item], scores[item], fits[item], because[item]) for item in listed]


def pinned_items(transcript: Transcript) -> set[int]:
    return {item for item, reaction in transcript.reactions.items() if reaction in STAYS_LISTED}
