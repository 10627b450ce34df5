"""The pages on which a member uploads their history, and sees what became of it."""

from collections import Counter
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from conversations.accounts.models import User
from conversations.catalog.models import Catalog
from conversations.catalog.presenting import cards_of
from conversations.common import rates
from conversations.common.errors import ConflictError, RefusedError
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.common.sources import source_of
from conversations.dialogue import people, uploads
from conversations.dialogue.models import HistoryUpload

DOUBTS_SHOWN = 10
ABSENT_SHOWN = 200


class HistoryForm(forms.Form):
    catalog = forms.ModelChoiceField(Catalog.objects.none(), to_field_name="slug", label="Use it for", empty_label=None)
    file = forms.FileField(
        label="Your export",
        help_text=f"A CSV or zip file of up to {uploads.MOST_BYTES // 2**20} MB.",
        widget=forms.FileInput({"accept": ".csv,.zip"}),
    )

    def __init__(self, request: HttpRequest, member: User) -> None:
        super().__init__(posted(request), request.FILES or None)
        catalogs = Catalog.objects.all() if member.is_analyst else Catalog.objects.filter(published=True)
        cast(Any, self.fields["catalog"]).queryset = catalogs


@never_cache
@login_required
def bring(request: HttpRequest) -> HttpResponse:
    member = cast(User, request.user)
    form = HistoryForm(request, member)
    if form.is_valid():
        catalog, file = form.cleaned_data["catalog"], form.cleaned_data["file"]
        rates.spend("history", member.visitor)
        try:
            uploads.bring(catalog, member.visitor, source_of(request), file.name, file.read(2 * uploads.MOST_BYTES))
        except RefusedError as error:
            form.add_error("file", str(error))
        else:
            return redirect("own-history", catalog.slug)
    return render(request, "dialogue/bring_history.html", {"form": form})


@never_cache
@login_required
def review(request: HttpRequest, slug: str) -> HttpResponse:
    profile = get_object_or_404(people.profiles_of(cast(User, request.user).visitor), catalog__slug=slug)
    if not (upload := profile.uploads.order_by("pk").last()):
        return redirect("bring-history")
    if request.method == "POST":
        return _change(request, upload)
    rows = list(enumerate(uploads.rows_of(upload)))
    matched = sorted((pair for pair in rows if pair[1].by), key=lambda pair: (pair[1].by != "title", pair[1].title))
    doubtful = [(position, row) for position, row in rows if row.items and not row.by]
    absent = sorted(row.title for _, row in rows if not row.items)
    page = page_of(request, cast(Any, matched), 20)
    cards = cards_of(profile.catalog, {item for _, row in (*page, *doubtful[:DOUBTS_SHOWN]) for item in row.items})

    def with_cards(pairs: Any) -> list[tuple[int, uploads.Row, list[Any]]]:
        return [(position, row, [cards[item] for item in row.items if item in cards]) for position, row in pairs]

    context = {
        "catalog": profile.catalog,
        "upload": upload,
        "total": len(rows),
        "ways": Counter(row.by for _, row in matched).most_common(),
        "page": page,
        "matched": with_cards(page),
        "doubts": with_cards(doubtful[:DOUBTS_SHOWN]),
        "doubt_count": len(doubtful),
        "absent": absent[:ABSENT_SHOWN],
        "absent_count": len(absent),
    }
    return render(request, "dialogue/history.html", context)


def _change(request: HttpRequest, upload: HistoryUpload) -> HttpResponse:
    if request.POST.get("upload") != str(upload.pk):
        raise ConflictError("That is no longer your latest upload. Look at the page again.")
    if "undo" in request.POST:
        uploads.undo(upload)
        messages.success(request, "The upload is undone, and the ratings that it replaced are back.")
        return redirect("account")
    given = {name.removeprefix("row-"): request.POST.get(name, "") for name in request.POST if name.startswith("row-")}
    try:
        choices = {int(position): None if item == "none" else int(item) for position, item in given.items()}
    except ValueError:
        raise RefusedError("That is not one of the choices.") from None
    uploads.settle(upload, choices)
    return redirect(request.get_full_path())
