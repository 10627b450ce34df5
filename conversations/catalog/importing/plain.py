"""Files of items, attributes and ratings, read through a mapping."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import fmean

import pandas as pd

from conversations.catalog.importing import cells, passages
from conversations.catalog.importing.batch import Batch, listed, skipped_ids
from conversations.catalog.importing.checking import respelt
from conversations.catalog.importing.facet_columns import currency_of, read_facet
from conversations.catalog.importing.left_out import settle_left_out
from conversations.catalog.importing.mapping import Mapping
from conversations.catalog.importing.namesakes import Row, is_made_from_title, tell_apart
from conversations.catalog.importing.options import FACET_ROLES, Options, Role
from conversations.catalog.importing.tables import Table, as_ids, per_value, respell
from conversations.catalog.models import PASSING_REASONS, Availability, Reaction
from conversations.catalog.records import ItemRecord, Stock, attribute_fault, id_fault
from conversations.catalog.revising import ABSENT, Revision
from conversations.catalog.text import is_placeholder, name_key, spelling_key, tidy

USUAL_TOP_GRADES = (5, 10)
_TEXT_FIELDS: dict[Role, Callable[[str], str]] = {
    Role.TITLE: cells.unescaped,
    Role.URL: lambda cell: "" if is_placeholder(cell) else f"https://{cell}" if cell.startswith("www.") else cell,
    Role.IMAGE: lambda cell: "" if is_placeholder(cell) else cell,
    Role.DESCRIPTION: cells.plain_text,
}


def read_items(batch: Batch, table: Table, mapping: Mapping, options: Options) -> None:
    batch.readers.append(partial(_read_items, batch, table, mapping, options))


def read_attributes(batch: Batch, table: Table, mapping: Mapping, options: Options) -> None:
    batch.readers.append(lambda _: _read_attributes(batch, table, mapping))


def read_ratings(batch: Batch, table: Table, mapping: Mapping, options: Options) -> None:
    batch.ratings = table, partial(_read_ratings, batch, table, mapping, options)


def _read_items(batch: Batch, table: Table, mapping: Mapping, options: Options, revision: Revision) -> None:
    mapping = replace(mapping, columns=settle_left_out(batch, mapping, options, revision))
    id_column = mapping.column_of(Role.ID) or mapping.column_of(Role.TITLE)
    ids, skipped = _ids(batch, table, id_column), pd.Series(list(skipped_ids(table, id_column)), dtype=object)
    if mapping.titles_are_ids:
        ids, skipped = _titles_as_ids(ids, revision), respelt(skipped, revision)
    nameless = set(ids.index if mapping.titles_are_ids else ())
    if not (mapping.titles_are_ids or batch.is_export or ids.all()) and (title_column := mapping.column_of(Role.TITLE)):
        titles = _titles_for_empty_ids(table, ids, table.ids(title_column), revision)
        ids, nameless = ids.mask(ids.index.isin(titles.index), titles), set(titles.index)
        if len(titles):
            batch.notes.append(f"Rows with no id are known by their titles: {listed(titles.tolist())}.")
    batch.has_rows_for(skipped)
    batch.has_named_columns = not batch.is_export
    records = [ItemRecord(cell) for cell in ids]
    for column in mapping.columns:
        if column.role in _TEXT_FIELDS:
            convert = str if batch.is_export else _TEXT_FIELDS[column.role]
            for record, text in zip(records, map(convert, table.column(column.name)), strict=True):
                setattr(record, column.role, text)
        elif column.role in (*FACET_ROLES, Role.PRICE):
            read_facet(table, column, records, options, revision)
        elif column.role == Role.HIDDEN:
            _read_hidden(table, column.name, records, batch.is_export)
        elif column.role == Role.STOCK:
            _read_stock(table, column.name, records, options)
    if not batch.is_export:
        texts = _passages_in(table, mapping, revision)
        rows = (
            Row(line, records[row], [cells_read[row] for cells_read in texts.values()])
            for row, line in enumerate(table.lines)
            if line in nameless and line not in table.bad_rows
        )
        tell_apart(batch, table, rows, revision)
        _add_passages(records, texts, revision)
    if mapping.titles_are_ids:
        batch.titles_are_ids = True
        batch.notes.append(f"{table.name} has no id column, so its titles serve as ids.")
    for line, record in zip(table.lines, records, strict=True):
        batch.add(table, line, record)
    batch.catalog_fields["column_roles"] = mapping.worth_remembering()
    if currency := currency_of(table, mapping):
        batch.catalog_fields["currency"] = currency


def _passages_in(table: Table, mapping: Mapping, revision: Revision) -> dict[str, list[str]]:
    """A column that used to be text and has another role now takes its passages away."""
    earlier, texts = revision.catalog.column_roles, {}
    for name, role, *_ in mapping.columns:
        if Role.TEXT in (role, earlier.get(name_key(name))):
            texts[name_key(name)] = [
                "" if role != Role.TEXT or is_placeholder(cell) else cells.plain_text(cell).replace("\r\n", "\n")
                for cell in table.column(name)
            ]
    return texts


def _add_passages(records: list[ItemRecord], texts: dict[str, list[str]], revision: Revision) -> None:
    for row, record in enumerate(records):
        old = revision.after.get(record.id, ABSENT)
        if texts or (old.passages and record.description is not None):
            given = {column: cells_read[row] for column, cells_read in texts.items()}
            record.description, record.passages = passages.rewritten(old, record.description, given)


def _ids(batch: Batch, table: Table, column: str | None) -> pd.Series:
    return table.column(column) if batch.is_export else table.ids(column)


def _titles_as_ids(titles: pd.Series, revision: Revision) -> pd.Series:
    """A title whose case or spacing has changed keeps its id, unless the file also has it as it was."""
    ids = per_value(titles, lambda title: title if title.isprintable() else tidy(title))
    meant = respelt(ids, revision)
    return meant.mask(meant.isin(ids), ids)


def _titles_for_empty_ids(table: Table, ids: pd.Series, titles: pd.Series, revision: Revision) -> pd.Series:
    """By line. A row of totals stays bad, and so does one that may be a known item whose id has been lost."""
    titles = titles[(ids == "") & (titles != "")]
    if titles.empty:
        return titles
    in_file = set(ids)
    lost = {
        spelling_key(content.title)
        for key, content in revision.before.items()
        if revision.holds(key) and key not in in_file and not is_made_from_title(key, content)
    }
    is_full = pd.Series([fmean(map(bool, table.row(line))) > 0.5 for line in titles.index], titles.index)
    titles = _titles_as_ids(titles[is_full & ~titles.map(spelling_key).isin(lost)], revision)
    return titles[~titles.isin(in_file)]


def _read_attributes(batch: Batch, table: Table, mapping: Mapping) -> None:
    facet, value = (table.column(mapping.column_of(role)) for role in (Role.FACET, Role.VALUE))
    value = value if batch.is_export else per_value(value, cells.unescaped)
    add_links(batch, table, _ids(batch, table, mapping.column_of(Role.ITEM)), facet, value)


def add_links(batch: Batch, table: Table, item: pd.Series, facet: pd.Series, value: pd.Series) -> None:
    for faults in (
        per_value(facet, attribute_fault),
        per_value(value, lambda text: attribute_fault("value", text)),
    ):
        table.reject_each(faults.dropna(), str)
    batch.links = table, pd.DataFrame({"item": item, "facet": facet, "value": value})


def _read_ratings(batch: Batch, table: Table, mapping: Mapping, options: Options) -> pd.DataFrame:
    user, item, rating, reaction = (
        table.categories(mapping.column_of(role)) for role in (Role.USER, Role.ITEM, Role.RATING, Role.REACTION)
    )
    if not batch.is_export:
        user, item = as_ids(user), as_ids(item)
    table.reject_each(per_value(user, lambda key: id_fault("user", key, batch.is_export), "category").dropna(), str)
    reaction = respell(reaction, str.lower)
    table.reject_each(
        reaction[~reaction.isin(["", *Reaction.values])],
        lambda cell: f"the reaction {cell[:40]!r} is not one of {', '.join(Reaction.values)}",
    )
    values = cells.strict_numbers(table, rating, "rating", options)
    if _zero_means_unrated(values, options):
        batch.notes.append(f"{(values == 0).sum():,} ratings of 0 were taken as “used but not rated”.")
        values = values.where(values != 0)
    _note_stray_grades(batch, table, values)
    if mapping.column_of(Role.RATING) is None:
        batch.notes.append(f"{table.name} has no rating column, so each row counts as a plain event.")
    frame = {"user": user, "item": item, "value": values, "reaction": reaction}
    timestamps = cells.timestamps(table, mapping.column_of(Role.TIMESTAMP), options)
    return pd.DataFrame(frame | {"timestamp": timestamps}, copy=False)


def _read_hidden(table: Table, name: str, records: list[ItemRecord], is_export: bool) -> None:
    texts = table.column(name)
    flags = per_value(texts, lambda cell: cell in PASSING_REASONS or cells.flag(cell))
    table.reject_each(texts[flags.isna()], lambda cell: f"hidden must be yes or no, not {cell[:40]!r}")
    for record, hidden, text in zip(records, flags, texts, strict=True):
        record.hidden = hidden
        if text in PASSING_REASONS:
            record.hidden_as = Availability(text)
        elif is_export and not hidden:
            record.stock = Stock.IN  # or it would say sold-out


def _read_stock(table: Table, name: str, records: list[ItemRecord], options: Options) -> None:
    stock = table.column(name)
    counts = cells.numbers(table, stock, options)
    for record, cell, count in zip(records, stock, counts, strict=True):
        if not is_placeholder(cell):
            record.stock = Stock.of(count <= 0 or cells.flag(cell) is False, options.hide_sold_out)


def _note_stray_grades(batch: Batch, table: Table, values: pd.Series) -> None:
    """A few ratings far above all the others are slips of the finger. Play counts thin out slowly instead."""
    grades = values.count()
    for top in USUAL_TOP_GRADES:
        strays = values[values > top]
        is_rare = 0 < len(strays) <= max(1, grades // 20) < grades - 1
        if is_rare and strays.min() > 2 * top:
            batch.notes.append(
                f"{table.name}, line {strays.index[0]}: the rating {strays.iloc[0]:g} is far above the others, which "
                f"go up to {top}. Such ratings ({len(strays):,}) were imported as they are; mend any that are slips."
            )
            return


def _zero_means_unrated(values: pd.Series, options: Options) -> bool:
    """On a graded scale the worst grade is never the commonest, unless it stands for no grade at all."""
    if options.zero:
        return options.zero == "unrated"
    counts = values.value_counts()
    return bool(len(counts) > 3 and counts.idxmax() == 0 and values.min() == 0 and counts.max() > 2 * counts.iloc[1])
