"""Reads a column of an items file that fills a facet."""

import math
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from conversations.catalog import kinds, merits
from conversations.catalog.importing import cells
from conversations.catalog.importing.mapping import Column, Mapping, values_in
from conversations.catalog.importing.options import FACET_ROLES, MERIT_ROLES, Options, Role
from conversations.catalog.importing.tables import Table, per_value
from conversations.catalog.nouns import default_noun
from conversations.catalog.ranges import RANGES_SUFFIX
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import Revision
from conversations.catalog.text import name_key

_UNASKED_ROLES = (Role.FACT, *MERIT_ROLES)


def read_facet(table: Table, column: Column, records: list[ItemRecord], options: Options, revision: Revision) -> None:
    texts, role, vocabulary = table.column(column.name), column.role, revision.vocabulary
    facet = name = "price" if role == Role.PRICE else column.name.removesuffix(RANGES_SUFFIX)
    numbers = pd.Series(np.nan, texts.index)
    if role == Role.PRICE:
        numbers = cells.strict_numbers(table, texts.mask(texts.str.casefold() == "free", "0"), "price", options)
    elif role in (Role.RANGES, *MERIT_ROLES) or (role == Role.FACT and _are_quantities(texts)):
        if kinds.names_a_year(facet):
            texts = per_value(texts, cells.year_in)
        if role == Role.BOOST:
            texts = per_value(texts, lambda cell: cell if not cell or cells.flag(cell) is None else _digit(cell))
        if unit := cells.unit_of(texts):
            # However this file writes them, the numbers go on in the unit that the catalogue has.
            earlier_units = (kinds.name_and_unit(known)[1] for known in vocabulary.of_column(facet))
            unit = next((known for known in earlier_units if cells.factor(unit, known)), unit)
            facet, (texts, numbers) = f"{facet} in {unit}", cells.numbers_in(unit, table, texts, options)
        else:
            if not texts.any():
                facet = next(iter(vocabulary.of_column(facet)), facet)  # blanks don't show their unit
            numbers = cells.numbers(table, texts, options)
        if name == column.name:  # an export's numbers are as they were stored
            unknown = kinds.stand_for_unknown(facet, numbers.to_numpy(), are_counts=role == Role.POPULARITY)
            texts, numbers = texts.mask(unknown, "unknown"), numbers.mask(unknown)
    elif kinds.names_a_year(facet):
        years = per_value(texts, lambda text: cells.readings(text).get("point", np.nan)).to_numpy(float)
        texts = texts.mask(kinds.stand_for_unknown(facet, years), "unknown")
    shared = cache(str)  # a million rows have room for only one copy of each value
    parts = per_value(texts, lambda text: tuple(map(shared, values_in(cells.unescaped(text), facet, role))))
    plain_name = vocabulary.facet(name)
    was_in_words = facet != name and plain_name in vocabulary.facets and not vocabulary.holds_numbers(plain_name)
    for record, number, values in zip(records, numbers, parts, strict=True):
        if was_in_words:
            record.values.setdefault(name, ())  # or "8GB" would stay beside the number 8
        if math.isnan(number):
            record.values[facet] = values
        else:
            record.numbers[facet] = number
    earlier = revision.catalog.column_roles.get(name_key(column.name))
    is_new = vocabulary.facet(facet) not in vocabulary.facets
    # Otherwise the facet stays as an admin has set it.
    if is_new or (role != earlier and {role, earlier} & set(_UNASKED_ROLES)):
        vocabulary.settings[vocabulary.facet(facet)] = _settings_for(role, is_new)
    if is_new and (noun := default_noun(name)) != default_noun(vocabulary.facet(facet)):
        vocabulary.settings[vocabulary.facet(facet)]["label"] = noun


def currency_of(table: Table, mapping: Mapping) -> str:
    """From the price's cells or else its name. Where there is no price, the name of another sum of money may tell."""
    if price := mapping.column_of(Role.PRICE):
        return cells.currency_of(table.column(price)) or kinds.currency_in(price)
    names = (column.name for column in mapping.columns if column.role in FACET_ROLES)
    return next(filter(None, map(kinds.currency_in, names)), "")


def _settings_for(role: Role, is_new: bool) -> dict[str, Any]:
    if role in MERIT_ROLES:
        return merits.settings_for(role.value)
    if role == Role.FACT:
        return {"merit": "", "asked": False, "shown": True}
    return {} if is_new else {"merit": "", "asked": True}


def _are_quantities(texts: pd.Series) -> bool:
    """As opposed to words, and to codes such as 0042, which are shown as they are written."""
    return cells.are_numbers(texts.unique()) and not texts.str.match(r"0\d|\d{9}").any()


def _digit(flag: str) -> str:
    return "1" if cells.flag(flag) else "0"
