"""Gives facets their kinds and ranges their bounds, and takes the ranges off the listings, which keep their numbers."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from django.db import migrations

from conversations.catalog import kinds
from conversations.catalog.ranges import are_whole, words_for
from conversations.catalog.released_ranges import bounds_from_words
from conversations.catalog.wording import default_phrase
from engine.numbers import Bounds, ranges_between

PAGE = 5000
NUMBERS_SAMPLED = 10_000  # of each facet, to tell whether they are years


class Survey:
    """What a catalogue's listings say of its facets."""

    def __init__(self) -> None:
        self.samples: dict[str, list[float]] = defaultdict(list)
        self.with_fractions: set[str] = set()
        self.in_words: set[int] = set()  # attributes that some item has in place of a number, however they read

    def add(self, attributes: list[int], numbers: dict[str, float]) -> None:
        self.in_words.update(attributes)
        for name, number in numbers.items():
            if len(self.samples[name]) < NUMBERS_SAMPLED:
                self.samples[name].append(number)
            if number % 1:
                self.with_fractions.add(name)


def upgrade(apps: Any, schema_editor: Any) -> None:
    for catalog in apps.get_model("catalog", "Catalog").objects.all():
        survey = _take_ranges_off_listings(apps, catalog, schema_editor.connection)
        for facet in apps.get_model("catalog", "Facet").objects.filter(catalog=catalog):
            name = facet.name
            facet.kind, facet.limit = kinds.default_kind(name), kinds.default_limit(name)
            facet.shown = kinds.is_shown_by_default(name)
            if numbers := survey.samples.get(name):
                facet.kind, facet.unit = "number", kinds.default_unit(name, np.array(numbers, float))
                facet.whole = name not in survey.with_fractions and are_whole(facet.edges) and not kinds.is_money(name)
                _bound_ranges(facet, survey.in_words, catalog.generation)
            else:
                facet.edges = []
            facet.save()


def _take_ranges_off_listings(apps: Any, catalog: Any, connection: Any) -> Survey:
    facet_of = dict(
        apps.get_model("catalog", "Attribute").objects.filter(catalog=catalog).values_list("pk", "facet__name")
    )
    survey = Survey()
    for page in _pages(apps.get_model("catalog", "Listing").objects.filter(catalog=catalog)):
        updates = []
        for pk, attributes, numbers in page:
            kept = [attribute for attribute in attributes if facet_of.get(attribute) not in numbers]
            survey.add(kept, numbers)
            if kept != attributes:
                updates.append((json.dumps(kept), pk))
        with connection.cursor() as cursor:  # `bulk_update` would build an expression for every row
            cursor.executemany("UPDATE catalog_listing SET attributes = %s WHERE id = %s", updates)
    return survey


def _pages(listings: Any) -> Iterator[list[Any]]:
    last = 0
    while page := list(listings.filter(pk__gt=last).order_by("pk").values_list("pk", "attributes", "numbers")[:PAGE]):
        yield page
        last = page[-1][0]


def _bound_ranges(facet: Any, in_words: set[int], generation: int) -> None:
    """A range that held no item had no row, and gets one."""

    def fields(bounds: Bounds) -> dict[str, Any]:
        at_least, at_most = bounds.ends()
        return words_for(facet.name, bounds, facet.unit) | {"at_least": at_least, "at_most": at_most}

    missing = ranges_between(facet.edges, facet.whole)
    for attribute in list(facet.attributes.filter(since__lte=generation)):
        if attribute.pk not in in_words and (bounds := bounds_from_words(facet.name, attribute.value, facet.whole)):
            is_edited = attribute.phrase != default_phrase(facet.name, attribute.value)
            phrase = {"phrase": attribute.phrase} if is_edited else {}
            facet.attributes.filter(pk=attribute.pk).update(**fields(bounds) | phrase)
            missing = [other for other in missing if other != bounds]
    for bounds in missing:
        facet.attributes.create(catalog_id=facet.catalog_id, since=facet.since, **fields(bounds))


class Migration(migrations.Migration):
    dependencies = [("catalog", "0004_facet_kinds_and_bounds")]

    operations = [migrations.RunPython(upgrade)]
