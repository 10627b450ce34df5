from dataclasses import asdict
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from conversations.catalog.importing.mapping import Mapping
from conversations.catalog.importing.options import (
    ENCODINGS,
    REQUIRED_ROLES,
    SINGLE_ROLES,
    FileKind,
    Options,
    Role,
    roles_for,
)
from conversations.catalog.importing.sources import BUNDLE, Reading
from conversations.catalog.models import Catalog

EXAMPLES_SHOWN = 3


class UploadForm(forms.Form):
    bundle = forms.FileField(
        label="Items",
        required=False,
        help_text="A spreadsheet (CSV, TSV or xlsx), a Shopify or WooCommerce export, a Google Merchant feed, "
        "or a MovieLens or RFCR zip.",
    )
    ratings = forms.FileField(
        required=False,
        help_text="Optional. A shop’s order export, or the columns user, item and perhaps rating and timestamp.",
    )
    attributes = forms.FileField(required=False, help_text="Optional. Columns: item, facet, value.")

    def clean(self) -> dict[str, Any]:
        if not self.errors and not self.uploaded():
            raise forms.ValidationError("Choose at least one file.")
        return self.cleaned_data

    def uploaded(self) -> dict[str, UploadedFile]:
        slots = (BUNDLE, FileKind.ATTRIBUTES.value, FileKind.RATINGS.value)
        return {slot: file for slot in slots if (file := self.cleaned_data.get(slot))}


class NewCatalogForm(UploadForm):
    name = forms.CharField(max_length=100, help_text="What visitors will see, such as “Snowboards”.")
    field_order = ["name"]


def free_slug(name: str) -> str:
    stem = slugify(name)[:44].strip("-") or "catalogue"
    taken = set(Catalog.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    return next(slug for slug in (stem, *(f"{stem}-{n}" for n in range(2, len(taken) + 3))) if slug not in taken)


class MappingForm(forms.Form):
    """A choice of role for each column of each file, and the import's options."""

    shop_url = forms.URLField(
        label="Your shop’s address",
        max_length=200,
        required=False,
        assume_scheme="https",
        help_text="For links to the products.",
    )
    currency = forms.CharField(required=False, max_length=5, help_text="Written before prices, such as £ or $.")
    encoding = forms.ChoiceField(label="Letters", required=False, choices=[("", "Work it out"), *ENCODINGS.items()])
    skip_bad_rows = forms.BooleanField(label="Skip bad rows instead of stopping", required=False)
    same_titles = forms.BooleanField(label="Add new ids even if other items have their titles", required=False)
    hide_missing = forms.BooleanField(label="Hide items that are missing from this file", required=False)
    hide_sold_out = forms.BooleanField(label="Hide items that are sold out", required=False)
    train = forms.BooleanField(label="Train afterwards", required=False, initial=True)
    decimal = forms.ChoiceField(
        label="Decimal sign", required=False, choices=[("", "Work it out"), ("point", "1,234.5"), ("comma", "1.234,5")]
    )
    dates = forms.ChoiceField(
        required=False, choices=[("", "Work it out"), ("day-first", "Day first"), ("month-first", "Month first")]
    )
    zero = forms.ChoiceField(
        label="A rating of 0 is",
        required=False,
        choices=[("", "Work it out"), ("rating", "The worst rating"), ("unrated", "Used, but not rated")],
    )

    def __init__(self, data: Any, readings: list[Reading], options: Options, catalog: Catalog) -> None:
        remembered = {name: getattr(options, name) or getattr(catalog, name) for name in ("shop_url", "currency")}
        super().__init__(data, initial=asdict(options) | remembered)
        self._readings, self._chosen_before = readings, options.roles
        if not any(reading.format in ("Shopify", "WooCommerce") for reading in readings):
            del self.fields["shop_url"]
        if not catalog.generation:
            del self.fields["same_titles"]
        for reading in readings:
            for number, column in enumerate(reading.mapping.columns if reading.mapping else ()):
                self.fields[f"{reading.slot}-{number}"] = forms.ChoiceField(
                    label=column.name,
                    choices=[(role.value, role.label) for role in roles_for(FileKind(reading.slot))],
                    initial=column.role.value,
                    help_text=column.reason,
                )

    def files_shown(self) -> list[tuple[Reading, list[tuple[forms.BoundField, list[str]]]]]:
        """Each file's fields, with examples of each column's cells."""
        return [
            (
                reading,
                [
                    (self[f"{reading.slot}-{number}"], _examples(reading, column.name))
                    for number, column in enumerate(reading.mapping.columns if reading.mapping else ())
                ],
            )
            for reading in self._readings
        ]

    def clean(self) -> dict[str, Any]:
        for reading in self._readings:
            if reading.mapping and not self.errors:
                kind, roles = reading.mapping.kind, list(self._roles(reading).values())
                for role in SINGLE_ROLES[kind]:
                    if roles.count(role) > 1:
                        self.add_error(None, f"{reading.table.name}: only one column can be “{role.label}”.")
                    elif (
                        role in REQUIRED_ROLES[kind]
                        and role not in roles
                        and not (kind == FileKind.ITEMS and {Role.ID, Role.TITLE} & set(roles))
                    ):
                        self.add_error(None, f"{reading.table.name}: choose the column that is “{role.label}”.")
        return self.cleaned_data

    def options(self) -> Options:
        roles = {reading.slot: self._choices(reading, reading.mapping) for reading in self._readings if reading.mapping}
        given = {name: self.cleaned_data[name] for name in asdict(Options()) if name in self.cleaned_data}
        return Options(roles=roles, **given)

    def _choices(self, reading: Reading, mapping: Mapping) -> dict[str, str]:
        """What the admin changed or had to settle. The rest stays a proposal, which a later file can improve."""
        roles, decisive = self._roles(reading), SINGLE_ROLES[mapping.kind]
        changed = {name: roles[name] for name, role, *_ in mapping.columns if roles[name] != role or role in decisive}
        return self._chosen_before.get(reading.slot, {}) | changed

    def _roles(self, reading: Reading) -> dict[str, str]:
        columns = reading.table.names
        return {name: self.cleaned_data[f"{reading.slot}-{number}"] for number, name in enumerate(columns)}


def _examples(reading: Reading, column: str) -> list[str]:
    cells = (cell.strip() for cell in reading.table.head(column, 200))
    return list(dict.fromkeys(filter(None, cells)))[:EXAMPLES_SHOWN]
