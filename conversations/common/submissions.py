"""A sent form: how it is told from others, and its receipt in the database."""

import hashlib
import json
from base64 import urlsafe_b64encode
from dataclasses import asdict
from datetime import datetime, timedelta

from cryptography.fernet import Fernet
from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q
from django.http import HttpRequest
from django.middleware.csrf import CSRF_TOKEN_LENGTH
from django.utils import timezone
from django.utils.crypto import get_random_string, salted_hmac

from conversations.common.models import Receipt
from conversations.common.outcomes import Outcome, csrf_secret

REPEATS_WITHIN = timedelta(seconds=30)  # of the first answer; any later, the person means it
LONGEST_REQUEST = timedelta(minutes=30)


def page_token(request: HttpRequest) -> str:
    """Django masks its CSRF token anew for each page. A bare cookie in its place tells no page from another."""
    token = request.POST.get("csrfmiddlewaretoken", "")
    return token if len(token) == CSRF_TOKEN_LENGTH else ""


def new_page_token() -> str:
    """Stands in for the CSRF token on a page that may set no cookie."""
    return get_random_string(CSRF_TOKEN_LENGTH)


class Submission:
    """Two requests are the same submission if they send the same fields and files from the same page."""

    def __init__(self, request: HttpRequest, arrived: datetime) -> None:
        files = [(name, [_file_digest(file) for file in sent]) for name, sent in request.FILES.lists()]
        content = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
        self._arrived, self._token = arrived, page_token(request)
        self._fingerprint = _digest("fingerprint", content).hex()
        self._browser = self._browser_with(csrf_secret(request))
        # The page's token is random and stored nowhere, so the database and SECRET_KEY together can't give this key.
        self._cipher = Fernet(urlsafe_b64encode(_digest("key", content)))
        self._receipt = Receipt.objects.filter(pk=self._fingerprint)

    def claim(self) -> bool:
        """Whether this request is the one to act."""
        now = timezone.now()
        # Only a browser's latest form can be repeated: publish, unpublish and publish again are three acts.
        earlier = Q(browser=self._browser) & ~Q(pk=self._fingerprint) & ~Q(outcome="")
        expired = Q(pk=self._fingerprint, expires_at__lt=self._arrived) | Q(expires_at__lt=now - LONGEST_REQUEST)
        Receipt.objects.filter(earlier | expired).delete()
        claim = {"browser": self._browser, "expires_at": now + LONGEST_REQUEST}
        return Receipt.objects.get_or_create(pk=self._fingerprint, defaults=claim)[1]

    def record(self, outcome: Outcome) -> None:
        sealed = self._cipher.encrypt(json.dumps([self._browser, asdict(outcome)]).encode()).decode()
        browser = self._browser_with(outcome.csrf_secret)
        self._receipt.update(outcome=sealed, browser=browser, expires_at=timezone.now() + REPEATS_WITHIN)

    def release(self) -> None:
        self._receipt.delete()

    def outcome(self) -> Outcome | None:
        """It is given only to the browser that sent the form, with its cookie of before or after."""
        if not (receipt := self._receipt.filter(expires_at__gte=self._arrived).exclude(outcome="").first()):
            return None
        sender, outcome = json.loads(self._cipher.decrypt(receipt.outcome))
        return Outcome(**outcome) if self._browser in (sender, receipt.browser) else None

    def _browser_with(self, secret: str) -> str:
        return _digest("browser", secret or self._token).hex()


def _digest(purpose: str, text: str) -> bytes:
    return salted_hmac(f"submission {purpose}", text, algorithm="sha256").digest()


def _file_digest(file: UploadedFile) -> str:
    digest = hashlib.sha256(str(file.name).encode())
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()
