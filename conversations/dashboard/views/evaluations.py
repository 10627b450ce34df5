"""Asking for evaluations, watching them, and comparing their results."""

from collections import defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from conversations.accounts.access import admins_only
from conversations.catalog.models import Catalog, QuestionStyle
from conversations.common import figures
from conversations.common.errors import REFUSALS, RefusedError
from conversations.common.figures import Figure
from conversations.common.paging import page_of
from conversations.dashboard.tables import Cell, Table, number, respond, with_margin, words
from conversations.dashboard.views.common import catalog_view
from conversations.experiments.models import Evaluation, results_of, status_of
from conversations.experiments.plan import Plan
from conversations.experiments.tasks import EVALUATE, cancel_evaluation, queue_evaluation
from conversations.jobs import queue
from conversations.jobs.models import Job
from engine.evaluation.metrics import Estimate
from engine.evaluation.protocols import Protocol
from engine.registry import STRATEGIES

MOST_COMPARED = 10
SWEEP_SAMPLE = 3000


class PlanForm(forms.Form):
    strategies = forms.MultipleChoiceField(
        choices=[(name, name) for name in STRATEGIES], widget=forms.CheckboxSelectMultiple
    )
    protocol = forms.ChoiceField(
        choices=[
            (Protocol.FIXED, "Fixed: some questions, then one list"),
            (Protocol.MULTI_ROUND, "Multi-round: until it is found"),
        ]
    )
    questions = forms.CharField(
        label="Numbers of questions", initial="3, 5, 10", max_length=100, help_text="For the fixed protocol."
    )
    noises = forms.CharField(
        label="Wrong answers, in per cent", initial="0", max_length=100, help_text="Such as 0, 10."
    )
    style = forms.ChoiceField(label="Question style", choices=QuestionStyle)
    sample = forms.IntegerField(
        label="Conversations in each run",
        initial=1000,
        min_value=1,
        required=False,
        help_text="Empty means every test pair.",
    )

    def clean_questions(self) -> list[int]:
        return sorted(
            {forms.IntegerField().clean(part) for part in self.cleaned_data["questions"].replace(",", " ").split()}
        )

    def clean_noises(self) -> list[float]:
        parts = self.cleaned_data["noises"].replace(",", " ").replace("%", " ").split()
        return sorted({forms.FloatField().clean(part) / 100 for part in parts})


