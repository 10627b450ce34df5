import os
from pathlib import Path

import hypothesis
import pytest
from django.core.cache import caches
from django.test import Client

from benchmarks import datasets
from conversations.accounts.models import ApiKey, User
from conversations.catalog.models import Catalog
from conversations.dialogue.recent import forget_conversations
from conversations.serving.served import forget_served_models
from conversations.text.encoders import forget_encoders
from engine.text.encoder import DEFAULT_MODEL, MODEL_FILE, TOKENIZER_FILE, Encoder
from tests import shop

hypothesis.settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.function_scoped_fixture, hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _isolated(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "storage"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.WHITENOISE_AUTOREFRESH = True  # or every client would list all static files first
    settings.RFCR_HEARTBEAT_SECONDS = 60  # a heartbeat could not get past the test's open transaction
    caches["default"].clear()
    forget_served_models()
    forget_encoders()
    forget_conversations()


@pytest.fixture
def published_data():
    def locate(name):
        try:
            return datasets.locate(name)
        except datasets.MissingDataError as error:
            pytest.skip(str(error))

    return locate


@pytest.fixture(scope="session")
def encoder_folder():
    """The real model, from the folder in RFCR_TEST_TEXT_MODEL or else from the hub's cache. It is never downloaded."""
    from huggingface_hub import try_to_load_from_cache

    if named := os.environ.get("RFCR_TEST_TEXT_MODEL"):
        return Path(named)
    paths = [try_to_load_from_cache(DEFAULT_MODEL, name) for name in (TOKENIZER_FILE, MODEL_FILE)]
    if not all(isinstance(path, str) for path in paths):
        pytest.skip(f"No text model. Get it with: hf download {DEFAULT_MODEL} {MODEL_FILE} {TOKENIZER_FILE}")
    return Path(paths[0]).parent


@pytest.fixture(scope="session")
def encoder(encoder_folder):
    return Encoder(encoder_folder / MODEL_FILE, encoder_folder / TOKENIZER_FILE)


@pytest.fixture
def load(db, tmp_path):
    """Imports files, given as text or bytes, through the command. Returns what it printed."""

    def run(*options, slug="shop", **contents):
        return shop.import_files(tmp_path, slug, *options, **contents)

    return run


@pytest.fixture
def catalog(load):
    """The test shop, trained and published. It asks yes/no questions."""
    load("--publish", items=shop.ITEMS, ratings=shop.RATINGS)
    Catalog.named("shop").change(question_style="yes_no")
    return shop.train("shop")


@pytest.fixture
def api(catalog):
    return shop.Api(ApiKey.issue(catalog))


@pytest.fixture
def bucket():
    from tests.operations.bucket import Bucket  # slow to import

    bucket = Bucket()
    yield bucket
    bucket.server.stop()


def _signed_in(role):
    client = Client()
    client.user = User.objects.create_user(role, shop.PASSWORD, role=role, email=f"{role}@example.com")
    client.force_login(client.user)
    return client


@pytest.fixture
def member(db):
    return _signed_in("member")


@pytest.fixture
def analyst(db):
    return _signed_in("analyst")


@pytest.fixture
def admin(db):
    return _signed_in("admin")
