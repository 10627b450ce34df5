"""A shop's customers are known by a keyed hash of their email, which can't be tried against a list without the key."""

import hmac
import re
from collections.abc import Collection

from django.conf import settings
from django.utils.crypto import salted_hmac

from conversations.catalog.models import Catalog, Profile
from conversations.common.bulk import chunks

PREFIX = "hmac-"
HASHED = re.compile(rf"{PREFIX}[0-9a-f]{{64}}")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")


def email_key() -> str:
    return str(settings.RFCR_EMAIL_KEY or salted_hmac("customers", "", algorithm="sha256").hexdigest())


def hashed(email: str) -> str:
    """The id of the customer with this email, or "" if it is not one."""
    email = email.strip().lower()
    if not _EMAIL.fullmatch(email):
        return ""
    return PREFIX + hmac.new(email_key().encode(), email.encode(), "sha256").hexdigest()


def stored_ids(catalog: Catalog, users: Collection[str]) -> dict[str, str]:
    """An email stands for its hash in a catalogue that has such customers, unless a profile has it as its very id."""
    ids, hashes = {user: user for user in users}, {user: key for user in users if (key := hashed(user))}
    profiles = Profile.objects.filter(catalog=catalog)
    span = (PREFIX + "0" * 64, PREFIX + "f" * 64)  # lets the database use its index
    if not (hashes and profiles.filter(external_id__range=span, external_id__startswith=PREFIX).exists()):
        return ids
    for chunk in chunks(list(hashes)):
        for user in profiles.filter(external_id__in=chunk).values_list("external_id", flat=True):
            del hashes[user]
    return ids | hashes


def stored_id(catalog: Catalog, user: str) -> str:
    return stored_ids(catalog, [user])[user]


def named_by_email(catalog: Catalog) -> dict[str, str]:
    """The ids that the shop itself gave as emails, by their hashes, so that orders join those people's ratings."""
    emails = Profile.objects.current(catalog).filter(external_id__contains="@").values_list("external_id", flat=True)
    return {hashed(email): email for email in emails}
