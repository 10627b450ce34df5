"""What the dashboard calls the questions and gaps that it counts."""

from collections.abc import Collection, Mapping

from conversations.catalog.models import Catalog
from conversations.catalog.presenting import Label, facets_of, labels_of
from conversations.dashboard.facts import LIMITS, OWN
from conversations.dashboard.models import Gap

A_LIMIT = ": a limit"
ALTERNATIVES_NAMED = 3


def question_names(catalog: Catalog, questions: Collection[int]) -> dict[int, str]:
    names = {pk: str(label) for pk, label in labels_of(catalog, questions).items()}
    if any(question > LIMITS for question in questions):
        names |= {LIMITS + pk: facet.name + A_LIMIT for pk, facet in facets_of(catalog).items()}
    if own := [question for question in questions if OWN < question < LIMITS]:
        names |= dict.fromkeys(own, "A deleted question of the owner’s")
        names |= {OWN + question.pk: question.text for question in catalog.own_questions.all()}
    return names


def described(gap: Gap, labels: Mapping[int, Label]) -> str:
    """Such as "Dell, not refurbished, up to €500 and at least 32 GB"."""
    said = [
        *(labels[pk].text for pk in gap.wanted),
        *(_either([labels[pk].text for pk in any_of]) for any_of in gap.alternatives),
        *(f"not {labels[pk].text}" for pk in gap.refused),
        *gap.others,
    ]
    return ", ".join(filter(None, [*said, " and ".join(gap.limits)]))


def _either(names: list[str]) -> str:
    more = len(names) - ALTERNATIVES_NAMED
    return " or ".join(names if more < 2 else [*names[:ALTERNATIVES_NAMED], f"{more} more"])
