"""Changes to a few items, from a form or the API. Each is a small import in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from django.db import transaction

from conversations.catalog import curation, links, marks
from conversations.catalog.grouping import Grouping, grouping_of
from conversations.catalog.importing.options import FACET_ROLES, Role
from conversations.catalog.models import Attribute, Catalog, Facet, Item, Listing, Rating
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import ABSENT, Revision
from conversations.catalog.staging import Staging
from conversations.catalog.tasks import IMPORT
from conversations.catalog.text import name_key
from conversations.common.bulk import chunks
from conversations.common.errors import ConflictError, RefusedError
from conversations.jobs import queue
from conversations.jobs.models import Job, Status
from engine.numbers import Bounds


def upsert_items(catalog: Catalog, records: Sequence[ItemRecord], by_hand: bool = False) -> dict[str, int]:
    """Counts of the items added, changed and unchanged. Only a facet that is edited by hand loses its marks."""
    with _revising(catalog, [record.id for record in records]) as revision:
        first: dict[str, ItemRecord] = {}
        for record in records:
            untitled = record.title is None and not revision.holds(record.id)
            twice = first.setdefault(record.id, record) != record
            invalid = record.fault(id_was_stored=revision.holds(record.id))
            if fault := invalid or (twice and "it is given twice") or (untitled and "a new item needs a title"):
                raise RefusedError(f"Item {record.id[:60]!r} can't be stored: {fault}. Nothing was changed.")
            if by_hand:
                its_marks = marks.marks_in(catalog).filter(item__external_id=record.id)
                its_marks.filter(attribute__facet__name__in=[*record.values, *record.numbers]).delete()
                revision.marks[record.id] = marks.by_item(its_marks).get(record.id, {})
        revision.apply(records)
    return revision.counts({record.id for record in records})


def correct(
    catalog: Catalog, item: Item, attribute: Attribute, present: bool | None = None, upheld: bool = False
) -> None:
    """Records the owner's word, in place of any earlier one. With neither argument, it takes that back.

    `present` gives the item the attribute, or takes it away, whatever later files say. `upheld` changes no listing.
    """
    _check_markable(attribute)
    with _revising(catalog, [item.external_id]) as revision:
        if not revision.holds(item.external_id):
            raise ConflictError("That item has just been deleted.")
        marks.store(catalog, attribute.pk, [item.pk], corrected=present, upheld=upheld)
        revision.follow(item.marks.all())
        marks.drop_empty(item.marks.all())


def infer(catalog: Catalog, inferred: Mapping[Attribute, Collection[int]]) -> None:
    """Gives each attribute to these items, by primary key, in place of those that it was inferred for before."""
    for attribute in inferred:
        _check_markable(attribute)
    with _revising(catalog, None) as revision:
        marks.store_inferences(catalog, {attribute.pk: items for attribute, items in inferred.items()})
        revision.follow(marks.marks_in(catalog))
        marks.drop_empty(marks.marks_in(catalog))


def _check_markable(attribute: Attribute) -> None:
    if attribute.facet.deleted or attribute.bounds != Bounds():
        raise RefusedError(f"“{attribute}” can’t be corrected, since it is a range or its facet is deleted.")


def delete_item(catalog: Catalog, item: Item) -> None:
    with _revising(catalog, [item.external_id]) as revision:
        revision.after[item.external_id] = ABSENT
        Rating.objects.filter(item=item).delete()
        item.marks.all().delete()
        Item.objects.filter(pk=item.pk).update(withheld=False)


def delete_facet(catalog: Catalog, facet: Facet) -> None:
    """Takes it off every item, and has later files leave its column out."""
    with _revising(catalog, None) as revision:
        revision.remove_facet(facet.name)
        left_out = dict.fromkeys(_columns_of(catalog, facet), Role.IGNORE.value)
        catalog.change(column_roles=catalog.column_roles | left_out)


@transaction.atomic
def restore_facet(catalog: Catalog, facet: Facet) -> None:
    """Lets the next import fill it again."""
    _lock_against_imports(catalog)
    Facet.objects.filter(pk=facet.pk).update(deleted=False)
    columns = _columns_of(catalog, facet)
    catalog.change(column_roles={name: role for name, role in catalog.column_roles.items() if name not in columns})


def _columns_of(catalog: Catalog, facet: Facet) -> set[str]:
    """The keys, in the catalogue's `column_roles`, of the columns that could fill the facet."""
    roles = catalog.column_roles
    columns = {name for name, role in roles.items() if role == Role.PRICE == facet.name}
    if roles.get(without_unit := name_key(facet.name.rpartition(" in ")[0])) in (Role.RANGES, Role.FACT, Role.IGNORE):
        columns.add(without_unit)
    is_free = roles.get(name_key(facet.name), Role.IGNORE) in (*FACET_ROLES, Role.IGNORE)
    return columns | {name_key(facet.name)} if is_free else columns


