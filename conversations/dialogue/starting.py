import secrets
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
from django.db import transaction

from conversations.accounts.models import User, new_visitor
from conversations.catalog import locks, ratings
from conversations.catalog.models import Catalog, Profile, Rating, Reaction
from conversations.common.errors import ConflictError, RefusedError
from conversations.dialogue.dialogue import Dialogue
from conversations.dialogue.models import Background, Conversation, Origin
from conversations.dialogue.people import hold_account
from conversations.experiments.arms import arm_for
from conversations.serving.served import ServedModel, served_model
from conversations.training import versions
from conversations.training.conversation_settings import settings_of, style_for
from conversations.training.likings import REACTION_LIKINGS, likings_of, reaction_likings
from engine.arrays import Floats
from engine.conversation import Kind
from engine.registry import strategy_named
from engine.scale import Scale

MOST_WANTED = 20
MOST_FAVOURITES = 100
RATINGS_FOR_A_SCALE = 2000
UNNAMED_SOURCE = "unnamed"  # of API calls with no user, who can't be told apart


def start(
    catalog: Catalog,
    *,
    person: str | None = None,
    visitor: str = "",
    source: str = "",
    origin: Origin = Origin.REAL,
    strategy: str | None = None,
    questions: int | None = None,
    style: str | None = None,
    wanted: Sequence[int] = (),
    favourites: Sequence[int] = (),
    excluded: Sequence[int] = (),
    seed: int | None = None,
) -> Dialogue:
    """`person` is a profile's external id; an unknown one is a newcomer, from `source` unless the owner named them.

    The sequences hold primary keys.
    """
    if not person:
        person, source = new_visitor(), source or UNNAMED_SOURCE
    profile = Profile.objects.current(catalog).filter(external_id=person).first()
    is_member = bool(visitor) and User.objects.filter(visitor=visitor).exists()
    arm = arm_for(catalog, person, profile, style) if origin == Origin.REAL and not strategy else None
    version = arm.version if arm else versions.active(catalog)
    method = strategy_named(arm.strategy if arm else strategy or versions.default_strategy(catalog, version))
    style = style or style_for(catalog, method.name)
    method.check_style(Kind(style))
    served = served_model(catalog, method, version)
    if arm and served.version != version:
        arm = None  # its model turned out to be damaged
    if unknown := [attribute for attribute in wanted if not served.may_be_named(attribute)]:
        raise RefusedError(f"This catalogue has no attribute {unknown[0]} that can be asked for.")

    likings = _likings(served, profile) if profile else {}
    new_favourites = [item for item in favourites if likings.get(item, 0) <= 0]
    likings |= dict.fromkeys(favourites, REACTION_LIKINGS[Reaction.LIKE])
    conversation = Conversation(
        catalog=catalog,
        version=served.version,
        profile_id=profile.pk if profile else None,
        visitor=visitor,
        origin=origin,
        arm=arm,
        strategy=method.name,
        settings=asdict(settings_of(catalog, questions=questions, style=style)),
        seed=secrets.randbits(31) if seed is None else seed,
    )
    background = Background(
        conversation=conversation,
        item_ids=list(likings),
        likings=list(likings.values()),
        excluded=sorted(set(excluded)),
    )
    dialogue = Dialogue.begin(served, conversation, background, list(dict.fromkeys(wanted)))
    with transaction.atomic():
        if (is_member and not hold_account(visitor)) or (profile and not locks.hold_profile(catalog, profile.pk)):
            raise ConflictError("The history that this conversation began from has just been deleted. Start again.")
        if origin == Origin.REAL:
            conversation.profile_id = profile.pk if profile else ratings.profiles_for(catalog, [person], source)[person]
            if new_favourites:
                ratings.rate(
                    catalog, person, [ratings.Verdict(item, reaction=Reaction.LIKE) for item in new_favourites]
                )
        dialogue.save_beginning()
    return dialogue


def _likings(served: ServedModel, profile: Profile) -> dict[int, float]:
    own = Rating.objects.current(served.catalog).filter(profile=profile).order_by("item_id")
    rows = list(own.values_list("item_id", "value", "reaction"))
    if not rows:
        return {}
    items, values, reactions = zip(*rows, strict=True)
    grades = np.array(values, float)
    likings = likings_of(grades, reaction_likings(reactions), _scale(served, grades))
    return dict(zip(items, likings.astype(float).round(3).tolist(), strict=True))


def _scale(served: ServedModel, grades: Floats) -> Scale:
    """A model that was trained before any grades arrived knows no scale, and would take the worst grade for a like."""
    trained = Scale._make(served.id_index.scale)
    if trained.is_known or np.isnan(grades).all():
        return trained
    latest = Rating.objects.to_page_through(served.catalog).order_by("-pk").values_list("value", flat=True)
    return Scale.of(np.append(grades, np.array(latest[:RATINGS_FOR_A_SCALE], float)))
