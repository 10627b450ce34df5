"""Upload, preview, confirm, watch, read the report."""

from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from conversations.accounts.access import admins_only
from conversations.catalog import lifecycle
from conversations.catalog.importing.mapping import SAMPLED_ROWS
from conversations.catalog.importing.options import Options
from conversations.catalog.importing.sources import Sources
from conversations.catalog.models import Catalog
from conversations.catalog.tasks import IMPORT, bad_rows_file
from conversations.common.errors import RefusedError
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.console.import_forms import MappingForm, NewCatalogForm, UploadForm
from conversations.console.models import Upload
from conversations.console.views.common import catalog_view
from conversations.jobs import queue
from conversations.jobs.models import Job, Status
from conversations.training.tasks import TRAIN


@admins_only
def new_catalog(request: HttpRequest) -> HttpResponse:
    form = NewCatalogForm(posted(request), request.FILES or None)
    if not form.is_valid():
        return render(request, "console/new_catalog.html", {"form": form})
    catalog = lifecycle.create(form.free_slug(), form.cleaned_data["name"])
    return redirect("console:preview", catalog.slug, Upload.store(catalog, form.uploaded()).pk)


@catalog_view
def upload(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES or None)
    if form.is_valid():
        return redirect("console:preview", catalog.slug, Upload.store(catalog, form.uploaded()).pk)
    queue.recover()
    jobs = Job.objects.filter(kind=IMPORT.name, subject=catalog.subject)
    return render(
        request, "console/imports.html", {"catalog": catalog, "form": form, "page": page_of(request, jobs, 10)}
    )


@catalog_view
def preview(request: HttpRequest, catalog: Catalog, pk: UUID) -> HttpResponse:
    if not (upload := Upload.objects.filter(catalog=catalog, pk=pk).first()):
        return redirect("console:imports", catalog.slug)  # imported already, and reached by the back button
    options = Options(**upload.options or _habits(catalog))
    try:
        readings = Sources(upload.paths(), options, catalog, SAMPLED_ROWS).readings
    except RefusedError as error:
        upload.discard()
        messages.error(request, str(error))
        if not catalog.generation and not Job.objects.filter(subject=catalog.subject).exists():
            lifecycle.delete(catalog)  # it was made for this upload
            return redirect("console:new-catalog")
        return redirect("console:imports", catalog.slug)
    form = MappingForm(posted(request), readings, options, catalog)
    if form.is_valid():
        upload.options = asdict(form.options())
        upload.save(update_fields=["options"])
        arguments = {"catalog": catalog.pk, "stored": upload.files, "options": upload.options, "files": str(upload)}
        job, _ = queue.enqueue(
            IMPORT, catalog.subject, upload=str(upload.pk), train=form.cleaned_data["train"], **arguments
        )
        if job.arguments.get("upload") == str(upload.pk):
            return redirect("console:import", catalog.slug, job.pk)
        form.add_error(None, "Another import of this catalogue is under way. Confirm again when it has ended.")
    return render(request, "console/preview.html", {"catalog": catalog, "form": form})


def _habits(catalog: Catalog) -> dict[str, Any]:
    """From the last import. Hiding what is missing is not one, since the next file may hold only a few items."""
    last = Job.objects.filter(kind=IMPORT.name, subject=catalog.subject, status=Status.DONE).first()
    return {"hide_sold_out": last.arguments["options"].get("hide_sold_out", False)} if last else {}


@catalog_view
@require_safe
def report(request: HttpRequest, catalog: Catalog, pk: int) -> HttpResponse:
    queue.recover()
    job = get_object_or_404(Job, kind=IMPORT.name, subject=catalog.subject, pk=pk)
    # The upload goes only after training is queued, so this reads the two in the order that leaves no gap.
    upload = Upload.objects.filter(pk=job.arguments.get("upload")).first()
    training = Job.objects.filter(kind=TRAIN.name, subject=catalog.subject, pk__gt=job.pk).first()
    context = {
        "catalog": catalog,
        "job": job,
        "upload": upload,
        "training": training,
        "watching": job.is_active or (upload and job.just_finished) or (training and training.is_active),
        "has_worker": queue.has_worker(IMPORT if job.is_active else TRAIN),
        "trained": catalog.versions.filter(active=True).exists(),
    }
    return render(request, "console/import.html", context)


@catalog_view
@require_safe
def bad_rows(request: HttpRequest, catalog: Catalog, pk: int) -> FileResponse:
    name = bad_rows_file(get_object_or_404(Job, kind=IMPORT.name, subject=catalog.subject, pk=pk))
    if not default_storage.exists(name):
        raise Http404
    return FileResponse(default_storage.open(name), as_attachment=True, filename="bad-rows.csv")
