"""A member's own page: their conversations, their ratings and their data."""

from typing import cast

from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from conversations.accounts.forms import ConfirmedForm
from conversations.accounts.models import Role, User
from conversations.catalog import ratings
from conversations.catalog.models import Rating, Reaction
from conversations.catalog.presenting import cards_of
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.dialogue import people
from conversations.dialogue.forms import ReactionForm
from conversations.dialogue.models import Conversation


class DeletionForm(ConfirmedForm):
    def clean_password(self) -> None:
        super().clean_password()
        if self.member.is_admin and User.objects.filter(role=Role.ADMIN, is_active=True).count() == 1:
            raise forms.ValidationError("You are the only admin. Make someone else an admin first.")


@never_cache
@require_safe
@login_required
def overview(request: HttpRequest) -> HttpResponse:
    member = cast(User, request.user)
    theirs = Conversation.objects.filter(visitor=member.visitor).select_related("catalog")
    conversations = theirs if member.is_analyst else theirs.filter(catalog__published=True)
    context = {"page": page_of(request, conversations, 10), "profiles": people.profiles_of(member.visitor)}
    return render(request, "dialogue/account.html", context)


@never_cache
@login_required
def own_ratings(request: HttpRequest, slug: str) -> HttpResponse:
    profile = get_object_or_404(people.profiles_of(cast(User, request.user).visitor), catalog__slug=slug)
    catalog = profile.catalog
    rated = Rating.objects.current(catalog).filter(profile=profile).order_by("item_id")
    if request.method == "POST":
        given = ReactionForm(request.POST).checked()
        if not given["reaction"]:
            ratings.unrate(catalog, profile, [given["item"]])
        elif rated.filter(item=given["item"]).exists():
            ratings.rate(catalog, profile.external_id, [ratings.Verdict(given["item"], reaction=given["reaction"])])
        messages.success(request, "Saved." if given["reaction"] else "Removed.")
        return redirect(request.get_full_path())
    page = page_of(request, rated)
    cards = cards_of(catalog, [rating.item_id for rating in page])
    rows = [(cards[rating.item_id], rating) for rating in page if rating.item_id in cards]
    context = {"catalog": catalog, "page": page, "rows": rows, "reactions": Reaction.choices[1:]}
    return render(request, "dialogue/ratings.html", context)


@never_cache
@require_safe
@login_required
def export(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        people.export_member(cast(User, request.user)),
        json_dumps_params={"indent": 1, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="my-data.json"'},
    )


@login_required
def delete(request: HttpRequest) -> HttpResponse:
    member = cast(User, request.user)
    form = DeletionForm(posted(request), member)
    if form.is_valid():
        logout(request)
        people.erase(member.visitor)
        messages.success(request, "Your account, conversations and ratings are deleted.")
        return redirect("home")
    context = {
        "form": form,
        "heading": "Delete your account",
        "lead": "This deletes your conversations and ratings too. It can’t be undone.",
        "action": "Delete everything",
        "danger": True,
    }
    return render(request, "accounts/form.html", context)