@catalog_view
def evaluations(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    form = PlanForm(request.POST if request.method == "POST" else None, initial={"strategies": catalog.strategies})
    if form.is_valid():
        try:
            return redirect(
                "dashboard:evaluation", catalog.slug, queue_evaluation(catalog, Plan(**form.cleaned_data)).pk
            )
        except REFUSALS as error:
            form.add_error(None, str(error))
    queue.recover()
    page, jobs = page_of(request, catalog.evaluations.all(), 15), defaultdict(list)
    for job in Job.objects.filter(subject__startswith=f"{catalog.subject}/").defer("details"):
        jobs[job.arguments["evaluation"]].append(job)
    rows = [(evaluation, status_of(jobs[evaluation.pk])) for evaluation in page]
    return render(request, "dashboard/evaluations.html", {"catalog": catalog, "form": form, "page": page, "rows": rows})


@catalog_view
@require_POST
def sweep(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    style = (
        catalog.question_style
        if catalog.question_style in STRATEGIES[catalog.strategy].styles
        else QuestionStyle.YES_NO.value
    )
    plan = Plan([catalog.strategy], [catalog.questions], style=style, sample=SWEEP_SAMPLE, sweep=True)
    return redirect("dashboard:evaluation", catalog.slug, queue_evaluation(catalog, plan).pk)


@catalog_view
@require_safe
def evaluation(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    queue.recover()
    own = get_object_or_404(catalog.evaluations, pk=pk)
    jobs = own.jobs()
    results, active = results_of(jobs), [job for job in jobs if job.is_active]
    context = {
        "catalog": catalog,
        "evaluation": own,
        "status": status_of(jobs),
        "errors": list(dict.fromkeys(job.error for job in jobs if job.error)),
        "has_worker": queue.has_worker(EVALUATE),
        "best": next((result for result in results if result.get("clearly_best")), None),
    }
    if active:
        # The page shows one bar for all of its jobs.
        context["job"] = job = max(active, key=lambda job: job.status == "running")
        job.progress = sum(other.progress for other in jobs[1:]) / len(own.plan["strategies"])
    return respond(request, "dashboard/evaluation.html", context | _presented({own: results}))


@catalog_view
@require_safe
def compare(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    ids = [int(text) for text in request.GET.getlist("id") if text.isdecimal() and len(text) < 18]
    chosen = catalog.evaluations.filter(pk__in=ids[:MOST_COMPARED]).order_by("pk")
    if len({(own.plan["protocol"], own.plan["sweep"]) for own in chosen}) != 1:
        raise RefusedError("Tick some evaluations of one protocol, or some sweeps, to compare them.")
    return respond(
        request,
        "dashboard/evaluation.html",
        {"catalog": catalog} | _presented({own: results_of(own.jobs()) for own in chosen}),
    )


@catalog_view
@require_POST
def cancel(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    cancel_evaluation(get_object_or_404(catalog.evaluations, pk=pk))
    return redirect("dashboard:evaluation", catalog.slug, pk)


@admins_only
@catalog_view
@require_POST
def adopt_split(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    results = results_of(get_object_or_404(catalog.evaluations, pk=pk).jobs())
    if not (best := next((result for result in results if result.get("clearly_best")), None)):
        raise RefusedError("This evaluation found no split that is clearly best.")
    catalog.change(questions=best["questions"], local_questions=best["local_questions"])
    messages.success(
        request, f"New conversations now use Q1 = {best['local_questions']} of {best['questions']} questions."
    )
    return redirect("dashboard:evaluation", catalog.slug, pk)


def _presented(results: dict[Evaluation, list[dict[str, Any]]]) -> dict[str, Any]:
    rows = [(evaluation, result) for evaluation, own in results.items() for result in own]
    if not rows:
        return {}
    plan, metrics = Plan(**rows[0][0].plan), sorted(rows[0][1]["metrics"], key=_METRIC_ORDER.index)
    varied = (
        ("local_questions", "Q1")
        if plan.sweep
        else ("questions", "Questions")
        if plan.protocol == Protocol.FIXED
        else None
    )
    header = ["No.", "Strategy", *(varied[1:] if varied else ()), "Wrong answers", "Sample"]
    cells = [
        [
            number(evaluation.pk),
            words(_method(evaluation, result)),
            *([number(result[varied[0]])] if varied else []),
            Cell(result["noise"], f"{100 * result['noise']:g}%", numeric=True),
            number(result["conversations"]),
            *(cell for metric in metrics for cell in with_margin(Estimate(*result["metrics"][metric]))),
        ]
        for evaluation, result in rows
    ]
    header += [name for metric in metrics for name in (metric, "± 95%")]
    reading = "Each figure is followed by the margin of its 95% interval, which counts users, not conversations."
    plotted = [plan.headline, "ndcg@10" if plan.protocol == Protocol.FIXED else "average_turns"]
    return {
        "table": Table("results", "Results", reading, header, cells),
        "figures": [_figure(metric, rows, varied, named=len(results) > 1) for metric in plotted],
    }


_METRIC_ORDER = ["hit@10", "recall@10", "map@10", "mrr", "ndcg@10", "sr@5", "sr@10", "sr@15", "average_turns"]
_READINGS = {
    "hit@10": "How often the wanted item was in the list.",
    "ndcg@10": "How well the list matches everything that the user went on to rate: long-term taste.",
    "sr@15": "How often the wanted item was found within 15 turns.",
    "average_turns": "Turns until it was found, with 15 for a failure. Lower is better.",
}


def _method(evaluation: Evaluation, result: dict[str, Any]) -> str:
    screens = evaluation.plan["style"] == QuestionStyle.CHOICE
    return f"{result['strategy']}{' with screens' if screens else ''}"


def _figure(
    metric: str, rows: list[tuple[Evaluation, dict[str, Any]]], varied: tuple[str, str] | None, named: bool
) -> Figure:
    series = defaultdict(list)
    for evaluation, result in rows:
        name = (
            _method(evaluation, result)
            + f", {100 * result['noise']:g}% wrong" * (result["noise"] > 0)
            + f" ({evaluation.pk})" * named
        )
        series[name].append((result[varied[0]] if varied else name, *result["metrics"][metric]))
    is_curve = any(len(points) > 1 for points in series.values())
    traces = []
    for name, points in series.items():
        x, means, margins = zip(*points, strict=True)
        draw = figures.line if is_curve else figures.bars
        traces.append(draw(name, x if is_curve else [name], means, error_y=figures.intervals(margins)))
    reading = f"{_READINGS[metric]} Whiskers are 95% intervals."
    x_axis = figures.axis(varied[1], dtick=1) if is_curve and varied else {}
    return figures.figure(
        metric, metric, reading, traces, 360, showlegend=is_curve, xaxis=x_axis, yaxis=figures.axis(rangemode="tozero")
    )
