"""Proposes what each column of a file is, from its name and its cells."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from conversations.catalog import kinds, limits, merits
from conversations.catalog.importing import cells, signs
from conversations.catalog.importing.options import REQUIRED_ROLES, SINGLE_ROLES, FileKind, Options, Role, roles_for
from conversations.catalog.importing.tables import Table
from conversations.catalog.models import Catalog, Facet, LimitDirection
from conversations.catalog.ranges import RANGES_SUFFIX
from conversations.catalog.records import facet_name
from conversations.catalog.text import is_placeholder, name_key, spelling_key, words_of
from conversations.catalog.wording import offers_a_choice
from conversations.common.errors import RefusedError
from engine.arrays import Floats

SAMPLED_ROWS = 20_000
ENOUGH_ROWS = 20  # to judge a column by how its values repeat
FEW_NUMBERS = 8  # so few distinct numbers are asked one by one, unless people set limits on them

_THINGS = ("item", "product", "movie", "film", "book", "anime", "artist", "track", "song", "game", "article")
_ITEM_IDS = [*(f"{thing}{suffix}" for thing in _THINGS for suffix in ("id", "ids")), "isbn", "sku", "asin", "handle"]
# Usual names of each role's column, the likeliest first.
NAMES = {
    Role.ID: ["id", *_ITEM_IDS, "isbn13", "code", "productcode", "itemno", "itemnumber", "ref", "reference"],
    Role.TITLE: [
        "title",
        *(f"{thing}{suffix}" for thing in _THINGS for suffix in ("title", "name")),
        "name",
        *_THINGS[:5],
    ],
    Role.URL: ["url", "link", "producturl", "permalink", "website"],
    Role.IMAGE: [
        "image",
        "imageurl",
        "imageurll",
        "imagelink",
        "imagesrc",
        "picture",
        "photo",
        "cover",
        "poster",
        "thumbnail",
    ],
    Role.DESCRIPTION: ["description", "summary", "synopsis", "overview", "plot", "blurb"],
    Role.PRICE: ["price", "unitprice", "retailprice", "regularprice", "preis", "prix", "precio"],
    Role.HIDDEN: ["hidden"],
    Role.STOCK: ["stock", "instock", "quantity", "qty", "inventory"],
    Role.ITEM: ["item", *_ITEM_IDS, *_THINGS[1:], "id"],
    Role.FACET: ["facet", "attribute", "property", "field"],
    Role.VALUE: ["value"],
    Role.USER: ["user", "userid", "customer", "customerid", "member", "memberid", "profile", "reader", "username"],
    Role.RATING: ["rating", "bookrating", "userrating", "score", "stars", "feedback", "grade"],
    Role.TIMESTAMP: ["timestamp", "time", "date", "datetime", "createdat", "ratedat", "orderdate"],
    Role.REACTION: ["reaction"],
}
NAMES[Role.PRICE] += [f"price{word}{currency}" for currency in kinds.CURRENCIES for word in ("", "in")]
KNOWN_NAMES = frozenset(name for names in NAMES.values() for name in names)
_CODE_WORDS = frozenset(
    {"id", "ids", "sku", "isbn", "isbn10", "isbn13", "ean", "upc", "gtin", "barcode", "code", "ref", "accession"}
)
_CODES, _PICTURES, _PROSE = "codes, different for each item", "addresses of further images", "prose"
_NOTES = "notes, which may not be meant for visitors"
_TOO_LONG, _UNIQUE = "values that are too long", "different for each item"
_COSTS = "sums that may be the shop’s own costs"
_SENTENCES = re.compile(r"(\S+\s+){8}.*[^\W\d_]{3}[.!?](\s|$)", re.DOTALL)
_SEPARATORS = {Role.LIST: re.compile("[|,;]"), Role.NAMES: re.compile("[|;]")}
_LIST_WORDS = frozenset({"tag", "tags", "genres", "genre", "categories", "keywords"})
_DATE_WORDS = frozenset({"date", "added", "created", "updated", "modified", "published", "released"})
_NOTE_NAMES = frozenset({"note", "notes", "comment", "comments", "remarks"})
_PRIVATE_WORDS = _NOTE_NAMES | {"internal", "private", "staff", "admin", "supplier", "memo"}


class Column(NamedTuple):
    name: str
    role: Role
    reason: str = ""  # why it is left out
    settled: bool = True


@dataclass(frozen=True)
class Mapping:
    kind: FileKind
    columns: list[Column]
    doubts: list[str]  # required roles that were guessed or not found: a person must settle them

    def column_of(self, role: Role) -> str | None:
        return next((column.name for column in self.columns if column.role == role), None)

    @property
    def titles_are_ids(self) -> bool:
        return self.kind == FileKind.ITEMS and self.column_of(Role.ID) is None

    def worth_remembering(self) -> dict[str, str]:
        """For the next file, which may be too short to judge. A guess that more rows could improve is not kept."""
        return {name_key(column.name): column.role.value for column in self.columns if column.settled}


def kind_by_header(table: Table) -> FileKind:
    """Ratings or attributes if the table has their columns and no title, and otherwise items."""
    for kind in (FileKind.RATINGS, FileKind.ATTRIBUTES):
        if all(table.find(*NAMES[role]) for role in REQUIRED_ROLES[kind]) and not table.find("title", "name"):
            return kind
    return FileKind.ITEMS


def propose(table: Table, kind: FileKind, options: Options, catalog: Catalog) -> Mapping:
    """Options come first, then how the catalogue's last items file was read, then usual names, then the cells."""
    roles = _chosen_roles(table, kind, options.roles.get("", {}) | options.roles.get(kind, {}))
    earlier = _chosen_roles(table, kind, catalog.column_roles if kind == FileKind.ITEMS else {})
    taken = set(roles.values()) & set(SINGLE_ROLES[kind])
    roles = {name: role for name, role in earlier.items() if role not in taken} | roles
    for role in SINGLE_ROLES[kind]:
        found = (table.find(name) for name in NAMES[role] if _could_be(role, name, table))
        if role not in roles.values() and (name := next((name for name in found if name and name not in roles), None)):
            roles[name] = role
    doubts = [role for role in REQUIRED_ROLES[kind] if role not in roles.values()]
    # Titles can serve as ids, and ids alone can update a catalogue that has items.
    if kind == FileKind.ITEMS and (doubts == [Role.ID] or (doubts == [Role.TITLE] and catalog.generation)):
        doubts = []
    if doubts:
        guessed = doubts if table.has_header or kind == FileKind.ITEMS else list(SINGLE_ROLES[kind])[:4]
        free = [name for name in table.names if name not in roles]
        if Role.TITLE in guessed:  # after the id, the first column that could tell items apart
            after = guessed.index(Role.TITLE)
            free[after:] = sorted(free[after:], key=lambda name: not signs.could_be_titles(_sample(table, name)))
        roles |= dict(zip(free, guessed, strict=False))

    span_ends = {end for span in kinds.spans_among(map(facet_name, table.names)).items() for end in span}
    prices = next((_numbers_in(_sample(table, name)) for name, role in roles.items() if role == Role.PRICE), None)
    facets = Facet.objects.current(catalog).values_list("name", flat=True) if catalog.generation else ()
    filled = {name_key(name) for facet in facets for name in (facet, kinds.name_and_unit(facet)[0])}

    def column(name: str) -> Column:
        if name in roles:
            reason = "as in the last import" if roles[name] == earlier.get(name) else "as chosen"
            return Column(name, roles[name], reason if roles[name] == Role.IGNORE else "")
        if kind != FileKind.ITEMS:
            return Column(name, Role.IGNORE, f"not part of a file of {kind}")
        sample = _sample(table, name)
        usual = _by_content(name, sample, span_ends)
        # A column that has filled a facet goes on doing so, whatever these rows look like.
        return usual if name_key(name) in filled else _on_a_closer_look(usual, sample, prices, span_ends)

    columns = _with_vacancies_filled(list(map(column, table.names)), catalog)
    return Mapping(kind, columns, list(map(str, doubts)))


