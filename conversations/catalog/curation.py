"""What an admin has decided about a catalogue, as it travels in an export's catalog.json."""

import json
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet

from conversations.catalog import look, marks, ranges, shaping, topics
from conversations.catalog.grouping import Grouping
from conversations.catalog.importing import passages
from conversations.catalog.importing.shops.products import Product
from conversations.catalog.models import Attribute, Catalog, Facet, FacetKind, Item, Listing, Mark, Profile, Topic
from conversations.catalog.released_ranges import bounds_from_words
from conversations.catalog.released_wording import own_wording
from conversations.catalog.revising import DeletedFacets
from conversations.catalog.wording import default_phrase
from conversations.common.bulk import chunks
from conversations.common.errors import RefusedError
from engine.numbers import Bounds

# Publishing, embedding and strategies belong to a site, and stay behind.
SETTINGS = (
    "name",
    "description",
    "examples",
    "currency",
    "questions",
    "local_questions",
    "question_style",
    "error_rate",
    "taste_weight",
    "min_support",
)
SHOP_FIELDS = ("shop_url", "shop_format")
RELEASED_FACET_FIELDS = ("name", "question", "prompt", "asked", "variants")  # all that 0.1.0's exports have
FACET_FIELDS = (*RELEASED_FACET_FIELDS, "label", "kind", "unit", "limit", "shown", "merit")
ATTRIBUTE_FIELDS = ("value", "phrase", "asked")
BOUNDS = ("at_least", "at_most")


def describe(catalog: Catalog) -> dict[str, Any]:
    attributes = ranges.attributes_in_use(catalog).select_related("facet").order_by("facet__name", "value", "at_least")
    self_made = Profile.objects.current(catalog).exclude(source="").filter(ratings__isnull=False)
    products = Listing.objects.current(catalog).exclude(shop_facts="")
    composed = Listing.objects.current(catalog).exclude(passages="").order_by("item__external_id")
    return {
        "settings": {name: getattr(catalog, name) for name in SETTINGS},
        "facets": list(Facet.objects.current(catalog).order_by("name").values(*FACET_FIELDS, "grouping")),
        "attributes": [
            {"facet": attribute.facet.name} | {name: getattr(attribute, name) for name in (*ATTRIBUTE_FIELDS, *BOUNDS)}
            for attribute in attributes
            if not attribute.asked or attribute.phrase != default_phrase(attribute.facet.name, attribute.value)
        ],
        "edges": {
            name: edges
            for name, edges in Facet.objects.current(catalog).order_by("name").values_list("name", "edges")
            if edges
        },
        "withheld": sorted(Item.objects.filter(catalog=catalog, withheld=True).values_list("external_id", flat=True)),
        "marks": marks.described(catalog),
        "topics": topics.described(catalog),
        "shape": shaping.described(catalog),
        "look": look.described(catalog),
        "sources": dict(self_made.order_by("external_id").values_list("external_id", "source").distinct()),
        "shop": {name: getattr(catalog, name) for name in SHOP_FIELDS},
        "products": dict(products.order_by("item__external_id").values_list("item__external_id", "shop_facts")),
        "passages": {key: json.loads(texts) for key, texts in composed.values_list("item__external_id", "passages")},
    }


def checked(given: dict[str, Any]) -> dict[str, Any]:
    if not given:
        return {}
    try:
        return {
            "settings": _cleaned(Catalog, SETTINGS, {"examples": ""} | given["settings"]),
            "facets": list(map(_checked_facet, given["facets"])),
            "attributes": [
                _cleaned(Attribute, ATTRIBUTE_FIELDS, attribute)
                | {"facet": str(attribute["facet"])}
                | {end: None if attribute[end] is None else float(attribute[end]) for end in BOUNDS if end in attribute}
                for attribute in given["attributes"]
            ],
            "edges": {str(name): sorted(map(float, edges)) for name, edges in given["edges"].items()},
            "withheld": list(map(str, given["withheld"])),
            "shape": shaping.checked(given.get("shape", {})),
            "look": look.checked(given.get("look", {})),
            "marks": [
                _cleaned(Mark, marks.FIELDS, mark)
                | _cleaned(Attribute, ("value",), mark)
                | {name: str(mark[name]) for name in ("item", "facet")}
                for mark in given.get("marks", ())
            ],
            "topics": [
                _cleaned(Topic, ("words", "removed"), topic)
                | _cleaned(Attribute, ("value",), topic)
                | {"facet": str(topic["facet"])}
                for topic in given.get("topics", ())
            ],
            "sources": {
                user: _cleaned(Profile, ("source",), {"source": source})["source"]
                for user, source in given.get("sources", {}).items()
            },
            "shop": _cleaned(Catalog, SHOP_FIELDS, given["shop"]) if "shop" in given else {},
            "products": {key: str(Product(**json.loads(facts))) for key, facts in given.get("products", {}).items()},
            "passages": {
                key: passages.stored({column: str(text) for column, text in texts.items()})
                for key, texts in given.get("passages", {}).items()
            },
        }
    except (AttributeError, KeyError, TypeError, ValueError, ValidationError) as error:
        raise RefusedError(f"catalog.json is damaged: {error!r}") from error


