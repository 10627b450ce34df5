"""The list of catalogues, and each one's overview, settings and keys."""

import re
from copy import copy
from tempfile import TemporaryFile
from typing import Any

from django import forms
from django.contrib import messages
from django.core.validators import URLValidator
from django.db.models import Count
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from conversations.accounts.access import admins_only
from conversations.accounts.models import ApiKey
from conversations.catalog import curation, editing, exporting, lifecycle
from conversations.catalog.models import ON_OFFER, Attribute, Catalog, Listing, Profile, Rating
from conversations.common.errors import RefusedError
from conversations.common.forms import posted
from conversations.console.views.common import catalog_view
from conversations.training import versions
from conversations.training.models import ModelVersion

RATINGS_COUNTED = 500_000  # more would hold the page up, so it shows the active version's count
NEW_KEY_COOKIE, NEW_KEY_SECONDS = "new_key", 60
_ORIGIN = re.compile(r"https?://([a-z0-9-]+\.)*[a-z0-9-]+(:\d{1,5})?")


class SettingsForm(forms.ModelForm[Catalog]):
    field_order = ["name", "description", "examples", "shop_url"]
    shop_url = forms.URLField(
        label="Your shop’s address",
        max_length=200,
        required=False,
        assume_scheme="https",
        validators=[URLValidator(["http", "https"])],
        help_text="When you change it, the links to your products change with it.",
    )
    origins = forms.CharField(
        label="Sites that may embed it",
        required=False,
        max_length=4000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One origin a line, such as https://shop.example. With none, it can’t be embedded.",
    )

    class Meta:
        model = Catalog
        fields = (*curation.SETTINGS, "shop_url")
        widgets = {"examples": forms.Textarea({"rows": 3})}
        help_texts = {
            "questions": "The most that a visitor is asked before a list.",
            "local_questions": "How many of them may come from what the person liked before. Empty suits most sites.",
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not (self.instance.shop_url or self.instance.shop_format):
            del self.fields["shop_url"]  # only a shop's export says how links are formed

    def clean_origins(self) -> list[str]:
        origins = [text.lower().rstrip("/") for text in self.cleaned_data["origins"].split()]
        if wrong := [origin for origin in origins if not _ORIGIN.fullmatch(origin)]:
            raise forms.ValidationError(f"{wrong[0]} is not an origin. Write it as https://shop.example, with no path.")
        return origins

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if "questions" in given and (given.get("local_questions") or 0) > given["questions"]:
            self.add_error("local_questions", "This can’t be more than the number of questions.")
        return given


@admins_only
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    active = {version.catalog_id: version for version in ModelVersion.objects.filter(active=True)}
    context = {
        "catalogs": [(catalog, active.get(catalog.pk)) for catalog in Catalog.objects.all()],
        "damaged": ModelVersion.objects.filter(pruned=False).exclude(damage="").select_related("catalog"),
    }
    return render(request, "console/home.html", context)


@catalog_view
@require_safe
def overview(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    listings, version = Listing.objects.current(catalog), catalog.versions.filter(active=True).first()
    trained_on = version.rating_count if version and version.rating_count > RATINGS_COUNTED else None
    context = {
        "catalog": catalog,
        **listings.aggregate(items=Count("pk"), on_offer=Count("pk", filter=ON_OFFER)),
        "attributes": Attribute.objects.current(catalog).count(),
        "profiles": Profile.objects.current(catalog).count(),
        "ratings": trained_on or Rating.objects.current(catalog).count(),
        "as_trained": bool(trained_on),
        "version": version,
        "damaged": catalog.versions.filter(pruned=False).exclude(damage=""),
        "site": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "console/overview.html", context)


@catalog_view
@require_POST
def publish(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if published := request.POST.get("published") == "yes":
        versions.active(catalog)
    catalog.change(published=published)
    messages.success(request, f"{catalog} is {'now open to visitors' if published else 'no longer published'}.")
    return redirect("console:catalog", catalog.slug)


@catalog_view
def edit_settings(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    # A copy, since a form writes even invalid values to its instance, and the page's heading shows the name.
    form = SettingsForm(posted(request), instance=copy(catalog), initial={"origins": "\n".join(catalog.embed_origins)})
    if form.is_valid():
        try:
            if (address := form.cleaned_data.pop("shop_url", catalog.shop_url)) != catalog.shop_url:
                editing.change_shop_address(catalog, address)
        except RefusedError as error:
            form.add_error("shop_url", str(error))
        else:
            catalog.change(embed_origins=form.cleaned_data.pop("origins"), **form.cleaned_data)
            messages.success(request, "Saved. New conversations use these settings.")
            return redirect(request.path)
    return render(request, "console/settings.html", {"catalog": catalog, "form": form})


@catalog_view
def keys(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if request.method == "POST":
        # Carried over a redirect, so that a reload makes no second key. The session would put it in the database.
        key, response = ApiKey.issue(catalog, request.POST.get("name", "").replace("\0", "")), redirect(request.path)
        response.set_signed_cookie(
            NEW_KEY_COOKIE,
            key,
            max_age=NEW_KEY_SECONDS,
            path=request.path,
            secure=request.is_secure(),
            httponly=True,
            samesite="Strict",
        )
        return response
    new_key = request.get_signed_cookie(NEW_KEY_COOKIE, None, max_age=NEW_KEY_SECONDS)
    page = render(request, "console/keys.html", {"catalog": catalog, "new_key": new_key})
    page.delete_cookie(NEW_KEY_COOKIE, request.path, samesite="Strict")
    return page


@catalog_view
@require_POST
def revoke_key(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    catalog.api_keys.filter(pk=pk).delete()
    messages.success(request, "The key is revoked.")
    return redirect("console:keys", catalog.slug)


@catalog_view
@require_safe
def export(request: HttpRequest, catalog: Catalog) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    exporting.export(catalog, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{catalog.slug}.zip")


@catalog_view
@require_POST
def delete(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if request.POST.get("slug", "").strip() != catalog.slug:
        messages.error(request, f"Nothing was deleted. To confirm, type {catalog.slug} exactly.")
        return redirect("console:settings", catalog.slug)
    lifecycle.delete(catalog)
    messages.success(request, f"{catalog} is deleted.")
    return redirect("console:home")
