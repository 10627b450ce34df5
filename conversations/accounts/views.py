import logging
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth import views as auth
from django.contrib.auth.forms import BaseUserCreationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.urls import reverse_lazy
from django.views.generic import CreateView

from conversations.accounts.models import User
from conversations.common import rates

logger = logging.getLogger(__name__)


class SignUpForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username", "email"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].help_text = ""


class SignUp(CreateView[User, SignUpForm]):
    form_class = SignUpForm
    template_name = "accounts/sign_up.html"
    success_url = reverse_lazy("account")

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        rates.spend("sign-up", rates.client_address(request))
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: SignUpForm) -> HttpResponse:
        response = super().form_valid(form)
        login(self.request, form.instance)
        return response


class SignIn(auth.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.RFCR_SENDS_MAIL, **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        # By name and address together, so that nobody can lock another person out.
        address = rates.client_address(request)
        rates.spend("sign-in-address", address)
        rates.spend("sign-in", (address, User.normalize_username(request.POST.get("username", "").strip()).lower()))
        return super().post(request, *args, **kwargs)

    def form_invalid(self, form: forms.Form) -> HttpResponse:
        # Without the name, which is now and then a password typed into the wrong box.
        logger.info("A sign-in from %s failed", rates.client_address(self.request))
        return super().form_invalid(form)  # type: ignore[arg-type]


class ChangePassword(SuccessMessageMixin[Any], auth.PasswordChangeView):
    template_name = "accounts/form.html"
    extra_context = {"heading": "Change your password", "action": "Change password"}
    success_url = reverse_lazy("account")
    success_message = "Your password is changed."


class RequestReset(SuccessMessageMixin[Any], auth.PasswordResetView):
    template_name = "accounts/form.html"
    extra_context = {"heading": "Reset your password", "action": "Send me a link"}
    email_template_name = "accounts/reset_email.txt"
    success_url = reverse_lazy("sign-in")
    success_message = "If an account has that address, a link to reset its password is on its way."

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not settings.RFCR_SENDS_MAIL:
            raise Http404
        return super().dispatch(request, *args, **kwargs)

    def form_valid(self, form: forms.Form) -> HttpResponse:
        rates.spend("password-reset", rates.client_address(self.request))
        return super().form_valid(form)


class ConfirmReset(SuccessMessageMixin[Any], auth.PasswordResetConfirmView):
    template_name = "accounts/form.html"
    extra_context = {"heading": "Choose a new password", "action": "Set password"}
    success_url = reverse_lazy("sign-in")
    success_message = "Your password is set. Sign in with it."
