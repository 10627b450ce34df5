"""Typed limits and refusals on real sheets: 100 model-written requests, on which the parser was not developed.

Each row of typed_requests.tsv has the musts that its request states. It is understood if it becomes just those musts.
Lists are checked against the sheet's own cells, and not against what the importer made of them.
"""

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks import datasets
from benchmarks.report import Figure
from benchmarks.site import temporary_site

# For each sheet: its id column, and the columns behind the names that the musts use.
SHEETS = {
    "laptops": ("laptop_ID", {"price": "Price_euros", "ram": "Ram", "weight": "Weight", "inches": "Inches"}),
    "board-games": (
        "ID",
        {"time": "Play Time", "year": "Year Published", "age": "Min Age", "rating": "Rating Average"}
        | {"complexity": "Complexity Average", "players": "Min Players"},
    ),
    "coffee": ("name", {"price": "100g_USD", "rating": "rating"}),
    "books": ("isbn13", {"pages": "num_pages", "year": "published_year", "rating": "average_rating"}),
}
_LIMIT = re.compile(r"(\w+)(<=|>=|=)([\d.]+)")

_CONVERSE = """
import json
from conversations.catalog.models import Catalog
from conversations.dialogue import events, starting
from conversations.dialogue.requests import Request
held = [starting.start(Catalog.named({sheet!r}), request=Request(text), questions=0) for text in {texts!r}]
print(json.dumps([
    [
        [events.to_json(wish) for wish in one.transcript.standing_wishes if wish.must],
        [card.external_id for card in one.served.cards(one.turn.items)],
    ]
    for one in held
]))
"""


def run() -> Iterator[Figure]:
    requests = pd.read_csv(Path(__file__).with_name("typed_requests.tsv"), sep="\t")
    misread, violating, listed = [], [], 0
    with temporary_site() as site:
        for sheet, (key, columns) in SHEETS.items():
            path, ours = datasets.locate("sheets") / f"{sheet}.csv", requests[requests["sheet"] == sheet]
            rows = pd.read_csv(
                path, sep=None, engine="python", dtype=str, encoding="utf-8-sig", encoding_errors="replace"
            ).fillna("")
            site.run("import_catalog", sheet, "--items", path, "--skip-bad-rows")
            site.run("train", sheet)
            held = json.loads(site.python(_CONVERSE.format(sheet=sheet, texts=ours["request"].tolist())))
            for text, stated, (wishes, items) in zip(ours["request"], ours["musts"], held, strict=True):
                musts = stated.split("; ")
                if not _is_understood(musts, wishes):
                    misread.append(text)
                    continue
                listed += len(items)
                for item in items:
                    # Coffees have no ids, and some share a name.
                    same = rows[rows[key].map(lambda name, item=item: bool(name) and item.startswith(name))]
                    same = rows[rows[key] == item] if (rows[key] == item).any() else same
                    if all(any(_violates(row, must, columns) for must in musts) for _, row in same.iterrows()):
                        violating.append(f"{item} for “{text}”")
    beside = f"not understood: {' | '.join(misread)}" if misread else ""
    yield Figure(f"Requests understood, of {len(requests)}", len(requests) - len(misread), beside, 95)
    yield Figure(
        f"Items that violate a must, of {listed} listed for those", len(violating), " | ".join(violating), None, 0
    )


def _is_understood(musts: list[str], wishes: list[dict[str, Any]]) -> bool:
    """A strict limit, such as "after 2015", may leave its own number out."""
    ends = [(end, wish[end]) for wish in wishes for end in ("at_least", "at_most") if wish.get(end) is not None]
    refused = [wish["label"].casefold() for wish in wishes if wish.get("wanted") is False]
    expected = [
        (end, float(match[3]))
        for match in filter(None, map(_LIMIT.fullmatch, musts))
        for end in {"<=": ["at_most"], ">=": ["at_least"], "=": ["at_least", "at_most"]}[match[2]]
    ]

    def is_near(found: tuple[str, float], wanted: tuple[str, float]) -> bool:
        is_strict = wanted[1] > 1000 and abs(found[1] - wanted[1]) == 1
        return found[0] == wanted[0] and (
            is_strict or math.isclose(found[1], wanted[1], rel_tol=0.005 * (wanted[1] < 100))
        )

    stems = [re.sub(r"^not (\w+:)?\^?", "", must)[:4] for must in musts if must.startswith("not ")]
    return (
        len(ends) == len(expected)
        and all(any(is_near(found, wanted) for found in ends) for wanted in expected)
        and all(any(stem in label for label in refused) for stem in stems)
        and bool(refused) == bool(stems)
    )


def _violates(row: pd.Series, must: str, columns: dict[str, str]) -> bool:
    if not (match := _LIMIT.fullmatch(must)):
        named, _, pattern = must.removeprefix("not ").rpartition(":")
        cells = (cell for column, cell in row.items() if re.fullmatch(rf"{named or '.*'}(_\d)?", str(column)))
        whole = r"s?\b" if len(pattern) <= 3 else ""
        return any(re.search(rf"\b{pattern}{whole}", cell, re.IGNORECASE) for cell in cells)

    def number(column: str) -> float:
        return float(re.sub(r"[^-\d.]", "", row[column].replace(",", ".")) or "nan")

    has, limit = number(columns[match[1]]), float(match[3])
    if match[2] == "=":
        return not has <= limit <= (number("Max Players") or math.inf)
    return not (has <= limit * 1.001 if match[2] == "<=" else has >= limit)
