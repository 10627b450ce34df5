"""The published data sets, with their raw attributes, from the folder that RFCR_DATASETS names."""

import json
import os
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from engine.arrays import Mask, sparse
from engine.data import PLAIN_LIKING, TOP_LIKING, Dataset
from engine.errors import EngineError
from engine.evaluation.split import Split
from engine.graph import Graph
from engine.library import download_encoder
from engine.text.encoder import Encoder
from engine.text.texts import ItemText

SOURCES = {
    "ml-latest-small.zip": "https://grouplens.org/datasets/movielens/",
    "top10K-TMDB-movies.csv": "Kaggle, as TMDB's ten thousand top-rated films",
    "redial": "https://redialdata.github.io (Li et al., NeurIPS 2018), in KGSF's split",
    "500QA.json": "https://github.com/D3Mlab/Recipe-MPR (Zhang et al., SIGIR 2023)",
    "lastfm": "the data release of SCPR (Lei et al., KDD 2020)",
    "book-crossing": "the Book-Crossing data set (Ziegler et al., WWW 2005)",
    "anime": "Kaggle's Anime Recommendations Database (CooperUnion)",
    "sheets": "Kaggle, whose laptop, board game, coffee and book sheets these are",
    "shops": "Shopify's demo stores and Classic Commerce's sample data",
}
OPINIONS = ("genre", "tag")  # of these data sets' facets, those that the site would take for opinions
MOVIELENS_ONLY = ("Documentary", "Film-Noir", "IMAX")  # genres that TMDB's file lacks
TMDB_GENRES = {"Family": "Children", "Music": "Musical", "Science Fiction": "Sci-Fi"}  # in MovieLens's words


class Films(NamedTuple):
    dataset: Dataset
    second_opinion: Graph  # the same films and attributes, with TMDB's genres for the films that it has
    in_tmdb: Mask


class MissingDataError(Exception):
    pass


def locate(name: str) -> Path:
    folder = os.environ.get("RFCR_DATASETS")
    if not folder or not (Path(folder) / name).exists():
        raise MissingDataError(f"Set RFCR_DATASETS to a folder that holds {name}, published at {SOURCES[name]}")
    return Path(folder) / name


def encoder() -> Encoder:
    try:
        return download_encoder()
    except EngineError as error:
        raise MissingDataError(str(error)) from error


@cache
def movielens(decades: bool = False) -> Dataset:
    """Genres and lower-cased tags."""
    movies, ratings, tags = map(_movielens_table, ("movies", "ratings", "tags"))
    facets = {"genre": _genres(movies), "tag": tags["tag"].str.lower()}
    if decades:
        facets["decade"] = _decades(movies)
    return _dataset(movies.index, facets, ratings["userId"], ratings.index, ratings["rating"])


@cache
def films() -> Films:
    """MovieLens with its decades, and with those of its genres that TMDB has too."""
    movies, (theirs, in_tmdb) = _movielens_table("movies"), _second_opinion()
    ours = _genres(movies)
    dataset, second = (
        _rated_films({"genre": genres[~genres.isin(MOVIELENS_ONLY)], "decade": _decades(movies) + "0s"})
        for genres in (ours, theirs)
    )
    return Films(dataset, second.graph, in_tmdb)


def tagged_films() -> tuple[Dataset, Graph, list[tuple[str, str]]]:
    """All of MovieLens's attributes, the second opinion's graph, and each attribute's facet and value.

    What there is no second opinion on is never asked about, except for decades.
    """
    movies, tags = _movielens_table("movies"), _movielens_table("tags")["tag"].str.lower()
    genres = _genres(movies)
    facets = {"genre": genres, "decade": _decades(movies) + "0s", "tag": tags[~tags.isin(genres.str.lower())]}
    dataset, second = _rated_films(facets), _rated_films(facets | {"genre": _second_opinion()[0]})
    names = sorted({(facet, value) for facet, values in facets.items() for value in values.dropna()})
    dataset.graph.askable[:] = [facet != "tag" and value not in MOVIELENS_ONLY for facet, value in names]
    return dataset, second.graph, names


@cache
def film_texts() -> list[ItemText]:
    """In MovieLens's order, with TMDB's summary where there is one."""
    movies = _movielens_table("movies")
    summaries, genres = _from_tmdb("overview").fillna(""), _genres(movies).groupby(level=0).agg(list)
    return [ItemText(movies["title"][film], summaries[film], genres.get(film, [])) for film in movies.index]


def _second_opinion() -> tuple[pd.Series, Mask]:
    """The films' genres, by TMDB wherever it has the film and the genre; and which films it has."""
    movies = _movielens_table("movies")
    ours, theirs = _genres(movies), _from_tmdb("genre").dropna().str.split(",").explode().replace(TMDB_GENRES)
    kept = ours[~ours.index.isin(theirs.index) | ours.isin(MOVIELENS_ONLY)]
    return pd.concat([theirs[theirs.isin(ours)], kept]), movies.index.isin(theirs.index)


def _from_tmdb(column: str) -> pd.Series:
    records = pd.read_csv(locate("top10K-TMDB-movies.csv"), index_col="id")
    return _movielens_table("links")["tmdbId"].map(records[column])


def _rated_films(facets: dict[str, pd.Series]) -> Dataset:
    movies, ratings = map(_movielens_table, ("movies", "ratings"))
    return _dataset(movies.index, facets, ratings["userId"], ratings.index, ratings["rating"])


def _movielens_table(name: str) -> pd.DataFrame:
    with zipfile.ZipFile(locate("ml-latest-small.zip")) as archive:
        return pd.read_csv(archive.open(f"ml-latest-small/{name}.csv"), index_col="movieId")


def _genres(movies: pd.DataFrame) -> pd.Series:
    genres = movies["genres"].str.split("|").explode()
    return genres[genres != "(no genres listed)"]


def _decades(movies: pd.DataFrame) -> pd.Series:
    return movies["title"].str.extract(r"\((\d{3})\d\)\s*$")[0]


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
    graph.opinions[:] = True
    parts = [read(f"review_dict_{name}") for name in ("train", "valid", "test")]
    train, validation, test = (matrix(part, (1 + max(parts[0]), graph.item_count), PLAIN_LIKING) for part in parts)
    return Split(Dataset(graph, train), validation, test)


def _dataset(
    items: pd.Index, facets: dict[str, pd.Series], users: pd.Series, rated: pd.Index, values: pd.Series
) -> Dataset:
    links = pd.concat(facets, names=["facet", "item"]).dropna().rename("value").reset_index().drop_duplicates()
    attributes = links.groupby(["facet", "value"])
    shape = len(items), attributes.ngroups
    names = attributes.size().index.get_level_values("facet")
    matrix = sparse(items.get_indexer(pd.Index(links["item"])), attributes.ngroup(), shape)
    graph = replace(Graph.of(matrix, pd.factorize(names)[0]), opinions=names.isin(OPINIONS))
    rows, known = pd.factorize(users, sort=True)
    likings = TOP_LIKING * values / values.max()
    return Dataset(graph, sparse(rows, items.get_indexer(rated), (len(known), len(items)), likings))
