import hashlib
import secrets
from typing import Any, ClassVar

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from conversations.catalog.models import Catalog

VISITOR_PREFIX = "visitor-"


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

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "username"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="one_username", violation_error_message="That name is taken."
            )
        ]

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
