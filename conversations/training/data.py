"""A catalogue's data, read for training."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from django.db.models import Count, Max

from conversations.catalog.models import Catalog, Listing, Profile, Rating
from conversations.common.bulk import fetch
from conversations.common.errors import RefusedError
from conversations.jobs.attempt import Watcher
from conversations.text.vectors import encode_missing
from conversations.training import structure, texts
from conversations.training.hearing import Hearing
from conversations.training.id_index import IdIndex
from conversations.training.lessons import Lessons
from conversations.training.likings import likings_of, stored_reaction_likings
from conversations.training.models import Lesson
from conversations.training.ratings import Ratings
from conversations.training.signals import lessons_wanted
from engine.data import LOW_GRADE, Dataset
from engine.graph import Graph
from engine.scale import Scale


@dataclass(frozen=True)
class CatalogData:
    id_index: IdIndex
    graph: Graph
    ratings: Ratings
    hearing: Hearing

    def dataset(self) -> Dataset:
        """For evaluations. Their people are simulated, so what real ones have said is left out."""
        return Dataset(self.graph, self.ratings.matrix(self.id_index))


def read(catalog: Catalog, report: Watcher = lambda share, note: None) -> CatalogData:
    """It first encodes the texts that have no vector yet, and reports how far that has got."""
    if not Listing.objects.current(catalog).exists():
        raise RefusedError(f"{catalog} has no items yet. Import some first.")
    encoder = encode_missing(catalog, report)
    report(1, "Reading the catalogue")
    lessons = Lessons.of(catalog)
    id_index, graph = structure.whole(catalog)
    graph = replace(graph, texts=texts.whole(catalog, id_index, encoder))
    ratings, scale = _ratings(catalog)
    # An import may have switched since the items were read.
    ratings = ratings[id_index.items.rows(ratings.item_ids) >= 0]
    followed = lessons.links[lessons.links["item"].isin(id_index.item_ids[id_index.shown])]
    sources = _sources(catalog, {*np.unique(ratings.profile_ids).tolist(), *lessons.profile_ids})
    ratings = ratings.with_plain(followed["profile"].to_numpy(), followed["item"].to_numpy()).bounded(sources)
    liked = ratings.item_ids[ratings.likings > LOW_GRADE]
    popularity = np.bincount(id_index.items.rows(liked), minlength=graph.item_count)
    id_index = replace(id_index, profile_ids=np.unique(ratings.profile_ids), popularity=popularity, scale=list(scale))
    return CatalogData(id_index, graph, ratings, Hearing.of(lessons, sources, id_index, graph))


def _ratings(catalog: Catalog) -> tuple[Ratings, Scale]:
    in_order = Rating.objects.to_page_through(catalog).order_by("pk")  # as they lie on the disk
    stored = in_order.values_list("profile_id", "item_id", "value", stored_reaction_likings())
    row = np.dtype([("profile", np.int64), ("item", np.int64), ("value", float), ("reacted", np.float32)])
    rows = np.fromiter(chain.from_iterable(fetch(stored)), row)
    scale = Scale.of(rows["value"])
    likings = likings_of(rows["value"], rows["reacted"], scale)
    return Ratings(rows["profile"].copy(), rows["item"].copy(), likings), scale


def _sources(catalog: Catalog, profile_ids: set[int]) -> dict[int, str]:
    """Profiles that have gone since their ratings were read, erased or merged into a member's, count as one source."""
    stored = dict(Profile.objects.filter(catalog=catalog).values_list("pk", "source"))
    sources = ((pk, stored.get(pk, "gone")) for pk in profile_ids)
    return {pk: source for pk, source in sources if source}


def fingerprint(catalog: Catalog) -> list[int | None]:
    """Differs whenever items, ratings or lessons do: a changed row is always a new row, and ids are never reused."""
    lessons_wanted.send(Lessons, catalog=catalog)
    tables = (Listing.objects.current(catalog), Rating.objects.current(catalog), Lesson.objects.filter(catalog=catalog))
    return [number for rows in tables for number in rows.aggregate(count=Count("pk"), last=Max("pk")).values()]
