"""Writes a catalogue's next generation, unseen, and then switches to it or throws it away."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from django.db import transaction
from django.db.models import Model, QuerySet

from conversations.catalog import locks, ranges, signals
from conversations.catalog.models import Attribute, Catalog, Facet, Item, Listing, Profile, Rating
from conversations.catalog.revising import Content, Revision
from conversations.catalog.text import search_key
from conversations.catalog.wording import default_phrase
from conversations.common.bulk import Transaction, chunks, insert, taking_turns

ROWS_PER_TRANSACTION = 10_000

Row = Sequence[Any]


class Staging:
    def __init__(
        self,
        catalog: Catalog,
        writing: Transaction = transaction.atomic,
        on_rows: Callable[[int], object] = lambda count: None,
    ) -> None:
        self.catalog, self.generation = catalog, catalog.generation + 1
        self._writing, self._on_rows = writing, on_rows
        self._facet_changes: dict[int, dict[str, Any]] = defaultdict(dict)
        self._replaced: dict[type[Model], list[int]] = {}

    def write_items(self, revision: Revision, changes: dict[str, Content]) -> None:
        """Also adds the new items' ids to the revision."""
        owner, vocabulary = (self.catalog.pk, self.generation), revision.vocabulary
        new_pairs = sorted({pair for content in changes.values() for pair in content.attributes} - set(vocabulary.ids))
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

        new_items = [(*owner, key, False) for key in changes if key not in revision.item_ids]
        self.write(Item, ("catalog_id", "since", "external_id", "withheld"), new_items)
        if new_items:
            revision.item_ids.update(self._staged(Item).values_list("external_id", "pk"))
        listings = (
            (
                *owner,
                revision.item_ids[key],
                search_key(title),
                title,
                *texts,
                str([vocabulary.ids[pair] for pair in pairs]),
                json.dumps(dict(numbers)),
            )
            for key, (title, *texts, pairs, numbers) in changes.items()
        )
        self.write(Listing, ("catalog_id", "since", "item_id", "search_key", *Content._fields), listings)
        self.replaces(Listing, [revision.listing_ids[key] for key in changes if key in revision.listing_ids])

    def write(
        self,
        model: type[Model],
        columns: Sequence[str],
        rows: Iterable[Row],
        size: int = ROWS_PER_TRANSACTION,
        still_wanted: Callable[[list[Row]], list[Row]] = list,
    ) -> None:
        """`still_wanted` picks from each chunk of rows, inside the transaction that writes it."""
        for chunk in chunks(rows, size):
            with self.transaction():
                insert(model, columns, still_wanted(chunk))
            self._on_rows(len(chunk))

    def replaces(self, model: type[Model], ids: list[int]) -> None:
        self._replaced[model] = ids

    def switch(self, **fields: Any) -> None:
        """Call it inside a transaction."""
        for facet_id, changes in self._facet_changes.items():
            Facet.objects.filter(pk=facet_id).update(**changes)
        self.catalog.change(generation=self.generation, staging=False, **fields)
        signals.switched.send(Catalog, catalog=self.catalog)

    def drop_replaced(self) -> None:
        """After the switch. Readers already pass over these rows, so being interrupted only wastes space."""
        for model, ids in self._replaced.items():
            for chunk in chunks(ids, ROWS_PER_TRANSACTION):
                with taking_turns(transaction.atomic):
                    # Whoever has locked such a row is deleting it too, and waiting for them could deadlock.
                    free = model._default_manager.filter(pk__in=chunk).select_for_update(skip_locked=True)
                    model._default_manager.filter(pk__in=free.values("pk")).delete()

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

    def _staged(self, model: type[Model]) -> QuerySet[Any]:
        return model._default_manager.filter(catalog=self.catalog, since__gte=self.generation)
