"""The address that a catalogue follows, and how fresh it is."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from conversations.catalog.importing.fetching import parsed
from conversations.catalog.models import Catalog
from conversations.catalog.tasks import IMPORT
from conversations.common.errors import RefusedError
from conversations.common.forms import posted
from conversations.console.views.common import catalog_view
from conversations.feeds import syncing
from conversations.feeds.models import Source
from conversations.jobs import queue


class SourceForm(forms.ModelForm):
    """The stored address is never sent back to a browser."""

    new_address = forms.CharField(
        label="Address",
        max_length=2000,
        widget=forms.URLInput({"autocomplete": "off", "placeholder": "https://shop.example/feed.xml"}),
        help_text="A Google Merchant feed, a CSV file, or a spreadsheet published as CSV.",
    )
    field_order = ["new_address"]

    class Meta:
        model = Source
        fields = ["hours", "hide_sold_out", "hide_missing"]
        labels = {
            "hours": "Fetch it",
            "hide_sold_out": "Hide what is sold out",
            "hide_missing": "Hide items that the file lacks",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            field = self.fields["new_address"]
            field.required, field.help_text = (
                False,
                "Leave it empty to keep the address. It may hold a secret, so it is not shown.",
            )
            field.widget.attrs["placeholder"] = f"{self.instance}/…"

    def clean_new_address(self) -> str:
        address: str = self.cleaned_data["new_address"] or self.instance.address
        try:
            parsed(address)
        except RefusedError as error:
            raise forms.ValidationError(str(error)) from None
        return address


@catalog_view
def edit(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    stored = Source.objects.filter(catalog=catalog)
    form = SourceForm(posted(request), instance=stored.first() or Source(catalog=catalog))
    if form.is_valid():
        source = form.instance
        # With other options, even the same file must be read again.
        source.address, source.digest, source.due_at = form.cleaned_data["new_address"], "", timezone.now()
        source.job, source.fetch_error = None, ""
        form.save()
        return redirect("console:source", catalog.slug)
    queue.recover()
    context = {"catalog": catalog, "form": form, "source": stored.first(), "has_worker": queue.has_worker(IMPORT)}
    return render(request, "console/source.html", context)


@catalog_view
@require_POST
def fetch_now(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    Source.objects.filter(catalog=catalog).update(due_at=timezone.now(), digest="")
    return redirect("console:source", catalog.slug)


@catalog_view
@require_POST
def accept(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    syncing.accept(get_object_or_404(Source, catalog=catalog), pk)
    return redirect("console:source", catalog.slug)


@catalog_view
@require_POST
def stop(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    for source in Source.objects.filter(catalog=catalog):
        syncing.stop(source)
        messages.success(request, "The address is forgotten. The items stay as they are.")
    return redirect("console:source", catalog.slug)
