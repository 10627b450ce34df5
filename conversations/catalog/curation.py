"""What an admin has decided about a catalogue, as it travels in an export's catalog.json."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model

from conversations.catalog.models import Attribute, Catalog, Facet, Item
from conversations.catalog.wording import default_phrase
from conversations.common.bulk import chunks
from conversations.common.errors import RefusedError

# Publishing, embedding and strategies belong to a site, and stay behind.
SETTINGS = (
    "name",
    "description",
    "currency",
    "questions",
    "local_questions",
    "question_style",
    "error_rate",
    "missing_rate",
    "taste_weight",
    "min_support",
)
FACET_FIELDS = ("name", "question", "prompt", "asked", "variants")
ATTRIBUTE_FIELDS = ("value", "phrase", "asked")


def describe(catalog: Catalog) -> dict[str, Any]:
    attributes = Attribute.objects.current(catalog).select_related("facet").order_by("facet__name", "value")
    return {
        "settings": {name: getattr(catalog, name) for name in SETTINGS},
        "facets": list(Facet.objects.current(catalog).order_by("name").values(*FACET_FIELDS)),
        "attributes": [
            {"facet": attribute.facet.name} | {name: getattr(attribute, name) for name in ATTRIBUTE_FIELDS}
            for attribute in attributes
            if not attribute.asked or attribute.phrase != default_phrase(attribute.facet.name, attribute.value)
        ],
        "edges": {
            name: edges
            for name, edges in Facet.objects.current(catalog).order_by("name").values_list("name", "edges")
            if edges
        },
        "withheld": sorted(Item.objects.filter(catalog=catalog, withheld=True).values_list("external_id", flat=True)),
    }


def checked(given: dict[str, Any]) -> dict[str, Any]:
    if not given:
        return {}
    try:
        return {
            "settings": _cleaned(Catalog, SETTINGS, given["settings"]),
            "facets": [_cleaned(Facet, FACET_FIELDS, facet) for facet in given["facets"]],
            "attributes": [
                _cleaned(Attribute, ATTRIBUTE_FIELDS, attribute) | {"facet": str(attribute["facet"])}
                for attribute in given["attributes"]
            ],
            "edges": {str(name): sorted(map(float, edges)) for name, edges in given["edges"].items()},
            "withheld": list(map(str, given["withheld"])),
        }
    except (AttributeError, KeyError, TypeError, ValueError, ValidationError) as error:
        raise RefusedError(f"catalog.json is damaged: {error!r}") from error


def apply(catalog: Catalog, curation: dict[str, Any], is_first_import: bool) -> None:
    """A catalogue that already had items keeps its own settings, and any catalogue keeps its name."""
    if not curation:
        return
    for facet in curation["facets"]:
        Facet.objects.filter(catalog=catalog, name=facet["name"]).update(**facet)
    for attribute in curation["attributes"]:
        same = Attribute.objects.filter(
            facet__catalog=catalog, facet__name=attribute["facet"], value=attribute["value"]
        )
        same.update(phrase=attribute["phrase"], asked=attribute["asked"])
    for external_ids in chunks(curation["withheld"]):
        Item.objects.filter(catalog=catalog, external_id__in=external_ids).update(withheld=True)
    if is_first_import:
        catalog.change(**curation["settings"] | {"name": catalog.name})


def _cleaned(model: type[Model], names: tuple[str, ...], given: dict[str, Any]) -> dict[str, Any]:
    fields = {field.name: field for field in model._meta.fields}
    return {name: fields[name].clean(given[name], None) for name in names}
