"""Works out which listings a set of records changes. Nothing here writes."""

import sys
from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from django.db.models import QuerySet

from conversations.catalog import marks
from conversations.catalog.grouping import Grouping
from conversations.catalog.models import PASSING_REASONS, Availability, Catalog, Item, Listing, ListingQuerySet, Mark
from conversations.catalog.ranges import Cut
from conversations.catalog.records import ItemRecord, Stock
from conversations.catalog.text import name_key, tidy, words_of
from conversations.catalog.vocabulary import Pair, Vocabulary
from conversations.common.bulk import chunks

RECORDS_FREED_TOGETHER = 50_000  # Python gives memory back only where a whole stretch of it is free
MOST_ITEMS_RECUT = 20_000  # in a larger catalogue, only an import reads every number to cut the ranges anew
# As plain text, which a database driver takes, and which is several times as quick to look up.
_SHOWN, _HIDDEN, _SOLD_OUT, _MISSING, _DELETED = Availability.values


class Content(NamedTuple):
    """A listing, with its attributes by name."""

    title: str = ""
    url: str = ""
    image: str = ""
    description: str = ""
    availability: str = _DELETED
    shop_facts: str = ""
    passages: str = ""
    attributes: tuple[Pair, ...] = ()
    numbers: tuple[tuple[str, float], ...] = ()


ABSENT = Content()


class DeletedFacets(NamedTuple):
    flags: dict[str, bool]  # True for a facet that becomes deleted, and False for one that items have again
    heirs: dict[Pair, Pair]  # the attributes that take the place of their marked ones


