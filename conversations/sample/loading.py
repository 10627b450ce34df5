"""Loads the sample through the same import, training and conversation code as any other catalogue."""

import csv
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from conversations.catalog import lifecycle
from conversations.catalog.importing.options import Options
from conversations.catalog.models import Catalog, Profile
from conversations.catalog.tasks import IMPORT
from conversations.common.spreadsheets import write_csv
from conversations.jobs import queue
from conversations.sample.ratings import simulated_ratings
from conversations.sample.traffic import simulate_visits
from conversations.text import encoders
from conversations.training.tasks import TRAIN

SLUG = "sample"
FILMS = Path(__file__).with_name("films.csv")
CONVERSATIONS = 40
PATIENCE_SECONDS = 15  # for the text model. On a slower line the site starts without it, and the worker fetches it.
EXAMPLES = "A feel-good comedy from the 90s\nLike Memento, but not so dark\nSci-fi, no horror"


def load_sample() -> Catalog:
    encoders.provide(PATIENCE_SECONDS)
    catalog = lifecycle.create(SLUG, "Films")
    try:
        _import(catalog)
        Profile.objects.filter(catalog=catalog).update(simulated=True)
        catalog.change(
            simulated=True, description="Find something to watch tonight among 300 well-known films.", examples=EXAMPLES
        )
        queue.ensure_done(queue.run_here(TRAIN, catalog.subject, catalog=catalog.pk))
        simulate_visits(catalog, CONVERSATIONS)
    except BaseException:
        lifecycle.delete(catalog)  # so that the next start tries again
        raise
    catalog.change(published=True)
    return catalog


def _import(catalog: Catalog) -> None:
    with FILMS.open(encoding="utf-8") as file:
        films = list(csv.DictReader(file))
    for film in films:
        year = film.pop("year")
        film |= {"title": f"{film['title']} ({year})", "decade": f"{year[:3]}0s"}
    with TemporaryDirectory() as folder:
        items, ratings = Path(folder, "items.csv"), Path(folder, "ratings.csv")
        with items.open("wb") as file:
            write_csv(file, list(films[0]), (film.values() for film in films))
        with ratings.open("wb") as file:
            write_csv(file, ["user", "item", "rating"], simulated_ratings(films))
        paths = {"items": str(items), "ratings": str(ratings)}
        queue.ensure_done(
            queue.run_here(IMPORT, catalog.subject, catalog=catalog.pk, paths=paths, options=asdict(Options()))
        )