def split(cell: str, role: Role) -> list[str]:
    return _SEPARATORS[role].split(cell) if role in _SEPARATORS else cell.split("|")


def values_in(cell: str, facet: str, role: Role) -> list[str]:
    """The attributes that a cell names. A yes is named after its facet."""
    if role == Role.FLAG:
        return [name_of_yes(facet)] if cells.flag(cell) else []
    return split(cell, role) if cell else []


def name_of_yes(facet: str) -> str:
    return " ".join(words_of(facet))


def role_of(facet: str, catalog: Catalog) -> Role:
    """How a cell of this facet is read: as in the last import, or else as its name suggests."""
    if (remembered := catalog.column_roles.get(name_key(facet))) in (Role.VALUES, Role.LIST, Role.FLAG):
        return Role(remembered)
    return Role.LIST if _is_named_like_a_list(facet) else Role.VALUES


def _chosen_roles(table: Table, kind: FileKind, chosen: dict[str, str]) -> dict[str, Role]:
    roles = {
        column: Role(role) for name, role in chosen.items() if (column := table.find(name)) and role in roles_for(kind)
    }
    for role, count in Counter(roles.values()).items():
        if count > 1 and role in SINGLE_ROLES[kind]:
            raise RefusedError(f"{table.name}: only one column can be the {role}.")
    return roles


