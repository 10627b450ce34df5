"""MovieLens's movies.csv, tags.csv and links.csv. Its ratings are a plain ratings file."""

import re

import pandas as pd

from conversations.catalog.importing.batch import Batch, skipped_ids
from conversations.catalog.importing.plain import add_links
from conversations.catalog.importing.tables import Table, per_value
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import Revision
from conversations.common.errors import RefusedError

_YEAR = re.compile(r"\((\d{3})\d(?:[–-]\d{0,4})?\)+$")
# MovieLens sorts titles as "Matrix, The (1999)".
_MOVED_ARTICLE = re.compile(r"^([^(]+), (The|An?)(?= \(|$)")


def read_movies(batch: Batch, movies: Table, links: Table | None) -> None:
    imdb_ids = dict(zip(*_columns(links, "movieId", "imdbId"), strict=True)) if links else {}
    for line, movie, title, genres in zip(movies.lines, *_columns(movies, "movieId", "title", "genres"), strict=True):
        year = _YEAR.search(title)
        values = {"genre": genres.split("|"), "decade": [f"{year[1]}0s"] if year else []}
        record = ItemRecord(movie, _MOVED_ARTICLE.sub(r"\2 \1", title), values=values)
        if imdb_ids.get(movie, "").isdigit():
            record.url = f"https://www.imdb.com/title/tt{imdb_ids[movie]:0>7}/"
        batch.add(movies, line, record)
    batch.has_rows_for(skipped_ids(movies, movies.find("movieId")))
    batch.readers.append(batch.leave_out_deleted_facets)


def read_tags(batch: Batch, tags: Table) -> None:
    movie, tag = _columns(tags, "movieId", "tag")
    facet, values = pd.Series("tag", movie.index, object), per_value(tag, lambda text: text.strip('"'))

    def read(revision: Revision) -> None:
        if "tag" not in revision.vocabulary.deleted:
            add_links(batch, tags, movie, facet, values)

    batch.readers.append(read)


def _columns(table: Table, *names: str) -> list[pd.Series]:
    if missing := [name for name in names if not table.find(name)]:
        raise RefusedError(f"{table.name}, line 1: the header has no {missing[0]} column.")
    return [(table.ids if name.endswith("Id") else table.column)(table.find(name)) for name in names]
