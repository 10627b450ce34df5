"""Merging a facet's values, grouping them by a term, and splitting them again."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods

from conversations.catalog import editing, limits
from conversations.catalog.grouping import LONGEST_TERM, Grouping, phrase_of
from conversations.catalog.merging import Survey
from conversations.catalog.models import Catalog, Facet, FacetKind
from conversations.catalog.nouns import default_noun
from conversations.catalog.text import is_placeholder, search_key, tidy
from conversations.common.errors import RefusedError
from conversations.common.paging import page_of
from conversations.console.views.common import catalog_view

Change = Callable[[Grouping], Grouping]


class NameField(forms.CharField):
    def __init__(self) -> None:
        super().__init__(max_length=limits.VALUE_LENGTH, required=False)

    def to_python(self, value: Any) -> str:
        return tidy(super().to_python(value) or "")


class RegroupForm(forms.Form):
    """Each of the page's forms fills in one of these."""

    into = NameField()
    term = NameField()
    split = NameField()
    apart = NameField()
    all_terms = forms.BooleanField(required=False)

    def change(self, values: list[str], offered_terms: Callable[[], list[str]]) -> tuple[Change, str]:
        """The change, and how to tell the owner of it."""
        if not self.is_valid():
            raise RefusedError(f"A name must be plain text of at most {limits.VALUE_LENGTH} characters.")
        into, term, split, apart = (self.cleaned_data[name] for name in ("into", "term", "split", "apart"))
        if split:
            return lambda grouping: grouping.split(split), f"“{split}” is split."
        if apart:
            return lambda grouping: grouping.apart(apart), f"“{apart}” is asked as itself."
        if self.cleaned_data["all_terms"]:
            terms = offered_terms()
            return lambda grouping: grouping.with_terms(terms), "The values are asked by their groups."
        if "term" in self.data:
            if not 0 < len(phrase_of(term)) <= LONGEST_TERM or is_placeholder(term):
                raise RefusedError(f"Write one to {LONGEST_TERM} words that the values share.")
            return lambda grouping: grouping.with_terms([term]), f"Values with “{term}” in them are asked as one."
        if len(values) < (1 if into else 2):
            raise RefusedError("Tick two or more values to merge.")
        name = NameField().clean(into or values[0][: limits.VALUE_LENGTH])
        if is_placeholder(name):
            raise RefusedError(f"“{name}” stands for a missing value. Choose another name.")
        return lambda grouping: grouping.merged(values, name), f"They are asked as “{name}”."


@catalog_view
@require_http_methods(["GET", "HEAD", "POST"])
def merge(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    facet = get_object_or_404(Facet.objects.current(catalog), pk=pk)
    if request.method == "POST":
        _regroup(request, catalog, facet)
        return redirect(request.get_full_path())
    survey, words = Survey.of(catalog, facet), search_key(request.GET.get("q", "")).split()
    found = [
        group
        for group in survey.groups
        if any(all(word in search_key(value) for word in words) for value in (group.name, *group.values))
    ]
    context = {"catalog": catalog, "noun": facet.label or default_noun(facet.name), "page": page_of(request, found)}
    offers = {} if words else {"spellings": survey.spellings(), "terms": survey.terms()}
    return render(request, "console/merge.html", context | offers)


def _regroup(request: HttpRequest, catalog: Catalog, facet: Facet) -> None:
    values = [tidy(value) for value in request.POST.getlist("value") if value.strip() and "\0" not in value]
    try:
        if facet.kind == FacetKind.NUMBER:
            raise RefusedError("Numbers are asked as ranges, which can’t be merged.")
        change, outcome = RegroupForm(request.POST).change(values, lambda: Survey.of(catalog, facet).terms())
        editing.regroup(catalog, facet, change)
    except RefusedError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, outcome)
