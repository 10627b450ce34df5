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
    """The turn's options that are wanted, or None for "not sure"."""
    options = [option.id for option in turn.options]
    if (answer is None) == (chosen is None):
        raise RefusedError("Give either an answer or the chosen attributes.")
    if turn.is_list and answer != Answer.NONE:
        raise RefusedError(f'Turn {turn.number} is a list. Answer "none" to turn it down, or give feedback on an item.')
    if chosen is not None:
        if strangers := set(chosen).difference(options):
            raise RefusedError(f"Turn {turn.number} did not ask about attribute {min(strangers)}.")
        if turn.single and len(set(chosen)) > 1:
            raise RefusedError(f"Turn {turn.number} takes only one of its options.")
        return [option for option in options if option in chosen]
    if answer == Answer.YES and turn.kind != Kind.YES_NO:
        raise RefusedError(f"Turn {turn.number} offers a choice. Say which attributes are chosen.")
    return None if answer == Answer.UNSURE else list(options) if answer == Answer.YES else []
