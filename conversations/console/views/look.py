"""A finder's look and language."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from conversations.catalog import logos, look
from conversations.catalog.models import Catalog
from conversations.common.errors import RefusedError
from conversations.common.forms import posted
from conversations.common.languages import speaking
from conversations.console.views.common import catalog_view

USUAL_ACCENT = "#5b46d6"  # as in base.css


class LookForm(forms.ModelForm[Catalog]):
    picture = forms.FileField(
        label="Logo",
        required=False,
        widget=forms.FileInput({"accept": ",".join(f"image/{name.lower()}" for name in logos.FORMATS)}),
        help_text=f"A PNG, JPEG, WebP or GIF of up to {logos.MOST_BYTES // 2**20} MB.",
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)
    offers_seen = forms.NullBooleanField(
        label="Offer “Seen it”",
        required=False,
        widget=forms.Select(choices=[("", "Where it suits the items"), (True, "Always"), (False, "Never")]),
        help_text="It doesn’t suit items with prices, unless you have given it words of your own above.",
    )

    class Meta:
        model = Catalog
        fields = look.FIELDS
        widgets = {"accent": forms.ColorInput}
        help_texts = {"accent": "It is darkened or lightened as far as is needed to be read, on light and dark pages."}

    def __init__(self, request: HttpRequest, catalog: Catalog) -> None:
        initial = {name: getattr(catalog, name) for name in look.FIELDS} | {"accent": catalog.accent or USUAL_ACCENT}
        super().__init__(posted(request), request.FILES or None, initial=initial | (catalog.button_words or {}))
        with speaking(catalog.language):
            for name, usual in look.BUTTONS.items():
                field = self.fields[name] = look.button_field()
                field.label, field.widget.attrs["placeholder"] = usual, gettext(usual)

    @property
    def buttons(self) -> list[forms.BoundField]:
        return [self[name] for name in look.BUTTONS]

    def clean_accent(self) -> str:
        accent: str = self.cleaned_data["accent"].lower()
        return "" if accent == USUAL_ACCENT else accent

    def clean_picture(self) -> bytes:
        upload = self.cleaned_data["picture"]
        try:
            return logos.redrawn(upload.read(logos.MOST_BYTES + 1)) if upload else b""
        except RefusedError as error:
            raise forms.ValidationError(str(error)) from error


@catalog_view
def edit(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    form = LookForm(request, catalog)
    if not form.is_valid():
        return render(request, "console/look.html", {"catalog": catalog, "form": form})
    given: dict[str, Any] = form.cleaned_data
    if given["picture"] or given["remove_logo"]:
        logos.replace(catalog, given["picture"])
    words = {name: given[name] for name in look.BUTTONS if given[name]}
    catalog.change(button_words=words or None, **{name: given[name] for name in look.FIELDS})
    messages.success(request, "Saved. Visitors see it from their next page on.")
    return redirect(request.path)
