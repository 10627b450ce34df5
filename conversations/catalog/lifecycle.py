"""Making and deleting catalogues."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q

from conversations.catalog import locks
from conversations.catalog.models import Catalog, Listing, Rating
from conversations.common.errors import RefusedError
from conversations.common.files import delete_folder
from conversations.jobs.models import Job


def create(slug: str, name: str | None = None) -> Catalog:
    catalog = Catalog(slug=slug, name=name or slug.replace("-", " ").replace("_", " ").capitalize())
    try:
        catalog.full_clean(exclude=["column_roles"])
    except ValidationError as error:
        field, [cause, *_] = next(iter(error.message_dict.items()))
        raise RefusedError(f"The catalogue's {field} won't do: {cause}") from error
    catalog.save()
    return catalog


def delete(catalog: Catalog) -> None:
    """With everything that belongs to it. A job that is still running stops when it finds its row gone."""
    folder = catalog.folder
    with transaction.atomic():
        locks.pause_import(catalog)
        locks.stop_ratings(catalog)
        Job.objects.filter(Q(subject=catalog.subject) | Q(subject__startswith=f"{catalog.subject}/")).delete()
        Rating.objects.filter(profile__catalog=catalog).delete()
        Listing.objects.filter(catalog=catalog).delete()
        catalog.delete()
    delete_folder(folder)
