"""Searching, editing and hiding items."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from conversations.catalog import editing
from conversations.catalog.models import ON_OFFER, Catalog, Listing
from conversations.catalog.presenting import facets_of, labels_of
from conversations.common.errors import RefusedError
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.console.item_form import ItemForm
from conversations.console.views.common import catalog_view

VALUES_LISTED = 6


@catalog_view
@require_safe
def search(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    text, listings = request.GET.get("q", "").strip(), Listing.objects.current(catalog).select_related("item")
    if text:
        listings = listings.matching(text) | listings.with_ids(catalog, [text])
    if request.GET.get("hidden"):
        listings = listings.exclude(ON_OFFER)
    page = page_of(request, listings.defer("description").order_by("item_id"))
    labels = labels_of(catalog, {pk for listing in page for pk in listing.attributes[: VALUES_LISTED + 1]})
    facets = {facet.name: facet for facet in facets_of(catalog).values()}

    def summary(listing: Listing) -> str:
        values = [facets[name].named(facets[name].number_in_words(number)) for name, number in listing.numbers.items()]
        values += [labels[pk].text for pk in listing.attributes[: VALUES_LISTED + 1]]
        return " · ".join(values[:VALUES_LISTED]) + (" …" if len(values) > VALUES_LISTED else "")

    rows = [(listing, summary(listing)) for listing in page]
    return render(request, "console/items.html", {"catalog": catalog, "page": page, "rows": rows, "text": text})


@catalog_view
def edit(request: HttpRequest, catalog: Catalog, pk: int | None = None) -> HttpResponse:
    listing = None if pk is None else get_object_or_404(Listing.objects.current(catalog), item=pk)
    form = ItemForm(posted(request), catalog, listing)
    if form.is_valid():
        try:
            editing.upsert_items(catalog, [form.record()], by_hand=True)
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
