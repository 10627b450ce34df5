"""The parts of the dashboard and growth benchmarks that run inside the site."""

import json
import random
import uuid
from datetime import timedelta
from functools import partial
from io import StringIO
from statistics import median
from typing import Any

import numpy as np
from django.core.management import call_command
from django.db import connection, transaction
from django.db.models import Model
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks.report import seconds
from conversations.accounts.models import User
from conversations.catalog import ratings
from conversations.catalog.models import Attribute, Catalog
from conversations.common.bulk import chunks, insert
from conversations.dashboard.facts import Measure
from conversations.dashboard.tallying import catch_up
from conversations.dialogue import starting
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Conversation, StoredEvent
from conversations.dialogue.requests import Request
from conversations.experiments import arms
from conversations.experiments.models import Arm
from conversations.sample.traffic import look_for

ORIGINALS = 1500  # are really held. The rest are copies of them, by other people on other days
DAYS = 90
REPEATS = 9
SUBJECTS = ("a comedy", "a thriller", "sci-fi", "a western", "something like Toy Story", "a heist", "qwrtzy")
CONDITIONS = ("", "", "from the 90s", "no horror", "before 1900", "for children", "not too long")


def measure(sizes: tuple[int, ...]) -> None:
    catalog = Catalog.named("movies")
    version = catalog.versions.get()
    experiment = arms.begin(
        catalog, "Test", [Arm(strategy=name, version=version, share=1) for name in version.strategies]
    )
    dialogue = _hold(catalog)
    call_command("train", "movies", force=True, stdout=StringIO())  # which gives the Learned page something to show
    client = Client()
    client.force_login(User.objects.create_user("analyst", role="analyst"))
    home, drama = "/dashboard/catalogs/movies", Attribute.objects.get(value="Drama").pk
    pages = {
        "Overview": f"{home}/",
        "Overview, filtered": f"{home}/?strategy=rfcr&start={timezone.localdate() - timedelta(30)}",
        "Questions": f"{home}/questions/",
        "Requests": f"{home}/requests/",
        "Learned": f"{home}/learned/",
        "Conversations": f"{home}/conversations/",
        "Conversations in progress": f"{home}/conversations/?outcome=In+progress",
        "Conversations that asked a question": f"{home}/conversations/?about={Measure.ASKED.key(drama)}",
        "Conversations, searched by title": f"{home}/conversations/?q=Toy+Story",
        "Conversations, searched by person": f"{home}/conversations/?q={dialogue.conversation.profile}",
        "Conversations, searched by typed words": f"{home}/conversations/?q=heist",
        "One conversation": f"/dashboard/conversations/{dialogue.id}/",
        "Experiment": f"{home}/experiments/{experiment.pk}/",
        "Evaluations": f"{home}/evaluations/",
    }
    originals, results = list(Conversation.objects.prefetch_related("events")), []
    for size in sizes:
        added = size - Conversation.objects.count()
        _copy(catalog, originals, added)
        rate = added / seconds(partial(catch_up, catalog, batches=size))
        results.append(
            {"counted_a_second": rate, "pages": {name: _timed(client, page) for name, page in pages.items()}}
        )
    print(json.dumps(results))


def fill(size: int) -> None:
    """Brings the site up to so many conversations."""
    catalog = Catalog.named("movies")
    if not Conversation.objects.exists():
        _hold(catalog)
    _copy(
        catalog, list(Conversation.objects.prefetch_related("events")[:ORIGINALS]), size - Conversation.objects.count()
    )


def _hold(catalog: Catalog) -> Dialogue:
    """Returns the last of them."""
    chance = np.random.default_rng(0)
    for number in range(ORIGINALS):
        request = Request(text=_typed(chance)) if number % 2 else None
        dialogue = starting.start(catalog, person=str(number % 1000), request=request)
        look_for(dialogue, int(chance.choice(dialogue.served.id_index.item_ids[:3000])), chance)
    return dialogue


def _typed(chance: np.random.Generator) -> str:
    return f"{chance.choice(SUBJECTS)} {chance.choice(CONDITIONS)}".strip()


def _timed(client: Client, page: str) -> tuple[float, int]:
    assert client.get(page).status_code == 200
    with CaptureQueriesContext(connection) as queries:
        client.get(page)
    count = len(queries)
    return median(seconds(partial(client.get, page)) for _ in range(REPEATS)), count


def _copy(catalog: Catalog, originals: list[Conversation], count: int) -> None:
    chance, now = random.Random(count), timezone.now()
    stored_events = {original: list(map(_stored, original.events.all())) for original in originals}
    for numbers in chunks(range(count), 5000):
        people = ratings.profiles_for(catalog, {f"{count}-{number // 2}" for number in numbers})
        conversations, events = [], []
        for number in numbers:
            original, when = chance.choice(originals), now - timedelta(days=chance.uniform(0.1, DAYS))
            keys = {"id": uuid.uuid4(), "profile_id": people[f"{count}-{number // 2}"]}
            conversations.append(_stored(original, **keys, started_at=when, updated_at=when, count_after=when))
            events += [event | {"conversation_id": conversations[-1]["id"]} for event in stored_events[original]]
        with transaction.atomic():
            for model, rows in ((Conversation, conversations), (StoredEvent, events)):
                insert(model, list(rows[0]), [list(row.values()) for row in rows])


def _stored(row: Model, **changes: Any) -> dict[str, Any]:
    fields = [field for field in row._meta.fields if field.attname != "id" or "id" in changes]
    return {
        field.attname: field.get_db_prep_save(changes.get(field.attname, getattr(row, field.attname)), connection)
        for field in fields
    }
