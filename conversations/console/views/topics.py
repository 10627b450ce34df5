"""The page on which an owner makes questions from descriptions, and marks the items that are in doubt."""

import re
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from conversations.catalog import topics
from conversations.catalog.models import Catalog, Item, Listing, Topic
from conversations.catalog.text import spelling_key
from conversations.common.errors import RefusedError
from conversations.console.views.common import catalog_view
from conversations.jobs import queue
from conversations.jobs.models import Job
from conversations.serving.served import ServedModel, served_model
from conversations.serving.tasks import LABEL, queue_labelling
from conversations.serving.topics import has_proposals_ready, proposals
from conversations.training import topics as labels

TO_MARK = 5
ANSWERS = {"yes": True, "no": False, "undo": None}


class Summary(NamedTuple):
    topic: Topic
    items: int  # on offer that have it
    marks: int


@catalog_view
@require_safe
def show(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if not catalog.versions.filter(active=True).exists():
        return redirect("console:finder", catalog.slug)  # which says what is missing
    queue.recover()
    served, in_use = served_model(catalog), list(topics.in_use(catalog))
    taken = {spelling_key(name) for topic in in_use for name in (topic.words, topic.attribute.value)}
    opened = next((topic for topic in in_use if str(topic.pk) == request.GET.get("topic")), None)
    opened = opened or next(iter(in_use), None)
    job = Job.objects.filter(kind=LABEL.name, subject=catalog.subject).first()
    # Finding them takes a second or two, so at first the page comes without them and then asks again.
    proposed = proposals(served) if has_proposals_ready(served) or "proposals" in request.GET else None
    context = {
        "catalog": catalog,
        "summaries": [_summary(topic, served) for topic in in_use],
        "opened": opened,
        "doubtful": _doubtful(opened, served) if opened else [],
        "proposals": proposed and [one for one in proposed if spelling_key(one.words) not in taken],
        "job": job,
        "waits_for_worker": job and job.is_active and not queue.has_worker(LABEL),
        "has_encoder": bool(served.graph.texts.encoder),
        "is_full": len(in_use) >= topics.MOST_TOPICS,
        "longest": Topic.LONGEST,
    }
    return render(request, "console/topics.html", context)


@catalog_view
@require_POST
def add(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    try:
        topic = topics.add(catalog, request.POST.get("name", ""))
    except RefusedError as error:
        messages.error(request, str(error))
        return redirect("console:topics", catalog.slug)
    queue_labelling(catalog)
    return _back_to(catalog, topic)


@catalog_view
@require_POST
def mark(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    topic, number = get_object_or_404(topics.in_use(catalog), pk=pk), request.POST.get("item", "")
    if (answer := request.POST.get("answer", "")) not in ANSWERS:
        raise RefusedError(f"Answer with one of: {', '.join(ANSWERS)}.")
    item = get_object_or_404(Item.objects.current(catalog), pk=int(number) if re.fullmatch(r"\d{1,18}", number) else 0)
    labels.mark(catalog, topic, item, ANSWERS[answer])
    queue_labelling(catalog)
    if request.POST.get("from") == "item":
        return redirect(reverse("console:item", args=[catalog.slug, item.pk], fragment="topics"))
    return _back_to(catalog, topic)


@catalog_view
@require_POST
def rename(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    topic = get_object_or_404(topics.in_use(catalog), pk=pk)
    try:
        topics.rename(catalog, topic, request.POST.get("name", ""))
    except RefusedError as error:
        messages.error(request, str(error))
    return _back_to(catalog, topic)


@catalog_view
@require_POST
def remove(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    topic = get_object_or_404(topics.in_use(catalog), pk=pk)
    labels.remove(catalog, topic)
    messages.success(request, f"“{topic}” is removed, with its labels and your marks.")
    return redirect("console:topics", catalog.slug)


def _summary(topic: Topic, served: ServedModel) -> Summary:
    row, marks = served.attribute_rows.get(topic.attribute_id), topic.attribute.marks.exclude(corrected=None)
    return Summary(topic, 0 if row is None else int(served.graph.support[row]), marks.count())


def _doubtful(topic: Topic, served: ServedModel) -> list[Listing]:
    marked = set(topic.attribute.marks.exclude(corrected=None).values_list("item_id", flat=True))
    items = served.on_offer([item for item in topic.doubtful if item not in marked])[:TO_MARK]
    listings = Listing.objects.current(served.catalog).filter(item__in=items)
    return sorted(listings, key=lambda listing: items.index(listing.item_id))


def _back_to(catalog: Catalog, topic: Topic) -> HttpResponse:
    return redirect(reverse("console:topics", args=[catalog.slug], query={"topic": topic.pk}, fragment="topic"))
