"""Splitting live traffic between arms."""

import hashlib
from collections.abc import Sequence
from itertools import accumulate

from django.db import IntegrityError, transaction
from django.utils import timezone

from conversations.catalog.models import Catalog, Profile
from conversations.common.errors import ConflictError, RefusedError
from conversations.experiments.models import Arm, Enrolment, Experiment
from engine.registry import strategy_named


def begin(catalog: Catalog, name: str, arms: Sequence[Arm]) -> Experiment:
    """Each arm keeps its model version to the end, whatever is trained meanwhile."""
    for arm in arms:
        if not arm.version.is_usable or arm.strategy not in arm.version.strategies:
            raise RefusedError(f"{str(arm.version).capitalize()} can't serve {arm.strategy}.")
    try:
        with transaction.atomic():
            experiment = Experiment.objects.create(catalog=catalog, name=name)
            experiment.arms.add(*arms, bulk=False)
    except IntegrityError:
        raise ConflictError("Another experiment is running on this catalogue. End it first.") from None
    return experiment


@transaction.atomic
def end(experiment: Experiment) -> None:
    Experiment.objects.filter(pk=experiment.pk, ended_at=None).update(ended_at=timezone.now())
    Enrolment.objects.filter(arm__experiment=experiment).delete()


def arm_for(catalog: Catalog, person: str, profile: Profile | None, style: str | None) -> Arm | None:
    """None unless an experiment runs whose arms all have sound models and can ask in the chosen style."""
    arms = list(
        Arm.objects.filter(experiment__catalog=catalog, experiment__ended_at=None).select_related(
            "experiment", "version"
        )
    )
    if not arms or not all(arm.version.is_usable for arm in arms):
        return None
    if style and not all(style in strategy_named(arm.strategy).styles for arm in arms):
        return None
    # Signing up changes a guest's id, but their first conversation goes with them.
    first = (
        profile
        and profile.conversations.filter(arm__in=arms).order_by("started_at").values_list("arm", flat=True).first()
    )
    experiment = arms[0].experiment
    chosen = enrol(experiment, {person: first or _drawn(arms, _ticket(experiment, person)).pk})[person]
    return next(arm for arm in arms if arm.pk == chosen)


def enrol(experiment: Experiment, proposed: dict[str, int]) -> dict[str, int]:
    """Each of these people's arm: the one that they are in already, or from now on the one proposed for them."""
    tickets = {person: _ticket(experiment, person) for person in proposed}
    held = dict(Enrolment.objects.filter(ticket__in=tickets.values()).values_list("ticket", "arm"))
    new = {ticket: proposed[person] for person, ticket in tickets.items() if ticket not in held}
    Enrolment.objects.bulk_create([Enrolment(ticket, arm) for ticket, arm in new.items()], ignore_conflicts=True)
    return {person: held.get(ticket, proposed[person]) for person, ticket in tickets.items()}


def _ticket(experiment: Experiment, person: str) -> str:
    return hashlib.sha256(f"{experiment.salt}:{person}".encode()).hexdigest()


def _drawn(arms: Sequence[Arm], ticket: str) -> Arm:
    edges = list(accumulate(arm.share for arm in arms))
    return next(arm for arm, edge in zip(arms, edges, strict=True) if int(ticket, 16) % edges[-1] < edge)
