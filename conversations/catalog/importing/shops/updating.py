"""Adds a shop's products to a batch, in the ways that all shops share."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from conversations.catalog.importing import cells
from conversations.catalog.importing.batch import Batch, listed
from conversations.catalog.importing.mapping import ENOUGH_ROWS
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.shops.products import HIDDEN_EARLIER, Product, spelled
from conversations.catalog.importing.tables import Table
from conversations.catalog.links import product_link
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import ABSENT, Content, Revision

_COLUMNS_THAT_HIDE = 2  # in either shop


@dataclass
class Update:
    """One product, with a file's rows laid over what was known of it."""

    line: int
    record: ItemRecord  # with the file's texts
    product: Product
    said: set[str]  # of price, stock, options and hidden
    facets: set[str]  # that the file has columns for
    is_whole: bool  # the file has all there is to say about its variants
    lacks_variants: bool = False  # it has others, of which nothing is known
    has_page: bool = True
    kept: int = 0  # variants that the file lacks
    dropped: int = 0


def add_updates(batch: Batch, table: Table, options: Options, revision: Revision, updates: list[Update]) -> None:
    _drop_boilerplate(updates, revision)
    # Where no facts were remembered, any of these may be a product's old option.
    choices = {name for name, facet in revision.vocabulary.facets.items() if facet.variants}
    choices.update(facet for update in updates for facet in update.product.option_values())
    undecided = []
    for update in updates:
        record, product, old = update.record, update.product, revision.before.get(update.record.id, ABSENT)
        is_forgotten = revision.holds(record.id) and not old.shop_facts
        if "stock" in update.said:
            product.hides_sold_out = options.hide_sold_out
        if "hidden" in update.said and (update.is_whole or len(product.shown) > _COLUMNS_THAT_HIDE):
            product.shown.pop(HIDDEN_EARLIER, None)
        if is_forgotten and not update.is_whole and (update.lacks_variants or _has_others(product, old, choices)):
            if update.said & {"price", "stock"}:
                undecided.append(old.title)
            product = Product(shown=product.shown, facets=product.facets)
            product.describe(record, Product(), update.said & {"hidden"}, update.facets)
        else:
            facets = set(update.facets)
            if "options" in update.said:
                facets |= choices if is_forgotten and update.is_whole else product.option_values().keys()
            product.describe(record, Product.of(old), update.said, facets)
            record.shop_facts = str(product)
        if options.shop_url and update.has_page and (update.is_whole or not old.url):
            record.url = product_link(batch.catalog_fields["shop_format"], options.shop_url, record.id)
        batch.add(table, update.line, record)
    batch.leave_out_deleted_facets(revision)
    batch.repeats["items"] += len(table.lines) - len(updates)
    titles = {id(update): update.record.title or update.record.id for update in updates}
    if kept := [titles[id(update)] for update in updates if update.kept]:
        batch.notes.append(f"The file lacks some variants of {listed(kept)}. They stay as they were.")
    if dropped := [titles[id(update)] for update in updates if update.dropped]:
        batch.notes.append(f"Variants that the shop no longer has were taken off {listed(dropped)}.")
    if undecided:
        batch.notes.append(
            f"The file may lack some variants of {listed(undecided)}, so their prices and stock stay as they were. "
            "Import the shop's whole export once, and such files will work."
        )


def _has_others(product: Product, old: Content, choices: set[str]) -> bool:
    """Whether the item comes in colours or sizes that none of the file's variants has."""
    known: dict[str, set[str]] = defaultdict(set)
    for facet, value in old.attributes:
        if facet in choices:
            known[facet] |= spelled([value])
    given = spelled(
        value for variant in product.variants for values in variant.get("options", {}).values() for value in values
    )
    return bool(product.variants) and any(len(values) > 1 and values - given for values in known.values())


def _drop_boilerplate(updates: list[Update], revision: Revision) -> None:
    """A card shows how a description begins, so opening sentences that most products share are removed."""
    described = [update for update in updates if update.record.description is not None]
    known = {opening for update in described for opening in update.product.facts.pop("boilerplate", [])}
    products = len({update.record.id for update in updates}.union(filter(revision.holds, revision.before)))
    while True:
        openings = [re.split(r"(?<=[.!?]) ", update.record.description or "", maxsplit=1)[0] for update in described]
        shared = {text for text, count in Counter(openings).items() if products >= ENOUGH_ROWS and count > products / 2}
        known |= shared - {""}
        if known.isdisjoint(openings):
            return
        for update, opening in zip(described, openings, strict=True):
            if opening in known:
                update.record.description = (update.record.description or "").removeprefix(opening).strip()
                update.product.facts.setdefault("boilerplate", []).append(opening)


def is_published(table: Table, line: int, cell: str) -> bool:
    """WooCommerce writes -1 for a draft, and 2 for a product that awaits review."""
    published = False if cells.readings(cell.lstrip("'")).get("point") in (-1, 2) else cells.flag(cell or "yes")
    if published is None:
        table.reject(line, f"Published must be yes or no, not {cell[:40]!r}")
    return bool(published)
