"""At an import's switch, settles its staged ratings with what people have done since it was asked for."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from conversations.catalog import notices, ratings
from conversations.catalog.importing.rating_changes import Keys, RatingChanges, pair_key
from conversations.catalog.models import Catalog, Rating
from conversations.catalog.notices import Change, Pair
from conversations.catalog.ratings import Precedence, Verdict
from conversations.catalog.revising import Revision
from conversations.catalog.staging import Staging
from conversations.common.bulk import chunks
from conversations.jobs.models import Job

PAIRS_PER_QUERY = 50  # a query looks up each of their profiles with each of their items


def settle_contests(job: Job, staging: Staging, staged: RatingChanges, keys: Keys) -> None:
    """Of each pair that is staged and has changed meanwhile, keeps one rating or none. Ratings must be stopped."""
    if not (changes := notices.changed_ratings(job)):
        return
    by_key, pairs = {pair_key(*pair): pair for pair in changes}, list[Pair]()
    for places, replaces in staged.blocks:
        written = pair_key(*keys.of(places))
        is_contested = np.isin(written, list(by_key))
        pairs += map(by_key.__getitem__, written[is_contested].tolist())
        replaces[is_contested] = 0  # it may win, and so is not to be dropped after the switch
    losers = []
    for pair, rows in _rows_by_pair(sorted(pairs)):
        from_file = rows[-1] if rows[-1].since == staging.generation else None
        live = next((row for row in reversed(rows) if row is not from_file), None)
        winner = from_file if from_file and _file_wins(from_file, live, changes[pair]) else live
        losers += [row.pk for row in rows if row is not winner]
    for chunk in chunks(losers):
        Rating.objects.filter(pk__in=chunk).delete()


def pass_to_heirs(job: Job, catalog: Catalog, revision: Revision, changes: RatingChanges) -> None:
    """After the switch, gives the file's ratings by guests who have since signed in to their accounts."""
    departed = notices.departures(job)
    heirs = {guest: heir for guest, heir in departed.items() if heir and heir not in departed}
    if not heirs:
        return
    by_heir = defaultdict(list)
    for guest, item, *content in changes.of_people(heirs):
        by_heir[heirs[guest]].append(Verdict(revision.item_ids[item], *content))
    ratings.merge(catalog, by_heir)


def _file_wins(from_file: Rating, live: Rating | None, change: Change) -> bool:
    """The file arrived before a decision, so it loses a tie with one, and doesn't bring back what was deleted."""
    if change == Change.DECIDED:
        return live is not None and bool(Precedence.of(from_file).outlasts(Precedence.of(live)))
    return live is None or not Precedence.of(live).outlasts(Precedence.of(from_file))


def _rows_by_pair(pairs: Collection[Pair]) -> Iterator[tuple[Pair, list[Rating]]]:
    """Each pair's rows of every generation, the oldest first. An erased person's pairs have none, and are left out."""
    for chunk in chunks(pairs, PAIRS_PER_QUERY):
        profiles, items = zip(*chunk, strict=True)
        found = defaultdict(list)
        for row in Rating.objects.filter(profile__in=set(profiles), item__in=set(items)).order_by("since"):
            found[row.profile_id, row.item_id].append(row)
        yield from ((pair, found[pair]) for pair in chunk if pair in found)
