"""Upload, preview, confirm, watch, read the report."""

from dataclasses import asdict, replace
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.files.storage import default_storage
from django.db import transaction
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
from conversations.console.import_forms import MappingForm, NewCatalogForm, UploadForm, free_slug
from conversations.console.models import Upload
from conversations.console.templatetags.importing import without_flags
from conversations.console.views.common import catalog_view
from conversations.jobs import queue
from conversations.jobs.models import Job, Status
from conversations.training.tasks import TRAIN


@admins_only
def new_catalog(request: HttpRequest) -> HttpResponse:
    form = NewCatalogForm(posted(request), request.FILES or None)
    if not form.is_valid():
        return render(request, "console/new_catalog.html", {"form": form})
    name = form.cleaned_data["name"]
    return redirect("console:preview", free_slug(name), Upload.store(None, form.uploaded(), name).pk)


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


@admins_only
def preview(request: HttpRequest, slug: str, pk: UUID) -> HttpResponse:
    if not (upload := Upload.objects.filter(pk=pk).first()):
        return _back_to_uploading(slug)  # imported already, and reached by the back button
    catalog = upload.catalog or Catalog(pk=0, name=upload.new_name)  # no row has that key, so it is empty
    options = Options(**upload.options or _habits(catalog))

    def form_for(options: Options) -> MappingForm:
        readings = Sources(upload.paths(), options, catalog, SAMPLED_ROWS).readings
        return MappingForm(posted(request), readings, options, catalog)

    try:
        form = form_for(options)
    except RefusedError as error:
        upload.discard()
        messages.error(request, without_flags(str(error)))
        return _back_to_uploading(catalog.slug)
    if form.is_valid() and form.cleaned_data["encoding"] != options.encoding:
        # Roles are stored by column name, and another encoding spells the names differently.
        try:
            form = form_for(replace(options, encoding=form.cleaned_data["encoding"]))
        except RefusedError:
            form.add_error(None, "The files can’t be read with those letters. Choose others.")
    if form.is_valid():
        catalog, job = _start_import(upload, form.options(), form.cleaned_data["train"])
        if job.arguments.get("upload") == str(upload.pk):
            return redirect("console:import", catalog.slug, job.pk)
        form.add_error(None, "Another import of this catalogue is under way. Confirm again when it has ended.")
    return render(request, "console/preview.html", {"catalog": catalog, "form": form})


def _back_to_uploading(slug: str) -> HttpResponse:
    exists = Catalog.objects.filter(slug=slug).exists()
    return redirect("console:imports", slug) if exists else redirect("console:new-catalog")


def _start_import(upload: Upload, options: Options, train: bool) -> tuple[Catalog, Job]:
    """Makes the catalogue if it is new. The job is another import's if one is under way."""
    with transaction.atomic():
        upload = get_object_or_404(Upload.objects.select_for_update(), pk=upload.pk)
        catalog = upload.catalog or lifecycle.create(free_slug(upload.new_name), upload.new_name)
        upload.catalog, upload.options = catalog, asdict(options)
        upload.save(update_fields=["catalog", "options"])
    arguments = {"catalog": catalog.pk, "stored": upload.files, "options": upload.options, "files": str(upload)}
    job, _ = queue.enqueue(IMPORT, catalog.subject, upload=str(upload.pk), train=train, **arguments)
    return catalog, job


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
