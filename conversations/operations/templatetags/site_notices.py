"""What the admin's pages need to know about the site's background work."""

from datetime import datetime

from django import template

from conversations.catalog.models import Catalog
from conversations.jobs.models import Job
from conversations.operations import forgetting, mail
from conversations.text import encoders, status
from conversations.text.tasks import ENCODE
from conversations.training import texts
from conversations.training.models import ModelVersion

register = template.Library()
register.simple_tag(mail.last_failure, name="mail_failure")
register.simple_tag(status.problem, name="text_model_problem")
register.filter("erasure_deadline", forgetting.deadline_of)


@register.simple_tag
def versions_to_replace(catalog: Catalog | str) -> list[tuple[ModelVersion, datetime | None]]:
    """Each comes with its deadline. A page that has no catalogue passes empty text, and gets those of all."""
    versions = forgetting.versions_to_replace()
    return [
        (version, forgetting.deadline_of(version))
        for version in (versions.filter(catalog=catalog) if isinstance(catalog, Catalog) else versions)
    ]


@register.simple_tag
def last_encoding(catalog: Catalog) -> Job | None:
    return Job.objects.filter(kind=ENCODE.name, subject=catalog.subject).first()


@register.simple_tag
def vectors_wait(version: ModelVersion | None) -> bool:
    """Whether it takes a training to put the catalogue's vectors to use."""
    return bool(version and (checksum := encoders.chosen().checksum) and texts.is_outgrown(version, checksum))
