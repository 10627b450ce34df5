from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone

from conversations.catalog.models import Catalog
from conversations.dashboard.models import Bucket
from conversations.dialogue.models import Origin

SHARED = ("origin", "start", "end", "strategy", "version")


class Filters(forms.Form):
    """Which of a catalogue's conversations a page is about. Kinds are never mixed."""

    origin = forms.ChoiceField(label="Kind", choices=Origin, required=False)
    start = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    end = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))
    strategy = forms.ChoiceField(required=False)
    version = forms.TypedChoiceField(required=False, coerce=int, empty_value=None)

    def __init__(self, query: QueryDict, catalog: Catalog) -> None:
        seen = list(
            Bucket.objects.filter(catalog=catalog).values_list("origin", "strategy", "version__number").distinct()
        )
        origins, strategies, versions = ({row[at] for row in seen} for at in range(3))
        data = query.copy()
        # Until there are real conversations, the page shows those that there are.
        data["origin"] = query.get("origin") or next(
            (kind for kind in ("real", "simulated", "trial") if kind in origins), "real"
        )
        super().__init__(data)
        self.catalog = catalog
        for name, values in (("strategy", strategies), ("version", versions)):
            self.fields[name].choices = [("", "All"), *((value, value) for value in sorted(values))]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        start, end = (self.cleaned_data.get(name) for name in ("start", "end"))
        if any(day and not 1970 <= day.year < 3000 for day in (start, end)):
            raise forms.ValidationError("That date is out of range.")
        if start and end and start > end:
            raise forms.ValidationError("“From” is after “To”.")
        return self.cleaned_data

    def buckets(self) -> QuerySet[Bucket]:
        if not self.is_valid():
            return Bucket.objects.none()
        days = {"day__gte": self.cleaned_data["start"], "day__lte": self.cleaned_data["end"]}
        return Bucket.objects.filter(**self._conditions(days)).order_by("day")

    def conditions_on_conversations(self, started: str) -> dict[str, Any]:
        start, end = self.cleaned_data["start"], self.cleaned_data["end"]
        return self._conditions(
            {f"{started}__gte": start and _midnight(start), f"{started}__lt": end and _midnight(end + timedelta(1))}
        )

    @property
    def query(self) -> str:
        """For links that keep the filters."""
        return urlencode({name: self.data[name] for name in SHARED if self.data.get(name)})

    def link_maker(self) -> Callable[[int], str]:
        """From a key of facts.py to the list of the conversations that have it."""
        address = f"{reverse('dashboard:conversations', args=[self.catalog.slug])}?{self.query}"
        return lambda key: f"{address}&about={key}"

    def _conditions(self, dates: dict[str, Any]) -> dict[str, Any]:
        given = self.cleaned_data
        conditions = {
            "catalog": self.catalog,
            "origin": given["origin"],
            "strategy": given["strategy"],
            "version__number": given["version"],
        }
        return {name: value for name, value in (conditions | dates).items() if value}


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())
