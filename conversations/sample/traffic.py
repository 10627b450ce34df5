"""Simulated visitors, who go through the same code as real ones but are kept apart and write no ratings."""

from datetime import timedelta

import numpy as np
from django.utils import timezone

from conversations.catalog.models import Catalog, Profile, QuestionStyle, Reaction
from conversations.dialogue import starting
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation, Origin
from conversations.dialogue.replies import Answer

DAYS = 14
LEAVES, HESITATES = 0.04, 0.06  # chances at each turn
LISTS_ENDURED = 2


def simulate_visits(catalog: Catalog, count: int, seed: int = 0) -> None:
    random = np.random.default_rng(seed)
    people = list(
        Profile.objects.filter(catalog=catalog, simulated=True).order_by("pk").values_list("external_id", flat=True)
    )
    for number in range(count):
        strategy = "rfcr" if number % 5 == 4 else "rfcr-plus"
        dialogue = starting.start(
            catalog,
            person=None if number % 3 == 2 else people[random.integers(len(people))],
            origin=Origin.SIMULATED,
            strategy=strategy,
            style=QuestionStyle.CHOICE if number % 5 == 1 else None,
            seed=number,
        )
        unseen = np.setdiff1d(dialogue.served.id_index.item_ids, list(dialogue.transcript.likings))
        look_for(dialogue, int(random.choice(unseen)), random)
        when = timezone.now() - timedelta(days=DAYS * (count - 1 - number) / count)
        Conversation.objects.filter(pk=dialogue.id).update(started_at=when, updated_at=when)


def look_for(dialogue: Dialogue, item_id: int, random: np.random.Generator, lists: int = LISTS_ENDURED) -> None:
    served = dialogue.served
    [row] = served.id_index.items.rows([item_id])
    has = {served.attribute_ids[attribute] for attribute in served.graph.attributes_of(row)}
    while random.random() > LEAVES:
        turn = dialogue.turn
        if item_id in turn.items:
            dialogue.react(item_id, Reaction.CHOSEN)
            return
        if turn.is_list:
            if not (lists := lists - 1):
                return
            dialogue.answer(turn.number, Answer.NONE)
        elif random.random() < HESITATES:
            dialogue.answer(turn.number, Answer.UNSURE)
        else:
            dialogue.answer(turn.number, chosen=[attribute for attribute in turn.attributes if attribute in has])