def _could_be(role: Role, name: str, table: Table) -> bool:
    """A column called Cover may say "paperback", and one called Photo may name files on someone's disk."""
    if role not in (Role.URL, Role.IMAGE) or name == role:
        return True
    sample = [cell for cell in table.column(table.find(name)).head(SAMPLED_ROWS) if not is_placeholder(cell)]
    return not sample or any(re.match(r"(?i)https?://|www\.", cell) for cell in sample)


def _by_content(name: str, sample: list[str], span_ends: set[str]) -> Column:
    values = [cell for cell in sample if not is_placeholder(cell)]
    distinct, words = set(map(spelling_key, values)), set(words_of(name))
    judged = len(values) >= ENOUGH_ROWS

    def left_out(reason: str, settled: bool = True) -> Column:
        return Column(name, Role.IGNORE, reason, settled)

    def share(pattern: str | re.Pattern[str]) -> float:
        return fmean(bool(re.match(pattern, value)) for value in values)

    if len(name) > limits.FACET_LENGTH:
        return left_out("its name is too long for a facet")
    if name.endswith(RANGES_SUFFIX):
        return Column(name, Role.RANGES)
    if not values:
        return left_out("empty", settled=False)
    if name_key(name) in _NOTE_NAMES:
        return left_out(_NOTES)
    pictures = share(r"(?i).*\.(jpe?g|png|webp|gif|avif)\b") > 0.5
    if share("https?://") > 0.5:
        return left_out(_PICTURES if pictures or words & {"image", "photo", "picture"} else "web addresses")
    if pictures:
        return left_out("names of files, where an image needs a web address", settled=False)
    if share(cells.DATE) > 0.5 or (words & _DATE_WORDS and all(map(cells.could_be_a_date, values))):
        return left_out("dates")
    if words & _CODE_WORDS and len(distinct) > 0.9 * len(values):
        return left_out(_CODES if len(distinct) == len(sample) else "codes")
    if len(distinct) == 1 and len(values) == len(sample) and judged:
        return left_out("the same for every item", settled=False)
    if distinct <= {"yes", "no", "y", "n", "true", "false", "x"}:
        return Column(name, Role.BOOST if merits.is_boost(name) else Role.FLAG)
    if cells.are_numbers(map(cells.year_in, values) if kinds.names_a_year(name) else values):
        return _of_numbers(name, values, span_ends)
    role = Role.LIST if _holds_lists(values, _is_named_like_a_list(name)) else Role.VALUES
    parts = [part.strip() for value in values for part in split(value, role)]
    # Sentences have commas too, and can pass for a list.
    if fmean(len(part.split()) for part in parts) > 6 or share(_SENTENCES) > 0.5:
        if words & _PRIVATE_WORDS and "tasting" not in words:
            return left_out(_NOTES)
        return left_out(_PROSE)
    if max(map(len, parts)) > limits.VALUE_LENGTH:
        return left_out(_PROSE if fmean(len(value.split()) for value in values) > 6 else _TOO_LONG)
    if judged and len(set(map(spelling_key, parts))) > 0.97 * len(parts):
        return left_out(_UNIQUE)
    return Column(name, role, settled=role == Role.LIST)


