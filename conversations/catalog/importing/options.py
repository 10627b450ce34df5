"""How an import is asked to read its files. Everything here is plain data, so that it can be stored with a job."""

from dataclasses import dataclass, field

from django.db import models


class FileKind(models.TextChoices):
    ITEMS = "items"
    ATTRIBUTES = "attributes"
    RATINGS = "ratings"


class Role(models.TextChoices):
    ID = "id", "Id"
    TITLE = "title", "Title"
    URL = "url", "Link"
    IMAGE = "image", "Image"
    DESCRIPTION = "description", "Description"
    TEXT = "text", "More text for the description"
    PRICE = "price", "Price"
    HIDDEN = "hidden", "Hidden (yes or no)"
    STOCK = "stock", "Stock (a count, or yes or no)"
    VALUES = "values", "Ask: values, split at |"
    LIST = "list", "Ask: a list, split at , ; or |"
    NAMES = "names", "Ask: names, split at ; or |"
    RANGES = "ranges", "Ask: numbers, as ranges"
    FLAG = "flag", "Ask: yes or no"
    FACT = "fact", "Show, but never ask"
    POPULARITY = "popularity", "Put first: the popular"
    QUALITY = "quality", "Put first: the well rated"
    BOOST = "boost", "Put first: what you promote"
    ITEM = "item", "Item id"
    FACET = "facet", "Facet"
    VALUE = "value", "Value"
    USER = "user", "User id"
    RATING = "rating", "Rating"
    TIMESTAMP = "timestamp", "Time"
    REACTION = "reaction", "Reaction (from an export)"
    IGNORE = "ignore", "Leave out"


ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese",
}
MERIT_ROLES = (Role.POPULARITY, Role.QUALITY, Role.BOOST)
FACET_ROLES = (Role.VALUES, Role.LIST, Role.NAMES, Role.RANGES, Role.FLAG, Role.FACT, *MERIT_ROLES)
REQUIRED_ROLES = {
    FileKind.ITEMS: (Role.ID, Role.TITLE),
    FileKind.ATTRIBUTES: (Role.ITEM, Role.FACET, Role.VALUE),
    FileKind.RATINGS: (Role.USER, Role.ITEM),
}
# Each of these is held by one column at most.
SINGLE_ROLES: dict[FileKind, tuple[Role, ...]] = {
    FileKind.ITEMS: (Role.ID, Role.TITLE, Role.URL, Role.IMAGE, Role.DESCRIPTION, Role.PRICE, Role.HIDDEN, Role.STOCK),
    FileKind.ATTRIBUTES: (Role.ITEM, Role.FACET, Role.VALUE),
    FileKind.RATINGS: (Role.USER, Role.ITEM, Role.RATING, Role.TIMESTAMP, Role.REACTION),
}


def roles_for(kind: FileKind) -> tuple[Role, ...]:
    return (*SINGLE_ROLES[kind], *((Role.TEXT, *FACET_ROLES) if kind == FileKind.ITEMS else ()), Role.IGNORE)


@dataclass(frozen=True)
class Options:
    # By kind of file, or "" for whichever has the column; then by column name.
    roles: dict[str, dict[str, str]] = field(default_factory=dict)
    headers: dict[str, list[str]] = field(default_factory=dict)  # by kind, for files that have none
    shop_url: str = ""
    currency: str = ""
    encoding: str = ""  # for text that is neither Unicode nor in one of the encodings that are recognised
    decimal: str = ""  # "point" or "comma", for files that leave it open
    dates: str = ""  # "day-first" or "month-first", likewise
    zero: str = ""  # "rating" or "unrated"; by default 0 means unrated when it is the commonest of many ratings
    user: str = ""  # whose the ratings file is, if it is one person's
    skip_bad_rows: bool = False
    same_titles: bool = False  # new ids with the titles of other items really are new items
    hide_missing: bool = False
    hide_sold_out: bool = False
