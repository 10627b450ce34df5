"""Ids for rows that have only a title to go by, where several rows or items have that title.

Each such item's id is its title and a hash of the row that first brought it, so the order of rows never matters. A
later row finds its item by what the two say, and so keeps the id when a price or another cell has changed.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from conversations.catalog import limits
from conversations.catalog.importing.batch import Batch, listed
from conversations.catalog.importing.tables import Table
from conversations.catalog.records import ItemRecord
from conversations.catalog.revising import Content, Revision
from conversations.catalog.text import fingerprint, is_placeholder, spelling_key

MOST_NAMESAKES = 200  # past that, a title is no name, and its rows are bad
AGREEMENT = 0.5  # the share of a row's statements that its item must bear out
ENOUGH_STATEMENTS = 3  # to tell that a row is of a new item
_ENDING = re.compile(r" #[0-9a-f]{8}$")
_TITLE_LENGTH = limits.ID_LENGTH - 10

Statements = frozenset[tuple[str, str | float]]  # facets with their values, and texts


class Row(NamedTuple):
    line: int
    record: ItemRecord  # whose id is its title so far
    passages: list[str]


def is_made_from_title(key: str, content: Content) -> bool:
    stem = _ENDING.sub("", key)
    return spelling_key(stem) == spelling_key(content.title if stem == key else content.title[:_TITLE_LENGTH])


def tell_apart(batch: Batch, table: Table, rows: Iterable[Row], revision: Revision) -> None:
    """Changes the records' ids where that is needed."""
    by_title, stored = defaultdict(list), defaultdict(set)
    for row in rows:
        by_title[row.record.id].append(row)
    for key, content in revision.before.items():
        if _ENDING.search(key) and revision.holds(key):
            stored[spelling_key(content.title)].add(key)
    shared, taken = [], set[str]()
    for title, group in sorted(by_title.items()):
        items = sorted((stored[spelling_key(title)] | ({title} if revision.holds(title) else set())) - taken)
        if not title or (len(group) == 1 and items in ([], [title])):
            continue
        versions, said = defaultdict(list), {}  # rows that say the same are one item
        for row in group:
            statements = _of_row(row, revision)
            mark = f"{fingerprint(repr(sorted(map(repr, statements)))) % 16**8:08x}"
            versions[mark].append(row)
            said[mark] = statements
        if (len(versions) == 1 and items in ([], [title])) or max(len(versions), len(items)) > MOST_NAMESAKES:
            continue
        found = _matched(dict(sorted(said.items())), {key: _of_item(revision.before[key]) for key in items})
        taken.update(filter(None, found.values()))
        for mark, same in versions.items():
            its_id = found.get(mark, f"{title[:_TITLE_LENGTH]} #{mark}")
            for row in same:
                if its_id is None:
                    batch.has_rows_for(items)
                    table.reject(row.line, f"several items are called {title[:60]!r}, and the row doesn't show which")
                row.record.id, row.record.values = its_id or title, same[0].record.values  # their case may differ
        shared.append(title)
    if shared:
        batch.notes.append(f"Items that share a title were told apart by their other cells: {listed(shared)}.")


def _matched(rows: Mapping[str, Statements], items: Mapping[str, Statements]) -> dict[str, str | None]:
    """Each row's item. A row of a new item is left out, and one that could be of either of two has None."""
    if not items:
        return {}
    from scipy.optimize import linear_sum_assignment  # few imports get here, and it takes 30 MB

    marks, keys = list(rows), list(items)
    agreement = np.array([[len(said & has) / max(len(said), 1) for has in items.values()] for said in rows.values()])
    # Of two items that bear a row out, the one that says nothing more is the likelier.
    surplus = np.array([[_surplus(said, has) for has in items.values()] for said in rows.values()])
    scores = agreement - surplus / (1 + surplus.max()) / 1000
    pairs = {
        row: item
        for row, item in zip(*linear_sum_assignment(scores * (agreement >= AGREEMENT), maximize=True), strict=True)
        if agreement[row, item] >= AGREEMENT
    }
    found: dict[str, str | None] = {}
    for row, mark in enumerate(marks):
        if row in pairs:
            rivals = {items[keys[item]] for item in np.flatnonzero(scores[row] == scores[row, pairs[row]])}
            rivals -= {items[keys[item]] for other, item in pairs.items() if scores[other, item] > scores[row, item]}
            found[mark] = keys[pairs[row]] if len(rivals) <= 1 else None
        elif len(rows[mark]) < ENOUGH_STATEMENTS and len(pairs) < len(items):
            found[mark] = None
    return found


def _surplus(said: Statements, has: Statements) -> int:
    subjects = {subject for subject, _ in said}
    return sum(subject in subjects for subject, _ in has - said)


def _of_row(row: Row, revision: Revision) -> Statements:
    record, facet = row.record, revision.vocabulary.facet
    values = [(facet(name), value) for name, values in record.values.items() for value in values]
    numbers = [(facet(name), number) for name, number in record.numbers.items() if number is not None]
    return _statements(values, numbers, [record.url, record.image, record.description, *row.passages])


def _of_item(content: Content) -> Statements:
    return _statements(content.attributes, content.numbers, [content.url, content.image, content.description])


def _statements(
    values: Collection[tuple[str, str]], numbers: Collection[tuple[str, float]], texts: Sequence[str | None]
) -> Statements:
    paragraphs = [("", paragraph) for text in texts if text for paragraph in re.split(r"\r?\n\r?\n", text)]
    words = (
        (subject, spelling_key(text)) for subject, text in (*values, *paragraphs) if not is_placeholder(text.strip())
    )
    return frozenset((*words, *numbers))
