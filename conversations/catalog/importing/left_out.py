"""What it means to leave out a column that an earlier import took in."""

from conversations.catalog.importing import passages
from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.mapping import Column, Mapping
from conversations.catalog.importing.options import FACET_ROLES, FileKind, Options, Role
from conversations.catalog.revising import Revision
from conversations.catalog.text import name_key

_TEXTS = (Role.DESCRIPTION, Role.URL, Role.IMAGE)


def settle_left_out(batch: Batch, mapping: Mapping, options: Options, revision: Revision) -> list[Column]:
    """Takes off the items what a person chose to leave out, and returns the columns as they are to be read.

    A guess removes nothing. A column that is already a facet is read, however little sense these rows make of it.
    """
    chosen = {name_key(name) for kind in ("", FileKind.ITEMS) for name in options.roles.get(kind, {})}
    columns = []
    for column in mapping.columns:
        key, is_left_out = name_key(column.name), column.role == Role.IGNORE
        earlier, facets = revision.catalog.column_roles.get(key), revision.vocabulary.of_column(column.name)
        note = f"The column “{column.name}” was left out: {column.reason}."
        if key in chosen and column.role not in FACET_ROLES and (is_left_out or column.role != earlier):
            _take_off(batch, mapping, revision, [*facets, "price"] if earlier == Role.PRICE else facets, earlier)
        elif is_left_out and facets and earlier != Role.IGNORE:
            is_ranged = revision.vocabulary.holds_numbers(facets[0])
            columns.append(Column(column.name, Role.RANGES if is_ranged else Role.VALUES, settled=False))
            continue
        elif is_left_out and facets:
            note += " Visitors still see the facet of that name, which you can delete under Questions."
        if is_left_out:
            batch.notes.append(note)
        columns.append(column)
    return columns


def _take_off(batch: Batch, mapping: Mapping, revision: Revision, facets: list[str], earlier: str | None) -> None:
    """What another column now gives stays."""
    for facet in set(facets) & revision.vocabulary.facets.keys():
        if facet != "price" or not mapping.column_of(Role.PRICE):
            revision.remove_facet(facet)
            batch.notes.append(f"The facet “{facet}” was taken off every item.")
    if earlier in _TEXTS and not mapping.column_of(Role(earlier)):
        for key, content in revision.after.items():
            left = passages.rewritten(content, "", {})[0] if earlier == Role.DESCRIPTION else ""
            revision.after[key] = content._replace(**{str(earlier): left})  # type: ignore[arg-type]
        batch.notes.append(f"The {earlier} was taken off every item.")
