"""A catalogue's data, read for training."""

from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Count, Max

from conversations.catalog.models import Catalog, Listing, Profile, Rating
from conversations.common.bulk import fetch
from conversations.common.errors import RefusedError
from conversations.training import structure
from conversations.training.id_index import IdIndex
from conversations.training.likings import likings_of, reaction_likings
from conversations.training.ratings import Ratings
from engine.data import LOW_GRADE, Dataset
from engine.graph import Graph
from engine.scale import Scale


@dataclass(frozen=True)
class CatalogData:
    id_index: IdIndex
    graph: Graph
    ratings: Ratings

    def dataset(self) -> Dataset:
        return Dataset(self.graph, self.ratings.matrix(self.id_index))


def read(catalog: Catalog) -> CatalogData:
    if not Listing.objects.current(catalog).exists():
        raise RefusedError(f"{catalog} has no items yet. Import some first.")
    id_index, graph = structure.whole(catalog)
    parts = [np.empty((4, 0))]
    for rows in fetch(Rating.objects.current(catalog).values_list("profile_id", "item_id", "value", "reaction")):
        *numbers, reactions = zip(*rows, strict=True)
        parts.append(np.vstack([np.array(numbers, float), reaction_likings(reactions)]))
    profile_ids, item_ids, values, reacted = np.hstack(parts)
    scale = Scale.of(values)
    ratings = Ratings(profile_ids.astype(np.int64), item_ids.astype(np.int64), likings_of(values, reacted, scale))
    # An import may have switched since the items were read.
    ratings = ratings[id_index.items.rows(ratings.item_ids) >= 0]
    ratings = ratings.bounded(_sources(catalog, ratings))
    liked = ratings.item_ids[ratings.likings > LOW_GRADE]
    popularity = np.bincount(id_index.items.rows(liked), minlength=graph.item_count)
    id_index = replace(id_index, profile_ids=np.unique(ratings.profile_ids), popularity=popularity, scale=list(scale))
    return CatalogData(id_index, graph, ratings)


def _sources(catalog: Catalog, ratings: Ratings) -> dict[int, str]:
    """Profiles that have gone since their ratings were read, erased or merged into a member's, count as one source."""
    stored = dict(Profile.objects.filter(catalog=catalog).values_list("pk", "source"))
    sources = ((pk, stored.get(pk, "gone")) for pk in np.unique(ratings.profile_ids).tolist())
    return {pk: source for pk, source in sources if source}


def fingerprint(catalog: Catalog) -> list[int | None]:
    """Differs whenever items or ratings do: a changed row is always a new row, and ids are never reused."""
    listings = Listing.objects.current(catalog).aggregate(count=Count("pk"), last=Max("pk"))
    ratings = Rating.objects.current(catalog).aggregate(count=Count("pk"), last=Max("pk"))
    return [*listings.values(), *ratings.values()]
