import hashlib
import secrets
from collections.abc import Iterator
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from conversations.catalog.models import Catalog

VISITOR_PREFIX = "visitor-"
NAME_TAKEN = "That name is taken."


def new_visitor() -> str:
    """The key under which a person's conversations are kept. It is also their profile's external id."""
    return VISITOR_PREFIX + secrets.token_hex(12)


class Role(models.TextChoices):
    MEMBER = "member"
    ANALYST = "analyst"
    ADMIN = "admin"


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)

    def create_user(self, username: str, password: str | None = None, **fields: Any) -> "User":
        user = User(username=username, **fields)
        user.set_password(password)
        user.save()
        return user

    def create_superuser(self, username: str, password: str | None = None, **fields: Any) -> "User":
        return self.create_user(username, password, role=Role.ADMIN, **fields)


class User(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    email = models.EmailField(blank=True, help_text="Optional. Only used to reset your password.")
    role = models.CharField(max_length=10, choices=Role, default=Role.MEMBER)
    is_active = models.BooleanField("May sign in", default=True)
    joined_at = models.DateTimeField(default=timezone.now)
    visitor = models.CharField(max_length=40, unique=True, default=new_visitor, editable=False)
    session_epoch = models.PositiveIntegerField(default=0, editable=False)  # raising it ends every session

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(Lower("username"), name="one_username", violation_error_message=NAME_TAKEN)
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self.is_active:
            self.session_epoch += 1
        super().save(*args, **kwargs)

    def get_session_auth_hash(self) -> str:
        return self._in_epoch(super().get_session_auth_hash())

    def get_session_auth_fallback_hash(self) -> Iterator[str]:
        return map(self._in_epoch, super().get_session_auth_fallback_hash())

    def _in_epoch(self, session_hash: str) -> str:
        return f"{session_hash}:{self.session_epoch}" if self.session_epoch else session_hash

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def is_analyst(self) -> bool:
        """Admins are analysts too."""
        return self.role in (Role.ANALYST, Role.ADMIN)


class ApiKey(models.Model):
    catalog = models.ForeignKey(Catalog, models.CASCADE, related_name="api_keys")
    name = models.CharField(max_length=100, blank=True)
    prefix = models.CharField(max_length=12)  # enough to tell keys apart
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @classmethod
    def issue(cls, catalog: Catalog, name: str = "") -> str:
        """The key itself is returned this once, and never stored."""
        key = f"rfcr_{secrets.token_urlsafe(32)}"
        cls.objects.create(catalog=catalog, name=name[:100], prefix=key[:11], digest=cls.digest_of(key))
        return key

    @staticmethod
    def digest_of(key: str) -> str:
        # A random key of 256 bits needs no slow hash.
        return hashlib.sha256(key.encode()).hexdigest()