def _checked_facet(given: dict[str, Any]) -> dict[str, Any]:
    if "kind" in given:
        grouping = {"grouping": Grouping.checked(given["grouping"]).stored()} if given.get("grouping") else {}
        return _cleaned(Facet, FACET_FIELDS, {"label": ""} | given) | grouping
    fields = _cleaned(Facet, RELEASED_FACET_FIELDS, given)
    return fields | {name: own_wording(fields["name"], fields[name]) for name in ("question", "prompt")}


def apply(catalog: Catalog, curation: dict[str, Any], is_first_import: bool) -> None:
    """A catalogue that already had items keeps its own settings, and any catalogue keeps its name."""
    marks.refile(curation["refiled"])
    mark_deleted(catalog, curation["deleted_facets"])
    if "settings" not in curation:
        return
    facets = {facet.name: facet for facet in Facet.objects.filter(catalog=catalog)}
    for fields in curation["facets"]:
        if facet := facets.get(fields["name"]):
            _apply_to_facet(facet, fields)
    for fields in curation["attributes"]:
        if facet := facets.get(fields["facet"]):
            _same_attributes(facet, fields).update(phrase=fields["phrase"], asked=fields["asked"])
    for external_ids in chunks(curation["withheld"]):
        Item.objects.filter(catalog=catalog, external_id__in=external_ids).update(withheld=True)
    marks.restore(catalog, curation["marks"])
    topics.restore(catalog, curation["topics"])
    shaping.restore(catalog, curation["shape"])
    _keep_sources(catalog, curation["sources"])
    if is_first_import:
        shop = {name: value for name, value in curation["shop"].items() if not getattr(catalog, name)}
        catalog.change(**curation["settings"] | shop | {"name": catalog.name})
        look.restore(catalog, curation["look"])


def mark_deleted(catalog: Catalog, facets: DeletedFacets) -> None:
    for name, deleted in facets.flags.items():
        Facet.objects.filter(catalog=catalog, name=name).update(deleted=deleted)
    if facets.flags:
        marks.pass_on(catalog, facets.heirs)
        marks.marks_in(catalog).filter(attribute__facet__deleted=True).delete()


def _apply_to_facet(facet: Facet, fields: dict[str, Any]) -> None:
    if FacetKind.NUMBER in (facet.kind, fields.get("kind")):
        fields = fields | {"kind": facet.kind}  # the items decide that
    Facet.objects.filter(pk=facet.pk).update(**fields)
    facet.refresh_from_db()
    ranges.reword(facet)


def _same_attributes(facet: Facet, fields: dict[str, Any]) -> QuerySet[Attribute]:
    in_words = facet.attributes.words().filter(value=fields["value"])
    if "at_least" in fields:
        at_least, at_most = fields["at_least"], fields.get("at_most")
    else:
        at_least, at_most = (bounds_from_words(facet.name, fields["value"], facet.whole) or Bounds()).ends()
    same_bounds = facet.attributes.ranges().filter(at_least=at_least, at_most=at_most)
    return same_bounds if (at_least, at_most) != (None, None) and same_bounds.exists() else in_words


def _keep_sources(catalog: Catalog, sources: dict[str, str]) -> None:
    """Visitors who made their own profiles don't become people whom the owner vouches for by being exported."""
    for external_ids in chunks(sources):
        made_now = list(Profile.objects.filter(catalog=catalog, since=catalog.generation, external_id__in=external_ids))
        for profile in made_now:
            profile.source = sources[profile.external_id]
        Profile.objects.bulk_update(made_now, ["source"], batch_size=500)


def _cleaned(model: type[Model], names: tuple[str, ...], given: dict[str, Any]) -> dict[str, Any]:
    fields = {field.name: field for field in model._meta.fields}
    return {name: fields[name].clean(given[name], None) for name in names}
