"""Adding, renaming and removing topics. Their labels are inferred in `training/topics.py`."""

from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from conversations.catalog.models import Attribute, Catalog, Facet, FacetKind, Topic
from conversations.catalog.text import is_placeholder, search_key, spelling_key, tidy
from conversations.common.errors import RefusedError

MOST_TOPICS = 30
FACET = "topic"
WORDING = {"question": "Does “{value}” sound like what you want?", "prompt": "Which of these appeal to you?"}


def in_use(catalog: Catalog) -> QuerySet[Topic]:
    topics = Topic.objects.filter(attribute__catalog=catalog, attribute__facet__deleted=False, removed=False)
    return topics.select_related("attribute__facet").order_by("pk")


def ever_made(catalog: Catalog) -> QuerySet[Topic]:
    return Topic.objects.filter(attribute__catalog=catalog)


@transaction.atomic
def add(catalog: Catalog, words: str) -> Topic:
    """It has no labels yet. Naming one that was removed brings it back."""
    catalog.change()  # first, so that two editors take turns
    words, facet = _checked_name(words), _facet(catalog)
    attribute = _attribute(catalog, facet, words)
    if in_use(catalog).filter(attribute=attribute).exists():
        raise RefusedError(f"“{words}” is a topic already.")
    if in_use(catalog).count() >= MOST_TOPICS:
        raise RefusedError(f"A catalogue can have {MOST_TOPICS} topics. Remove one first.")
    Attribute.objects.filter(pk=attribute.pk).update(asked=True)
    fields = {"words": words, "removed": False, "is_due": True, "is_labelled": False, "doubtful": []}
    return Topic.objects.update_or_create(fields, attribute=attribute)[0]


@transaction.atomic
def rename(catalog: Catalog, topic: Topic, name: str) -> None:
    """Only what visitors read changes. The labels go on following the words that it was made from."""
    catalog.change()
    name = _checked_name(name)
    if _spelled(topic.attribute.facet, name) not in (None, topic.attribute):
        raise RefusedError(f"Another topic has had the name “{name}”. Choose a different one.")
    Attribute.objects.filter(pk=topic.attribute_id).update(value=name, search_key=search_key(name), phrase="")


def described(catalog: Catalog) -> list[dict[str, Any]]:
    """For an export. Removed ones go too, so that they stay removed."""
    topics = ever_made(catalog).select_related("attribute__facet").order_by("attribute__value")
    return [
        {"facet": facet.name, "value": topic.attribute.value, "words": topic.words, "removed": gone}
        for topic in topics
        for facet in [topic.attribute.facet]
        for gone in [topic.removed or facet.deleted]
    ]


def restore(catalog: Catalog, exported: list[dict[str, Any]]) -> None:
    """The catalogue's own topics stay as they are."""
    for fields in exported:
        named = Facet.objects.current(catalog).filter(name=fields["facet"]).exclude(kind=FacetKind.NUMBER)
        attribute = _attribute(catalog, named.first() or _facet(catalog), fields["value"])
        removed = fields["removed"] or in_use(catalog).count() >= MOST_TOPICS
        Topic.objects.get_or_create({"words": fields["words"], "removed": removed}, attribute=attribute)


def _checked_name(text: str) -> str:
    name = tidy(text.replace("\0", ""))
    if not search_key(name) or is_placeholder(name):
        raise RefusedError("Name the topic in a few words, such as “good for beginners”.")
    if len(name) > Topic.LONGEST or "|" in name:
        raise RefusedError(f"A topic’s name can have {Topic.LONGEST} characters, and no “|”.")
    return name


def _facet(catalog: Catalog) -> Facet:
    """The one that holds the topics. It never takes over a facet that a file has made."""
    if topic := ever_made(catalog).filter(attribute__facet__deleted=False).first():
        return topic.attribute.facet
    taken = set(Facet.objects.filter(catalog=catalog).values_list("name", flat=True))
    name = next(name for number in count(1) if (name := f"{FACET} {number}".removesuffix(" 1")) not in taken)
    label = "" if name == FACET else FACET
    return Facet.objects.create(
        catalog=catalog, since=catalog.generation, name=name, label=label, kind=FacetKind.OPINION, **WORDING
    )


def _attribute(catalog: Catalog, facet: Facet, value: str) -> Attribute:
    return _spelled(facet, value) or Attribute.objects.create(
        catalog=catalog, since=catalog.generation, facet=facet, value=value, search_key=search_key(value)
    )


def _spelled(facet: Facet, value: str) -> Attribute | None:
    return next((one for one in facet.attributes.all() if spelling_key(one.value) == spelling_key(value)), None)
