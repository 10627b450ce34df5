"""What the active model version learned from conversations, and where visitors would correct the catalogue."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from conversations.accounts.access import admins_only
from conversations.catalog import editing
from conversations.catalog.marks import BY_THE_OWNER, marks_in
from conversations.catalog.models import Attribute, Catalog, Item
from conversations.catalog.presenting import cards_of, title_of
from conversations.common.errors import ConflictError, RefusedError
from conversations.dashboard.facts import LIMITS
from conversations.dashboard.naming import question_names
from conversations.dashboard.tables import Table, number, respond, share, wants_csv, words
from conversations.dashboard.views.common import catalog_view
from conversations.serving.served import ServedModel, served_model
from conversations.training import files, versions
from conversations.training.learned import Learned
from engine.arrays import row_numbers
from engine.rfcr_plus.opinions import Opinions
from engine.rfcr_plus.strategy import RfcrPlus

ROWS_SHOWN = 25
FEW_PEOPLE = 20  # added to those who were asked, so that one person can't put a question at the top


# What an admin can say of an item and an attribute: the arguments of editing.correct, and the message afterwards.
VERDICTS: dict[str, tuple[bool | None, bool, str]] = {
    "add": (True, False, "“{title}” now has “{attribute}”."),
    "remove": (False, False, "“{title}” no longer has “{attribute}”."),
    "uphold": (None, True, "“{title}” stays as it is, and the disagreement about “{attribute}” is dismissed."),
    "undo": (None, False, "What you said of “{title}” and “{attribute}” is undone."),
}


class Offer(NamedTuple):
    """A verdict that an admin can give with one click."""

    item: int
    attribute: int
    verdict: str
    title: str
    label: str
    sentence: str


class CorrectionForm(forms.Form):
    item = forms.ModelChoiceField(Item.objects.none())
    attribute = forms.ModelChoiceField(Attribute.objects.none())
    verdict = forms.ChoiceField(choices=[(name, name) for name in VERDICTS])

    def __init__(self, data: Any, catalog: Catalog) -> None:
        super().__init__(data)
        self.fields["item"].queryset = Item.objects.current(catalog)  # type: ignore[attr-defined]
        self.fields["attribute"].queryset = Attribute.objects.current(catalog)  # type: ignore[attr-defined]


@catalog_view
@require_safe
def learned(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    most = None if wants_csv(request) else ROWS_SHOWN
    context: dict[str, Any] = {"catalog": catalog, "most": most}
    context["corrections"], context["undoing"] = _corrections(catalog, most)
    try:
        served = served_model(catalog, RfcrPlus)
        record = files.load(served.version, Learned)
    except ConflictError:  # there is no model, or none that learns
        return respond(request, "dashboard/learned.html", context)
    except files.DamagedModelError as error:
        versions.report_damage(served.version, error)
        return redirect(request.get_full_path())
    opinions = served.model(RfcrPlus)[Opinions]
    context["disagreements"], context["correcting"] = _disagreements(served, opinions, most)
    context |= {
        "version": served.version,
        "conversations": record.conversations,
        "answers": int(opinions.answers.sum()),
        "tables": [_unanswered(catalog, record, most), _agreement(served, opinions, most)],
    }
    return respond(request, "dashboard/learned.html", context)


@admins_only
@catalog_view
@require_POST
def correct(request: HttpRequest, catalog: Catalog) -> HttpResponse:
    if not (form := CorrectionForm(request.POST, catalog)).is_valid():
        raise RefusedError(f"This catalogue has no such {next(iter(form.errors))}.")
    item, attribute = form.cleaned_data["item"], form.cleaned_data["attribute"]
    present, upheld, message = VERDICTS[form.cleaned_data["verdict"]]
    editing.correct(catalog, item, attribute, present, upheld)
    title = title_of(cards_of(catalog, [item.pk]), item.pk)
    messages.success(request, message.format(title=title, attribute=attribute))
    return redirect("dashboard:learned", catalog.slug)


def _disagreements(served: ServedModel, opinions: Opinions, most: int | None) -> tuple[Table, list[Offer]]:
    """The table, and the correction that each of its rows asks for."""
    settled = set(marks_in(served.catalog).filter(BY_THE_OWNER).values_list("item_id", "attribute_id"))
    found = [
        one
        for one in opinions.disagreements(served.graph)
        if (served.id_index.item_ids[one.item], served.attribute_ids[one.attribute]) not in settled
    ][:most]
    item_ids = served.id_index.item_ids[[one.item for one in found]].tolist()
    cards, rows, corrections = cards_of(served.catalog, item_ids), [], []
    for item, one in zip(item_ids, found, strict=True):
        label, present, title = served.label_at(one.attribute), 2 * one.yeses > one.answers, title_of(cards, item)
        against = one.yeses if present else one.answers - one.yeses
        rows.append([words(title), words(label), words(_has(present)), number(against), number(one.answers)])
        sentence = f"{against:,} of {one.answers:,} say that it {'has' if present else 'lacks'} “{label}”."
        corrections.append(Offer(item, label.pk, "add" if present else "remove", title, label.text, sentence))
    table = Table(
        "disagreements",
        "Where visitors disagree with the catalogue",
        "People who found these items described them otherwise. The clearest cases come first.",
        ["Item", "Attribute", "Visitors say", "People", "Out of"],
        rows,
        "There is no item on which most visitors go against the catalogue.",
    )
    return table, corrections


def _corrections(catalog: Catalog, most: int | None) -> tuple[Table, list[Offer]]:
    """The table, and the correction that would undo each of its rows."""
    owners = marks_in(catalog).filter(BY_THE_OWNER)
    marks = list(owners.select_related("attribute__facet").order_by("-pk")[:most])
    cards, rows, undoing = cards_of(catalog, {mark.item_id for mark in marks}), [], []
    for mark in marks:
        title, label = title_of(cards, mark.item_id), str(mark.attribute)
        rows.append([words(title), words(label), words("Left as it is" if mark.upheld else _has(bool(mark.corrected)))])
        sentence = f"“{label}” was {'added' if mark.corrected else 'removed'}."
        sentence = f"The catalogue is right about “{label}”." if mark.upheld else sentence
        undoing.append(Offer(mark.item_id, mark.attribute_id, "undo", title, label, sentence))
    reading = "A correction stands whatever later files say. Undo goes back to the latest file. The newest come first."
    return Table("corrections", "Corrections", reading, ["Item", "Attribute", "Corrected to"], rows), undoing


def _has(present: bool) -> str:
    return "It has it" if present else "It lacks it"


def _unanswered(catalog: Catalog, record: Learned, most: int | None) -> Table:
    counts = {
        LIMITS * is_limit + subject: (asked, unsure, left)
        for is_limit, subject, asked, unsure, left in record.questions.tolist()
        if unsure or left
    }
    shown = sorted(counts, key=lambda question: -sum(counts[question][1:]) / (counts[question][0] + FEW_PEOPLE))[:most]
    names = question_names(catalog, shown)
    return Table(
        "unanswered",
        "Questions that people can’t answer",
        "The more often a question goes unanswered, the less it is asked.",
        ["Question", "People", "Not sure", "Left at it"],
        [
            [words(names[question]), number(asked), share(unsure, asked), share(left, asked)]
            for question in shown
            for asked, unsure, left in [counts[question]]
        ],
        "People have answered every question.",
    )


def _agreement(served: ServedModel, opinions: Opinions, most: int | None) -> Table:
    items, attributes, answers = row_numbers(opinions.answers), opinions.answers.indices, opinions.answers.data
    has = served.graph.links[items, attributes] > 0 if len(items) else np.empty(0, bool)
    agreeing = np.where(has, opinions.yeses, answers - opinions.yeses)
    columns = {"answers": answers, "agreeing": agreeing, "having": answers * has, "confirmed": agreeing * has}
    sums = pd.DataFrame(columns, dtype=int).groupby(attributes).sum()
    sums = sums.iloc[np.argsort(sums["agreeing"] - sums["answers"], kind="stable")[:most]]
    return Table(
        "agreement",
        "How far people agree with the catalogue",
        "Of the answers about items that have the attribute, and about those that lack it, the share that agree.",
        ["Attribute", "Answers", "If it has it", "If it lacks it"],
        [
            [
                words(served.label_at(row)),
                number(answers),
                share(confirmed, having),
                share(agreeing - confirmed, answers - having),
            ]
            for row, answers, agreeing, having, confirmed in sums.itertuples()
        ],
        "Too few people have described the same items.",
    )
