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
    profile_ids: Indices  # of those whose answers or requests count, so that erasing one of them is noticed
    questions: Indices  # a row for each, as in Hearing.question_counts

    @classmethod
    def of(cls, hearing: Hearing) -> Self:
        conversations = len({lesson for table in hearing.tables for lesson in table["lesson"]})
        profile_ids = np.union1d(hearing.answers["profile"], hearing.requests["profile"])
        return cls(conversations, profile_ids, hearing.question_counts().to_numpy(np.int64))

    @classmethod
    def absent(cls) -> Self:
        return cls(0, np.empty(0, np.int64), np.empty((0, 5), np.int64))
