"""All settings, driven by the environment. docs/operations.md lists the variables."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONE, SELF, UNSAFE_INLINE

from engine.text.encoder import DEFAULT_MODEL
from rfcr_site import home
from rfcr_site.environment import bucket_options, variable

django_stubs_ext.monkeypatch()

PACKAGE = Path(__file__).resolve().parent
CHECKOUT = PACKAGE.parent if (PACKAGE.parent / "manage.py").exists() else None
ASSETS = CHECKOUT or PACKAGE  # a wheel carries templates/ and static/ inside this package

RFCR_HOME = home.prepared(Path(variable("RFCR_HOME", str(CHECKOUT / "data") if CHECKOUT else "~/.rfcr")))
RFCR_DEVICE = variable("RFCR_DEVICE", "auto")
RFCR_TEXT_MODEL = variable("RFCR_TEXT_MODEL", DEFAULT_MODEL)  # a hub name, a folder or "none"
RFCR_HEARTBEAT_SECONDS = variable("RFCR_HEARTBEAT_SECONDS", 3.0)
RFCR_HTTPS = variable("RFCR_HTTPS", False)  # a proxy in front ends TLS
RFCR_PROXIES = variable("RFCR_PROXIES", int(RFCR_HTTPS))
RFCR_GUEST_DAYS = variable("RFCR_GUEST_DAYS", 90)
RFCR_ERASE_DAYS = max(variable("RFCR_ERASE_DAYS", 7), 1)
RFCR_METRICS_TOKEN = variable("RFCR_METRICS_TOKEN", "")
RFCR_FETCH_PRIVATE = variable("RFCR_FETCH_PRIVATE", False)
RFCR_FETCH_SECONDS = variable("RFCR_FETCH_SECONDS", 300.0)
RFCR_EMAIL_KEY = variable("RFCR_EMAIL_KEY", "")
# Requests allowed in each period of so many seconds.
RFCR_RATES = {
    "api": (variable("RFCR_API_RATE", 60_000), 60),
    "start": (variable("RFCR_START_RATE", 120), 60),
    "sign-in": (10, 300),
    "sign-in-address": (100, 300),
    "sign-up": (30, 3600),
    "password-reset": (10, 3600),
    "history": (10, 3600),
}

DEBUG = variable("DEBUG", False)
SECRET_KEY = variable("SECRET_KEY", "") or home.stored_secret(RFCR_HOME)
ALLOWED_HOSTS = variable("ALLOWED_HOSTS", ["localhost", "127.0.0.1", "[::1]"])

INSTALLED_APPS = [
    "conversations.common",
    "conversations.jobs",
    "conversations.catalog",
    "conversations.feeds",
    "conversations.accounts",
    "conversations.text",
    "conversations.training",
    "conversations.serving",
    "conversations.experiments",
    "conversations.dialogue",
    "conversations.dashboard",
    "conversations.console",
    "conversations.api",
    "conversations.sample",
    "conversations.operations",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "conversations.operations.health.health_check",
    "conversations.operations.metrics.measure_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "conversations.common.languages.forget_language",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "conversations.common.middleware.RefusalMiddleware",
    "conversations.common.once.ActOnceMiddleware",
]
ROOT_URLCONF = "rfcr_site.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LANGUAGE_CODE = "en-gb"
TIME_ZONE = variable("TIME_ZONE", "UTC")

# Data

DATABASES = {"default": environ.Env.db_url_config(variable("DATABASE_URL", "sqlite://:memory:"))}
if not variable("DATABASE_URL", ""):
    DATABASES["default"]["NAME"] = RFCR_HOME / "rfcr.sqlite3"
DATABASES["default"] |= {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # Without IMMEDIATE, a transaction that reads and then writes fails at once instead of waiting its turn.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-65536",
    }
    DATABASES["default"]["TEST"] = {"NAME": str(RFCR_HOME / "test.sqlite3")}
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
_STORAGE = urlsplit(variable("STORAGE_URL", ""))
MEDIA_ROOT = Path(_STORAGE.path) if _STORAGE.path and _STORAGE.scheme in ("", "file") else RFCR_HOME / "storage"
if _STORAGE.scheme == "s3":
    STORAGES["default"] = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": bucket_options(_STORAGE)}
elif _STORAGE.scheme not in ("", "file"):
    raise SystemExit("STORAGE_URL must be a folder or s3://BUCKET/PREFIX.")
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 100_000}},
    "shared": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "shared_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    },
}
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000

# Jobs

CELERY_BROKER_URL = variable("CELERY_BROKER_URL", f"sqla+sqlite:///{RFCR_HOME / 'broker.sqlite3'}")
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
if CELERY_BROKER_URL.startswith("redis"):
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 10, "socket_keepalive": True}
CELERY_TASK_DEFAULT_QUEUE = "default"
CELERY_TASK_QUEUES: dict[str, Any] = {"default": {}, "training": {}}
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_POOL = "threads"  # CUDA does not survive a fork
CELERY_WORKER_CONCURRENCY = 2
# With these two, a busy worker reserves no job that an idle one could take.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULE_FILENAME = str(RFCR_HOME / "beat-schedule")
CELERY_BEAT_SCHEDULE = {
    "expire": {"task": "conversations.operations.tasks.expire_old_data", "schedule": 1200 * RFCR_HEARTBEAT_SECONDS},
    "prune": {"task": "conversations.operations.tasks.prune_models", "schedule": 1200 * RFCR_HEARTBEAT_SECONDS},
    "count": {"task": "conversations.dashboard.tasks.count_conversations", "schedule": 20 * RFCR_HEARTBEAT_SECONDS},
    "feeds": {"task": "conversations.feeds.tasks.keep_in_step", "schedule": 5 * RFCR_HEARTBEAT_SECONDS},
    "encode": {"task": "conversations.text.tasks.keep_up", "schedule": 100 * RFCR_HEARTBEAT_SECONDS},
    "retrain": {"task": "conversations.training.tasks.retrain_due", "schedule": 100 * RFCR_HEARTBEAT_SECONDS},
}

# Pages

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "conversations.common.filters",
            ],
        },
    },
]
FORM_RENDERER = "conversations.common.forms.Renderer"
STATIC_URL = "/static/"
_PLOTLY = Path(find_spec("plotly").origin).parent  # type: ignore[union-attr, arg-type]
STATICFILES_DIRS = [ASSETS / "static", ("plotly", _PLOTLY / "package_data")]
WHITENOISE_USE_FINDERS = True  # no collectstatic step

# People and safety

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
CSRF_FAILURE_VIEW = "conversations.dialogue.views.look.expired"
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"
RFCR_SENDS_MAIL = bool(variable("EMAIL_URL", ""))
if RFCR_SENDS_MAIL:
    _MAIL = environ.Env.email_url_config(variable("EMAIL_URL", ""))
    vars().update(_MAIL)
    RFCR_MAIL_CARRIER = _MAIL["EMAIL_BACKEND"]
    EMAIL_BACKEND = "conversations.operations.mail.BackgroundBackend"
else:
    RFCR_MAIL_CARRIER = "django.core.mail.backends.dummy.EmailBackend"
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = variable("DEFAULT_FROM_EMAIL", "rfcr@localhost")

if RFCR_HTTPS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # HSTS for subdomains, and preloading, would bind sites that are not ours. They are for the proxy to add.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "style-src": [SELF, UNSAFE_INLINE],  # plotly styles its figures inline
        "img-src": [SELF, "data:", "blob:", "http:", "https:"],  # a catalogue's own images
        "object-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
    }
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["conversations.api.access.KeyAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["conversations.api.access.HasKey"],
    "DEFAULT_PARSER_CLASSES": ["conversations.api.access.BoundedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "conversations.api.access.Paging",
    "DEFAULT_SCHEMA_CLASS": "conversations.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "conversations.api.errors.handle",
    "UNAUTHENTICATED_USER": None,
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "RFCR API",
    "DESCRIPTION": "Hold conversations, and keep a catalogue's items and ratings up to date.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "deepLinking": True},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "rfcr_site.logs.RedactingFormatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "conversations": {"level": variable("RFCR_LOG_LEVEL", "WARNING")},
    },
}
