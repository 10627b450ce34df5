"""A member brings their history from another site, settles its doubtful matches, and may take it all back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import msgspec
from django.db import transaction

from conversations.catalog import locks, ratings
from conversations.catalog.importing.files import tables_in
from conversations.catalog.importing.histories import diaries
from conversations.catalog.importing.histories.matching import Matcher, in_terms_of, scale_of
from conversations.catalog.importing.tables import Table, read_table
from conversations.catalog.models import Catalog, Listing, Profile, Rating
from conversations.catalog.ratings import Precedence, Verdict
from conversations.catalog.revising import Revision
from conversations.common.bulk import chunks
from conversations.common.errors import ConflictError, RefusedError, TooLargeError
from conversations.dialogue.candidates import candidates_for
from conversations.dialogue.models import HistoryUpload
from conversations.dialogue.people import hold_account

MOST_BYTES = 5 * 2**20  # of the file, and of each table in a zip
MOST_ROWS = 10_000
UPLOADS_KEPT = 5  # for each profile; older ones stay as ratings, but can't be undone
BY_MEMBER = "you"


@dataclass
class Row:
    title: str
    value: float | None
    reaction: str
    timestamp: int | None
    items: list[int]  # its match, or else what it could be
    by: str  # what made the match sure, or "" if there is none
    is_stored: bool = False  # False if a later or fuller rating was there already
    replaced: Verdict | None = None

    @property
    def verdict(self) -> Verdict:
        return Verdict(self.items[0], self.value, self.reaction, self.timestamp)


def rows_of(upload: HistoryUpload) -> list[Row]:
    return msgspec.convert(upload.rows, list[Row])


def bring(catalog: Catalog, visitor: str, source: str, name: str, content: bytes) -> HistoryUpload:
    """The sure matches count at once."""
    tables = _tables(name, content)
    entries = diaries.merged([entry for table in tables for entry in diaries.entries_in(table)])
    if not entries:
        raise RefusedError(f"{name} holds nothing that you have watched, read or rated.")
    revision, scale = Revision(catalog, only=candidates_for(catalog, entries)), scale_of(catalog)
    held = sorted(filter(revision.holds, revision.before), key=revision.item_ids.__getitem__)
    matcher = Matcher({key: revision.before[key] for key in held})
    rows = []
    for entry in entries:
        found = matcher.find(entry)
        items = [revision.item_ids[key] for key in found.items]
        rows.append(Row(str(entry), *in_terms_of(scale, entry.grade), entry.timestamp, items, found.by))
    with transaction.atomic():
        if not hold_account(visitor):
            raise ConflictError("Your account has just been deleted.")
        profile = Profile.objects.get(pk=ratings.profiles_for(catalog, [visitor], source)[visitor])
        _store(profile, [row for row in rows if row.by])
        older = profile.uploads.order_by("-pk").values_list("pk", flat=True)[UPLOADS_KEPT - 1 :]
        profile.uploads.filter(pk__in=list(older)).delete()
        return profile.uploads.create(
            service=diaries.service_of(tables[0]) or "",
            rows=msgspec.to_builtins(rows),
            unreadable=sum(len(table.bad_rows) for table in tables),
        )


@transaction.atomic
def settle(upload: HistoryUpload, choices: Mapping[int, int | None]) -> None:
    """`choices` gives an item, or None for none of them, by the row's position. None also takes back a match."""
    upload = _held(upload)
    rows = rows_of(upload)
    chosen = [(row, choices[position]) for position, row in enumerate(rows) if position in choices]
    _restore(upload.profile, [row for row, item in chosen if item is None])
    settled = []
    for row, item in chosen:
        if item is None:
            row.items, row.by, row.is_stored, row.replaced = [], "", False, None
        elif item in row.items and not row.by:
            row.items, row.by = [item], BY_MEMBER
            settled.append(row)
    _store(upload.profile, settled)
    upload.rows = msgspec.to_builtins(rows)
    upload.save(update_fields=["rows"])


@transaction.atomic
def undo(upload: HistoryUpload) -> None:
    upload = _held(upload)
    _restore(upload.profile, rows_of(upload))
    upload.delete()


def _tables(name: str, content: bytes) -> list[Table]:
    files = tables_in(name, content)
    files = files if len(files) == 1 else diaries.of_letterboxd(files)
    if not files:
        raise RefusedError(f"{name} is not a Letterboxd, IMDb or Goodreads export.")
    if any(file.size > MOST_BYTES for file in files):
        raise TooLargeError(f"A history may be {MOST_BYTES // 2**20} MB at most.")
    if any(file.content().startswith(b"PK") for file in files):  # a workbook, which may unpack to any size
        raise RefusedError("Upload the CSV file as it was exported, and not a workbook.")
    tables = [read_table(file.name, file.content(), diaries.HEADER_NAMES, most_rows=MOST_ROWS + 1) for file in files]
    if any(len(table.lines) + len(table.bad_rows) > MOST_ROWS for table in tables):
        raise TooLargeError(f"A history may have {MOST_ROWS:,} rows at most.")
    return tables


def _held(upload: HistoryUpload) -> HistoryUpload:
    """Only the latest may change, since it remembers what the earlier ones wrote."""
    locks.hold_profile(upload.profile.catalog, upload.profile_id)
    latest = upload.profile.uploads.order_by("pk").last()
    if not latest or latest.pk != upload.pk:
        raise ConflictError("That is no longer your latest upload. Look at the page again.")
    return latest


def _current(profile: Profile) -> dict[int, Verdict]:
    theirs = Rating.objects.current(profile.catalog).filter(profile=profile)
    return {row[0]: Verdict(*row) for row in theirs.values_list("item", "value", "reaction", "timestamp")}


def _store(profile: Profile, rows: list[Row]) -> None:
    listings = Listing.objects.current(profile.catalog).values_list("item", flat=True)
    present = {item for chunk in chunks([row.items[0] for row in rows]) for item in listings.filter(item__in=chunk)}
    current, written = _current(profile), {}
    for row in rows:
        item = row.items[0]
        rival = current.get(item)
        if item in present and not (rival and (rival == row.verdict or _outlasts(rival, row.verdict))):
            row.is_stored, row.replaced = True, rival
            current[item] = written[item] = row.verdict
    ratings.rate(profile.catalog, profile.external_id, written.values())


def _outlasts(old: Verdict, new: Verdict) -> bool:
    return bool(Precedence.of(old).outlasts(Precedence.of(new)))


def _restore(profile: Profile, rows: Iterable[Row]) -> None:
    """What the member has said of an item since then stands."""
    before = _current(profile)
    after: dict[int, Verdict | None] = dict(before)
    # Two rows may have one item, as editions of a book do. The later replaced the earlier, so it is undone first.
    stored = sorted((row for row in rows if row.is_stored), key=_recency)
    for row in reversed(stored):
        if after.get(row.items[0]) == row.verdict:
            after[row.items[0]] = row.replaced
    changed = {item: verdict for item, verdict in after.items() if verdict != before[item]}
    ratings.rate(profile.catalog, profile.external_id, filter(None, changed.values()))
    ratings.unrate(profile.catalog, profile, [item for item, verdict in changed.items() if not verdict])


def _recency(row: Row) -> tuple[bool, int]:
    return row.value is not None or bool(row.reaction), row.timestamp or 0
