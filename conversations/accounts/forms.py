from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm
from django.db import IntegrityError, transaction

from conversations.accounts.models import NAME_TAKEN, User
from conversations.common import rates


def save_account(form: forms.ModelForm[User]) -> User | None:
    """None, with an error on the form, if somebody has taken the name since the form was checked."""
    account = form.save(commit=False)  # hashes the password before any lock is held
    try:
        with transaction.atomic():
            account.save()
    except IntegrityError:
        form.add_error("username", NAME_TAKEN)
        return None
    return account


class SignUpForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].help_text = ""


class ConfirmedForm(forms.Form):
    """Asks for the member's password, since a browser that was left signed in is not enough."""

    password = forms.CharField(strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"}))

    def __init__(self, data: Any, member: User) -> None:
        super().__init__(data)
        self.member = member

    def clean_password(self) -> None:
        rates.spend("sign-in", self.member.pk)
        if not self.member.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")


class EmailForm(ConfirmedForm):
    email = User._meta.get_field("email").formfield()
    field_order = ["email", "password"]

    def __init__(self, data: Any, member: User) -> None:
        super().__init__(data, member)
        self.initial["email"] = member.email
