"""Checks a reply against its turn, and puts it in the form that is stored."""

from collections.abc import Sequence

from django.db import models

from conversations.common.errors import RefusedError
from conversations.dialogue.transcript import Turn
from engine.conversation import Kind


class Answer(models.TextChoices):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"  # on a choice screen: no preference
    NONE = "none"  # of the options, or of the listed items


def chosen_by(turn: Turn, answer: str | None, chosen: Sequence[int] | None) -> list[int] | None:
    """The turn's attributes that are wanted, or None for "not sure"."""
    if (answer is None) == (chosen is None):
        raise RefusedError("Give either an answer or the chosen attributes.")
    if turn.is_list and answer != Answer.NONE:
        raise RefusedError(f'Turn {turn.number} is a list. Answer "none" to turn it down, or give feedback on an item.')
    if chosen is not None:
        if strangers := set(chosen).difference(turn.attributes):
            raise RefusedError(f"Turn {turn.number} did not ask about attribute {min(strangers)}.")
        return [attribute for attribute in turn.attributes if attribute in chosen]
    if answer == Answer.YES and turn.kind != Kind.YES_NO:
        raise RefusedError(f"Turn {turn.number} offers a choice. Say which attributes are chosen.")
    return None if answer == Answer.UNSURE else list(turn.attributes) if answer == Answer.YES else []
