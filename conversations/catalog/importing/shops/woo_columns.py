"""Finds the columns of a WooCommerce export. Its exporter translates their names, but not their order or codes."""

import re
from collections import defaultdict
from collections.abc import Collection

from conversations.catalog.importing.tables import Table
from conversations.catalog.text import name_key
from conversations.common.errors import RefusedError

LANGUAGES = "English, Dutch, French, German or Spanish"
_NAMES = {
    "id": "ID",
    "type": "Type|Typ|Tipo",
    "sku": "SKU|Artikelnummer|UGS",
    "name": "Name|Naam|Nom|Nombre",
    "published": "Published|Gepubliceerd|Publié|Veröffentlicht|Publicado",
    "featured": "Is featured?|Uitgelicht?|Mis en avant ?|Ist hervorgehoben?|¿Está destacado?",
    "visibility": "Visibility in catalog|Visibility in catalogue|Zichtbaarheid in catalogus|"
    "Visibilité dans le catalogue|Sichtbarkeit im Katalog|Katalogsichtbarkeit|Visibilidad en el catálogo",
    "summary": "Short description|Korte omschrijving|Korte beschrijving|Description courte|Kurzbeschreibung|"
    "Descripción corta",
    "description": "Description|Beschrijving|Beschreibung|Descripción",
    "starts": "Date sale price starts|Startdatum actieprijs|Date de début de promo|"
    "Datum, an dem Angebotspreis beginnt|Día en que empieza el precio rebajado",
    "ends": "Date sale price ends|Einddatum actieprijs|Date de fin de promo|Datum, an dem Angebotspreis endet|"
    "Día en que termina el precio rebajado",
    "in_stock": "In stock?|Op voorraad?|En stock ?|Vorrätig?|¿En inventario?|¿Existencias?",
    "sale": "Sale price|Actieprijs|Tarif promo|Angebotspreis|Precio rebajado",
    "price": "Regular price|Reguliere prijs|Tarif régulier|Regulärer Preis|Precio normal",
    "category": "Categories|Categorieën|Catégories|Kategorien|Categorías",
    "tag": "Tags|Étiquettes|Schlagwörter|Etiquetas",
    "brand": "Brands|Merken|Marques|Marken|Marcas",
    "image": "Images|Afbeeldingen|Bilder|Imágenes",
    "parent": "Parent|Hoofd|Übergeordnetes Produkt|Superior",
    "grouped": "Grouped products|Gegroepeerde producten|Groupes de produits|Gruppierte Produkte|Productos agrupados",
    "url": "External URL|Externe URL|URL externe|URL externa",
}
_ATTRIBUTE_NAMES = {
    "name": "Attribute {} name|Naam eigenschap {}|Nom de l'attribut {}|Attribut {} Name|Nombre del atributo {}",
    "value": "Attribute {} value(s)|Waarde eigenschap {}|Valeur(s) de l'attribut {}|Attribut {} Wert(e)|"
    "Valor(es) del atributo {}",
}
# A whole export's columns from the name on. The dots are those that aren't read.
_ORDER = (
    "name published featured visibility summary description starts ends tax . in_stock . . . . . . . . reviews . "
    "sale price category tag . image . . parent grouped . . url . ."
)
_TYPES = re.compile(r"(simple|variable|variation|grouped|external)(, (downloadable|virtual))*")
_VISIBILITIES = ("visible", "catalog", "search", "hidden")
_CODES = {
    "visibility": _VISIBILITIES,
    "tax": ("taxable", "shipping", "none"),
    "in_stock": ("0", "1", "backorder"),
    "reviews": ("0", "1"),
}


def is_export(table: Table, is_expected: bool) -> bool:
    columns = _by_name(table)
    if {"price", "type"} <= columns.keys() and columns.keys() & {"visibility", "parent"}:
        return True
    if columns.keys() & {"id", "sku"} and columns.keys() & {"visibility", "value1"}:
        return True
    if _has_types(table):
        return True
    return is_expected and bool(columns.keys() & {"id", "sku"}) and len(columns) == len(table.names)


def columns_of(table: Table) -> dict[str, str]:
    """The columns that are read, by what they hold."""
    columns = _by_order(table) | _by_name(table)
    if unknown := _foreign_column(table, columns):
        raise RefusedError(
            f"{table.name} is a WooCommerce export in a language that isn't understood: it has the column "
            f"{unknown!r}. Export all columns, or set your WordPress profile to {LANGUAGES} and export again."
        )
    return columns


def _by_name(table: Table) -> dict[str, str]:
    numbers = {number for column in table.names for number in re.findall(r"\d+", column)}
    names = _NAMES | {
        part + number: names.replace("{}", number) for part, names in _ATTRIBUTE_NAMES.items() for number in numbers
    }
    by_key = {name_key(column): column for column in table.names}
    return {
        key: by_key[name_key(name)]
        for key, spellings in names.items()
        for name in spellings.split("|")
        if name_key(name) in by_key
    }


def _by_order(table: Table) -> dict[str, str]:
    """Nothing, unless the table has all of an export's columns, with each kind of code in its place."""
    header, order = list(table.names), _ORDER.split()
    for start in (3, 4):  # later versions have a barcode before the name
        columns = dict(zip(order, header[start:], strict=False))
        if len(header) >= start + len(order) and all(_holds(table, columns[key], _CODES[key]) for key in _CODES):
            break
    else:
        return {}
    numbered = defaultdict(list)
    for column in header[start + len(order) :]:
        if ":" not in column and (number := re.search(r"\d+", column)):
            numbered[number[0]].append(column)
    for digits, names in numbered.items():
        # An attribute's name and values come before its two flags. Downloads are numbered too, but have no flags.
        flags = [at for at, name in enumerate(names) if _holds(table, name, ("0", "1"))]
        if at := next((at for at in reversed(flags) if at >= 3 and _holds(table, names[at - 1], ("0", "1"), True)), 0):
            columns |= {f"name{digits}": names[at - 3], f"value{digits}": names[at - 2]}
    columns |= dict(zip(("id", "type", "sku"), header, strict=False))
    return {key: column for key, column in columns.items() if key not in (".", "tax", "reviews")}


def _has_types(table: Table) -> bool:
    """Anyone's sheet may call its things simple, so that word counts only beside other signs of WooCommerce."""
    header, columns = list(table.names), _by_name(table)
    for cells in map(table.column, {*header[:2], columns.get("type")}):
        if cells.str.fullmatch(_TYPES).mean() > 0.5:
            has_signs = bool(columns.keys() & {"price", "sale", "published", "summary", "parent"})
            has_signs |= any(_holds(table, name, _VISIBILITIES) for name in header)
            return has_signs or cells.str.startswith("variation").any().item()
    return False


def _foreign_column(table: Table, columns: dict[str, str]) -> str | None:
    """A column that shows the header to be in a language whose names aren't known."""
    unknown = [str(name) for name in table.names if name not in columns.values() and ":" not in name]
    if "visibility" not in columns and (found := [name for name in unknown if _holds(table, name, _VISIBILITIES)]):
        return found[0]
    is_known = columns.keys() & {"name", "price", "sale", "in_stock", "published", "visibility", "value1"}
    return unknown[0] if unknown and _has_types(table) and not (is_known and "type" in columns) else None


def _holds(table: Table, column: str, codes: Collection[str], may_be_empty: bool = False) -> bool:
    cells = set(table.ids(column)) - {""}
    return cells <= set(codes) and (may_be_empty or bool(cells))
