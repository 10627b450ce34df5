"""From ratings and reactions to the engine's likings."""

from collections.abc import Iterable

import numpy as np
from django.db.models import Case, FloatField, When

from conversations.catalog.models import Reaction
from engine.arrays import Floats
from engine.data import DISLIKE, TOP_LIKING
from engine.scale import NEUTRAL_LIKING, Scale

REACTION_LIKINGS: dict[str, float] = {
    Reaction.CHOSEN: TOP_LIKING,
    Reaction.LIKE: TOP_LIKING,
    Reaction.SEEN: NEUTRAL_LIKING,
    Reaction.DISLIKE: DISLIKE,
}


def reaction_likings(reactions: Iterable[str]) -> Floats:
    """NaN where there was no reaction."""
    return np.fromiter((REACTION_LIKINGS.get(reaction, np.nan) for reaction in reactions), np.float32)


def stored_reaction_likings() -> Case:
    """The same, as a column of a query of ratings."""
    likings = {"": None} | REACTION_LIKINGS  # nearly all have none, so that is tried first
    return Case(
        *(When(reaction=reaction, then=liking) for reaction, liking in likings.items()), output_field=FloatField()
    )


def likings_of(values: Floats, reacted: Floats, scale: Scale) -> Floats:
    """A reaction counts before a rating's value."""
    return np.where(np.isnan(reacted), scale.likings(values), reacted)
