"""Between pandas frames and the engine's rows."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype
from scipy.sparse import csr_array

from engine.arrays import Indices, sparse
from engine.errors import EngineError
from engine.graph import Graph
from engine.numbers import Ask, Bounds, are_years, edges_for, ranges_between
from engine.part import Part
from engine.scale import Scale


class Attribute(NamedTuple):
    facet: str
    value: str | Bounds


@dataclass(frozen=True, eq=False)
class Known(Part):
    """The ids behind the engine's rows, and the ratings from which a known user's history is taken."""

    name = "known"

    item_ids: list[Any]
    user_ids: list[Any]
    facet_names: list[str]
    values: list[str]  # of the attributes; empty for a range
    ratings: csr_array
    titles: list[str] = field(default_factory=list)

    @cached_property
    def items(self) -> pd.Index:
        items: pd.Index = pd.Index(self.item_ids)
        return items

    @cached_property
    def users(self) -> dict[Hashable, int]:
        return {user: row for row, user in enumerate(self.user_ids)}

    def attributes(self, graph: Graph) -> list[Attribute]:
        return [
            Attribute(self.facet_names[facet], graph.bounds_of(row) if graph.is_bounded[row] else value)
            for row, (facet, value) in enumerate(zip(graph.facets, self.values, strict=True))
        ]


def read_frames(
    items: pd.DataFrame, ratings: pd.DataFrame | None, opinions: Collection[str] = ()
) -> tuple[Known, Graph]:
    if not len(items.index):
        raise EngineError("There are no items. Each needs a row, indexed by its id.")
    if repeated := items.index[items.index.duplicated()].tolist():
        raise EngineError(f"The items are indexed by their ids, and no id may be there twice, as {repeated[0]!r} is.")
    if isinstance(opinions, str) or not set(opinions) <= set(items.columns):
        raise EngineError(f"The opinions must be a list of the items' columns, which {opinions!r} is not.")
    values, graph = _graph_of(items)
    graph = replace(graph, opinions=items.columns.isin(opinions)[graph.facets] & ~graph.is_bounded)
    users, likings = _likings_of(pd.DataFrame(columns=["user", "item"]) if ratings is None else ratings, items.index)
    return Known(items.index.tolist(), users, list(map(str, items.columns)), values, likings), graph


def rows_of(item_ids: Iterable[Hashable], index: pd.Index) -> Indices:
    wanted = pd.Index(list(item_ids))
    rows = index.get_indexer(wanted)
    if (rows < 0).any():
        raise EngineError(f"There is no item with the id {wanted[rows < 0].tolist()[0]!r}.")
    return rows


def _graph_of(items: pd.DataFrame) -> tuple[list[str], Graph]:
    attributes: list[tuple[int, str, Bounds]] = []
    links, numbers = [np.empty((2, 0), np.int64)], {}
    for facet, (_, cells) in enumerate(items.reset_index(drop=True).items()):
        if is_numeric_dtype(cells) and not is_bool_dtype(cells):
            numbers[facet] = cells.to_numpy(float, na_value=np.nan)
            given = numbers[facet][~np.isnan(numbers[facet])]
            ranges = ranges_between(edges_for(given, are_years(given)), whole=bool((given == given.round()).all()))
            attributes += [(facet, "", bounds) for bounds in ranges]
        else:
            each = cells.astype(object).explode().dropna().astype(str).str.split("|").explode().str.strip()
            codes, distinct = pd.factorize(each[each != ""], sort=True)
            links.append(np.unique([each.index[each != ""], len(attributes) + codes], axis=1))
            attributes += [(facet, value, Bounds(np.nan, np.nan)) for value in distinct]
    rows, columns = np.hstack(links)
    bounds = np.array([bounds for _, _, bounds in attributes]).reshape(-1, 2)
    facets = np.array([facet for facet, _, _ in attributes], np.int64)
    graph = replace(
        Graph.of(sparse(rows, columns, (len(items), len(attributes))), facets),
        bounds=bounds,
        ranges=~np.isnan(bounds[:, 0]),
        number_facets=np.array(list(numbers), np.int64),
        numbers=np.array(list(numbers.values())).reshape(-1, len(items)),
        asks=np.full(len(numbers), Ask.RANGES),
        span_ends=np.full(len(numbers), -1),
    )
    return [value for _, value, _ in attributes], graph.with_ranges_linked()


def _likings_of(ratings: pd.DataFrame, items: pd.Index) -> tuple[list[Any], csr_array]:
    """Of several ratings of one item by one user, the last counts."""
    if not {"user", "item"} <= set(ratings.columns) or ratings["user"].isna().any():
        raise EngineError(
            "Each rating needs a user and an item, in columns of those names. A rating column is optional."
        )
    ratings = ratings.drop_duplicates(["user", "item"], keep="last")
    values = (
        ratings["rating"].to_numpy(float, na_value=np.nan) if "rating" in ratings else np.full(len(ratings), np.nan)
    )
    rows, users = pd.factorize(ratings["user"])
    shape = len(users), len(items)
    return users.tolist(), sparse(rows, rows_of(ratings["item"], items), shape, Scale.of(values).likings(values))
