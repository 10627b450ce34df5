"""Checks a batch's items against the catalogue, and works out what it would change."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import starmap
from typing import Any

import pandas as pd

from conversations.catalog.grouping import Grouping
from conversations.catalog.importing.batch import Batch
from conversations.catalog.importing.drafting import draft
from conversations.catalog.importing.namesakes import is_made_from_title
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.renaming import NewColumns, follow_renamed_columns
from conversations.catalog.importing.tables import Table, per_value, respell
from conversations.catalog.links import relink
from conversations.catalog.models import Catalog
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import Revision
from conversations.catalog.text import spelling_key, tidy
from conversations.common.errors import RefusedError

FEWEST_TWINS = 3  # fewer new items with old titles are taken for other editions


def revise_items(catalog: Catalog, batch: Batch, options: Options, curated: dict[str, Any]) -> Revision:
    """`curated` is what an export says of its catalogue, if the files are one."""
    revision = Revision(catalog)
    revision.exported_edges = curated.get("edges", {})
    if options.shop_url:
        relink(revision, options.shop_url)
    for read in batch.readers:
        read(revision)
    if revision.before and not options.same_titles:
        _refuse_moved_ids(batch, revision)
        _refuse_doubling(batch, revision)
    for item, (table, line) in batch.untitled.items():
        if not revision.holds(item):
            table.reject(line, f"the item {item[:60]!r} is new, and the file has no title for it")
            del batch.records[item]
    if batch.links:
        table, links = batch.links
        links = of_known_items(
            table,
            links.assign(item=respelt(links["item"], revision, batch.records if batch.titles_are_ids else ())),
            revision,
            batch,
        )
        by_item: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for item, facet, value in links.itertuples(index=False):
            by_item[item][facet].append(value)
        for item, values in by_item.items():
            record = batch.records.setdefault(item, ItemRecord(item))
            record.values = record.values | {
                name: [*record.values.get(name, ()), *added] for name, added in values.items()
            }
            # Repeats decide how a value is spelled, but make only one attribute.
            distinct: dict[str, Sequence[str]] = {
                name: list({spelling_key(v): v for v in given}.values()) for name, given in record.values.items()
            }
            if fault := replace(record, values=distinct).fault(id_was_stored=True):
                table.reject_each(links["item"][links["item"] == item], lambda _, fault=fault: fault)  # type: ignore[misc]
                record.values = {name: given for name, given in record.values.items() if name not in values}
    batch.named, new_columns = list(batch.records), NewColumns.of(batch, revision)
    revision.take(batch.records)
    if new_columns:
        follow_renamed_columns(batch, revision, new_columns)
    for facet in curated.get("facets", ()):
        if facet.get("grouping"):
            revision.group(facet["name"], Grouping(**facet["grouping"]))
    draft(batch, revision)
    if options.hide_missing and batch.ids_in_file is not None:
        revision.hide_all_but(batch.ids_in_file)
    return revision


def _refuse_moved_ids(batch: Batch, revision: Revision) -> None:
    """Row numbers that serve as ids shift when a sheet is sorted or cut, and ratings would go to other items."""

    def given(key: str) -> str:
        return (batch.records[key].title or "") if key in batch.records else ""

    def differs(key: str, title: str) -> bool:
        return title != given(key) and spelling_key(title) != spelling_key(given(key))

    # Only the items that the file doesn't give their own titles, which are usually few.
    others = {key: old.title for key, old in revision.before.items() if differs(key, old.title) and revision.holds(key)}
    owners = {spelling_key(title): key for key, title in others.items()}
    if moved := [key for key in batch.records if key in others and spelling_key(given(key)) in owners]:
        key, owner = moved[0], owners[spelling_key(given(moved[0]))]
        raise RefusedError(
            f"{len(moved):,} of the file's ids would pass to other items, with their ratings: {key!r}, for one, is "
            f"{revision.before[key].title[:60]!r} here, and in the file it has the title of {owner!r}, "
            f"{given(key)[:60]!r}. Give each item the id that it had; row numbers make poor ids. "
            "If the items were renamed, choose to import them even so (--same-titles)."
        )


def _refuse_doubling(batch: Batch, revision: Revision) -> None:
    """Ids that were written another way, or taken from another column, would add the same items again."""
    if batch.titles_are_ids and not any(starmap(is_made_from_title, revision.after.items())):
        raise RefusedError(
            "The file has no id column, so its rows can't be matched to this catalogue's items. "
            "Say which column is the id (--map COLUMN=id)."
        )
    others = {
        content.title: key
        for key, content in revision.before.items()
        if key not in batch.records and revision.holds(key)
    }
    new = {key: tidy(record.title or "") for key, record in batch.records.items() if not revision.holds(key)}
    twins = [(key, title) for key, title in new.items() if title in others]
    if len(twins) >= max(FEWEST_TWINS, len(new) / 2):
        key, title = twins[0]
        raise RefusedError(
            f"{len(twins):,} items would be there twice: {title[:60]!r}, for one, has the id {others[title]!r} here "
            f"and {key!r} in the file. Check which column is the id, and that a spreadsheet has not dropped its zeros. "
            "If they are other items, choose to add them even so (--same-titles)."
        )


def known_by_title(revision: Revision) -> list[str]:
    """The ids that are their items' titles."""
    return [key for key, content in revision.after.items() if spelling_key(key) == spelling_key(content.title)]


def respelt(ids: pd.Series, revision: Revision, others: Iterable[str] = ()) -> pd.Series:
    """Where titles serve as ids, people type them in any case. `others` are further ids that they may mean."""
    by_spelling = defaultdict(set)
    for key in (*known_by_title(revision), *others):
        by_spelling[spelling_key(key)].add(key)
    meant = {spelling: keys.pop() for spelling, keys in by_spelling.items() if len(keys) == 1}
    if not meant:
        return ids
    return respell(ids, lambda key: key if revision.holds(key) else meant.get(spelling_key(key), key))


def of_known_items(table: Table, rows: pd.DataFrame, revision: Revision, batch: Batch) -> pd.DataFrame:
    """Rejects the rows that name no item of the catalogue or the batch, and returns the good ones."""

    def cause(item: str) -> str:
        if item in (batch.ids_in_file or ()):
            return f"the row of item {item[:60]!r} is itself bad"
        return f"there is no item with the id {item[:60]!r}" if item else "the item is empty"

    known = per_value(rows["item"], lambda item: item in batch.records or revision.holds(item), bool)
    table.reject_each(rows["item"][~known], cause)
    return rows[~rows.index.isin(list(table.bad_rows))] if table.bad_rows else rows
