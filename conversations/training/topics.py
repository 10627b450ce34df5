"""Carries a catalogue's topics to the engine, and the engine's labels and proposals back."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from django.db import transaction

from conversations.catalog import editing, topics
from conversations.catalog.models import Attribute, Catalog, Facet, Item, Mark, Placement, Topic
from conversations.catalog.presenting import descriptions_of
from conversations.common.bulk import chunks
from conversations.common.errors import ConflictError
from conversations.training import structure
from conversations.training.id_index import IdIndex
from engine.graph import Graph
from engine.rfcr_plus.taste import Taste
from engine.topics import labelling, proposing

DOUBTFUL_KEPT = 30  # so that an owner can go on marking while the labels are worked out again


def for_engine(catalog: Catalog, id_index: IdIndex, graph: Graph) -> dict[int, labelling.Topic]:
    """By the row of their attribute. What a file says of an item counts as a mark."""
    found = {}
    for topic in topics.in_use(catalog):
        if (row := int(id_index.attributes.rows([topic.attribute_id])[0])) < 0:
            continue
        stored = list(topic.attribute.marks.order_by("pk"))
        marks = dict(zip(id_index.items.rows([mark.item_id for mark in stored]).tolist(), stored, strict=True))
        filed = {item: True for item in graph.items_with(row).tolist() if item not in marks}
        said = {item: has for item, mark in marks.items() if item >= 0 and (has := _settled(mark)) is not None}
        found[row] = labelling.Topic(topic.words, filed | said)
    return found


def _settled(mark: Mark) -> bool | None:
    if mark.corrected is None and (mark.in_file or mark.upheld):
        return mark.in_file or mark.inferred
    return mark.corrected


def label(catalog: Catalog, id_index: IdIndex, graph: Graph, taste: Taste | None, due: Iterable[Topic]) -> None:
    """Gives those topics to the items that probably have them, in place of the last inference."""
    labeller, known = labelling.Labeller(graph, taste), for_engine(catalog, id_index, graph)
    inferred, done = {}, []
    for topic in due:
        if its := known.get(int(id_index.attributes.rows([topic.attribute_id])[0])):
            chances = labeller.chances(its)
            inferred[topic.attribute] = id_index.item_ids[labeller.labelled(its, chances)].tolist()
            topic.doubtful = id_index.item_ids[labeller.doubtful(its, chances, DOUBTFUL_KEPT)].tolist()
            done.append(topic)
    with transaction.atomic():
        catalog.change()  # first, so that nothing falls due, or is removed, unnoticed
        kept = {topic.attribute: topic for topic in topics.in_use(catalog)}
        editing.infer(catalog, {attribute: items for attribute, items in inferred.items() if attribute in kept})
        # New labels are a change to the items, but no reason to label them again.
        Topic.objects.bulk_update(kept.values(), ["is_due"])
        Topic.objects.bulk_update(done, ["doubtful"])
        Topic.objects.filter(pk__in=[topic.pk for topic in done]).update(is_labelled=True)


def mark(catalog: Catalog, topic: Topic, item: Item, has: bool | None) -> None:
    """None takes the owner's mark back."""
    with transaction.atomic():
        editing.correct(catalog, item, topic.attribute, has)
        Topic.objects.filter(pk=topic.pk).update(is_due=True)


@transaction.atomic
def remove(catalog: Catalog, topic: Topic) -> None:
    """With its labels and the owner's marks."""
    catalog.change()
    Topic.objects.filter(pk=topic.pk).update(removed=True)
    Attribute.objects.filter(pk=topic.attribute_id).update(asked=False)
    topic.attribute.marks.update(corrected=None, upheld=False)
    editing.infer(catalog, {topic.attribute: []})


def proposals(catalog: Catalog, id_index: IdIndex, graph: Graph, count: int) -> list[proposing.Proposal]:
    """They take no account of the catalogue's topics, so that accepting one leaves the others in place."""
    item_ids, descriptions = id_index.item_ids[proposing.sample_of(graph)].tolist(), dict[int, str]()
    for some in chunks(item_ids):
        descriptions |= descriptions_of(catalog, some)
    asked = Attribute.objects.current(catalog).filter(facet__asked=True, topic=None)
    made = id_index.attributes.known_rows(list(topics.ever_made(catalog).values_list("attribute", flat=True)))
    graph = replace(graph, askable=graph.askable & ~np.isin(np.arange(graph.attribute_count), made))
    texts = [descriptions.get(item, "") for item in item_ids]
    return proposing.propose(graph, texts, asked.values_list("value", flat=True).iterator(), count)


def adopt_at_first(catalog: Catalog, id_index: IdIndex, graph: Graph) -> bool:
    """Before its first training, a catalogue that has little but prose gets a few topics. Returns whether it did."""
    if catalog.versions.exists() or topics.ever_made(catalog).exists() or not proposing.lies_in_prose(graph):
        return False
    if not (best := proposing.safe_to_adopt(proposals(catalog, id_index, graph, proposing.MOST_ADOPTED))):
        return False
    with suppress(ConflictError), transaction.atomic():  # as when an import has begun, which a later training follows
        adopted = [topics.add(catalog, proposal.words) for proposal in best]
        topics.in_use(catalog).update(is_due=False)
        # Facts tell more than inferred labels, but a finder that never asks what an item is like is no help.
        Facet.objects.filter(pk=adopted[0].attribute.facet_id).update(placement=Placement.ALWAYS)
        now = structure.updated(catalog, structure.Structure(id_index, graph), catalog.generation)
        label(catalog, now.id_index, replace(now.graph, texts=graph.texts), None, adopted)
        return True
    return False
