"""The engine for pandas frames with their own ids. docs/library.md has an example."""

from engine.library.conversation import Conversation
from engine.library.frames import Attribute
from engine.library.recommender import Recommender, evaluate
from engine.library.words import download_encoder

__all__ = ["Attribute", "Conversation", "Recommender", "download_encoder", "evaluate"]
