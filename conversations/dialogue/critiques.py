"""The one-tap critiques under a list. A button sends its English words, which is what requests are read in."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy

from conversations.serving.served import ServedModel
from engine.language.critiques import critiques

LABELS = {
    "Cheaper": gettext_lazy("Cheaper"),
    "Lighter": gettext_lazy("Lighter"),
    "More battery": gettext_lazy("More battery"),
    "Shorter": gettext_lazy("Shorter"),
    "Longer": gettext_lazy("Longer"),
    "Better rated": gettext_lazy("Better rated"),
    "More memory": gettext_lazy("More memory"),
    "More storage": gettext_lazy("More storage"),
    "Smaller": gettext_lazy("Smaller"),
    "Bigger": gettext_lazy("Bigger"),
    "Simpler": gettext_lazy("Simpler"),
    "More complex": gettext_lazy("More complex"),
    "Older": gettext_lazy("Older"),
    "Newer": gettext_lazy("Newer"),
    "Fewer calories": gettext_lazy("Fewer calories"),
}


def offered_critiques(served: ServedModel, rows: Sequence[int]) -> list[tuple[str, str]]:
    """For the items in those rows: what each button sends, and what it says."""
    return [(critique.words, str(LABELS[critique.words])) for critique in critiques(served.lexicon, rows)]
