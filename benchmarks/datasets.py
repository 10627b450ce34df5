"""The published data sets, with their raw attributes, from the folder that RFCR_DATASETS names."""

import json
import os
import zipfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from engine.arrays import sparse
from engine.data import PLAIN_LIKING, TOP_LIKING, Dataset
from engine.evaluation.split import Split
from engine.graph import Graph

SOURCES = {
    "ml-latest-small.zip": "https://grouplens.org/datasets/movielens/",
    "lastfm": "the data release of SCPR (Lei et al., KDD 2020)",
    "book-crossing": "the Book-Crossing data set (Ziegler et al., WWW 2005)",
    "anime": "Kaggle's Anime Recommendations Database (CooperUnion)",
    "sheets": "Kaggle, whose laptop, board game, coffee and book sheets these are",
    "shops": "Shopify's demo stores and Classic Commerce's sample data",
}


class MissingDataError(Exception):
    pass


def locate(name: str) -> Path:
    folder = os.environ.get("RFCR_DATASETS")
    if not folder or not (Path(folder) / name).exists():
        raise MissingDataError(f"Set RFCR_DATASETS to a folder that holds {name}, published at {SOURCES[name]}")
    return Path(folder) / name


@cache
def movielens(decades: bool = False) -> Dataset:
    """Genres and lower-cased tags."""
    with zipfile.ZipFile(locate("ml-latest-small.zip")) as archive:
        movies, ratings, tags = (
            pd.read_csv(archive.open(f"ml-latest-small/{name}.csv"), index_col="movieId")
            for name in ("movies", "ratings", "tags")
        )
    genres = movies["genres"].str.split("|").explode()
    facets = {"genre": genres[genres != "(no genres listed)"], "tag": tags["tag"].str.lower()}
    if decades:
        facets["decade"] = movies["title"].str.extract(r"\((\d{3})\d\)\s*$")[0]
    return _dataset(movies.index, facets, ratings["userId"], ratings.index, ratings["rating"])


@cache
def book_crossing() -> Dataset:
    """Users with 10 or more ratings and books with 5 or more, repeated until stable."""
    folder = locate("book-crossing")
    books = pd.read_csv(folder / "BX-Books.csv", dtype=str, index_col="ISBN")
    ratings = pd.read_csv(folder / "BX-Ratings.csv", dtype={"ISBN": str})
    while True:
        counts = {key: ratings.groupby(key)[key].transform("size") for key in ("User-ID", "ISBN")}
        keep = (counts["User-ID"] >= 10) & (counts["ISBN"] >= 5)
        if keep.all():
            break
        ratings = ratings[keep]
    books = books[books.index.isin(ratings["ISBN"])]
    years = books["Year-Of-Publication"]
    facets = {"author": books["Book-Author"], "publisher": books["Book-Publisher"], "year": years[years != "0"]}
    return _dataset(books.index, facets, ratings["User-ID"], pd.Index(ratings["ISBN"]), ratings["Book-Rating"])


@cache
def anime(users: int | None = 1367) -> Dataset:
    """The lowest user ids, or all users, and the titles that they rated."""
    folder = locate("anime")
    titles = pd.read_csv(folder / "anime_info.dat", sep="\t", index_col="anime_ids")
    ratings = pd.read_csv(folder / "anime_ratings.dat", sep="\t").drop_duplicates(["User_ID", "Anime_ID"])
    ratings = ratings[ratings["User_ID"].isin(np.unique(ratings["User_ID"])[:users])]
    titles = titles[titles.index.isin(ratings["Anime_ID"])]
    facets = {"genre": titles["genre"].str.split(", ").explode(), "type": titles["type"]}
    return _dataset(titles.index, facets, ratings["User_ID"], pd.Index(ratings["Anime_ID"]), ratings["Feedback"])


@cache
def lastfm(raw_tags: bool = False) -> Split:
    """The published split, with 33 attributes or, as LastFM*, the raw tags."""

    def read(name: str) -> dict[int, list[int]]:
        content = json.loads((locate("lastfm") / f"{name}.json").read_bytes())
        return {int(key): value["feature_index"] if name == "item_dict" else value for key, value in content.items()}

    def matrix(lists: dict[int, list[int]], shape: tuple[int, int], value: float) -> csr_array:
        rows, columns = zip(*((row, column) for row, found in lists.items() for column in set(found)), strict=True)
        return sparse(rows, columns, shape, value)

    attributes = read("item-attribute_dict" if raw_tags else "item_dict")
    graph = Graph.of(matrix(attributes, (len(attributes), 1 + max(max(found) for found in attributes.values())), 1))
    parts = [read(f"review_dict_{name}") for name in ("train", "valid", "test")]
    train, validation, test = (matrix(part, (1 + max(parts[0]), graph.item_count), PLAIN_LIKING) for part in parts)
    return Split(Dataset(graph, train), validation, test)


def _dataset(
    items: pd.Index, facets: dict[str, pd.Series], users: pd.Series, rated: pd.Index, values: pd.Series
) -> Dataset:
    links = pd.concat(facets, names=["facet", "item"]).dropna().rename("value").reset_index().drop_duplicates()
    attributes = links.groupby(["facet", "value"])
    shape = len(items), attributes.ngroups
    graph = Graph.of(
        sparse(items.get_indexer(pd.Index(links["item"])), attributes.ngroup(), shape),
        pd.factorize(attributes.size().index.get_level_values("facet"))[0],
    )
    rows, known = pd.factorize(users, sort=True)
    likings = TOP_LIKING * values / values.max()
    return Dataset(graph, sparse(rows, items.get_indexer(rated), (len(known), len(items)), likings))
