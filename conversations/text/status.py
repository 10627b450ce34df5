"""What the admin is told about the text model."""

from django.conf import settings

from conversations.text import encoders
from engine.text.encoder import MODEL_FILE, TOKENIZER_FILE


def problem() -> str:
    """Empty if the model is there, is on its way, or is not wanted."""
    if not (cause := encoders.chosen().problem):
        return ""
    return (
        f"The text model {settings.RFCR_TEXT_MODEL} is not set up, so requests are matched by their words and not by "
        f"their meaning. {cause} A worker tries again every few minutes. Without a network, set RFCR_TEXT_MODEL to a "
        f"folder that holds the model’s {TOKENIZER_FILE} and {MODEL_FILE}. To do without it, set it to none."
    )
