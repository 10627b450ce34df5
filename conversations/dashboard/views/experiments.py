"""A/B tests: admins run them, and analysts read them."""

from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from conversations.accounts.access import admins_only, is_admin
from conversations.catalog.models import Catalog
from conversations.common import figures
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.dashboard.models import ArmTotal
from conversations.dashboard.tables import Table, number, respond, share, with_margin, words
from conversations.dashboard.tallying import NO_SUMS, end_experiment
from conversations.dashboard.views.common import catalog_view, counted
from conversations.experiments import arms, verdict
from conversations.experiments.models import Arm
from conversations.experiments.verdict import Sums


class ExperimentForm(forms.Form):
    name = forms.CharField(max_length=100)
    first = forms.ChoiceField(label="Arm A")
    second = forms.ChoiceField(label="Arm B")
    share = forms.IntegerField(label="People in arm B, in per cent", initial=50, min_value=1, max_value=99)

    def __init__(self, data: Any, catalog: Catalog) -> None:
        super().__init__(data)
        self._options = {
            f"{version.number}/{name}": (name, version)
            for version in catalog.versions.filter(pruned=False).order_by("-active", "-number")
            for name in version.strategies
            if version.is_usable
        }
        for at, name in enumerate(("first", "second")):
            choices = [(key, f"{strategy}, {version}") for key, (strategy, version) in self._options.items()]
            self.fields[name].choices = choices  # type: ignore[attr-defined]
            self.fields[name].initial = list(self._options)[at : at + 1]

    def arms(self) -> list[Arm]:
        given = self.cleaned_data
        chosen = (self._options[given["first"]], 100 - given["share"]), (self._options[given["second"]], given["share"])
        return [Arm(strategy=strategy, version=version, share=weight) for (strategy, version), weight in chosen]


@catalog_view
def experiments(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if request.method == "POST" and not is_admin(request):
        raise PermissionDenied
    form = ExperimentForm(posted(request), catalog)
    if form.is_valid():
        return redirect(
            "dashboard:experiment", catalog.slug, arms.begin(catalog, form.cleaned_data["name"], form.arms()).pk
        )
    running = catalog.experiments.filter(ended_at=None).exists()
    context = {
        "catalog": catalog,
        "form": form,
        "page": page_of(request, catalog.experiments.all(), 15),
        "running": running,
    }
    return render(request, "dashboard/experiments.html", context)


@catalog_view
@require_safe
def report(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    context, experiment = counted(catalog), get_object_or_404(catalog.experiments, pk=pk)
    compared = list(experiment.arms.select_related("version"))
    stored = dict(ArmTotal.objects.filter(arm__in=compared).values_list("arm", "sums"))
    sums = [stored.get(arm.pk, NO_SUMS) for arm in compared]
    names = [f"{letter}: {arm}" for letter, arm in zip("AB", compared, strict=True)]
    rates, turns = [Sums(*row[1:4]) for row in sums], [Sums(*row[4:]) for row in sums]
    rows = [
        [
            words(names[at]),
            share(arm.share, sum(other.share for other in compared)),
            number(round(rates[at].people)),
            number(round(sums[at][0])),
            *with_margin(rates[at].estimate(), ".1%"),
            *with_margin(turns[at].estimate(), ".2f"),
        ]
        for at, arm in enumerate(compared)
    ]
    header = ["Arm", "Share", "People", "Conversations", "Success rate", "± 95%", "Turns to success", "± 95%"]
    best = verdict.winner(rates)
    context |= {
        "experiment": experiment,
        "stalled": not experiment.ended_at and not all(arm.version.is_usable for arm in compared),
        "winner": None if best is None else names[best],
        "too_few": min(rate.people for rate in rates) < verdict.FEWEST_PEOPLE,
        "fewest": verdict.FEWEST_PEOPLE,
        "table": Table(
            "arms", "Arms", "Each person counts once, with the average of their own conversations.", header, rows
        ),
        "figures": [
            *_figure("success", "Success rate", "Higher is better.", names, rates, ".0%"),
            *_figure("turns", "Turns to success", "Lower is better.", names, turns, ".1f"),
        ],
    }
    return respond(request, "dashboard/experiment.html", context)


@admins_only
@catalog_view
@require_POST
def end(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    end_experiment(get_object_or_404(catalog.experiments, pk=pk))
    return redirect("dashboard:experiment", catalog.slug, pk)


def _figure(
    name: str, title: str, reading: str, arm_names: list[str], sums: list[Sums], style: str
) -> list[figures.Figure]:
    """None until some arm has two people."""
    traces = [
        figures.bars(arm, [arm], [estimate.mean], error_y=figures.intervals([estimate.margin]))
        for arm, arm_sums in zip(arm_names, sums, strict=True)
        if (estimate := arm_sums.estimate())
    ]
    reading += " Whiskers are 95% intervals."
    return (
        [figures.figure(name, title, reading, traces, showlegend=False, yaxis=figures.axis(tickformat=style))]
        if traces
        else []
    )
