"""Searching, editing and hiding items."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from conversations.catalog import editing, limits
from conversations.catalog.models import ON_OFFER, Catalog, Facet, Listing
from conversations.catalog.presenting import labels_of
from conversations.catalog.records import ItemRecord
from conversations.common.errors import RefusedError
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.console.views.common import catalog_view


class ItemForm(forms.Form):
    id = forms.CharField(max_length=limits.ID_LENGTH, help_text="As in your files.")
    title = forms.CharField(max_length=limits.TITLE_LENGTH)
    url = forms.CharField(label="Link", required=False)
    image = forms.CharField(label="Image address", required=False)
    description = forms.CharField(required=False, widget=forms.Textarea({"rows": 4}))
    hidden = forms.BooleanField(label="Hidden in the source", required=False)

    def __init__(self, data: Any, catalog: Catalog, listing: Listing | None) -> None:
        super().__init__(data)
        self._catalog, self._listing = catalog, listing
        self._facets = {f"facet-{facet.pk}": facet for facet in Facet.objects.current(catalog).order_by("name")}
        self._facets.setdefault(
            next((key for key, facet in self._facets.items() if facet.name == "price"), "price"), Facet(name="price")
        )
        values, numbers = defaultdict(list), listing.numbers if listing else {}
        if listing:
            self.initial = {name: getattr(listing, name) for name in ("title", "url", "image", "description", "hidden")}
            self.initial["id"] = listing.item.external_id
            self.fields["id"].disabled = True
            for label in labels_of(catalog, listing.attributes).values():
                values[label.facet].append(label.value)
        for key, facet in self._facets.items():
            name = facet.name.capitalize()
            if facet.name in numbers or ((facet.edges or facet.name == "price") and not values[facet.name]):
                self.fields[key] = forms.FloatField(label=name, required=False, initial=numbers.get(facet.name))
            else:
                self.fields[key] = forms.CharField(
                    label=name, required=False, initial=" | ".join(sorted(values[facet.name]))
                )

    def clean_id(self) -> str:
        external_id: str = self.cleaned_data["id"]
        if not self._listing and Listing.objects.current(self._catalog).with_ids(self._catalog, [external_id]).exists():
            raise forms.ValidationError("Another item has this id.")
        return external_id

    def record(self) -> ItemRecord:
        given = self.cleaned_data
        record = ItemRecord(
            given["id"],
            given["title"],
            given["url"],
            given["image"],
            given["description"],
            given["hidden"] if "hidden" in self.changed_data else None,
        )
        for key in set(self._facets).intersection(self.changed_data):
            if isinstance(self.fields[key], forms.FloatField):
                record.numbers[self._facets[key].name] = given[key]
            else:
                record.values[self._facets[key].name] = given[key].split("|")
        return record


@catalog_view
@require_safe
def search(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    text, listings = request.GET.get("q", "").strip(), Listing.objects.current(catalog).select_related("item")
    if text:
        listings = listings.matching(text) | listings.with_ids(catalog, [text])
    if request.GET.get("hidden"):
        listings = listings.exclude(ON_OFFER)
    page = page_of(request, listings.defer("description").order_by("item_id"))
    labels = labels_of(catalog, {pk for listing in page for pk in listing.attributes[:6]})
    rows = [(listing, [labels[pk].text for pk in listing.attributes[:6]]) for listing in page]
    return render(request, "console/items.html", {"catalog": catalog, "page": page, "rows": rows, "text": text})


@catalog_view
def edit(request: HttpRequest, catalog: Catalog, pk: int | None = None) -> HttpResponse:
    listing = None if pk is None else get_object_or_404(Listing.objects.current(catalog), item=pk)
    form = ItemForm(posted(request), catalog, listing)
    if form.is_valid():
        try:
            editing.upsert_items(catalog, [form.record()])
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"Saved “{form.cleaned_data['title']}”. Conversations see it at once.")
            return redirect(reverse("console:items", args=[catalog.slug], query={"q": form.cleaned_data["title"]}))
    return render(request, "console/item.html", {"catalog": catalog, "form": form, "listing": listing})


@catalog_view
@require_POST
def withhold(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    listing = get_object_or_404(Listing.objects.current(catalog), item=pk)
    hidden = request.POST.get("hidden") == "yes"
    editing.withhold(catalog, listing.item, hidden)
    messages.success(request, f"“{listing.title}” is {'hidden' if hidden else 'no longer hidden by you'}.")
    return redirect(reverse("console:items", args=[catalog.slug], query=request.GET))
