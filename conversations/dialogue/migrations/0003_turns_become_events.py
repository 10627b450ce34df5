"""Writes each conversation of release 0.1.0, which kept only its latest state, as the events that lead to that state.

It kept neither the wording that was shown nor the catalogue as it was. Today's wording is used, and `served` is empty.
"""

import math
from collections import defaultdict
from functools import cache

from django.db import migrations
from django.db.models import F
from django.utils import timezone

from conversations.catalog import wording
from conversations.common.bulk import chunks


def write_events(apps, schema_editor):
    model = apps.get_model
    conversations, stored_event = model("dialogue", "Conversation").objects, model("dialogue", "StoredEvent")
    for ids in chunks(list(conversations.order_by().values_list("pk", flat=True)), 200):
        turns, feedback = defaultdict(list), defaultdict(list)
        for turn in model("dialogue", "Turn").objects.filter(conversation__in=ids).order_by("number"):
            turns[turn.conversation_id].append(turn)
        for row in model("dialogue", "ReplacedRating").objects.filter(conversation__in=ids).order_by("pk"):
            feedback[row.conversation_id].append(row)
        batch = list(conversations.filter(pk__in=ids).select_related("catalog", "starting_history"))
        writer = _Writer(model, batch, turns, feedback)
        stored_event.objects.bulk_create(
            stored_event(conversation=conversation, number=number, content=content)
            for conversation in batch
            for number, content in enumerate(writer.events_of(conversation), 1)
        )
    # Only rfcr-plus ranks by chances. The information that the others gained is counted anew, from their candidates.
    conversations.exclude(strategy="rfcr-plus").update(count_after=timezone.now(), step=F("step") + 1)
    model("dialogue", "ReplacedRating").objects.exclude(conversation__origin="real").delete()


class _Writer:
    def __init__(self, model, conversations, turns, feedback):
        self.turns, self.feedback = turns, feedback
        all_turns = [turn for held in turns.values() for turn in held]
        items = {row.item_id for rows in feedback.values() for row in rows} | {one.found_id for one in conversations}
        attributes = set()
        for turn in all_turns:
            snapshot = turn.snapshot
            items.update(snapshot["leaders"], snapshot.get("dropped", ()), *snapshot["rankings"].values())
            items.update(entry[0] for entry in turn.entries)
            attributes.update(turn.attributes, (pk for pk, _ in snapshot.get("contenders", ())))
        self.titles, self.attributes = {}, {}
        for ids in chunks(items - {None}):
            listings = model("catalog", "Listing").objects.filter(item__in=ids, since__lte=F("catalog__generation"))
            self.titles.update(listings.order_by("since").values_list("item", "title"))
        for ids in chunks(attributes):
            self.attributes |= model("catalog", "Attribute").objects.select_related("facet", "catalog").in_bulk(ids)
        self.option = cache(self._option)

    def events_of(self, conversation):
        if excluded := conversation.starting_history.excluded:
            yield {"event": "excluded", "items": excluded}
        success, taken = self.success(conversation), 0
        for turn in self.turns[conversation.pk]:
            if turn.kind == "named":
                if turn.chosen:
                    yield {"event": "wished", "wishes": [self.wish(*pair) for pair in enumerate(turn.chosen, 1)]}
                continue
            yield from (self.listed if turn.kind == "list" else self.asked)(conversation, turn)
            if success and taken + (turn.kind == "list") >= conversation.found_after:
                yield success
                success = None
            if turn.state == "answered":
                yield {"event": "answered", "turn": turn.number, "chosen": turn.chosen}
                taken += 1
        for row in self.feedback[conversation.pk]:
            if row.reaction != "chosen":
                yield {"event": "reacted", "item": self.title(row.item_id), "reaction": row.reaction}
            elif row.item_id != conversation.found_id:  # one item at a time is "it" now
                yield {"event": "reacted", "item": self.title(row.item_id), "reaction": "like"}
        if success:
            yield success

    def success(self, conversation):
        if not (item := conversation.found_id):
            return None
        if any(row.item_id == item and row.reaction == "chosen" for row in self.feedback[conversation.pk]):
            return {"event": "reacted", "item": self.title(item), "reaction": "chosen"}
        return {"event": "followed", "item": self.title(item)}

    def asked(self, conversation, turn):
        attributes = [self.attributes[pk] for pk in turn.attributes]
        first, facet = attributes[0], attributes[0].facet
        if len(attributes) == 1:
            phrase = first.phrase or first.value
            text = wording.question_about(facet.name, facet.question, phrase, first.catalog.currency)
        else:
            text = facet.prompt if all(one.facet_id == facet.pk for one in attributes) else wording.MIXED_PROMPT
        contenders = [(self.option(pk), worth) for pk, worth in turn.snapshot.get("contenders", ())]
        yield self.put(conversation, turn) | {
            "event": "asked",
            "kind": turn.kind,
            "stage": turn.stage,
            "text": text,
            "options": list(map(self.option, turn.attributes)),
            "contenders": [[one["id"], f"{one['facet']}: {one['value']}", worth] for one, worth in contenders],
            "reason": f"{conversation.strategy} scored it highest.",
        }

    def listed(self, conversation, turn):
        entries = [[item, self.title(item)[1], score, True, because] for item, score, because in turn.entries]
        dropped = [[*self.title(item), 0, True, []] for item in turn.snapshot.get("dropped", ())]
        # Each item that left was made up for by one at the end of the list.
        first = [*entries[: max(10 - len(dropped), 0)], *dropped]
        yield self.put(conversation, turn) | {"event": "listed", "entries": first}
        if dropped:
            yield {"event": "refilled", "entries": entries}

    def put(self, conversation, turn):
        snapshot, has_chances = turn.snapshot, conversation.strategy == "rfcr-plus"
        belief = {
            "leaders": list(map(self.title, snapshot["leaders"])),
            "chances": snapshot["shares"] if has_chances else None,
            "entropy": snapshot["entropy"] if has_chances else round(math.log2(max(snapshot["candidates"], 1)), 3),
            "candidates": snapshot["candidates"],
            "fitting": snapshot["fitting"],
            "rankings": [
                [name, list(map(self.title, items))]
                for name, items in sorted(snapshot["rankings"].items(), reverse=True)
            ],
        }
        return {"turn": turn.number, "belief": belief, "served": ""}

    def wish(self, number, attribute):
        return {"wish": "attribute", "id": number, "label": self.option(attribute)["label"], "attribute": attribute}

    def title(self, item):
        return [item, self.titles.get(item) or "A deleted item"]

    def _option(self, pk):
        attribute = self.attributes[pk]
        label = wording.label_of(attribute.facet.name, attribute.value, attribute.catalog.currency)
        return {"id": pk, "facet": attribute.facet.name, "value": attribute.value, "label": label}


class Migration(migrations.Migration):
    dependencies = [("dialogue", "0002_events"), ("catalog", "0003_shop_facts_and_deleted_facets")]
    run_before = [("catalog", "0005_ranges_by_their_bounds")]  # which rewords ranges

    operations = [migrations.RunPython(write_events)]
