"""Writes a catalogue's next generation, unseen, and then switches to it or throws it away."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Model, QuerySet
from numpy.typing import NDArray

from conversations.catalog import locks, ranges, signals
from conversations.catalog.models import Attribute, Catalog, Facet, Item, Listing, Profile, Rating
from conversations.catalog.revising import Content, Revision
from conversations.catalog.text import search_key
from conversations.catalog.wording import default_phrase
from conversations.common.bulk import Transaction, chunks, delete, fetch, insert, taking_turns

ROWS_PER_TRANSACTION = 10_000
MOST_TRANSACTIONS = 25

Row = Sequence[Any]
Ids = NDArray[np.int64]


def rows_per_transaction(rows: int) -> int:
    """A transaction rewrites much of an index, so their number is capped to keep the time linear."""
    return max(ROWS_PER_TRANSACTION, rows // MOST_TRANSACTIONS)


class Staging:
    def __init__(
        self,
        catalog: Catalog,
        writing: Transaction = transaction.atomic,
        on_rows: Callable[[int], object] = lambda count: None,
    ) -> None:
        self.catalog, self.generation = catalog, catalog.generation + 1
        self._writing, self.on_rows = writing, on_rows
        self._facet_changes: dict[int, dict[str, Any]] = defaultdict(dict)
        self._replaced: dict[type[Model], list[Ids]] = {}

    def write_items(self, revision: Revision, changes: dict[str, Content]) -> None:
        """Also adds the new items' ids to the revision."""
        owner, vocabulary = (self.catalog.pk, self.generation), revision.vocabulary
        new_pairs = sorted(
            set(chain.from_iterable(content.attributes for content in changes.values())) - vocabulary.ids.keys()
        )
        cuts = revision.cuts()
        for name in vocabulary.settings.keys() & vocabulary.facets.keys():
            self._facet_changes[vocabulary.facets[name].pk] |= vocabulary.settings[name]

        def numbers_of(name: str) -> list[float]:
            contents = changes.values() if name in cuts else ()
            return [number for content in contents for facet, number in content.numbers if facet == name]

        with self.transaction():
            vocabulary.add_facets([*(facet for facet, _ in new_pairs), *cuts], self.generation, numbers_of)
            for name, cut in sorted(cuts.items()):
                facet = vocabulary.facets[name]
                ranges.add_missing(facet, cut, self.generation)
                # Only what differs, so that an admin's edit during the import is not undone.
                self._facet_changes[facet.pk] |= {
                    field: value for field, value in cut._asdict().items() if value != getattr(facet, field)
                }
        self.write(
            Attribute,
            ("catalog_id", "since", "facet_id", "value", "search_key", "phrase", "asked"),
            (
                (*owner, vocabulary.facets[name].pk, value, search_key(value), default_phrase(name, value), is_asked)
                for name, value in new_pairs
                for is_asked in [(name, value) not in vocabulary.unasked]
            ),
        )
        vocabulary.read_ids(self._staged(Attribute))

        replaced = self._listings_of([revision.item_ids[key] for key in changes if key in revision.item_ids])
        if new_keys := [key for key in changes if key not in revision.item_ids]:
            self.write(
                Item, ("catalog_id", "since", "external_id", "withheld"), ((*owner, key, False) for key in new_keys)
            )
            for rows in fetch(self._staged(Item).values_list("external_id", "pk")):
                revision.item_ids.update(rows)
        listings = (
            (
                *owner,
                revision.item_ids[key],
                search_key(content.title),
                *content[:-2],
                str(list(map(vocabulary.ids.__getitem__, content.attributes))),
                json.dumps(dict(content.numbers)) if content.numbers else "{}",
            )
            for key, content in changes.items()
        )
        self.write(Listing, ("catalog_id", "since", "item_id", "search_key", *Content._fields), listings)
        self.replaces(Listing, replaced)

    def write(self, model: type[Model], columns: Sequence[str], rows: Iterable[Row]) -> None:
        for chunk in chunks(rows, ROWS_PER_TRANSACTION):
            with self.transaction():
                insert(model, columns, chunk)
            self.on_rows(len(chunk))

    def replaces(self, model: type[Model], ids: list[Ids]) -> None:
        """The rows to drop after the switch, in blocks that lie close together. A 0 stands for none."""
        self._replaced[model] = ids

    def switch(self, **fields: Any) -> None:
        """Call it inside a transaction."""
        for facet_id, changes in self._facet_changes.items():
            Facet.objects.filter(pk=facet_id).update(**changes)
        self.catalog.change(generation=self.generation, staging=False, **fields)
        signals.switched.send(Catalog, catalog=self.catalog)

    def drop_replaced(self) -> None:
        """After the switch. Readers already pass over these rows, so being interrupted only wastes space."""
        for model, blocks in self._replaced.items():
            size = rows_per_transaction(sum(int(np.count_nonzero(ids)) for ids in blocks))
            for chunk in chunks(chain.from_iterable(ids[ids != 0].tolist() for ids in blocks), size):
                with taking_turns(transaction.atomic):
                    delete(model, chunk)

    def discard(self) -> None:
        """Removes whatever an unfinished import wrote."""
        ratings = Rating.objects.filter(profile__catalog=self.catalog, since__gte=self.generation)
        for rows in (ratings, *map(self._staged, (Listing, Profile, Item, Attribute, Facet))):
            for chunk in chunks(list(rows.values_list("pk", flat=True)), ROWS_PER_TRANSACTION // 5):
                with self.transaction():
                    locks.stop_ratings(self.catalog)
                    # A live rating may have adopted a staged profile since the ids were read.
                    rows.model._default_manager.filter(pk__in=chunk, since__gte=self.generation).delete()

    def transaction(self) -> AbstractContextManager[None]:
        return taking_turns(self._writing)

    def _listings_of(self, items: list[int]) -> list[Ids]:
        ids = Listing.objects.values_list("pk", flat=True)
        return [np.fromiter(ids.filter(item__in=chunk), np.int64) for chunk in chunks(items)]

    def _staged(self, model: type[Model]) -> QuerySet[Any]:
        return model._default_manager.filter(catalog=self.catalog, since__gte=self.generation)
