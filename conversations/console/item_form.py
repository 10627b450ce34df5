"""The form for one item. It saves only what was edited, and reads each facet as an import would read its cell."""

from collections import defaultdict
from typing import Any

from django import forms
from django.db.models import Count, Min
from django.utils.text import normalize_newlines

from conversations.catalog import limits
from conversations.catalog.importing import cells
from conversations.catalog.importing.mapping import name_of_yes, role_of, values_in
from conversations.catalog.importing.options import Role
from conversations.catalog.models import Catalog, Facet, FacetKind, Listing
from conversations.catalog.presenting import labels_of
from conversations.catalog.records import ItemRecord

_PLAIN_FIELDS = ("title", "url", "image", "description", "hidden")
_HELP = {Role.FLAG: "Yes or no.", Role.LIST: "Separate values with commas.", Role.VALUES: "Separate values with |."}


class LinesField(forms.CharField):
    """Browsers send each line break as two characters, which must not look like an edit."""

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")


class FacetField(forms.CharField):
    def __init__(self, facet: str, role: Role, values: list[str]) -> None:
        shown = ("yes" if values else "no") if role == Role.FLAG else " | ".join(sorted(values))
        super().__init__(label=facet.capitalize(), required=False, initial=shown, help_text=_HELP[role])
        self._facet, self._role, self._values = facet, role, values

    def validate(self, value: str) -> None:
        if self._role == Role.FLAG and cells.flag(value) is None:
            raise forms.ValidationError("Write yes or no.")

    def values(self, text: str) -> list[str]:
        """A value that the item has already stays whole, even if it holds a comma."""
        parts = [part.strip() for part in text.split("|")]
        read = ([part] if part in self._values else values_in(part, self._facet, self._role) for part in parts)
        return [value for values in read for value in values]


class ItemForm(forms.Form):
    id = forms.CharField(max_length=limits.ID_LENGTH, help_text="As in your files.")
    title = forms.CharField(max_length=limits.TITLE_LENGTH)
    url = forms.CharField(label="Link", required=False)
    image = forms.CharField(label="Image address", required=False)
    description = LinesField(required=False, widget=forms.Textarea({"rows": 4}))
    hidden = forms.BooleanField(label="Hidden in the source", required=False)
    # The item as the page showed it. Edits are told by comparing with this, since the item may have changed since.
    shown = forms.JSONField(required=False, widget=forms.HiddenInput)

    def __init__(self, data: Any, catalog: Catalog, listing: Listing | None) -> None:
        super().__init__(None if data is None else data.copy())
        self._catalog, self._listing = catalog, listing
        self._facets: dict[str, str] = {}  # names, by field
        self._edited: list[str] = []
        if listing:
            self.initial = {name: getattr(listing, name) for name in _PLAIN_FIELDS} | {"id": listing.item.external_id}
            self.fields["id"].disabled = True
        self._add_facets()
        self._stored = {name: self[name].initial for name in (*_PLAIN_FIELDS, *self._facets)}
        self.initial["shown"] = self._stored

    def clean_id(self) -> str:
        external_id: str = self.cleaned_data["id"]
        if not self._listing and Listing.objects.current(self._catalog).with_ids(self._catalog, [external_id]).exists():
            raise forms.ValidationError("Another item has this id.")
        return external_id

    def clean_shown(self) -> dict[str, Any]:
        shown = self.cleaned_data["shown"]
        return shown if isinstance(shown, dict) else self._stored

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        shown = self.cleaned_data["shown"]
        self._edited = [name for name in self._stored if self._differs(name, shown.get(name))]
        clashes = {
            name: stored
            for name, stored in self._stored.items()
            if name in self._edited and stored != shown.get(name, stored) and self._differs(name, stored)
        }
        if clashes:
            self.add_error(None, "Nothing was saved, since this item was changed after you opened the page.")
            self.data["shown"] = self.fields["shown"].prepare_value(shown | clashes)  # type: ignore[index]
        for name, stored in clashes.items():
            now = "empty" if stored in (None, "") else f"“{stored}”"
            self.add_error(name, f"This is now {now}. Save again to replace that with yours.")
        return self.cleaned_data

    def record(self) -> ItemRecord:
        edits = {name: self.cleaned_data[name] for name in self._edited}
        record = ItemRecord(self.cleaned_data["id"], **{name: edits[name] for name in _PLAIN_FIELDS if name in edits})
        for name in self._facets.keys() & edits.keys():
            if isinstance(field := self.fields[name], FacetField):
                record.values[self._facets[name]] = field.values(edits[name])
            else:
                record.numbers[self._facets[name]] = edits[name]
        return record

    def _differs(self, name: str, value: Any) -> bool:
        return self.fields[name].has_changed(value, self[name].data)

    def _add_facets(self) -> None:
        values, numbers = defaultdict(list), self._listing.numbers if self._listing else {}
        for label in labels_of(self._catalog, self._listing.attributes if self._listing else []).values():
            values[label.facet].append(label.value)
        facets = (
            Facet.objects.current(self._catalog)
            .filter(grouping__isnull=True)
            .exclude(attributes__topic__isnull=False)  # marked one by one, or the next labelling would undo the edit
            .annotate(size=Count("attributes"), first=Min("attributes__value"))
        )
        for facet in facets.order_by("name"):
            name, key = facet.name, f"facet-{facet.pk}"
            self._facets[key] = name
            if name in numbers or ((facet.kind == FacetKind.NUMBER or name == "price") and not values[name]):
                self.fields[key] = forms.FloatField(label=name.capitalize(), required=False, initial=numbers.get(name))
                continue
            # An export keeps a yes/no facet, but not the role of the column that it came from.
            role = Role.FLAG if (facet.size, facet.first) == (1, name_of_yes(name)) else role_of(name, self._catalog)
            if role == Role.FLAG and set(values[name]) - {name_of_yes(name)}:
                role = Role.VALUES  # the API or a file of attributes has given it others
            self.fields[key] = FacetField(name, role, values[name])
        if "price" not in self._facets.values():
            self._facets["price"] = "price"
            self.fields["price"] = forms.FloatField(required=False)
