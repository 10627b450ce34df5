"""What each facet is, the wording of questions, and which may be asked."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import Count, F, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from conversations.catalog import editing, ranges
from conversations.catalog.models import Attribute, Catalog, Facet, FacetKind
from conversations.catalog.nouns import default_noun
from conversations.catalog.presenting import labels_of
from conversations.catalog.wording import PLACEHOLDER
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.console.finder.forms import PictureField
from conversations.console.views.common import catalog_view


class FacetForm(forms.ModelForm[Facet]):
    """Whether a facet holds numbers is for its items to decide."""

    kind = forms.ChoiceField(
        choices=[(kind.value, kind.label) for kind in (FacetKind.FACT, FacetKind.OPINION)],
        help_text=Facet._meta.get_field("kind").help_text,
    )

    class Meta:
        model = Facet
        fields = [
            "label",
            "question",
            "prompt",
            "help",
            "placement",
            "kind",
            "unit",
            "limit",
            "merit",
            "asked",
            "shown",
            "variants",
        ]
        help_texts = {
            "help": "Optional. It is shown under each question about this facet.",
            "placement": "“Always” means at some point before the list. Only the rfcr-plus strategy follows this.",
        }

    def __init__(self, data: Any, instance: Facet) -> None:
        super().__init__(data, instance=instance)
        self.fields["label"].widget.attrs["placeholder"] = default_noun(instance.name)
        if instance.kind == FacetKind.NUMBER:
            del self.fields["kind"]
            self.fields["merit"].help_text = "Higher numbers come first. For a rank, set the limit to “at most”."
        else:
            del self.fields["unit"], self.fields["limit"], self.fields["merit"]

    def clean_question(self) -> str:
        question: str = self.cleaned_data["question"]
        if question and PLACEHOLDER not in question:
            raise forms.ValidationError(f"Write {PLACEHOLDER} where the attribute goes.")
        return question


class AttributeForm(forms.ModelForm[Attribute]):
    picture = PictureField(help_text="Optional. It is shown wherever this value is offered as an answer.")

    class Meta:
        model = Attribute
        fields = ["phrase", "picture", "asked"]


@catalog_view
@require_safe
def facets(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    in_use = Q(attributes__in=ranges.attributes_in_use(catalog))
    rows = list(
        Facet.objects.current(catalog)
        .annotate(size=Count("attributes", filter=in_use), example=Min("attributes", filter=in_use))
        .order_by("name")
    )
    labels = labels_of(catalog, [facet.example for facet in rows if facet.example])
    context = {"catalog": catalog, "rows": [(facet, labels.get(facet.example)) for facet in rows]}
    deleted = Facet.objects.with_deleted(catalog).filter(deleted=True, grouping__isnull=True).order_by("name")
    return render(request, "console/facets.html", context | {"deleted": deleted})


@catalog_view
@require_safe
def attributes(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    found = ranges.attributes_in_use(catalog).matching(request.GET.get("q", ""))
    if facet := request.GET.get("facet"):
        found = found.filter(facet__name=facet)
    page = page_of(request, found.order_by("facet__name", F("at_least").asc(nulls_first=True), "value"))
    labels = labels_of(catalog, [attribute.pk for attribute in page])
    context = {"catalog": catalog, "page": page, "rows": [(attribute, labels[attribute.pk]) for attribute in page]}
    in_words = Facet.objects.current(catalog).exclude(kind=FacetKind.NUMBER)
    return render(request, "console/attributes.html", context | {"to_merge": in_words.filter(name=facet).first()})


@catalog_view
def edit_facet(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    form = FacetForm(posted(request), instance=get_object_or_404(Facet.objects.current(catalog), pk=pk))
    return _edit(request, catalog, form, reverse("console:facets", args=[catalog.slug]))


@catalog_view
@require_POST
def delete_facet(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    facet = get_object_or_404(Facet.objects.with_deleted(catalog), pk=pk)
    editing.delete_facet(catalog, facet)
    messages.success(request, f"“{facet}” is off every item, and later imports leave its column out.")
    return redirect("console:facets", catalog.slug)


@catalog_view
@require_POST
def restore_facet(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    facet = get_object_or_404(Facet.objects.with_deleted(catalog), pk=pk)
    editing.restore_facet(catalog, facet)
    messages.success(request, f"“{facet}” is back. Import your file again to give the items their values.")
    return redirect("console:facets", catalog.slug)


@catalog_view
def edit_attribute(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    attribute = get_object_or_404(Attribute.objects.current(catalog), pk=pk)
    back = reverse("console:attributes", args=[catalog.slug], query={"q": attribute.value})
    return _edit(request, catalog, AttributeForm(posted(request), instance=attribute), back)


@catalog_view
@require_POST
def allow_asking(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    attribute = get_object_or_404(Attribute.objects.current(catalog), pk=pk)
    editing.allow_asking(catalog, attribute, request.POST.get("asked") == "yes")
    if attribute.asked and (attribute.facet.deleted or not attribute.facet.asked):
        state = "deleted" if attribute.facet.deleted else "never asked"
        messages.warning(
            request, f"“{attribute}” still won’t be asked, because the facet “{attribute.facet}” is {state}."
        )
    else:
        messages.success(request, f"“{attribute}” {'may be asked again' if attribute.asked else 'will not be asked'}.")
    back = request.POST.get("next", "")
    is_local = back.startswith("/") and url_has_allowed_host_and_scheme(back, None)
    return redirect(back if is_local else reverse("console:attributes", args=[catalog.slug]))


def _edit(request: HttpRequest, catalog: Catalog, form: FacetForm | AttributeForm, back: str) -> HttpResponse:
    if request.GET.get("from") == "finder":
        back = reverse("console:finder", args=[catalog.slug])
    if not form.is_valid():
        context = {"catalog": catalog, "form": form, "back": back, "is_facet": isinstance(form, FacetForm)}
        return render(request, "console/wording.html", context)
    with transaction.atomic():
        form.instance.save(update_fields=form.fields)
        if isinstance(form, FacetForm):
            ranges.reword(form.instance)
        catalog.change()
    messages.success(request, "Saved. Open conversations follow at once.")
    return redirect(back)
