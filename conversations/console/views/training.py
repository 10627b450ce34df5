"""Retraining, watching it, and choosing the version that serves."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from conversations.catalog.models import Catalog
from conversations.catalog.tasks import IMPORT
from conversations.common import figures
from conversations.common.forms import posted
from conversations.console.views.common import catalog_view
from conversations.jobs import queue
from conversations.jobs.models import Job
from conversations.training import versions
from conversations.training.models import TrainingSettings
from conversations.training.tasks import TRAIN, queue_training
from engine.registry import STRATEGIES

ROWS_SHOWN = 15
POINTS_DRAWN = 300
_PART_NAMES = {"taste": "taste factors (rfcr-plus)", "qmf": "QMF (rfcr)"}


class TrainingForm(forms.ModelForm[TrainingSettings]):
    strategies = forms.MultipleChoiceField(
        choices=[(name, name) for name in STRATEGIES],
        widget=forms.CheckboxSelectMultiple,
        help_text="Only these are trained, and can be chosen for a conversation.",
    )
    strategy = forms.ChoiceField(label="Default strategy", choices=[(name, name) for name in STRATEGIES])
    field_order = ["strategies", "strategy"]

    class Meta:
        model = TrainingSettings
        fields = ["every_hours", "dimensions", "regularisation", "sweeps", "qmf_iterations"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        default, serving = given.get("strategy"), self.instance.catalog.versions.filter(active=True).first()
        if default not in given.get("strategies", [default]):
            self.add_error("strategy", "Tick it above as well.")
        elif serving and default and default not in serving.strategies:
            self.add_error("strategy", f"Enable {default} and retrain first. Then it can become the default.")
        return given


@catalog_view
@require_safe
def overview(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    queue.recover()
    jobs = list(Job.objects.filter(kind=TRAIN.name, subject=catalog.subject)[:ROWS_SHOWN])
    context = {
        "catalog": catalog,
        "jobs": jobs,
        "job": jobs[0] if jobs else None,
        "curves": _loss_curves(jobs[0]) if jobs else (),
        "has_worker": queue.has_worker(TRAIN),
        "versions": catalog.versions.order_by("pruned", "-number")[:ROWS_SHOWN],
        "serving": catalog.versions.filter(active=True).first(),
    }
    return render(request, "console/training.html", context)


@catalog_view
@require_POST
def retrain(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    queue_training(catalog)
    return redirect("console:training", catalog.slug)


@catalog_view
@require_POST
def cancel(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, subject=catalog.subject, pk=pk)
    queue.cancel(job)
    if job.kind == IMPORT.name:
        return redirect("console:import", catalog.slug, job.pk)
    return redirect("console:training", catalog.slug)


@catalog_view
@require_POST
def activate(request: HttpRequest, catalog: Catalog, number: int) -> HttpResponse:
    versions.activate(version := get_object_or_404(catalog.versions, number=number))
    messages.success(
        request, f"New conversations now use {version}, with {versions.default_strategy(catalog, version)}."
    )
    return redirect("console:training", catalog.slug)


@catalog_view
def edit_settings(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    chosen = {"strategies": catalog.strategies, "strategy": catalog.strategy}
    form = TrainingForm(posted(request), instance=TrainingSettings.of(catalog), initial=chosen)
    if not form.is_valid():
        return render(request, "console/training_settings.html", {"catalog": catalog, "form": form})
    with transaction.atomic():
        form.save()
        catalog.change(**{name: form.cleaned_data[name] for name in chosen})
    messages.success(request, "Saved. The next training uses these settings.")
    return redirect("console:training", catalog.slug)


def _loss_curves(job: Job) -> list[figures.Figure]:
    curves = []
    for part, losses in job.details.get("losses", {}).items():
        stride = 1 + len(losses) // POINTS_DRAWN
        trace = figures.line("loss", range(1, len(losses) + 1, stride), losses[::stride], mode="lines")
        title, reading = f"Loss: {_PART_NAMES.get(part, part)}", "It should fall, and then level out."
        curves.append(figures.figure(f"loss-{part}", title, reading, [trace], 220, xaxis=figures.axis("Epoch")))
    return curves
