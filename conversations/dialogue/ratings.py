"""A conversation's dealings with its person's ratings: reading them as likings, and writing reactions to them."""

from collections.abc import Mapping

import numpy as np

from conversations.catalog import ratings
from conversations.catalog.models import Catalog, Profile, Rating
from conversations.dialogue.models import Conversation, ReplacedRating
from conversations.serving.served import ServedModel
from conversations.training.likings import likings_of, reaction_likings
from engine.arrays import Floats
from engine.data import LOW_GRADE, WARM_LIKING
from engine.scale import Scale

RATINGS_FOR_A_SCALE = 2000


def stored_likings(served: ServedModel, profile_id: int) -> dict[int, float]:
    rated = Rating.objects.filter(profile=profile_id, since__lte=served.catalog.generation)
    # Of an item's rows the latest stands, and comes last.
    rows = list(rated.order_by("item_id", "since").values_list("item_id", "value", "reaction"))
    if not rows:
        return {}
    items, values, reactions = zip(*rows, strict=True)
    grades = np.array(values, float)
    likings = likings_of(grades, reaction_likings(reactions), _scale(served, grades))
    return dict(zip(items, likings.astype(float).round(3).tolist(), strict=True))


def changes(known: Mapping[int, float], stored: Mapping[int, float]) -> list[tuple[int, float | None]]:
    """The items that have become rated, unrated, liked or disliked. A shade of difference is passed over."""

    def attitude(liking: float | None) -> tuple[bool, bool] | None:
        return None if liking is None else (liking > LOW_GRADE, liking >= WARM_LIKING)

    different = sorted({item for item, _ in known.items() ^ stored.items()})
    return [(item, stored.get(item)) for item in different if attitude(known.get(item)) != attitude(stored.get(item))]


def write_reaction(catalog: Catalog, conversation: Conversation, item_id: int, reaction: str | None) -> None:
    """Makes the reaction the person's rating; None takes it back. The caller holds their profile."""
    profile = Profile.objects.get(conversations=conversation)
    _take_back(catalog, conversation, profile, item_id)
    if reaction:
        before = _rating(catalog, profile, item_id)
        ReplacedRating.objects.create(conversation=conversation, item_id=item_id, reaction=reaction, replaced=before)
        ratings.rate(catalog, profile.external_id, [ratings.Verdict(item_id, reaction=reaction)])


def _take_back(catalog: Catalog, conversation: Conversation, profile: Profile, item_id: int) -> None:
    """Reactions to one item in several conversations form a stack, from which any may be taken out."""
    stack = ReplacedRating.objects.filter(conversation__profile=profile, item=item_id).order_by("pk")
    if not (taken := stack.filter(conversation=conversation).first()):
        return
    above = stack.filter(pk__gt=taken.pk).first()
    said_next = above.replaced if above else _rating(catalog, profile, item_id)
    if said_next and said_next["reaction"] == taken.reaction:  # otherwise it was already changed elsewhere
        if above:
            stack.filter(pk=above.pk).update(replaced=taken.replaced)
        else:
            earlier = ratings.Verdict(item_id, **taken.replaced) if taken.replaced else None
            ratings.take_back(catalog, profile, item_id, earlier)
    taken.delete()


def _rating(catalog: Catalog, profile: Profile, item_id: int) -> Mapping[str, object] | None:
    rating = Rating.objects.current(catalog).filter(profile=profile, item=item_id)
    return rating.values("value", "reaction", "timestamp").first()


def _scale(served: ServedModel, grades: Floats) -> Scale:
    """A model that was trained before any grades arrived knows no scale, and would take the worst grade for a like."""
    trained = Scale._make(served.id_index.scale)
    if trained.is_known or np.isnan(grades).all():
        return trained
    latest = Rating.objects.to_page_through(served.catalog).order_by("-pk").values_list("value", flat=True)
    return Scale.of(np.append(grades, np.array(latest[:RATINGS_FOR_A_SCALE], float)))
