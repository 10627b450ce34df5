"""What is wrong with a finder, in plain words, each with a way to mend it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from django.template.defaultfilters import pluralize
from django.urls import reverse

from conversations.catalog.models import Placement, QuestionStyle
from conversations.catalog.presenting import Card
from conversations.console.finder.fits import fit_of
from conversations.console.finder.rehearsal import Rehearsal
from conversations.serving.served import ServedModel
from conversations.training import files
from conversations.training.learned import Learned
from engine.arrays import Floats, Mask
from engine.conversation import LIST_LENGTH

EXAMPLES = 3
FEWEST_PEOPLE = 10  # who must have met a question before it is judged
MOST_UNANSWERED = 3  # warnings


class Flaw(NamedTuple):
    text: str
    remedy: str  # the words of a link
    address: str
    items: Sequence[Card] = ()  # examples


def flaws_of(served: ServedModel, rehearsal: Rehearsal) -> list[Flaw]:
    return [
        *_in_settings(served, rehearsal),
        *_in_own_answers(served),
        *_unanswerable(served),
        *_unreachable(served),
    ]


def _in_settings(served: ServedModel, rehearsal: Rehearsal) -> Iterator[Flaw]:
    catalog, settings = served.catalog, _address(served, "settings")
    if not served.graph.offer_count:
        yield Flaw("No item is on offer, so there is nothing to find.", "See the items", _address(served, "items"))
    elif not rehearsal.questions:
        yield Flaw("Visitors get a list without being asked anything.", "See the facets", _address(served, "facets"))
    if served.own_questions and not rehearsal.takes_own_questions:
        if catalog.question_style == QuestionStyle.YES_NO:
            text = "Your own questions are not asked, because the question style is “Yes or no”."
            yield Flaw(text, "Change the style", f"{settings}#id_question_style")
        else:
            text = "Your own questions are not asked, because the default strategy is not rfcr-plus."
            yield Flaw(text, "Change the strategy", _address(served, "training-settings"))
    placements = [question.placement for question in served.own_questions]
    placements += [facet.placement for facet in served.facets.values() if facet.asked]
    if (placed := len(placements) - placements.count(Placement.USEFUL)) > catalog.questions:
        text = f"{placed} questions are to be asked first or always, but a visitor gets {catalog.questions} at most."
        yield Flaw(text, "Allow more", f"{settings}#id_questions")


def _in_own_answers(served: ServedModel) -> Iterator[Flaw]:
    for question in served.own_questions:
        address = _address(served, "own-question", question.pk)
        for place, answer in enumerate(question.answers.all()):
            fit, problem = fit_of(answer, served), ""
            if fit.missing:
                problem = f"names “{fit.missing[0]}”, which no item on offer has"
            elif not fit.count:
                problem = "fits no item"
            if problem:
                text = f"The answer “{answer}” to “{question}” {problem}."
                yield Flaw(text, "Edit the answer", f"{address}#answers-{place}")


def _unanswerable(served: ServedModel) -> list[Flaw]:
    """From the conversations that the model learned from: whole facets, or else single values."""
    tallies: dict[int, list[tuple[int | None, int, int]]] = defaultdict(list)
    for is_limit, subject, asked, unsure, left in files.load(served.version, Learned).questions.tolist():
        if is_limit:
            tallies[subject].append((None, asked, unsure + left))
        elif served.may_be_named(subject):
            facet = int(served.graph.facets[served.attribute_rows[subject]])
            tallies[facet].append((subject, asked, unsure + left))
    found: list[tuple[int, int, str, str]] = []
    for pk, rows in tallies.items():
        if pk not in served.facets or not served.facets[pk].asked:
            continue
        _, asked, unanswered = zip(*rows, strict=True)
        if max(asked) >= FEWEST_PEOPLE and 2 * sum(unanswered) > sum(asked):
            found.append((sum(unanswered), sum(asked), served.facets[pk].noun(), _address(served, "facet", pk)))
        else:
            found += [
                (unanswered, asked, str(served.labels[attribute]), _address(served, "attribute", attribute))
                for attribute, asked, unanswered in rows
                if attribute and asked >= FEWEST_PEOPLE and 2 * unanswered > asked
            ]
    return [
        Flaw(
            f"Most people can’t answer about “{name}”: {unanswered / asked:.0%} of the time, they are unsure or leave.",
            "Reword it, or stop asking",
            f"{address}?from=finder",
        )
        for unanswered, asked, name, address in sorted(found, reverse=True)[:MOST_UNANSWERED]
    ]


def _unreachable(served: ServedModel) -> Iterator[Flaw]:
    prints, on_offer = _fingerprints(served), served.graph.on_offer
    if count := int((blank := on_offer & (prints == 0)).sum()):
        text = f"No answer leads to {_items(count)}, since nothing that is asked about is known of {_them(count)}."
        yield Flaw(text, "Import more columns", _address(served, "imports"), _examples(blank, served))
    rows = np.flatnonzero(on_offer & ~blank)
    _, groups, sizes = np.unique(prints[rows], return_inverse=True, return_counts=True)
    if count := int(np.maximum(sizes - LIST_LENGTH, 0).sum()):
        largest = np.zeros(len(on_offer), bool)
        largest[rows[groups == sizes.argmax()]] = True
        text = (
            f"No answers can bring {_items(count)} into a first list: up to {sizes.max():,} items are alike in all "
            f"that is asked, and a list holds {LIST_LENGTH}."
        )
        yield Flaw(text, "Ask about more", _address(served, "facets"), _examples(largest, served))


def _fingerprints(served: ServedModel) -> Floats:
    """A number for each item, which two items share only if no answer tells them apart. It is 0 if none fits.

    Each thing that can be asked gets a random weight, and an item's number is the sum of the weights of those it has.
    """
    graph, random = served.graph, np.random.default_rng(0)
    prints: Floats = graph.links @ (random.uniform(1, 2, graph.attribute_count) * graph.askable)
    for facet in graph.limits:
        prints += np.nan_to_num(2 + np.sin(graph.numbers_of(facet) + random.random()))
    for question in served.own_questions:
        for answer in question.answers.all():
            if (fit := fit_of(answer, served)).understood:
                prints += random.uniform(1, 2) * fit.items
    return prints


def _examples(items: Mask, served: ServedModel) -> list[Card]:
    return served.cards(served.id_index.item_ids[np.flatnonzero(items)[:EXAMPLES]].tolist())


def _items(count: int) -> str:
    return f"{count:,} item{pluralize(count)}"


def _them(count: int) -> str:
    return "it" if count == 1 else "them"


def _address(served: ServedModel, page: str, *keys: int) -> str:
    return reverse(f"console:{page}", args=[served.catalog.slug, *keys])
