"""The catalogue's tables. generations.py says how an import replaces their rows all at once."""

from conversations.catalog.models.catalogs import Catalog, Language, QuestionStyle, ShopFormat, default_strategies
from conversations.catalog.models.facets import (
    IS_WEB,
    IS_WORDS,
    Attribute,
    AttributeQuerySet,
    Facet,
    FacetKind,
    LimitDirection,
    Merit,
    OwnAnswer,
    OwnQuestion,
    Placement,
)
from conversations.catalog.models.items import (
    ON_OFFER,
    PASSING_REASONS,
    Availability,
    Item,
    Listing,
    ListingQuerySet,
    Mark,
    Topic,
)
from conversations.catalog.models.ratings import Profile, Rating, Reaction, new_pseudonym

__all__ = [
    "IS_WEB",
    "IS_WORDS",
    "ON_OFFER",
    "PASSING_REASONS",
    "Attribute",
    "AttributeQuerySet",
    "Availability",
    "Catalog",
    "Facet",
    "FacetKind",
    "Item",
    "Language",
    "LimitDirection",
    "Listing",
    "ListingQuerySet",
    "Mark",
    "Merit",
    "OwnAnswer",
    "OwnQuestion",
    "Placement",
    "Profile",
    "QuestionStyle",
    "Rating",
    "Reaction",
    "ShopFormat",
    "Topic",
    "default_strategies",
    "new_pseudonym",
]