class Revision:
    """The listings as they are, and as the records would leave them."""

    def __init__(self, catalog: Catalog, only: Iterable[str] | None = None) -> None:
        """With `only`, it loads just those items."""
        self.catalog, self.vocabulary = catalog, Vocabulary(catalog)
        self.exported_edges: dict[str, list[float]] = {}  # for facets that have none here
        self.before: dict[str, Content] = {}
        self.item_ids: dict[str, int] = {}
        self.removed: set[str] = set()  # facets
        self.marks: dict[str, marks.Said] = {}
        self.refiled: dict[int, bool] = {}  # by mark, where the records differ from the last file
        self._heirs: dict[Pair, Pair] = {}
        self._is_whole = only is None
        listings = Listing.objects.newest(catalog)
        for part in [listings] if only is None else [listings.with_ids(catalog, ids) for ids in chunks(only)]:
            self._load(part)
            stored = marks.marks_in(catalog)
            self.marks |= marks.by_item(stored if only is None else stored.filter(item__in=part.values("item")))
        self.after = dict(self.before)

    def holds(self, external_id: str) -> bool:
        return self.after.get(external_id, ABSENT).availability != _DELETED

    def apply(self, records: Collection[ItemRecord]) -> None:
        self.vocabulary.learn(record.values for record in records)
        for record in records:
            self._merge(record)

    def take(self, records: dict[str, ItemRecord]) -> None:
        """Like `apply`, but empties `records` as it goes, so that the two are never held in full together."""
        self.vocabulary.learn(record.values for record in records.values())
        for keys in chunks(list(records), RECORDS_FREED_TOGETHER):
            for record in list(map(records.pop, keys)):
                self._merge(record)
        records.clear()  # popping never shrinks a dict

    def follow(self, changed: QuerySet[Mark]) -> None:
        """Takes in all the marks of some items, which have changed since the listings were loaded."""
        said = marks.by_item(changed)
        self.marks |= said
        self.apply([ItemRecord(key) for key in said if self.holds(key)])

    def hide_all_but(self, external_ids: set[str]) -> None:
        for external_id, content in self.after.items():
            if external_id not in external_ids and content.availability == _SHOWN:
                self.after[external_id] = content._replace(availability=_MISSING)

    def group(self, name: str, grouping: Grouping) -> None:
        """Makes or changes a grouped facet. Every item must be loaded."""
        self.vocabulary.group(name, grouping)
        self.apply([ItemRecord(key) for key in self.after if self.holds(key)])

    def remove_facet(self, name: str) -> None:
        if name in self.vocabulary.groupings:
            self.vocabulary.ungroup(name)
        self.removed.add(name)
        self.vocabulary.deleted.add(name)
        self.marks = {key: {p: has for p, has in said.items() if p[0] != name} for key, said in self.marks.items()}
        for key, content in self.after.items():
            self.after[key] = content._replace(
                attributes=tuple(pair for pair in content.attributes if pair[0] != name),
                numbers=tuple(pair for pair in content.numbers if pair[0] != name),
            )
        self._replace_source(name, [])

    def rename_facet(self, old: str, new: str, but_for: Collection[str]) -> None:
        """The items in `but_for` have their values under the new name already."""
        records, flag = [], {name_key(old): " ".join(words_of(new))}
        for key, content in self.after.items():
            if key in but_for:
                continue
            filed = sorted(marks.as_filed(content.attributes, self.marks.get(key, {})))
            if (number := dict(content.numbers).get(old)) is not None:
                records.append(ItemRecord(key, numbers={new: number}))
            elif values := [value for facet, value in filed if facet == old]:
                records.append(ItemRecord(key, values={new: [flag.get(name_key(value), value) for value in values]}))
        for key, said in self.marks.items():
            for facet, value in list(said):
                if facet == old and (heir := self.vocabulary.resolve(new, flag.get(name_key(value), value))):
                    self._heirs[facet, value], said[heir] = heir, said[facet, value]
                    self._refile(said, heir, heir in self.after.get(key, ABSENT).attributes)
                    records.append(ItemRecord(key))
        self.vocabulary.renamed[new] = self.vocabulary.facets[old]
        self._replace_source(old, [new])
        self.remove_facet(old)
        self.apply([record for record in records if self.holds(record.id)])

    def deleted_facets(self) -> DeletedFacets:
        if not (deleted := self.vocabulary.deleted):
            return DeletedFacets({}, {})
        used = {pair[0] for content in self.changes().values() for pair in (*content.attributes, *content.numbers)}
        return DeletedFacets(dict.fromkeys(self.removed, True) | dict.fromkeys(deleted & used, False), self._heirs)

    def changes(self) -> dict[str, Content]:
        return {key: content for key, content in self.after.items() if content != self.before.get(key)}

    def cuts(self) -> dict[str, Cut]:
        """For each facet whose numbers change. An import also reviews the others, which edits may have outgrown."""
        facets = self.vocabulary.facets
        changed = numbers_by_facet(
            set(content.numbers) ^ set(old)
            for key, content in self.after.items()
            if content.numbers != (old := self.before.get(key, ABSENT).numbers)
        )
        names = changed.keys() | (filter(self.vocabulary.holds_numbers, facets) if self._is_whole else ())
        if not names:
            return {}
        edges = self.exported_edges | {name: facet.edges for name, facet in facets.items() if facet.edges}
        items_past_limit = Item.objects.current(self.catalog)[MOST_ITEMS_RECUT:]
        if not self._is_whole and names <= edges.keys() and items_past_limit.exists():
            return {name: Cut.as_before(facets[name], changed[name]) for name in names}
        numbers = self._all_numbers()
        facets = self.vocabulary.renamed | facets
        return {name: Cut.of(name, facets.get(name), numbers[name], edges.get(name, [])) for name in names}

    def counts(self, named: Iterable[str]) -> dict[str, int]:
        """`named` are the items that the records spoke of, each once."""
        added, changes, unseen = 0, self.changes(), set()
        for key, content in changes.items():
            old = self.before.get(key, ABSENT)
            if content.shop_facts != old.shop_facts and content._replace(shop_facts=old.shop_facts) == old:
                unseen.add(key)
            else:
                added += old.availability == _DELETED
        unchanged = sum(key not in changes or key in unseen for key in named)
        return {"added": added, "changed": len(changes) - len(unseen) - added, "unchanged": unchanged}

    def _replace_source(self, old: str, new: list[str]) -> None:
        for name, grouping in list(self.vocabulary.groupings.items()):
            if old in grouping.sources:
                if sources := [source for source in grouping.sources if source != old] + new:
                    self.group(name, replace(grouping, sources=sources))
                else:
                    self.remove_facet(name)

    def _load(self, listings: ListingQuerySet) -> None:
        rows, pair = listings.values_list("item_id", "item__external_id", *Content._fields), self.vocabulary.pairs
        for item_id, external_id, title, url, image, description, availability, *rest in rows.iterator(10_000):
            shop_facts, passages, attributes, numbers = rest
            self.item_ids[external_id] = item_id
            self.before[external_id] = Content(
                title,
                url,
                image,
                description,
                sys.intern(availability),
                shop_facts,
                passages,
                tuple(sorted(map(pair.__getitem__, attributes))),
                tuple(sorted((sys.intern(name), number) for name, number in numbers.items())) if numbers else (),
            )

    def _merge(self, record: ItemRecord) -> None:
        old = self.after.get(record.id, ABSENT)
        new = self._merged(old, record)
        self.after[record.id] = old if new == old else new  # one copy is enough

    def _merged(self, old: Content, record: ItemRecord) -> Content:
        facet = self.vocabulary.facet
        replaced = set(map(facet, chain(record.values, record.numbers)))
        attributes = self.vocabulary.resolve_all(record.values)
        numbers = {}
        if old.numbers or record.numbers:
            numbers = {name: number for name, number in old.numbers if name not in replaced}
            numbers |= {facet(name): number for name, number in record.numbers.items() if number is not None}
            attributes = {pair for pair in attributes if pair[0] not in numbers}
        attributes.update([pair for pair in old.attributes if pair[0] not in replaced])
        said = self.marks.get(record.id, {})
        attributes = self._marked(attributes, said, replaced, numbers)
        if groupings := self.vocabulary.groupings:
            attributes = self._marked(self.vocabulary.with_groups(attributes), said, groupings, numbers)
        return Content(
            old.title if record.title is None else tidy(record.title),
            old.url if record.url is None else record.url,
            old.image if record.image is None else record.image,
            old.description if record.description is None else record.description.replace("\r\n", "\n"),
            _availability(old.availability, record),
            old.shop_facts if record.shop_facts is None else record.shop_facts,
            old.passages if record.passages is None else record.passages,
            tuple(sorted(attributes)),
            tuple(sorted(numbers.items())),
        )

    def _marked(
        self, attributes: set[Pair], said: marks.Said, told: Container[str], numbers: Container[str]
    ) -> set[Pair]:
        """`told` are the facets whose values are new, and have no marks laid over them yet."""
        if not said:
            return attributes
        for pair in (pair for pair in said if pair[0] in told):
            self._refile(said, pair, pair in attributes)
        return {pair for pair in marks.laid_over(attributes, said) if pair[0] not in numbers}

    def _refile(self, said: marks.Said, pair: Pair, in_file: bool) -> None:
        if said[pair].in_file != in_file:
            said[pair] = said[pair]._replace(in_file=in_file)
            self.refiled[said[pair].pk] = in_file

    def _all_numbers(self) -> dict[str, list[float]]:
        """By facet, as they would be afterwards."""
        numbers = numbers_by_facet(content.numbers for content in self.after.values())
        if self._is_whole:
            return numbers
        loaded = set(self.item_ids.values())
        rows = Listing.objects.current(self.catalog).values_list("item_id", "numbers").iterator(10_000)
        for name, others in numbers_by_facet(stored.items() for item, stored in rows if item not in loaded).items():
            numbers[name] += others
        return numbers


def numbers_by_facet(items: Iterable[Iterable[tuple[str, float]]]) -> dict[str, list[float]]:
    numbers = defaultdict(list)
    for name, number in chain.from_iterable(items):
        numbers[name].append(number)
    return numbers


def _availability(old: str, record: ItemRecord) -> str:
    """Each reason for hiding an item ends only when the same kind of news undoes it."""
    if record.hidden and not record.in_file and old in PASSING_REASONS:
        return old  # an item that was read and sent back
    if old == _HIDDEN if record.hidden is None else record.hidden:
        return record.hidden_as.value
    if record.stock and (record.stock == Stock.HIDE or (old == _SOLD_OUT and record.stock == Stock.OUT)):
        return _SOLD_OUT
    shown_by_hand = record.hidden is False and not record.in_file
    is_away = (old == _MISSING and not record.in_file) or (old == _SOLD_OUT and record.stock != Stock.IN)
    return old if is_away and not shown_by_hand else _SHOWN