def _on_a_closer_look(column: Column, sample: list[str], prices: Floats | None, span_ends: set[str]) -> Column:
    """Some columns could be asked about, and would make silly questions as they are."""
    name, values = column.name, [cell for cell in sample if not is_placeholder(cell)]
    is_askable = column.role in (Role.VALUES, Role.RANGES) and not name.endswith(RANGES_SUFFIX)
    if not is_askable and column.reason not in (_TOO_LONG, _UNIQUE):
        return column
    if len(values) >= ENOUGH_ROWS and signs.are_codes(values) and not kinds.is_money(name):
        return Column(name, Role.IGNORE, "codes")
    if cells.are_numbers(values):
        return _numbers_on_a_closer_look(column, sample, prices, span_ends)
    parts = [split(cells.unescaped(value), Role.NAMES) for value in values]
    names = [part.strip() for some in parts for part in some]
    is_listed = fmean(";" in cells.unescaped(value) for value in values) >= 0.02
    if is_listed and max(map(len, names)) <= limits.VALUE_LENGTH and len(set(names)) <= 0.97 * len(names):
        return Column(name, Role.NAMES)
    is_wordy = fmean(len(name.split()) for name in names) >= 3
    if is_askable and is_wordy and signs.are_mostly_unique(names) and not kinds.is_telling(name):
        return Column(name, Role.TEXT)
    return column


def _numbers_on_a_closer_look(column: Column, sample: list[str], prices: Floats | None, span_ends: set[str]) -> Column:
    name, numbers = column.name, _numbers_in(sample)
    known = numbers[~np.isnan(numbers)]
    if signs.names_a_cost(name) or (prices is not None and "cost" in words_of(name) and "per" not in words_of(name)):
        return Column(name, Role.IGNORE, _COSTS)
    if not len(known) or facet_name(name) in span_ends or kinds.name_and_unit(name)[1]:
        return column
    if prices is not None and signs.shadow_prices(numbers, prices):
        return Column(name, Role.IGNORE, _COSTS)
    if kinds.default_limit(name) != LimitDirection.EITHER:
        return column
    if set(known) == {0, 1}:
        return Column(name, Role.FLAG)
    if signs.are_positions(known):
        return Column(name, Role.IGNORE, "row numbers or ranks")
    return Column(name, Role.POPULARITY) if signs.are_tallies(known) else column


def _sample(table: Table, name: str) -> list[str]:
    return [cell.strip() for cell in table.head(name, SAMPLED_ROWS)]


def _numbers_in(sample: list[str]) -> Floats:
    """Of two readings, such as 4.125 and 4,125, the smaller is enough to judge a column by."""
    return np.array([min(cells.readings(cell).values(), default=np.nan) for cell in sample])


def _of_numbers(name: str, values: list[str], span_ends: set[str]) -> Column:
    numbers = [number for number in _numbers_in(values).tolist() if not np.isnan(number)]
    if numbers and (merit := merits.default_merit(name, numbers)):
        return Column(name, Role(merit))
    judged, distinct = len(values) >= ENOUGH_ROWS, len(set(map(spelling_key, values)))
    is_limited = kinds.default_limit(f"{name} {cells.unit_of(values)}") != LimitDirection.EITHER
    is_ordered = is_limited or facet_name(name) in span_ends or (kinds.names_a_year(name) and judged)
    if distinct > FEW_NUMBERS or (distinct > 1 and is_ordered):
        return Column(name, Role.RANGES)
    return Column(name, Role.VALUES, settled=False)


def _is_named_like_a_list(name: str) -> bool:
    return bool(_LIST_WORDS.intersection(words_of(name))) or offers_a_choice(name)


def _holds_lists(values: list[str], named_like_one: bool) -> bool:
    """In a list the same part turns up at different positions. In "Austen, Jane" it doesn't."""
    texts = (value for value in values if not cells.QUANTITY.fullmatch(value))
    lists = [[spelling_key(part) for part in split(value, Role.LIST)] for value in texts]
    listed = [part for parts in lists if len(parts) > 1 for part in parts]
    if not listed or any("|" in value for value in values):
        return False
    positions = defaultdict(set)
    for parts in lists:
        for position, part in enumerate(parts):
            positions[part].add(position)
    common = sum(len(parts) > 1 for parts in lists) >= 0.1 * len(lists)
    return named_like_one or (common and fmean(len(positions[part]) > 1 for part in listed) >= 0.5)


def _with_vacancies_filled(columns: list[Column], catalog: Catalog) -> list[Column]:
    """A column that can't be asked about may still be the id, image or description, if no other is."""
    vacancies = {_CODES: Role.ID, _PICTURES: Role.IMAGE}
    if Role.DESCRIPTION not in catalog.column_roles.values():
        vacancies[_PROSE] = Role.DESCRIPTION
    for reason, role in vacancies.items():
        first = next((column for column in columns if column.reason == reason), None)
        if all(column.role != role for column in columns):
            columns = [Column(column.name, role) if column is first else column for column in columns]
    return [Column(column.name, Role.TEXT) if column.reason == _PROSE else column for column in columns]
