"""How an owner has shaped the questions: their own ones, help texts, what is asked when, and pictures.

It is described by names, so that it travels in an export.
"""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Model

from conversations.catalog.models import Attribute, Catalog, Facet, OwnAnswer, OwnQuestion, Placement
from conversations.common.errors import RefusedError

MOST_QUESTIONS = 10
FEWEST_ANSWERS, MOST_ANSWERS = 2, 8
MOST_VALUES = MOST_LIMITS = 20  # of one answer
LARGEST_NUMBER = 1e15

QUESTION_FIELDS = ("text", "help", "placement", "single")
ANSWER_FIELDS = ("label", "picture", "words", "attributes", "limits")
FACET_FIELDS = ("name", "help", "placement")
BOUNDS = ("at_least", "at_most")


@transaction.atomic
def save_question(question: OwnQuestion, answers: Iterable[dict[str, Any]]) -> None:
    """The answers, given by their fields, replace those that it had. A new question goes last."""
    question.catalog.change()  # first, so that two editors take turns
    if not question.pk:
        positions = list(question.catalog.own_questions.values_list("position", flat=True))
        if len(positions) >= MOST_QUESTIONS:
            raise RefusedError(f"A catalogue can have {MOST_QUESTIONS} questions of your own. Delete one first.")
        question.position = max(positions, default=-1) + 1
    question.save()
    question.answers.all().delete()
    OwnAnswer.objects.bulk_create(
        OwnAnswer(question=question, position=position, **fields) for position, fields in enumerate(answers)
    )


@transaction.atomic
def delete_question(question: OwnQuestion) -> None:
    question.catalog.change()
    question.delete()


@transaction.atomic
def move_question(question: OwnQuestion, to_first: bool) -> None:
    """Up by one place, or so that it is asked before all else."""
    question.catalog.change()
    ordered = list(question.catalog.own_questions.all())
    if question in ordered:
        place = ordered.index(question)
        ordered.insert(0 if to_first else max(place - 1, 0), ordered.pop(place))
        if to_first:
            ordered[0].placement = Placement.FIRST
    for position, one in enumerate(ordered):
        one.position = position
    OwnQuestion.objects.bulk_update(ordered, ["position", "placement"])


def described(catalog: Catalog) -> dict[str, Any]:
    facets = Facet.objects.current(catalog).exclude(help="", placement="").order_by("name")
    pictured = Attribute.objects.current(catalog).exclude(picture="").order_by("facet__name", "value")
    return {
        "questions": [
            _values(question, QUESTION_FIELDS)
            | {"answers": [_values(answer, ANSWER_FIELDS) for answer in question.answers.all()]}
            for question in catalog.own_questions.prefetch_related("answers")
        ],
        "facets": list(facets.values(*FACET_FIELDS)),
        "pictures": [
            {"facet": attribute.facet.name} | _values(attribute, ("value", "picture"))
            for attribute in pictured.select_related("facet")
        ],
    }


def checked(given: dict[str, Any]) -> dict[str, Any]:
    """Raises one of the errors of a damaged file. Whatever is left out has its default."""
    return {
        "questions": [
            _cleaned(OwnQuestion, QUESTION_FIELDS, question)
            | {"answers": list(map(_checked_answer, _at_most(MOST_ANSWERS, "answers", question["answers"])))}
            for question in _at_most(MOST_QUESTIONS, "questions", given.get("questions", []))
        ],
        "facets": [_cleaned(Facet, FACET_FIELDS, facet) for facet in given.get("facets", ())],
        "pictures": [
            _cleaned(Attribute, ("value", "picture"), one) | {"facet": _text(one["facet"])}
            for one in given.get("pictures", ())
        ],
    }


def restore(catalog: Catalog, shape: dict[str, Any]) -> None:
    """A question takes the place of one with the same text, and the catalogue's others stay."""
    for fields in shape["questions"]:
        question = catalog.own_questions.filter(text=fields["text"]).first() or OwnQuestion(catalog=catalog)
        for name in QUESTION_FIELDS:
            setattr(question, name, fields[name])
        save_question(question, fields["answers"])
    for fields in shape["facets"]:
        Facet.objects.filter(catalog=catalog, name=fields["name"]).update(**fields)
    for fields in shape["pictures"]:
        same = Attribute.objects.filter(catalog=catalog, facet__name=fields["facet"], value=fields["value"])
        same.update(picture=fields["picture"])


def _checked_answer(given: dict[str, Any]) -> dict[str, Any]:
    pairs = _at_most(MOST_VALUES, "attributes", given.get("attributes", []))
    return _cleaned(OwnAnswer, ("label", "picture", "words"), given) | {
        "attributes": [[_text(facet), _text(value)] for facet, value in pairs],
        "limits": list(map(_checked_limit, _at_most(MOST_LIMITS, "limits", given.get("limits", [])))),
    }


def _checked_limit(given: dict[str, Any]) -> dict[str, Any]:
    ends = {end: float(given[end]) for end in BOUNDS if given.get(end) is not None}
    numbers = list(ends.values())
    if not (numbers and numbers == sorted(numbers) and all(abs(number) <= LARGEST_NUMBER for number in numbers)):
        raise ValueError("A limit needs at_least, at_most or both, in that order.")
    return {"facet": _text(given["facet"]), **ends}


def _at_most(most: int, name: str, given: list[Any]) -> list[Any]:
    if len(given) > most:
        raise ValueError(f"There are more than {most} {name} in one place.")
    return given


def _text(given: str) -> str:
    """JSON can hold characters that a database can't."""
    return given.replace("\0", "").encode(errors="replace").decode()


def _values(row: Model, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names}


def _cleaned(model: type[Model], names: Iterable[str], given: dict[str, Any]) -> dict[str, Any]:
    fields = {field.name: field for field in model._meta.fields}
    cleaned = {name: fields[name].clean(given.get(name, fields[name].get_default()), None) for name in names}
    return {name: value if isinstance(value, bool) else _text(value) for name, value in cleaned.items()}
