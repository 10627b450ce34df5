"""The questions that an owner writes."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from conversations.catalog import shaping
from conversations.catalog.models import Catalog, OwnQuestion
from conversations.common.errors import RefusedError
from conversations.common.forms import posted
from conversations.console.finder.forms import QuestionForm, answer_forms
from conversations.console.views.common import catalog_view
from conversations.serving.served import served_model


@catalog_view
def edit(request: HttpRequest, catalog: Catalog, pk: int | None = None) -> HttpResponse:
    """Only the Save button saves. Whatever else sends the form gets it back, with its counts brought up to date."""
    question = OwnQuestion(catalog=catalog) if pk is None else get_object_or_404(catalog.own_questions, pk=pk)
    served, saving = served_model(catalog), "save" in request.POST and not request.htmx  # type: ignore[attr-defined]
    form = QuestionForm(posted(request), instance=question)
    form.fields["text"].required = saving or not form.is_bound
    answers = answer_forms(posted(request), question, served, saving)
    if saving and form.is_valid() and answers.is_valid():
        try:
            shaping.save_question(question, (answer.answer_fields() for answer in answers.ordered_forms))
        except RefusedError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, f"“{question}” is saved.")
            return redirect("console:finder", catalog.slug)
    context = {"catalog": catalog, "form": form, "answers": answers, "on_offer": served.graph.offer_count}
    return render(request, "console/own_question.html", context)


@catalog_view
@require_POST
def move(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    shaping.move_question(get_object_or_404(catalog.own_questions, pk=pk), to_first=request.POST.get("to") == "first")
    return redirect("console:finder", catalog.slug)


@catalog_view
@require_POST
def delete(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    shaping.delete_question(question := get_object_or_404(catalog.own_questions, pk=pk))
    messages.success(request, f"“{question}” is deleted.")
    return redirect("console:finder", catalog.slug)
