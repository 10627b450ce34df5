"""Which of the lessons a training may learn from, and which it is judged on.

The bounds are those on ratings. Anyone can hold any number of conversations, so all those of a source count as one
person's: once for each thing, and for so many items at most. What such people say counts only once several agree.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from conversations.training.id_index import IdIndex
from conversations.training.lessons import Lessons
from conversations.training.ratings import FEWEST_SOURCES, MOST_FROM_A_SOURCE
from engine.data import Heard, Tally
from engine.graph import Graph


@dataclass(frozen=True)
class Hearing:
    """Tables like those of `Lessons`, with a row at most for each `speaker` and thing. A speaker is a source, or one
    of the people whom the owner vouches for."""

    answers: pd.DataFrame
    questions: pd.DataFrame

    @classmethod
    def of(cls, lessons: Lessons, sources: dict[int, str], id_index: IdIndex, graph: Graph) -> Self:
        """`sources` is by profile id."""
        answers = _with_speakers(_about_labels(lessons.answers, id_index, graph), sources)
        answers = answers.drop_duplicates(["speaker", "item", "attribute"])
        items_so_far = (~answers.duplicated(["speaker", "item"])).groupby(answers["speaker"]).cumsum()
        questions = _with_speakers(lessons.questions, sources).drop_duplicates(["speaker", "is_limit", "subject"])
        questions = questions[questions["is_limit"] | questions["subject"].isin(id_index.attribute_ids)]
        return cls(answers[answers["vouched"] | (items_so_far <= MOST_FROM_A_SOURCE)], questions)

    def held_out(self) -> "Hearing":
        return Hearing(self.answers[self.answers["held_out"]], self.questions[self.questions["held_out"]])

    def not_held_out(self) -> "Hearing":
        return Hearing(self.answers[~self.answers["held_out"]], self.questions[~self.questions["held_out"]])

    def agreed(self) -> "Hearing":
        """Once enough agree about an item and an attribute, those who say otherwise are heard too."""
        answers, questions = self.answers, self.questions
        pair, question = [answers["item"], answers["attribute"]], [questions["is_limit"], questions["subject"]]
        yeses, noes = (said.groupby(pair).transform("sum") for said in (answers["yes"], ~answers["yes"]))
        unanswered = questions["unsure"] | questions["left"]
        is_common = unanswered.groupby(question).transform("sum") >= FEWEST_SOURCES
        return Hearing(
            answers[answers["vouched"] | (np.maximum(yeses, noes) >= FEWEST_SOURCES)],
            questions[questions["vouched"] | is_common | ~unanswered],
        )

    def question_counts(self) -> pd.DataFrame:
        """The columns are is_limit, subject, asked, unsure and left."""
        by_question = self.questions.groupby(["is_limit", "subject"], as_index=False)
        return by_question.agg(asked=("lesson", "size"), unsure=("unsure", "sum"), left=("left", "sum"))

    def heard(self, id_index: IdIndex) -> Heard:
        """Laid out for a model version that knows all these items and attributes."""
        counts = self.question_counts()
        subjects, asked = counts["subject"].to_numpy(np.int64), counts["asked"].to_numpy(np.int64)
        unanswered, is_limit = (counts["unsure"] + counts["left"]).to_numpy(np.int64), counts["is_limit"].to_numpy(bool)
        return Heard(
            items=id_index.items.rows(self.answers["item"]),
            attributes=id_index.attributes.rows(self.answers["attribute"]),
            yeses=self.answers["yes"].to_numpy(),
            attribute_questions=Tally(
                id_index.attributes.rows(subjects[~is_limit]), asked[~is_limit], unanswered[~is_limit]
            ),
            limit_questions=Tally(subjects[is_limit], asked[is_limit], unanswered[is_limit]),
        )


def _with_speakers(table: pd.DataFrame, sources: dict[int, str]) -> pd.DataFrame:
    source = table["profile"].map(sources)
    numbers, _ = pd.factorize(source)
    return table.assign(vouched=source.isna(), speaker=np.where(source.isna(), -table["profile"], numbers))


def _about_labels(answers: pd.DataFrame, id_index: IdIndex, graph: Graph) -> pd.DataFrame:
    """The answers that say what an item is.

    A number is no matter of labels, and a no to one size says nothing of an item that comes in several. Whoever
    wants two brands and finds one of them has not said that it is also of the other.
    """
    labels = id_index.attribute_ids[~graph.is_bounded & ~graph.variants]
    answers = answers[answers["item"].isin(id_index.item_ids) & answers["attribute"].isin(labels)]
    if answers.empty:
        return answers
    items, attributes = id_index.items.rows(answers["item"]), id_index.attributes.rows(answers["attribute"])
    is_met = answers["yes"] & (graph.links[items, attributes] > 0)
    facet_is_met = is_met.groupby([answers["lesson"], graph.facets[attributes]]).transform("any")
    is_alternative: pd.Series = answers["yes"] & ~is_met & facet_is_met & ~graph.opinions[attributes]
    return answers[~is_alternative]
