from dataclasses import dataclass
from typing import Self

import numpy as np

from conversations.training.hearing import Hearing
from engine.arrays import Indices
from engine.part import Part


@dataclass(frozen=True, eq=False)
class Learned(Part):
    """A model version's record of the conversations that it learned from. It doesn't say who said what."""

    name = "learned"

    conversations: int
    profile_ids: Indices  # of those whose answers about items count, so that erasing one of them is noticed
    questions: Indices  # a row for each, as in Hearing.question_counts

    @classmethod
    def of(cls, hearing: Hearing) -> Self:
        conversations = len(np.union1d(hearing.answers["lesson"], hearing.questions["lesson"]))
        return cls(conversations, np.unique(hearing.answers["profile"]), hearing.question_counts().to_numpy(np.int64))

    @classmethod
    def absent(cls) -> Self:
        return cls(0, np.empty(0, np.int64), np.empty((0, 5), np.int64))