@transaction.atomic
def regroup(catalog: Catalog, facet: Facet, change: Callable[[Grouping], Grouping]) -> None:
    """Changes how the facet's values are merged and grouped. It may be a grouped facet, or one of the files' own."""
    with _revising(catalog, None) as revision:
        name, grouping = grouping_of(facet.name, revision.vocabulary.groupings)
        changed = change(grouping)
        values = {value for facet, value in revision.vocabulary.ids if facet in grouping.sources}
        if all(changed.names_for(value) == grouping.names_for(value) for value in values):
            raise RefusedError("That would change nothing.")
        revision.group(name, changed)
        Facet.objects.filter(catalog=catalog, name=name).update(grouping=changed.stored())  # even if no item changes
    # A value that is asked as itself keeps what was decided about it.
    attributes = Attribute.objects.current(catalog).words()
    decided = attributes.filter(facet__name__in=grouping.sources).exclude(asked=True, phrase="", picture="")
    new = attributes.filter(facet__name=name, since=catalog.generation)
    alike = defaultdict(list)
    for value, *decisions in decided.values_list("value", "asked", "phrase", "picture"):
        alike[tuple(decisions)].append(value)
    for (asked, phrase, picture), spellings in alike.items():
        for some in chunks(spellings):
            new.filter(value__in=some).update(asked=asked, phrase=phrase, picture=picture)


def change_shop_address(catalog: Catalog, address: str) -> None:
    """The links to the shop's products follow."""
    with _revising(catalog, None) as revision:
        links.relink(revision, address)
        catalog.change(shop_url=address)


@transaction.atomic
def withhold(catalog: Catalog, item: Item, withheld: bool) -> None:
    Item.objects.filter(pk=item.pk).update(withheld=withheld)
    catalog.change()


@transaction.atomic
def allow_asking(catalog: Catalog, subject: Attribute | Facet, asked: bool) -> None:
    subject.asked = asked
    subject.save(update_fields=["asked"])
    catalog.change()


def items_named(catalog: Catalog, external_ids: Sequence[str]) -> dict[str, int]:
    """Their primary keys. An unknown id is refused."""
    if not external_ids:
        return {}  # as when most conversations start; even building the query is slow
    listings = Listing.objects.current(catalog).with_ids(catalog, external_ids)
    found = dict(listings.values_list("item__external_id", "item_id"))
    if unknown := [external_id for external_id in external_ids if external_id not in found]:
        raise RefusedError(f"There is no item with the id {unknown[0]!r} in this catalogue.")
    return found


@contextmanager
def _revising(catalog: Catalog, only: list[str] | None) -> Iterator[Revision]:
    queue.recover()
    with transaction.atomic():
        _lock_against_imports(catalog)
        staging = Staging(catalog)
        if catalog.staging:
            staging.discard()
        revision = Revision(catalog, only)
        yield revision
        marks.refile(revision.refiled)
        curation.mark_deleted(catalog, revision.deleted_facets())
        if changes := revision.changes():
            staging.write_items(revision, changes)
            staging.switch()
            staging.drop_replaced()


def discard_unfinished_import(job: Job) -> None:
    """If a new import starts meanwhile, this stops and that one removes the rest."""
    catalog = Catalog.objects.filter(pk=job.arguments["catalog"], staging=True).first()
    if not catalog:
        return
    generation = catalog.generation

    @contextmanager
    def while_idle() -> Iterator[None]:
        with transaction.atomic():
            _lock_against_imports(catalog)
            if catalog.generation != generation:
                raise ConflictError
            yield

    with suppress(ConflictError):
        Staging(catalog, while_idle).discard()
        with while_idle():
            Catalog.objects.filter(pk=catalog.pk).update(staging=False)


def _lock_against_imports(catalog: Catalog) -> None:
    catalog.refresh_from_db(from_queryset=Catalog.objects.select_for_update(no_key=True))
    if Job.objects.filter(kind=IMPORT.name, subject=catalog.subject, status=Status.RUNNING).exists():
        raise ConflictError("An import is running on this catalogue. Change items when it has ended.")
