"""Records what this version stores, from the bundled sample, for all later versions to open.

At a release: `.venv/bin/python -m tests.releases.record VERSION`
"""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

from benchmarks.site import temporary_site

PASSWORD = "a long test password"
TYPED = "an electric bike for commuting under £2,500, no carbon"


def fill():
    """Runs inside the site. Its models are tiny, so that the record stays small."""
    import numpy as np

    from conversations.accounts.models import ApiKey, User
    from conversations.dashboard.tallying import catch_up
    from conversations.dialogue import starting
    from conversations.experiments import arms
    from conversations.experiments.models import Arm
    from conversations.experiments.plan import Plan
    from conversations.experiments.tasks import queue_evaluation
    from conversations.sample import loading, ratings, traffic
    from conversations.training.models import TrainingSettings
    from engine.registry import STRATEGIES
    from tests.engine.worlds import QUICK
    from tests.shop import train, work

    with (
        patch.object(TrainingSettings, "config", lambda settings: QUICK),
        patch.object(ratings, "VIEWERS_OF_EACH_KIND", 10),
        patch.object(loading, "CONVERSATIONS", 6),
    ):
        loading.load_sample()
        shop = _shape_and_use_the_shop()
        catalog = train("sample", "--force", *(f"--enable={name}" for name in STRATEGIES))
        queue_evaluation(catalog, Plan(["rfcr-plus"], [3], sample=20))
        work()
    version, member = catalog.versions.get(active=True), User.objects.create_superuser("admin", PASSWORD)
    arms.begin(catalog, "Test", [Arm(strategy=name, version=version, share=1) for name in ("rfcr-plus", "rfcr")])
    found = starting.start(catalog, person=member.visitor, visitor=member.visitor)
    traffic.look_for(found, found.turn.belief.leaders[0].id, np.random.default_rng(0))
    begun = {name: starting.start(catalog, person="romantic-1", strategy=name) for name in STRATEGIES}
    for dialogue in begun.values():
        dialogue.answer(1, "none")
    catch_up(catalog, 1)
    titles = {
        str(dialogue.id): sorted(
            card.external_id for card in dialogue.served.cards([entry.id for entry in dialogue.entries()])
        )
        for dialogue in begun.values()
    }
    print(json.dumps({"key": ApiKey.issue(catalog), "recommendations": titles, "shop": shop}))


def _shape_and_use_the_shop():
    """It has numbers, an owner's question, a topic, a feed and a look. A conversation in it begins with words."""
    from conversations.accounts.models import ApiKey
    from conversations.catalog import topics
    from conversations.catalog.models import Catalog
    from conversations.dialogue import starting
    from conversations.dialogue.requests import Request
    from conversations.feeds.models import Source
    from tests.shop import train

    shop = Catalog.named("sample-shop")
    topics.add(shop, "luggage")
    Source.objects.create(catalog=shop, address="https://shop.example/feed.xml", due_at="2200-01-01T00:00Z")
    shop.change(accent="#0a6847")
    dialogue = starting.start(train("sample-shop"), request=Request(text=TYPED))
    dialogue.answer(dialogue.turn.number, "unsure")
    wishes = [[wish.label, wish.must] for wish in dialogue.transcript.standing_wishes]
    return {"key": ApiKey.issue(shop), "conversation": str(dialogue.id), "wishes": wishes, "turn": dialogue.turn.text}


if __name__ == "__main__":
    with temporary_site(SECRET_KEY="only for this record") as site:
        record = site.home / "record"
        record.mkdir()
        site.run("migrate")
        (record / "expected.json").write_text(site.python("from tests.releases.record import fill; fill()"))
        site.run("export_catalog", "sample-shop", record / "export.zip")
        site.run("backup", record / "backup.zip")
        shutil.copytree(site.home / "storage", record / "storage")
        with closing(sqlite3.connect(site.home / "rfcr.sqlite3")) as database:
            database.execute("VACUUM INTO ?", [str(record / "rfcr.sqlite3")])
        shutil.make_archive(str(Path(__file__).with_name(sys.argv[1])), "zip", record)
