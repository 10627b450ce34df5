"""Which of the lessons a training may learn from, and which it is judged on.

The bounds are those on ratings. Anyone can hold any number of conversations, so all those of a source count as one
person's: once for each thing, and for so many items at most. What such people say counts only once several agree.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from conversations.training.id_index import IdIndex
from conversations.training.lessons import Lessons, Wanted
from conversations.training.ratings import FEWEST_SOURCES, MOST_FROM_A_SOURCE
from engine.data import Heard, PastRequest, Tally
from engine.graph import Graph
from engine.text.words import stems_in


@dataclass(frozen=True)
class Hearing:
    """Tables like those of `Lessons`, with a row at most for each `speaker` and thing. A speaker is a source, or one
    of the people whom the owner vouches for."""

    answers: pd.DataFrame
    questions: pd.DataFrame
    requests: pd.DataFrame

    @classmethod
    def of(cls, lessons: Lessons, sources: dict[int, str], id_index: IdIndex, graph: Graph) -> Self:
        """`sources` is by profile id."""
        answers = _with_speakers(_about_labels(lessons.answers, id_index, graph), sources)
        answers = answers.drop_duplicates(["speaker", "item", "attribute"])
        questions = _with_speakers(lessons.questions, sources).drop_duplicates(["speaker", "is_limit", "subject"])
        questions = questions[questions["is_limit"] | questions["subject"].isin(id_index.attribute_ids)]
        requests = lessons.requests[lessons.requests["item"].isin(id_index.item_ids)]
        requests = _with_speakers(requests, sources).drop_duplicates(["speaker", "item"])
        return cls(_within_bounds(answers), questions, _within_bounds(requests))

    @property
    def tables(self) -> tuple[pd.DataFrame, ...]:
        return self.answers, self.questions, self.requests

    def held_out(self) -> "Hearing":
        return Hearing(*(table[table["held_out"]] for table in self.tables))

    def not_held_out(self) -> "Hearing":
        return Hearing(*(table[~table["held_out"]] for table in self.tables))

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
            _agreed_requests(self.requests),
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
            requests=self._past_requests(id_index),
        )

    def _past_requests(self, id_index: IdIndex) -> tuple[PastRequest, ...]:
        oldest_first = self.requests[::-1]
        return tuple(
            PastRequest(
                wanted.text,
                tuple(id_index.items.known_rows(wanted.items).tolist()),
                tuple(id_index.attributes.known_rows(wanted.attributes).tolist()),
                found,
            )
            for wanted, found in zip(
                oldest_first["request"], id_index.items.rows(oldest_first["item"]).tolist(), strict=True
            )
        )


def _within_bounds(table: pd.DataFrame) -> pd.DataFrame:
    items_so_far = (~table.duplicated(["speaker", "item"])).groupby(table["speaker"]).cumsum()
    return table[table["vouched"] | (items_so_far <= MOST_FROM_A_SOURCE)]


def _agreed_requests(requests: pd.DataFrame) -> pd.DataFrame:
    """Keeps of a visitor's request the words, items and attributes after which enough speakers found the same item.

    It goes part by part, since otherwise anyone could tie words of their own to a popular find by adding a usual one.
    """
    rows = list(requests[["item", "request", "vouched"]].itertuples(index=False))
    speakers = Counter((found, part) for found, wanted, _ in rows for part in _parts_of(wanted))

    def agreed(found: int, wanted: Wanted) -> Wanted:
        shared = {part for part in _parts_of(wanted) if speakers[found, part] >= FEWEST_SOURCES}
        return Wanted(
            " ".join(word for word in wanted.text.split() if (parts := _parts_of(Wanted(word))) and parts <= shared),
            tuple(pk for pk in wanted.items if ("item", pk) in shared),
            tuple(pk for pk in wanted.attributes if ("attribute", pk) in shared),
        )

    kept = [wanted if vouched else agreed(found, wanted) for found, wanted, vouched in rows]
    is_left = np.array([wanted != Wanted() for wanted in kept], bool)
    return requests.assign(request=pd.Series(kept, requests.index, object))[is_left]


def _parts_of(wanted: Wanted) -> set[tuple[str, int | str]]:
    return {
        *(("stem", stem) for stem in stems_in(wanted.text)),
        *(("item", pk) for pk in wanted.items),
        *(("attribute", pk) for pk in wanted.attributes),
    }


def _with_speakers(table: pd.DataFrame, sources: dict[int, str]) -> pd.DataFrame:
    source = table["profile"].map(sources)
    numbers, _ = pd.factorize(source)
    return table.assign(vouched=source.isna(), speaker=np.where(source.isna(), -table["profile"], numbers))


def _about_labels(answers: pd.DataFrame, id_index: IdIndex, graph: Graph) -> pd.DataFrame:
    """The answers that say what an item is.

    A number is no matter of labels, and a no to one size says nothing of an item that comes in several. Whoever
    wants two brands and finds one of them has not said that it is also of the other. Likewise "scary",
    for horror or thriller, confirms whichever the item has. If it has neither, that counts only for opinions.
    """
    labels = id_index.attribute_ids[~graph.is_bounded & ~graph.variants]
    answers = answers[answers["item"].isin(id_index.item_ids) & answers["attribute"].isin(labels)]
    if answers.empty:
        return answers
    items, attributes = id_index.items.rows(answers["item"]), id_index.attributes.rows(answers["attribute"])
    is_met = answers["yes"] & (graph.links[items, attributes] > 0)
    facet_is_met = is_met.groupby([answers["lesson"], graph.facets[attributes]]).transform("any")
    is_alternative: pd.Series = answers["yes"] & ~is_met & facet_is_met & ~graph.opinions[attributes]
    choice_is_met = is_met.groupby([answers["lesson"], answers["choice"]]).transform("any")
    is_alternative |= (answers["choice"] > 0) & ~is_met & (choice_is_met | ~graph.opinions[attributes])
    return answers[~is_alternative]
