"""Loads the samples through the same import, training and conversation code as any other catalogue."""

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
from conversations.sample import shop
from conversations.sample.ratings import simulated_ratings
from conversations.sample.traffic import simulate_visits
from conversations.training.tasks import TRAIN

FILMS = Path(__file__).with_name("films.csv")
CONVERSATIONS = 40
EXAMPLES = "A feel-good comedy from the 90s\nLike Memento, but not so dark\nSci-fi, no horror"


def load_sample() -> list[Catalog]:
    """Those of the two samples that the site lacks."""
    samples = (("sample", "Films", _fill_with_films), ("sample-shop", "Made-up Bikes", _fill_with_bikes))
    loaded: list[Catalog] = []
    try:
        for slug, name, fill in samples:
            if not Catalog.objects.filter(slug=slug).exists():
                loaded.append(catalog := lifecycle.create(slug, name))
                fill(catalog)
    except BaseException:
        for catalog in loaded:
            lifecycle.delete(catalog)  # so that the next start tries again
        raise
    for catalog in loaded:
        catalog.change(published=True)
    return loaded


def _fill_with_films(catalog: Catalog) -> None:
    _import_films(catalog)
    Profile.objects.filter(catalog=catalog).update(simulated=True)
    catalog.change(
        simulated=True, description="Find something to watch tonight among 300 well-known films.", examples=EXAMPLES
    )
    _train(catalog)
    simulate_visits(catalog, CONVERSATIONS)


def _fill_with_bikes(catalog: Catalog) -> None:
    _import(catalog, items=str(shop.BIKES))
    shop.shape(catalog)
    _train(catalog)


def _import_films(catalog: Catalog) -> None:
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
        _import(catalog, items=str(items), ratings=str(ratings))


def _import(catalog: Catalog, **paths: str) -> None:
    job = queue.run_here(IMPORT, catalog.subject, catalog=catalog.pk, paths=paths, options=asdict(Options()))
    queue.ensure_done(job)


def _train(catalog: Catalog) -> None:
    queue.ensure_done(queue.run_here(TRAIN, catalog.subject, catalog=catalog.pk))
