"""What the admin's pages need to know about the site's background work."""

from datetime import datetime

from django import template

from conversations.catalog.models import Catalog
from conversations.operations import forgetting, mail
from conversations.training.models import ModelVersion

register = template.Library()
register.simple_tag(mail.last_failure, name="mail_failure")
register.filter("erasure_deadline", forgetting.deadline_of)


@register.simple_tag
def versions_to_replace(catalog: Catalog | str) -> list[tuple[ModelVersion, datetime | None]]:
    """Each comes with its deadline. A page that has no catalogue passes empty text, and gets those of all."""
    versions = forgetting.versions_to_replace()
    return [
        (version, forgetting.deadline_of(version))
        for version in (versions.filter(catalog=catalog) if isinstance(catalog, Catalog) else versions)
    ]
