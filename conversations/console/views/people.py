import re
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.password_validation import validate_password
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from conversations.accounts.access import admins_only
from conversations.accounts.forms import save_account
from conversations.accounts.models import User
from conversations.common.forms import posted
from conversations.common.paging import page_of
from conversations.dialogue.people import erase


class PersonForm(forms.ModelForm[User]):
    new_password = forms.CharField(
        required=False, strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    class Meta:
        model = User
        fields = ["username", "email", "role", "is_active"]
        help_texts = {"email": "", "role": "Analysts read the dashboard. Admins also run catalogues and people."}

    def __init__(self, data: Any, person: User | None, is_self: bool) -> None:
        super().__init__(data, instance=person)
        self.fields["new_password"].required = person is None
        self.fields["new_password"].help_text = "Leave it empty to keep the present one." if person else ""
        # So that a site is never left with no admin.
        self.fields["role"].disabled = self.fields["is_active"].disabled = is_self

    def clean_new_password(self) -> str:
        password: str = self.cleaned_data["new_password"]
        if password:
            validate_password(password, self.instance)
            self.instance.set_password(password)
        return password


@admins_only
@require_safe
def search(request: HttpRequest) -> HttpResponse:
    # On SQLite, `icontains` folds only the case of ASCII.
    pattern = re.escape(request.GET.get("q", "").strip())
    people = User.objects.filter(Q(username__iregex=pattern) | Q(email__iregex=pattern)).order_by("role", "username")
    return render(request, "console/people.html", {"page": page_of(request, people)})


@admins_only
def edit(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    person, is_self = None if pk is None else get_object_or_404(User, pk=pk), pk == request.user.pk
    form = PersonForm(posted(request), person, is_self)
    if not (form.is_valid() and (saved := save_account(form))):
        return render(request, "console/person.html", {"form": form, "person": person, "is_self": is_self})
    if is_self:
        update_session_auth_hash(request, saved)
    messages.success(request, f"Saved {saved}.")
    return redirect("console:people")


@admins_only
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User.objects.exclude(username=request.user.get_username()), pk=pk)
    erase(person.visitor)
    messages.success(request, f"Deleted {person}, with their conversations and ratings.")
    return redirect("console:people")
