"""A catalogue's data, read for training."""

from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Count, Max
from scipy.sparse import csr_array

from conversations.catalog.models import Catalog, Listing, Rating
from conversations.common.bulk import fetch
from conversations.common.errors import RefusedError
from conversations.training import structure
from conversations.training.layout import Layout, likings_of, reaction_likings, scale_of
from engine.arrays import Floats, Indices, Mask, sparse
from engine.data import Dataset
from engine.parts.graph import Graph

HELD_OUT_ONE_IN = 10


@dataclass(frozen=True)
class Ratings:
    """By database id, so that they can be laid out for any model version."""

    profile_ids: Indices
    item_ids: Indices
    likings: Floats

    def __len__(self) -> int:
        return len(self.likings)

    def __getitem__(self, keep: Mask | Indices) -> "Ratings":
        return Ratings(self.profile_ids[keep], self.item_ids[keep], self.likings[keep])

    def held_out(self) -> Mask:
        """By a hash (SplitMix64's mixer) of profile and item, so that every version holds out the same pairs."""
        mixed = self.profile_ids.astype(np.uint64) << np.uint64(32) ^ self.item_ids.astype(np.uint64)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
            mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
        held: Mask = mixed % np.uint64(HELD_OUT_ONE_IN) == 0
        return held

    def matrix(self, layout: Layout) -> csr_array:
        shape = len(layout.profile_ids), len(layout.item_ids)
        return sparse(layout.profiles.rows(self.profile_ids), layout.items.rows(self.item_ids), shape, self.likings)


@dataclass(frozen=True)
class CatalogData:
    layout: Layout
    graph: Graph
    ratings: Ratings

    def dataset(self) -> Dataset:
        return Dataset(self.graph, self.ratings.matrix(self.layout))


def read(catalog: Catalog) -> CatalogData:
    if not Listing.objects.current(catalog).exists():
        raise RefusedError(f"{catalog} has no items yet. Import some first.")
    layout, graph = structure.whole(catalog)
    parts = [np.empty((4, 0))]
    for rows in fetch(Rating.objects.current(catalog).values_list("profile_id", "item_id", "value", "reaction")):
        *numbers, reactions = zip(*rows, strict=True)
        parts.append(np.vstack([np.array(numbers, float), reaction_likings(reactions)]))
    profile_ids, item_ids, values, reacted = np.hstack(parts)
    scale = scale_of(values)
    ratings = Ratings(profile_ids.astype(np.int64), item_ids.astype(np.int64), likings_of(values, reacted, scale))
    # An import may have switched since the items were read.
    ratings = ratings[layout.items.rows(ratings.item_ids) >= 0]
    popularity = np.bincount(layout.items.rows(ratings.item_ids[ratings.likings > 0]), minlength=graph.item_count)
    layout = replace(layout, profile_ids=np.unique(ratings.profile_ids), popularity=popularity, scale=scale)
    return CatalogData(layout, graph, ratings)


def fingerprint(catalog: Catalog) -> list[int | None]:
    """Differs whenever items or ratings do: a changed row is always a new row, and ids are never reused."""
    listings = Listing.objects.current(catalog).aggregate(count=Count("pk"), last=Max("pk"))
    ratings = Rating.objects.current(catalog).aggregate(count=Count("pk"), last=Max("pk"))
    return [*listings.values(), *ratings.values()]
