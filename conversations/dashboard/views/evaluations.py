"""Asking for evaluations, watching them, and choosing some to compare."""

from collections import defaultdict

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from conversations.accounts.access import admins_only
from conversations.catalog.models import Catalog, QuestionStyle
from conversations.common.errors import REFUSALS, RefusedError
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.dashboard.results import table_and_figures
from conversations.dashboard.tables import respond
from conversations.dashboard.views.common import catalog_view
from conversations.experiments.models import results_of, status_of
from conversations.experiments.plan import MOST_NOISE, Plan, Protocol, usual_protocol, usual_style
from conversations.experiments.tasks import EVALUATE, cancel_evaluation, queue_evaluation
from conversations.jobs import queue
from conversations.jobs.models import Job
from engine.registry import STRATEGIES

MOST_COMPARED = 10
SWEEP_SAMPLE = 3000


class PlanForm(forms.Form):
    strategies = forms.MultipleChoiceField(
        choices=[(name, name) for name in STRATEGIES], widget=forms.CheckboxSelectMultiple
    )
    protocol = forms.ChoiceField(choices=Protocol)
    questions = forms.CharField(
        label="Numbers of questions",
        initial="3, 5, 10",
        max_length=100,
        help_text="The multi-round protocol ignores these.",
    )
    noises = forms.CharField(
        label="Wrong answers, in per cent", initial="0", max_length=100, help_text="Such as 0, 10."
    )
    style = forms.ChoiceField(
        label="Question style", choices=[("", "As is usual for the protocol"), *QuestionStyle.choices], required=False
    )
    sample = forms.IntegerField(
        label="Conversations in each run",
        initial=1000,
        min_value=1,
        required=False,
        help_text="Empty means every test pair, or 1,000 shoppers.",
    )

    def clean_questions(self) -> list[int]:
        return sorted(
            {forms.IntegerField().clean(part) for part in self.cleaned_data["questions"].replace(",", " ").split()}
        )

    def clean_noises(self) -> list[float]:
        parts = self.cleaned_data["noises"].replace(",", " ").replace("%", " ").split()
        shares = sorted({forms.FloatField().clean(part) / 100 for part in parts})
        if not shares or shares[0] < 0 or shares[-1] > MOST_NOISE:
            raise forms.ValidationError(f"Each share must be between 0 and {100 * MOST_NOISE:g} per cent.")
        return shares


@catalog_view
def evaluations(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    form = PlanForm(posted(request), initial={"strategies": catalog.strategies, "protocol": usual_protocol(catalog)})
    if form.is_valid():
        given = form.cleaned_data
        given["style"] = given["style"] or usual_style(catalog, given["strategies"], given["protocol"])
        try:
            return redirect("dashboard:evaluation", catalog.slug, queue_evaluation(catalog, Plan(**given)).pk)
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
    style = usual_style(catalog, [catalog.strategy], Protocol.FIXED)
    plan = Plan([catalog.strategy], [catalog.questions], style=style, sample=SWEEP_SAMPLE, sweep=True)
    return redirect("dashboard:evaluation", catalog.slug, queue_evaluation(catalog, plan).pk)


@catalog_view
@require_safe
def evaluation(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    queue.recover()
    evaluation = get_object_or_404(catalog.evaluations, pk=pk)
    jobs = evaluation.jobs()
    results, active = results_of(jobs), [job for job in jobs if job.is_active]
    context = {
        "catalog": catalog,
        "evaluation": evaluation,
        "status": status_of(jobs),
        "errors": list(dict.fromkeys(job.error for job in jobs if job.error)),
        "has_worker": queue.has_worker(EVALUATE),
        "best": next((result for result in results if result.get("clearly_best")), None),
    }
    if active:
        # The page shows one bar for all of its jobs.
        context["job"] = job = max(active, key=lambda job: job.status == "running")
        job.progress = sum(other.progress for other in jobs[1:]) / len(evaluation.plan["strategies"])
    return respond(request, "dashboard/evaluation.html", context | table_and_figures({evaluation: results}))


@catalog_view
@require_safe
def compare(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    ids = [int(text) for text in request.GET.getlist("id") if text.isdecimal() and len(text) < 18]
    chosen = catalog.evaluations.filter(pk__in=ids[:MOST_COMPARED]).order_by("pk")
    if len({(evaluation.plan["protocol"], evaluation.plan["sweep"]) for evaluation in chosen}) != 1:
        raise RefusedError("Tick some evaluations of one protocol, or some sweeps, to compare them.")
    results = {evaluation: results_of(evaluation.jobs()) for evaluation in chosen}
    compared = [evaluation for evaluation in chosen if results[evaluation]]
    digests = [evaluation.data.get("digest") for evaluation in compared]
    context = {
        "catalog": catalog,
        "compared": compared,
        "data_differed": len(set(filter(None, digests))) > 1,
        "data_unknown": len(compared) > 1 and not all(digests),
    }
    return respond(request, "dashboard/evaluation.html", context | table_and_figures(results))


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
