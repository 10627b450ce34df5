"""Whether an import that nobody watches does more than a shop plausibly does between two fetches."""

from conversations.catalog.importing.plan import ImportPlan
from conversations.catalog.models import Availability
from conversations.catalog.revising import Content

MOST_HIDDEN = MOST_BAD = 0.2
MOST_CHANGED = 0.5
FEW = 5  # fewer items than this are no sign of a fault, unless they are all


def doubt_about(plan: ImportPlan) -> str:
    """Empty if there is none."""
    before, after = plan.revision.before, plan.revision.after
    shown = [key for key, content in before.items() if content.availability == Availability.SHOWN]
    hidden = sum(after[key].availability != Availability.SHOWN for key in shown)
    changed = sum(_is_rewritten(before[key], after[key]) for key in shown)
    bad, rows = len(plan.batch.bad_rows()), sum(len(table.lines) for table in plan.batch.tables)
    for count, total, share, doubt in (
        (hidden, len(shown), MOST_HIDDEN, "It would hide {:,} of the {:,} items on show."),
        (changed, len(shown), MOST_CHANGED, "It would change the title, price or other facts of {:,} of {:,} items."),
        (bad, max(rows, bad), MOST_BAD, "Of its rows, {:,} in {:,} are bad."),
    ):
        if count > share * total and count >= min(FEW, total):
            return doubt.format(count, total)
    return ""


def _is_rewritten(old: Content, new: Content) -> bool:
    """Colours and sizes come and go with the stock, so attributes count only if most are lost."""
    kept = len(set(old.attributes) & set(new.attributes))
    return old.title != new.title or not set(old.numbers) <= set(new.numbers) or 2 * kept < len(old.attributes)
