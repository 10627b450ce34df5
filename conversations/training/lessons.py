"""The narrow way from conversations to training: what a lesson holds, and all of a catalogue's as tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import pandas as pd

from conversations.catalog.models import Catalog
from conversations.training.models import Lesson
from conversations.training.signals import lessons_wanted

HELD_OUT_ONE_IN = 10


class Questions(msgspec.Struct, omit_defaults=True):
    """By what became of them."""

    answered: list[int] = []
    unsure: list[int] = []
    left_at: list[int] = []


class Wanted(msgspec.Struct, omit_defaults=True, frozen=True):
    """What a person asked for unprompted, as far as it still stood."""

    text: str = ""  # their own words, so it is personal data
    items: tuple[int, ...] = ()  # named as liked
    attributes: tuple[int, ...] = ()


class Content(msgspec.Struct, omit_defaults=True):
    """By database id. It is stored by its field names, so a new field needs only a default value."""

    found: int | None = None
    followed: list[int] = []  # items whose links were opened
    # What the person said of the item that they went on to find:
    yes: list[int] = []
    no: list[int] = []
    unticked: list[int] = []  # on a screen where they ticked something else
    any_of: list[list[int]] = []  # a yes to one attribute or another
    request: Wanted = Wanted()
    attribute_questions: Questions = msgspec.field(default_factory=Questions)
    limit_questions: Questions = msgspec.field(default_factory=Questions)  # by facet


@dataclass(frozen=True)
class Lessons:
    """Each table has the columns `lesson`, `profile` and `held_out`, and the latest conversations come first."""

    answers: pd.DataFrame  # item, attribute, yes, and choice: a number that alternatives share, or 0
    questions: pd.DataFrame  # subject, is_limit, unsure, left
    links: pd.DataFrame  # item
    requests: pd.DataFrame  # item, and the Wanted that led to it as `request`

    @classmethod
    def of(cls, catalog: Catalog) -> Self:
        lessons_wanted.send(cls, catalog=catalog)
        rows = Lesson.objects.filter(catalog=catalog).order_by("-conversation__started_at")
        answers, questions, links, requests = list[Any](), list[Any](), list[Any](), list[Any]()
        for pk, profile, key, stored in rows.values_list("pk", "profile_id", "conversation", "content").iterator():
            # A conversation's id is random and never changes, so every version holds out the same ones.
            content, whose = msgspec.convert(stored, Content), (pk, profile, key.int % HELD_OUT_ONE_IN == 0)
            answers += [(*whose, content.found, *answer) for answer in _answers(content, key.time_low)]
            questions += [(*whose, *question) for question in _questions(content)]
            links += [(*whose, item) for item in content.followed]
            if content.request != Wanted():
                requests.append((*whose, content.found, content.request))
        return cls(
            _table(answers, item=int, attribute=int, yes=bool, choice=int),
            _table(questions, subject=int, is_limit=bool, unsure=bool, left=bool),
            _table(links, item=int),
            _table(requests, item=int, request=object),
        )

    @property
    def profile_ids(self) -> set[int]:
        tables = (self.answers, self.questions, self.links, self.requests)
        return {pk for table in tables for pk in table["profile"].unique().tolist()}


def _answers(content: Content, luck: int) -> Iterator[tuple[int, bool, int]]:
    """People pass over options that they would say yes to if asked, so only every other unticked one is a no."""
    yield from ((attribute, True, 0) for attribute in content.yes)
    yield from ((attribute, False, 0) for attribute in content.no)
    yield from ((attribute, False, 0) for attribute in content.unticked if (luck + attribute) % 2)
    yield from ((attribute, True, choice) for choice, any_of in enumerate(content.any_of, 1) for attribute in any_of)


def _questions(content: Content) -> Iterator[tuple[int, bool, bool, bool]]:
    for is_limit, questions in ((False, content.attribute_questions), (True, content.limit_questions)):
        yield from ((subject, is_limit, False, False) for subject in questions.answered)
        yield from ((subject, is_limit, True, False) for subject in questions.unsure)
        yield from ((subject, is_limit, False, True) for subject in questions.left_at)


def _table(rows: list[Any], **columns: type) -> pd.DataFrame:
    types = {"lesson": int, "profile": int, "held_out": bool} | columns
    return pd.DataFrame(rows, columns=list(types)).astype(types)
