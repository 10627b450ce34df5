"""A catalogue as a zip that imports to the same catalogue."""

import json
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO

from conversations.catalog import curation
from conversations.catalog.models import Availability, Catalog, Rating
from conversations.catalog.ranges import RANGES_SUFFIX
from conversations.catalog.revising import Revision
from conversations.common.bulk import fetch
from conversations.common.spreadsheets import write_csv

ITEM_COLUMNS = ("id", "title", "url", "image", "description", "hidden")
_HIDDEN: dict[str, str] = {Availability.SHOWN: "no", Availability.HIDDEN: "yes"}


def export(catalog: Catalog, file: IO[bytes]) -> None:
    revision = Revision(catalog)
    items = {key: content for key, content in sorted(revision.before.items()) if revision.holds(key)}
    ranged = sorted({name for content in items.values() for name, _ in content.numbers})
    columns = [name + RANGES_SUFFIX if name != "price" else name for name in ranged]
    ratings = Rating.objects.current(catalog).order_by("profile_id", "item_id")
    rating_rows = ratings.values_list("profile__external_id", "item__external_id", "value", "timestamp", "reaction")

    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
            with archive.open(name, "w", force_zip64=True) as member:
                write_csv(member, header, rows)

        add(
            "items.csv",
            [*ITEM_COLUMNS, *columns],
            (
                (
                    key,
                    *content[:4],
                    _HIDDEN.get(content.availability, content.availability),
                    *map(dict(content.numbers).get, ranged),
                )
                for key, content in items.items()
            ),
        )
        add(
            "attributes.csv",
            ["item", "facet", "value"],
            ((key, facet, value) for key, content in items.items() for facet, value in content.attributes),
        )
        add(
            "ratings.csv",
            ["user", "item", "rating", "timestamp", "reaction"],
            (row for rows in fetch(rating_rows) for row in rows),
        )
        archive.writestr("catalog.json", json.dumps(curation.describe(catalog), ensure_ascii=False, indent=1))
